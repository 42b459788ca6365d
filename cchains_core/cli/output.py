"""What commands show and leave: a progress bar, tables, and an output folder that is never half written."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import pandas as pd
from tqdm import tqdm

from cchains_core.cli.ownership import earlier_results, hand_over
from cchains_core.cli.staging import locked, staging_folder
from cchains_core.formats.exports.tables import write_table
from cchains_core.parallel import Progress

out_option = click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="Folder for the results."
)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield a progress callback that draws a bar, if a terminal is watching."""
    with tqdm(total=1.0, disable=None, leave=False, bar_format="{desc:<12}{percentage:3.0f}% {bar}") as bar:

        def show(step: str, done: float) -> None:
            bar.set_description_str(step, refresh=False)
            bar.update(done - bar.n)

        bar.miniters = 0
        yield show


@contextmanager
def output_folder(out: Path) -> Iterator[Path]:
    """Yield an empty folder whose files, a recipe among them, move into `out` if the block succeeds."""
    with staging_folder(out) as staging:
        with locked(out):
            earlier_results(out)  # refuse a folder before the work, not after it
        yield staging
        with locked(out):
            hand_over(staging, out)


def write_tables(folder: Path, **tables: pd.DataFrame) -> str:
    """Write each table as a TSV file of its name, and return the files' names as a list in words."""
    for name, table in tables.items():
        write_table(table, folder / f"{name}.tsv")
    return ", ".join(f"{name}.tsv" for name in tables)


def print_measures(table: pd.DataFrame) -> None:
    """Print a table whose first column is ``measure``."""
    shown = table.set_index("measure").rename_axis(None)
    click.echo(shown.to_string(float_format=lambda value: f"{round(value, 2):,.10g}", na_rep=""))
