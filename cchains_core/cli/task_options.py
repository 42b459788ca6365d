"""What the commands that run the method many times share."""

from pathlib import Path

import click
import pandas as pd

from cchains_core.formats.exports.tables import write_table

seed_option = click.option(
    "--seed", type=click.IntRange(0), default=0, help="Seed of the draws and shuffles."
)
top_option = click.option(
    "--top", type=click.IntRange(1), default=15, help="Genes of each ranking to follow."
)
scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Send the cohort to this Dask scheduler, and run on its workers. By default all stays here.",
)


def write_tables(folder: Path, **tables: pd.DataFrame) -> str:
    """Write each table as a TSV file of its name, and return the files' names as a list in words."""
    for name, table in tables.items():
        write_table(table, folder / f"{name}.tsv")
    return ", ".join(f"{name}.tsv" for name in tables)


def print_measures(table: pd.DataFrame) -> None:
    """Print a table whose first column is ``measure``."""
    shown = table.set_index("measure").rename_axis(None)
    click.echo(shown.to_string(float_format=lambda value: f"{round(value, 2):,.10g}", na_rep=""))
