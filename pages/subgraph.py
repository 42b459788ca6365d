"""The genes whose arcs lead mostly towards cancer, or towards any other centre."""

import streamlit as st

from cchains_core.figures.graphs.subgraph import draw_subgraph
from pages.parts.graph_view import as_dragged, drawing_downloads, offer_exclusions, show_drawing
from pages.parts.network import current_network
from pages.parts.subgraph.controls import ask_for_overlay, ask_for_subgraph, offer_stability
from pages.parts.subgraph.details import explain_empty, show_picked, show_tables
from pages.parts.widgets import header, plain

header(
    "Cancer subgraph",
    "The genes whose arcs lead most directly to cancer. Click a gene or an arc for its details.",
)
network = current_network()
if network.vertex_set.cancer is None:
    st.caption("This network has no cancer vertex, so the picture starts on the top indicator.")

found, look = ask_for_subgraph(network)
with st.container(horizontal=True, vertical_alignment="center"):
    drawing = offer_stability(network, draw_subgraph(found, overlay=ask_for_overlay(), **look))
    shown = offer_exclusions(found.network, drawing, "subgraph.exclusions")
    st.space("stretch")
    drawing_downloads(as_dragged(shown, "subgraph.picture"), "subgraph")

picked = show_drawing(shown, key="subgraph.picture")
st.caption(plain(shown.caption))
if len(found) == 1 and not found.options.draw:
    explain_empty(found)
show_tables(network, found, drawing)
if picked:
    show_picked(found.network, picked)
