"""``cchains panel``: a few genes that tell tumour from normal, cross-validated."""

from pathlib import Path
from typing import Any

import click

from cchains_core.analysis.panels.fitting import MAX_PANEL
from cchains_core.analysis.panels.validation import MAX_FOLDS, MIN_PATIENTS, find_panels
from cchains_core.cli.data_options import DataOptions, data_options, read_data
from cchains_core.cli.output import out_option, output_folder, progress_bar
from cchains_core.cli.setting_options import setting_options
from cchains_core.formats.exports.recipe import write_recipe
from cchains_core.formats.exports.tables import write_table
from cchains_core.settings import Settings


@click.command()
@data_options()
@setting_options(without=["tumours_only"])
@click.option(
    "--max-genes", type=click.IntRange(1, MAX_PANEL), default=6, help="Most genes in the recommended panel."
)
@click.option("--folds", type=click.IntRange(MIN_PATIENTS, MAX_FOLDS), default=10, help="Folds of patients.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Deals the patients to the folds.")
@click.option("--shuffle-labels", is_flag=True, help="A control: shuffle tumour and normal first.")
@out_option
def command(data: DataOptions, settings: Settings, out: Path, **design: Any) -> None:
    """Find diagnostic panels in DATA, and test them on held-out patients.

    Writes validation.tsv (the recommended panel first), panel.tsv (the genes) and calls.tsv (each sample's
    fold and held-out calls). A panel uses no arcs, so --metric, --threshold and --skip do not change it.
    """
    with output_folder(out) as folder:
        cohort = read_data(data, settings)
        with progress_bar() as progress:
            panels = find_panels(cohort, settings, progress=progress, **design)
        write_table(panels.validation, folder / "validation.tsv")
        write_table(panels.genes, folder / "panel.tsv")
        write_table(panels.samples, folder / "calls.tsv")
        write_recipe(folder, settings, cohort, **design)
    if design["shuffle_labels"]:
        click.echo("The labels were shuffled: sensitivity and specificity should add up to about 1.")
    for kind in panels.fits:
        click.echo(f"{kind.capitalize()}: {panels.summary(kind)}.")
    click.echo(f"Recommended genes: {', '.join(panels.labels('recommended'))}.")
    click.echo(f"Wrote validation.tsv, panel.tsv and calls.tsv to {out}.")
