"""``cchains compare``: whether two groups of tumours differ more than random groups do."""

from pathlib import Path
from typing import Any

import click

from cchains_core.cli.data_options import DataOptions, data_options, read_data
from cchains_core.cli.output import out_option, output_folder, progress_bar, write_tables
from cchains_core.cli.setting_options import setting_options
from cchains_core.cli.task_options import scheduler_option, seed_option
from cchains_core.formats.exports.recipe import write_recipe
from cchains_core.method.discovery import discover
from cchains_core.sensitivity.resampling.tumour_groups import MAX_RANDOM_SPLITS, RANDOM_SPLITS, compare_groups
from cchains_core.settings import Settings


@click.command()
@data_options()
@setting_options()
@click.option("--by", required=True, metavar="VARIABLE", help="The clinical variable that makes the groups.")
@click.option("--first", multiple=True, metavar="VALUE", help="A value of the first group.")
@click.option(
    "--second", multiple=True, metavar="VALUE", help="A value of the second. By default, the others."
)
@click.option("--cut", type=float, metavar="X", help="Compare up to X with above X. By default, the median.")
@click.option(
    "--splits",
    type=click.IntRange(1, MAX_RANDOM_SPLITS),
    default=RANDOM_SPLITS,
    help="Number of random splits.",
)
@seed_option
@scheduler_option
@out_option
def command(data: DataOptions, settings: Settings, scheduler: str | None, out: Path, **choices: Any) -> None:
    """Compare two groups of tumours, such as early and late stage, beside random groups of the same sizes.

    Writes groups.tsv, and how each vertex and arc differs in group_vertices.tsv and group_arcs.tsv.
    """
    with output_folder(out) as folder:
        cohort = read_data(data, settings)
        with progress_bar() as progress:
            network = discover(cohort, settings, progress=progress)
            result = compare_groups(network, **choices, scheduler=scheduler, progress=progress)
        names = write_tables(
            folder, groups=result.table, group_vertices=result.vertices, group_arcs=result.arcs
        )
        write_recipe(folder, settings, cohort, **choices, groups=result.names)
    click.echo(f"{result.sentence}\nWrote {names} to {out}.")
