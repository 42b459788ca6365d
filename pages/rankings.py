"""The gene list, clinical associations, PageRank, counts of effects, and principal components."""

from pages.parts import ask
from pages.parts.clinical import show_clinical
from pages.parts.network import current_network
from pages.parts.rankings.genes import show_genes
from pages.parts.rankings.pca import show_pca
from pages.parts.rankings.ranking import show_influence, show_pagerank
from pages.parts.sensitivity.controls import RANKING_NAMES
from pages.parts.widgets import header

PAGERANKS = {name: ranking for ranking, name in RANKING_NAMES.items()}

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
