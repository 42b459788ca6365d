"""The options that ``sweep`` and ``bootstrap`` share."""

import click

from cchains_core.parallel import Function

_OPTIONS = (
    click.option("--seed", type=click.IntRange(0), default=0, help="Seed of the resamples and shuffles."),
    click.option("--top", type=click.IntRange(1), default=15, help="Genes of each ranking to follow."),
    click.option(
        "--scheduler",
        metavar="ADDRESS",
        help="Send the cohort to this Dask scheduler, and run on its workers. By default all stays here.",
    ),
)


def task_options(command: Function) -> Function:
    """Add ``--seed``, ``--top`` and ``--scheduler``."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
