"""``cchains run``: from data to the network's tables."""

from pathlib import Path

import click

from cchains_core.analysis.rankings import pageranks
from cchains_core.cli.data_options import data_options, echo_notes
from cchains_core.cli.output import out_option, output_folder, progress_bar
from cchains_core.cli.setting_options import setting_options
from cchains_core.cohort.alterations import discretize
from cchains_core.formats.arcs import write_arcs
from cchains_core.formats.reading_options import DataOptions
from cchains_core.formats.recipe import write_recipe
from cchains_core.formats.tables import TABLE_FORMATS, TableFormat, write_table
from cchains_core.method.discovery import discover
from cchains_core.settings import Settings


@click.command()
@data_options()
@setting_options()
@out_option
@click.option(
    "--format", "form", type=click.Choice(TABLE_FORMATS), default="tsv", help="Format of the tables."
)
def command(data: DataOptions, settings: Settings, out: Path, form: TableFormat) -> None:
    """Find the network of DATA, and write its stages, arcs and vertices."""
    with output_folder(out) as folder:
        with progress_bar() as progress:
            cohort = data.read(progress)
        echo_notes(cohort)
        with progress_bar() as progress:
            network = discover(discretize(cohort, settings), progress=progress)
            write_table(network.stages, folder / f"stages.{form}")
            write_table(network.vertices.join(pageranks(network)), folder / f"vertices.{form}")
            write_arcs(network, folder / f"arcs.{form}", progress=progress)
            write_recipe(folder, settings, cohort)
    click.echo(network.stages.to_string(index=False))
