"""The simulated cohort's truth, and the way to open it in the rest of the dashboard."""

import streamlit as st

from cchains_core.figures.simulation import draw_planted
from cchains_core.simulation.planted import CASCADES, N_GENES, N_NORMAL, N_TUMOUR, planted_arcs
from pages.parts.graph_view import show_drawing
from pages.parts.state import example, page_path, session
from pages.parts.tables import table


def show() -> None:
    st.markdown(
        f"Simulated FPKM values of {N_GENES} made-up genes, in {N_NORMAL} normal and {N_TUMOUR} tumour "
        f"samples as in the prostate study. These {len(CASCADES)} cascades are planted in it. Every other "
        "gene causes nothing, though a third of them are altered more often in tumours. Open it, and see "
        "how much of this truth the other pages find."
    )
    if st.button("Use it in place of the current data", type="primary", icon=":material/route:"):
        session().load(*example("simulated"))
        st.switch_page(page_path("chains"))
    show_drawing(draw_planted(), key="simulations.planted")
    table(planted_arcs(), "simulated-cohort-truth")
