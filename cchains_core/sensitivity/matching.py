"""Finding one network's vertices, arcs and top genes in another.

Genes merge differently each time the matrix changes. So a vertex is followed through the gene that names it,
the cancer vertex through the cancer row, and a module through its members.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cchains_core.analysis.rankings.pagerank import RANKINGS, Ranking, pageranks, ranks
from cchains_core.cohort.alterations import CANCER
from cchains_core.cohort.gene_ids import search_key
from cchains_core.method.graph import Graph
from cchains_core.method.hypergeometric import Floats
from cchains_core.method.network import Network
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.settings import require_count

Anchor = str | tuple[str, ...]
"""What a vertex is followed by: the id of one row, or those of all a module's members."""


def anchors(vertices: VertexSet) -> list[Anchor]:
    """Return the anchor of each vertex."""
    found: list[Anchor] = list(vertices.names)
    for module in vertices.modules:
        found[module] = tuple(vertices.alterations.ids[row] for row in vertices.members[module])
    if vertices.cancer is not None:
        found[vertices.cancer] = CANCER
    return found


def follow(anchors: Sequence[Anchor], of_id: Mapping[str, int]) -> Numbers:
    """Return the vertex that holds each gene, or most of each module and at least a third of it; or -1."""

    def holder(members: tuple[str, ...]) -> int:
        held = Counter(of_id[member] for member in members if member in of_id)
        return next((vertex for vertex, count in held.most_common(1) if 3 * count >= len(members)), -1)

    return np.array([of_id.get(it, -1) if isinstance(it, str) else holder(it) for it in anchors], np.int64)


def match(source: VertexSet, target: VertexSet) -> Numbers:
    """Return the place in `target` of each vertex of `source`, or -1, however the two spell their genes.

    An id may differ by its version or be a symbol. A gene with a direction matches the same gene without one,
    and a gene without one matches its commoner direction.
    """
    ours, theirs, of_id = source.alterations, target.alterations, target.of_id
    if (ours.cohort.genes, ours.settings.direction) != (theirs.cohort.genes, theirs.settings.direction):
        spelled: dict[tuple[str, str], int] = {}
        for vertex, (names, way) in sorted(zip(target.of_row.tolist(), _spellings(target), strict=True)):
            kinds = (way,) if way == "mut" else (way, "commonest")  # the last vertex is the commonest
            spelled |= {(name, kind): vertex for name in names for kind in kinds}
        of_id = dict(of_id)
        for row, (names, way) in zip(ours.ids, _spellings(source), strict=True):
            kinds = (way,) if way == "mut" else (way or "commonest", "")
            if key := next(filter(spelled.__contains__, product(names, kinds)), None):
                of_id.setdefault(row, spelled[key])
    return follow(anchors(source), of_id)


def _spellings(vertices: VertexSet) -> list[tuple[list[str], str]]:
    """Return the id and symbol of each row as they are searched for, and the direction that its id has."""
    found = []
    for row, symbol in zip(vertices.alterations.ids, vertices.alterations.symbols, strict=True):
        gene, _, way = row.rpartition(":") if row.endswith((":up", ":down", ":mut")) else (row, "", "")
        found.append(([search_key(name) for name in (gene, symbol) if name], way))
    return found


def vertex_rows(
    vertices: VertexSet, rows: NDArray[np.bool_], measured: NDArray[np.bool_] | None = None
) -> NDArray[np.bool_]:
    """Return the vertices in other samples, given the `rows` of their 0/1 matrix there.

    A vertex is its naming gene's row. A module is altered where half of its `measured` members are.
    """
    found = rows[vertices.naming_rows]
    for module in vertices.modules:
        members = [row for row in vertices.members[module] if measured is None or measured[row]]
        found[module] = 2 * rows[members].sum(axis=0) >= max(len(members), 1)
    return found


def present(graph: Graph, places: Numbers, cause: np.ndarray, effect: np.ndarray) -> NDArray[np.bool_]:
    """Return which arcs of another network `graph` has, given the `places` of that network's vertices in it.

    An arc is not there if either gene is missing, if both are in one vertex, or if it now points the other
    way.
    """
    i, j = places[cause], places[effect]
    return (i >= 0) & (j >= 0) & graph.has(np.maximum(i, 0), np.maximum(j, 0))


def rank_array(network: Network, threads: int | None = None) -> Floats:
    """Return the ranks by ranking and vertex, and a last column of NaN for those that `follow` misses.

    A driver with no effect and an indicator with no cause tie for the last place, and count as having none.
    """
    scores, graph = pageranks(network, threads), network.graph
    rows = []
    for ranking in RANKINGS:
        earned = (graph.in_degree if ranking == "indicator" else graph.out_degree) > 0
        rows.append(np.append(np.where(earned, ranks(scores[ranking].to_numpy()), np.nan), np.nan))
    return np.array(rows)


def top_vertices(network: Network, top: int, rankings: Sequence[Ranking] = RANKINGS) -> pd.DataFrame:
    """Return the first `top` vertices of each ranking, indexed by vertex number."""
    require_count("number of top genes", top, 1)
    vertices, parts, every = network.vertex_set, [], rank_array(network)
    for ranking in rankings:
        rank = every[RANKINGS.index(ranking)]
        best = np.argsort(rank, kind="stable")[: min(top, np.isfinite(rank).sum())]
        parts.append(pd.DataFrame({"ranking": ranking, "rank": rank[best].astype(int)}, best))
    table = pd.concat(parts)
    return table.assign(
        vertex=pd.array([vertices.names[vertex] for vertex in table.index], "str"),
        label=pd.array([vertices.labels[vertex] for vertex in table.index], "str"),
        genes=vertices.sizes[table.index],
        altered=vertices.counts[table.index],
    )


def ranks_of(best: pd.DataFrame, places: Numbers, elsewhere: Floats) -> Floats:
    """Return the ranks that `top_vertices`, at these `places`, have in another network's `rank_array`."""
    return elsewhere[[RANKINGS.index(ranking) for ranking in best["ranking"]], places[best.index]]
