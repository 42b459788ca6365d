"""The answer at a glance: what was found, how much of it comes back, the map of modules and the top genes."""

import streamlit as st

from cchains_core.figures.overview.summary import ARC_MEANING
from pages.parts.network import current_vertices, network_run
from pages.parts.overview.findings import show_headlines, show_top_genes
from pages.parts.overview.modules import show_modules
from pages.parts.overview.work import replications_run
from pages.parts.state import page_path, session
from pages.parts.widgets import header

header("Overview", ARC_MEANING)
vertices = current_vertices()
if not any(session().cohort.groups):
    st.info(
        "This data has no groups, so nothing can lead to cancer. Mark the tumours and the normal samples."
    )
    st.page_link(page_path("data"), label="Set the groups on the Data page", icon=":material/table_chart:")

# The jobs run side by side, and each part of the page fills in when its own is done.
cards = st.container()
network = network_run(vertices, brief=True).result
testing = replications_run(vertices, session().settings)
with cards:
    show_headlines(network, testing.partial[0] if testing.partial else testing.error)
show_modules(vertices, testing.result[1] if testing.result and testing.result[1:] else None)
if network:
    show_top_genes(network)
