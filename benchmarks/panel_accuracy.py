"""Print how the panels do on held-out patients of three cohorts, over several deals of the folds."""

from typing import Any

import click
import pandas as pd

from benchmarks.harness import prad_cohort, shared
from cchains_core import Settings, find_panels, load_example, read_cohort
from cchains_core.settings import PRESETS, Preset


@click.command()
@click.option("--seeds", default=10, help="Use the seeds from 0 to one below this.")
@click.option("--preset", type=click.Choice(list(PRESETS)))
@click.option("--shuffle-labels", is_flag=True)
def main(seeds: int, preset: Preset | None, **design: Any) -> None:
    """Print the mean and the range of each figure over the seeds."""
    singh = shared() / "data/singh"
    cohorts = {
        "prostate": prad_cohort(1),
        "Singh": read_cohort(singh / "expression.tsv.gz", samples=singh / "samples.tsv"),
        "bladder": load_example("bladder"),
    }
    runs = pd.concat(
        find_panels(cohort, Settings(preset=preset), seed=seed, **design).validation.assign(cohort=name)
        for name, cohort in cohorts.items()
        for seed in range(seeds)
    )
    figures = runs.groupby(["cohort", "panel"], sort=False)[["sensitivity", "specificity", "genes", "k"]]
    click.echo(figures.agg(["mean", "min", "max"]).round(3).to_string())


if __name__ == "__main__":
    main()
