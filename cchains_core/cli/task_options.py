"""The options of the commands that run the method many times."""

import click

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
