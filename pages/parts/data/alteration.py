"""The controls that decide what counts as an alteration."""

import streamlit as st

from pages.parts import ask
from pages.parts.gene_subset import subset_controls
from pages.parts.state import session

DIRECTION_NAMES = {
    "either": "Up or down",
    "up": "Up only",
    "down": "Down only",
    "separate": "Up and down apart",
}


def alteration_controls() -> None:
    """Draw the controls that apply to this kind of data."""
    cohort, settings = session().cohort, session().settings
    if not cohort.binary:
        ask.slider(
            "Cut-off (log2)",
            0.0,
            max(5.0, settings.cutoff),
            0.05,
            format="%g",
            help="A gene is altered in a sample when it is this far from its level in the normal samples. "
            "1 means more than twice, or less than half, that level.",
            **ask.setting("cutoff"),
        )
        ask.select(
            "Direction",
            DIRECTION_NAMES,
            help="Which changes count. Apart, each gene gets two rows, GENE\\:up and GENE\\:down.",
            **ask.setting("direction"),
        )
    subset_controls("page")
    ask.toggle(
        "Merge into modules",
        help="Genes that change together become one vertex, a module.",
        **ask.setting("modules"),
    )
    if settings.modules:
        meaning = "How closely two genes must go together, as a correlation among tumours, to share a module."
        ask.slider(
            "Likeness",
            0.0,
            max(0.99, settings.likeness),
            0.01,
            format="%g",
            help=meaning,
            **ask.setting("likeness"),
        )
    with st.expander("More"):
        _filters()
    if settings.excluded:
        restore = f"Restore excluded samples ({len(settings.excluded)})"
        st.button(restore, on_click=session().change, kwargs={"excluded": ()})


def _filters() -> None:
    cohort, settings = session().cohort, session().settings
    _percent(
        "Min. % of tumours altered",
        "min_share",
        "Genes altered in a smaller share of the tumours are dropped.",
    )
    if cohort.mutations:
        _percent("Min. % of tumours mutated", "min_mutated", "Rarer mutations are dropped.")
    ask.number(
        "Min. samples altered",
        min(1, settings.min_altered),
        help="Genes altered in fewer samples are dropped. Above 1, no single odd sample can make a vertex.",
        **ask.setting("min_altered"),
    )
    if not cohort.binary:
        ask.number(
            "Min. expression",
            0.0,
            step=0.5,
            format="%g",
            help="Genes that hardly ever reach this level are dropped, since their changes are mostly noise.",
            **ask.setting("min_expression"),
        )
        ask.number(
            "Offset",
            min(1e-9, settings.offset),
            step=0.05,
            format="%g",
            help="Added to all expression before ratios are taken, so that noise near zero is no alteration.",
            **ask.setting("offset"),
        )
    ask.toggle("Protein-coding only", help="For human genes.", **ask.setting("protein_coding"))
    ask.toggle(
        "Use X and Y genes",
        help="Where patients differ in sex, these genes can seem altered for that reason alone.",
        **ask.setting("sex_chromosomes"),
    )
    ask.toggle(
        "Use repeat samples",
        help="Count every sample of a tumour that has several, and not just one.",
        **ask.setting("repeats"),
    )
    if any(cohort.groups) or settings.tumours_only:
        ask.toggle(
            "Tumours only",
            help="The normal samples serve only as the reference. There is then no Cancer vertex.",
            **ask.setting("tumours_only"),
        )


def _percent(label: str, name: str, about: str) -> None:
    """Ask for a setting that is a share, as a percentage."""
    ask.number(
        label,
        0.0,
        99.9,
        1.0,
        format="%g",
        help=about,
        key=f"page.{name}",
        default=round(100 * getattr(session().settings, name), 9),
        store=lambda percent: session().change(**{name: round(percent / 100, 11)}),
    )
