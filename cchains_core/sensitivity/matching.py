"""Finding one network's vertices and arcs in another. Genes merge differently each time the matrix changes,
so a vertex is followed through the gene that names it, and the cancer vertex through the cancer row.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cchains_core.analysis.rankings.pagerank import RANKINGS, pageranks, ranks
from cchains_core.cohort.alterations import CANCER
from cchains_core.errors import InputError
from cchains_core.method.graph import Graph
from cchains_core.method.hypergeometric import Floats
from cchains_core.method.network import Network
from cchains_core.method.vertices import Numbers, VertexSet


def anchors(vertices: VertexSet) -> list[str]:
    """Return the id by which each vertex is followed."""
    ids = list(vertices.names)
    if vertices.cancer is not None:
        ids[vertices.cancer] = CANCER
    return ids


def follow(ids: Sequence[str], of_id: Mapping[str, int]) -> Numbers:
    """Return the vertex that holds each id, or -1."""
    return np.array([of_id.get(gene, -1) for gene in ids], np.int64)


def present(graph: Graph, places: Numbers, cause: np.ndarray, effect: np.ndarray) -> NDArray[np.bool_]:
    """Return which arcs of another network `graph` has, given the `places` of that network's vertices in it.

    An arc is not there if either gene is missing, if both are in one vertex, or if it now points the other
    way.
    """
    i, j = places[cause], places[effect]
    return (i >= 0) & (j >= 0) & graph.has(np.maximum(i, 0), np.maximum(j, 0))


def rank_array(network: Network, threads: int | None = None) -> Floats:
    """Return the ranks by ranking and vertex. A last column of NaN serves those that `follow` misses."""
    scores = pageranks(network, threads)
    return np.array([np.append(ranks(scores[ranking].to_numpy()), np.nan) for ranking in RANKINGS])


def top_vertices(network: Network, top: int) -> pd.DataFrame:
    """Return the first `top` vertices of each ranking, indexed by vertex number."""
    if top < 1:
        raise InputError(f"Follow at least 1 top gene, not {top}.")
    vertices, parts = network.vertex_set, []
    for ranking, rank in zip(RANKINGS, rank_array(network), strict=True):
        best = np.argsort(rank, kind="stable")[: min(top, np.isfinite(rank).sum())]
        parts.append(pd.DataFrame({"ranking": ranking, "rank": rank[best].astype(int)}, best))
    table = pd.concat(parts)
    return table.assign(
        vertex=[vertices.names[vertex] for vertex in table.index],
        label=[vertices.labels[vertex] for vertex in table.index],
        genes=vertices.sizes[table.index],
        altered=vertices.counts[table.index],
    )


def ranks_of(best: pd.DataFrame, places: Numbers, elsewhere: Floats) -> Floats:
    """Return the ranks that `top_vertices`, at these `places`, have in another network's `rank_array`."""
    return elsewhere[[RANKINGS.index(ranking) for ranking in best["ranking"]], places[best.index]]
