"""``cchains replicate``: how much of the network comes back in other patients."""

from pathlib import Path

import click

from cchains_core.cli.data_options import DataOptions, data_options, read_data
from cchains_core.cli.output import out_option, output_folder, progress_bar
from cchains_core.cli.setting_options import setting_options
from cchains_core.cli.task_options import print_measures, task_options
from cchains_core.formats.exports.recipe import write_recipe
from cchains_core.formats.exports.tables import write_table
from cchains_core.sensitivity.replication.halves import MAX_SPLITS, SPLITS, replicate
from cchains_core.settings import Settings


@click.command()
@data_options()
@setting_options()
@click.option(
    "--splits", type=click.IntRange(1, MAX_SPLITS), default=SPLITS, help="Times to deal the patients."
)
@task_options(top=None)
@out_option
def command(
    data: DataOptions,
    settings: Settings,
    splits: int,
    seed: int,
    top: int | None,
    scheduler: str | None,
    out: Path,
) -> None:
    """Find the network in half of the patients, and test it in the other half.

    Writes replication.tsv, which sets each measure beside its value on noise, and replication_splits.tsv.
    """
    with output_folder(out) as folder:
        cohort = read_data(data, settings)
        with progress_bar() as progress:
            result = replicate(
                cohort, settings, splits=splits, seed=seed, top=top, scheduler=scheduler, progress=progress
            )
        write_table(result.table, folder / "replication.tsv")
        write_table(result.by_split, folder / "replication_splits.tsv")
        write_recipe(folder, settings, cohort, splits=splits, seed=seed, top=result.top)
    print_measures(result.table)
    click.echo(result.sentence)
    click.echo(f"Wrote replication.tsv and replication_splits.tsv to {out}.")
