"""``cchains bootstrap``: which arcs and top genes come back when the patients are resampled."""

from pathlib import Path

import click

from cchains_core.cli.data_options import DataOptions, data_options, read_data
from cchains_core.cli.output import out_option, output_folder, print_measures, progress_bar, write_tables
from cchains_core.cli.setting_options import setting_options
from cchains_core.cli.task_options import scheduler_option, seed_option, top_option
from cchains_core.formats.exports.recipe import write_recipe
from cchains_core.method.discovery import discover
from cchains_core.sensitivity.resampling.bootstrap import MAX_REPLICATES, bootstrap
from cchains_core.settings import Settings


@click.command()
@data_options()
@setting_options()
@click.option(
    "--replicates", type=click.IntRange(1, MAX_REPLICATES), default=100, help="Number of resamples."
)
@seed_option
@top_option
@scheduler_option
@out_option
def command(
    data: DataOptions,
    settings: Settings,
    replicates: int,
    seed: int,
    top: int,
    scheduler: str | None,
    out: Path,
) -> None:
    """Resample the patients, and measure the stability of each arc and top gene.

    Writes support.tsv, bootstrap_ranks.tsv, and bootstrap_summary.tsv, which sets the figures beside those of
    shuffled data.
    """
    with output_folder(out) as folder:
        cohort = read_data(data, settings)
        with progress_bar() as progress:
            network = discover(cohort, settings, progress=progress)
            result = bootstrap(
                network, replicates, seed=seed, top=top, scheduler=scheduler, progress=progress
            )
        support = result.support[["cause", "effect", "support_built", "support_kept"]]
        names = write_tables(
            folder, support=support, bootstrap_ranks=result.ranks, bootstrap_summary=result.summary
        )
        write_recipe(folder, settings, cohort, replicates=replicates, seed=seed, top=top)
    print_measures(result.summary)
    click.echo("Support is stability, not confidence: compare it with the shuffled column.")
    click.echo(f"Wrote {names} to {out}.")
