"""The three PageRank rankings, and the comparison with principal components."""

from cchains_core.analysis.rankings import Ranking
from pages.parts.network import current_network
from pages.parts.rankings.pagerank import show_ranking
from pages.parts.rankings.pca import show_pca
from pages.parts.widgets import header, tabs

RANKINGS: dict[str, Ranking] = {
    "Drivers": "driver",
    "Drivers of cancer": "cancer_driver",
    "Indicators": "indicator",
}

header("Rankings", "Which alterations start the most chains and which end them, by PageRank.")
network = current_network()
with tabs([*RANKINGS, "Against PCA"], key="rankings") as tab:
    if tab in RANKINGS:
        show_ranking(network, RANKINGS[tab])
    else:
        show_pca(network)
