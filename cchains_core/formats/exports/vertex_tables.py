"""The exported tables that have a row for each vertex or gene."""

import pandas as pd

from cchains_core.analysis.rankings.pagerank import pageranks
from cchains_core.cohort.alterations import Alterations
from cchains_core.method.network import Network


def vertex_table(network: Network) -> pd.DataFrame:
    """Return ``network.vertices`` with the three PageRank scores."""
    return network.vertices.join(pageranks(network))


def matrix_table(alterations: Alterations) -> pd.DataFrame:
    """Return the 0/1 matrix with the ids as its first column."""
    table = alterations.to_frame()
    return table.rename_axis("gene id" if "gene" in table else "gene").reset_index()
