"""The controls that decide what counts as an alteration."""

import streamlit as st

from cchains_core.settings import DIRECTIONS
from pages.parts.gene_subset import subset_controls
from pages.parts.state import session
from pages.parts.widgets import setting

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
        st.slider(
            "Cut-off (log2)",
            0.0,
            max(5.0, settings.cutoff),
            settings.cutoff,
            0.05,
            "%g",
            help="A gene is altered in a sample when it is this far from its level in the normal samples. "
            "1 means more than twice, or less than half, that level.",
            **setting("cutoff"),
        )
        st.selectbox(
            "Direction",
            DIRECTIONS,
            DIRECTIONS.index(settings.direction),
            DIRECTION_NAMES.__getitem__,
            help="Which changes count. Apart, each gene gets two rows, GENE\\:up and GENE\\:down.",
            **setting("direction"),
        )
    subset_controls("page")
    st.number_input(
        "Min. samples altered",
        min(1, settings.min_altered),
        value=settings.min_altered,
        help="Genes altered in fewer samples are dropped. Above 1, no single odd sample can make a vertex.",
        **setting("min_altered"),
    )
    if not cohort.binary:
        st.number_input(
            "Offset",
            min(1e-9, settings.offset),
            value=settings.offset,
            step=0.05,
            format="%g",
            help="Added to all expression before ratios are taken, so that noise near zero is no alteration.",
            **setting("offset"),
        )
    if any(cohort.groups) or settings.tumours_only:
        st.toggle(
            "Tumours only",
            settings.tumours_only,
            help="The normal samples serve only as the reference. There is then no Cancer vertex.",
            **setting("tumours_only"),
        )
    if settings.excluded:
        st.button(
            f"Restore excluded samples ({len(settings.excluded)})",
            on_click=session().change,
            kwargs={"excluded": ()},
        )
