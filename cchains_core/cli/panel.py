"""``cchains panel``: a few genes that tell tumour from normal, cross-validated."""

from pathlib import Path
from typing import Any

import click
import pandas as pd

from cchains_core.analysis.panels.applying import apply_panel
from cchains_core.analysis.panels.fitting import MAX_PANEL
from cchains_core.analysis.panels.validation import MAX_FOLDS, MIN_PATIENTS, SHUFFLED, find_panels
from cchains_core.cli.data_options import DataOptions, data_options, read_data
from cchains_core.cli.output import out_option, output_folder, progress_bar, write_tables
from cchains_core.cli.setting_options import setting_options
from cchains_core.cohort.cohort import Cohort
from cchains_core.errors import InputError
from cchains_core.formats.exports.recipe import write_recipe
from cchains_core.formats.grids.cells import choose_grid, grid_cells, open_grids
from cchains_core.formats.grids.columns import typed_columns
from cchains_core.settings import Settings
from cchains_core.wording import counted

TablesAndLines = tuple[dict[str, pd.DataFrame], list[str]]


@click.command()
@data_options()
@setting_options(without=["tumours_only"])
@click.option(
    "--max-genes", type=click.IntRange(1, MAX_PANEL), default=6, help="Most genes in the recommended panel."
)
@click.option(
    "--own-cutoffs/--fixed-cutoff",
    default=None,
    help="Learn a cut-off for each gene, or use --cutoff for all.  [default: fixed under --preset thesis]",
)
@click.option("--folds", type=click.IntRange(MIN_PATIENTS, MAX_FOLDS), default=10, help="Folds of patients.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Deals the patients to the folds.")
@click.option("--shuffle-labels", is_flag=True, help="A control: shuffle tumour and normal first.")
@click.option(
    "--apply",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Find no panel, but call the samples of DATA with the one in this file.",
)
@click.option("--rescale", is_flag=True, help="With --apply: fit the cut-offs to the normals' level in DATA.")
@out_option
def command(
    data: DataOptions, settings: Settings, apply: Path | None, rescale: bool, out: Path, **design: Any
) -> None:
    """Find diagnostic panels in DATA, and test them on held-out patients.

    Writes validation.tsv (the recommended panel first), panel.tsv (the genes and their cut-offs) and
    calls.tsv (each sample's calls). A panel uses no arcs, so --metric and --threshold do not change it.
    """
    if rescale and not apply:
        raise InputError("--rescale moves the cut-offs of a given panel; add --apply.")
    if apply and (design["shuffle_labels"] or design["own_cutoffs"] is not None):
        raise InputError("--apply takes the panel as it is; leave out the options for finding one.")
    with output_folder(out) as folder:
        cohort = read_data(data, settings)
        if apply:
            design = {"panel": apply, "rescale": rescale}
            tables, lines = _apply(apply, cohort, settings, rescale)
        else:
            tables, lines = _find(cohort, settings, design)
        names = write_tables(folder, **tables)
        write_recipe(folder, settings, cohort, **design)
    if SHUFFLED in tables["calls"]:
        click.echo("The labels were shuffled: sensitivity and specificity should add up to about 1.")
    click.echo("\n".join([*lines, f"Wrote {names} to {out}."]))


def _find(cohort: Cohort, settings: Settings, design: dict[str, Any]) -> TablesAndLines:
    with progress_bar() as progress:
        panels = find_panels(cohort, settings, progress=progress, **design)
    lines = [f"{kind.capitalize()}: {panels.summary(kind)}." for kind in panels.fits]
    lines.append(f"Recommended genes: {', '.join(panels.labels('recommended'))}.")
    return {"validation": panels.validation, "panel": panels.genes, "calls": panels.samples}, lines


def _apply(file: Path, cohort: Cohort, settings: Settings, rescale: bool) -> TablesAndLines:
    with open_grids(file) as grids:
        grid = choose_grid(grids)
        panel = typed_columns(grid, grid_cells(grid), ("gene", "symbol"))
    kept = [sample for sample in cohort.samples if sample not in settings.excluded]
    calls = apply_panel(panel, cohort.excluding(settings.excluded).select(samples=kept), rescale=rescale)
    lines = [
        f"Called tumour: {(made == 'tumour').sum():,} of {counted(len(made), f'{name} sample')}."
        for name, made in calls["call"].groupby(calls["group"].replace("", "ungrouped"))
    ]
    return {"calls": calls}, lines
