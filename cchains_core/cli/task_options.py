"""What the commands that run the method many times share."""

from collections.abc import Callable

import click
import pandas as pd

from cchains_core.parallel import Function


def task_options(top: int | None = 15) -> Callable[[Function], Function]:
    """Add ``--seed``, ``--top`` with this default, and ``--scheduler``."""
    seed = click.option("--seed", type=click.IntRange(0), default=0, help="Seed of the draws and shuffles.")
    follow = click.option(
        "--top", type=click.IntRange(1), default=top, help="Genes of each ranking to follow."
    )
    scheduler = click.option(
        "--scheduler",
        metavar="ADDRESS",
        help="Send the cohort to this Dask scheduler, and run on its workers. By default all stays here.",
    )
    return lambda command: seed(follow(scheduler(command)))


def print_measures(table: pd.DataFrame) -> None:
    """Print a table whose first column is ``measure``."""
    shown = table.set_index("measure").rename_axis(None)
    click.echo(shown.to_string(float_format=lambda value: f"{round(value, 2):,.10g}", na_rep=""))
