"""Why any two genes are, or are not, linked; and what each stage did."""

import streamlit as st

from pages.parts.inspector.arcs import show_arcs
from pages.parts.inspector.paths import show_paths
from pages.parts.inspector.verdict import show_pair
from pages.parts.network import current_network
from pages.parts.state import session
from pages.parts.widgets import header, tabs

TABS = ["Any two genes", "Arcs by stage", "Triangles", "Non-transitive paths"]

header("Inspector", "What became of the arc between any two genes, and the counts that decided it.")
network = current_network()

# `inspect` puts a new tuple in the session, even for the same two genes. That opens the first tab.
if st.session_state.get("inspector.pair") is not session().pair:
    st.session_state["inspector"] = TABS[0]
with tabs(TABS, key="inspector") as tab:
    if tab == "Any two genes":
        show_pair(network)
    elif tab == "Arcs by stage":
        show_arcs(network)
    else:
        show_paths(network, closed=tab == "Triangles")
st.session_state["inspector.pair"] = session().pair
