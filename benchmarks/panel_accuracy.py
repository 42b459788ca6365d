"""Print how the panels do on held-out patients of the prostate cohort, over several deals of the folds."""

import click
import pandas as pd

from benchmarks.harness import prad_cohort
from cchains_core.analysis.panels.validation import find_panels
from cchains_core.settings import DIRECTIONS, Direction, Settings


@click.command()
@click.option("--seeds", default=10, help="Use the seeds from 0 to one below this.")
@click.option("--direction", type=click.Choice(DIRECTIONS), default="either")
@click.option("--shuffle-labels", is_flag=True)
def main(seeds: int, direction: Direction, shuffle_labels: bool) -> None:
    """Print the first seed's validation table, then the mean and the range of each figure over the seeds."""
    settings = Settings(direction=direction)
    tables = [
        find_panels(prad_cohort(1), settings, seed=seed, shuffle_labels=shuffle_labels).validation
        for seed in range(seeds)
    ]
    click.echo(tables[0].set_index("panel").round(3).T.to_string())
    runs = pd.concat(tables, ignore_index=True)
    runs["total"] = runs["sensitivity"] + runs["specificity"]
    runs["both_at_90"] = (runs[["sensitivity", "specificity"]] >= 0.9).all(axis=1).astype(int)
    measures = ["sensitivity", "specificity", "total", "both_at_90", "genes", "k"]
    click.echo(runs.groupby("panel", sort=False)[measures].agg(["mean", "min", "max"]).round(3).T.to_string())


if __name__ == "__main__":
    main()
