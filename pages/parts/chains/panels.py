"""Diagnostic panels, led by how they did on held-out patients."""

from typing import Any

import streamlit as st

from cchains_core.analysis.panels.fitting import MAX_PANEL, PanelKind
from cchains_core.analysis.panels.validation import MAX_FOLDS, MIN_PATIENTS, SHUFFLED, Panels, find_panels
from cchains_core.figures.charts.panels import PANEL_NAMES, coverage_chart, validation_chart
from cchains_core.formats.exports.tables import table_bytes
from pages.parts import ask
from pages.parts.background import background
from pages.parts.state import session
from pages.parts.tables import table
from pages.parts.widgets import chart, download, plain, stat

_PURPOSES: dict[PanelKind, str] = {
    "recommended": "Genes vote where they are altered, and the size and k are tuned for new samples.",
    "any": "The smallest set found of genes that no normal has, and that cover the tumours.",
    "at least k": "The smallest vote found that separates these samples, or comes nearest.",
}
_MARKERS = "Each gene votes beyond its own cut-off, midway between the tumours' level and the normals'."


def show() -> None:
    cohort, settings, design = session().cohort, session().settings, _ask()
    panels = background(
        "panels",
        (cohort, settings, *design.values()),
        lambda job: find_panels(cohort, settings, progress=job.progress, **design),
        label="Cross-validating",
    ).result
    if panels is None:
        return
    if design["shuffle_labels"]:
        st.warning("The labels are shuffled. At chance, sensitivity and specificity add up to about 1.")
    _show_validation(panels)
    _show_genes(panels)


def _ask() -> dict[str, Any]:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        return {
            "max_genes": ask.number("Most genes to recommend", 1, MAX_PANEL, key="chains.size", default=6),
            "folds": ask.number("Folds", MIN_PATIENTS, MAX_FOLDS, key="chains.folds", default=10),
            "seed": ask.number(
                "Seed",
                0,
                key="chains.seed",
                default=0,
                help="Deals the patients to the folds. Try a few to see the spread, and never keep the best.",
            ),
            "shuffle_labels": ask.toggle("Shuffle the labels, as a control", key="chains.shuffle"),
        }


def _show_validation(panels: Panels) -> None:
    best, columns = panels.validation.iloc[0], st.columns(3)
    for place, (measure, group) in enumerate((("sensitivity", "tumours"), ("specificity", "normals"))):
        interval = f"{best[f'{measure}_low']:.2f} to {best[f'{measure}_high']:.2f}"
        note = f"95% interval {interval}, in {best[group]:,} {group}"
        stat(columns[place], f"Cross-validated {measure}", f"{best[measure]:.2f}", note)
    genes = plain(", ".join(panels.labels("recommended")))
    stat(columns[2], "Recommended panel", panels.rule("recommended").capitalize(), genes, genes)
    chart(validation_chart(panels), key="panel-validation")
    st.caption(
        f"Each of {best['folds']} folds holds out whole patients, and chooses the genes, their cut-offs and "
        "the vote again without them. So the figures judge the procedure, on this cohort: a panel needs a "
        "test on another before anyone relies on it. The network and its threshold play no part."
    )
    with st.container(horizontal=True):
        download(
            "Validation", lambda: table_bytes(panels.validation, "csv"), _named(panels, "validation.csv")
        )
        download("Held-out calls", lambda: table_bytes(panels.samples, "csv"), _named(panels, "calls.csv"))


def _named(panels: Panels, name: str) -> str:
    return f"shuffled_{name}" if panels.shuffled else name


def _show_genes(panels: Panels) -> None:
    st.subheader("Genes and cut-offs", anchor=False)
    kind = ask.buttons("Panel", PANEL_NAMES, key="chains.panel", label_visibility="collapsed")
    fit = panels.fits[kind]
    if not len(fit.genes):
        st.info("No panel of this kind was found in these samples.")
        return
    smallest = "No smaller panel does as well on these samples." if fit.proved else "A smaller one may exist."
    about = _MARKERS if fit.own_cutoffs else f"{_PURPOSES[kind]} {smallest}"
    st.markdown(f"**{panels.rule(kind).capitalize()}.** {about}")
    chart(coverage_chart(panels, kind), key="panel-coverage")
    genes, number = panels.genes[panels.genes["panel"] == kind], st.column_config.NumberColumn
    level: dict[str, Any] = {
        "format": "%.4g",
        "help": "Linear expression: any log is undone, and counts are normalised.",
    }
    columns = {  # `apply_panel` knows these titles, which head the download
        "gene": "Gene",
        "symbol": "Symbol",
        "direction": "Direction",
        "cutoff_below": number("Cut-off below", **level),
        "cutoff_above": number("Cut-off above", **level),
        "k": number("k", help="The votes that make a tumour."),
        "tumours": "In tumours",
        "normals": "In normals",
        "folds_chosen": number("Folds that chose it", help="A low count means that others serve as well."),
        "reference": number("Reference", format="%.4g", help="The normals' geometric mean, offset included."),
        "offset": number("Offset", format="%g"),
        **({SHUFFLED: "Shuffled labels"} if panels.shuffled else {}),
    }
    apart = panels.fitter.settings.direction == "separate"
    genes = genes.assign(row=genes["gene"] + ":" + genes["direction"] if apart else genes["gene"])
    table(genes, _named(panels, "panel"), columns=columns, only=True, opens=("row",))
