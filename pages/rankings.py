"""The gene list, clinical associations, PageRank, counts of effects, and principal components."""

import streamlit as st

from cchains_core.analysis.rankings.pagerank import Ranking
from pages.parts import ask
from pages.parts.clinical import show_clinical
from pages.parts.network import current_network
from pages.parts.rankings.genes import show_genes
from pages.parts.rankings.pca import show_pca
from pages.parts.rankings.ranking import show_influence, show_pagerank
from pages.parts.state import page_path
from pages.parts.widgets import header

PAGERANKS: dict[str, Ranking] = {
    "Drivers": "driver",
    "Drivers of cancer": "cancer_driver",
    "Indicators": "indicator",
}

header("Rankings", "Which genes best mark the tumours, which start the most chains, and which end them.")
network = current_network()
with ask.tabs(["Genes", "Clinical", *PAGERANKS, "Reach", "Against PCA"], key="rankings") as tab:
    if tab == "Genes":
        show_genes(network)
    elif tab == "Clinical":
        show_clinical(network)
    elif tab in PAGERANKS:
        show_pagerank(network, PAGERANKS[tab])
    elif tab == "Reach":
        show_influence(network)
    else:
        show_pca(network)
st.page_link(
    page_path("sensitivity"), label="Do these ranks depend on the threshold?", icon=":material/ssid_chart:"
)
