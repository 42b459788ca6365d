"""Ranking vertices by their direct effects, by all their effects, or by the paths to cancer through them."""

from concurrent.futures import ThreadPoolExecutor
from typing import Literal, get_args

import numpy as np
import pandas as pd

from cchains_core.analysis.rankings.pagerank import pagerank, ranks
from cchains_core.analysis.tracing.reach import distances
from cchains_core.bits import ONE, Words, lowest, ones, words_for
from cchains_core.method.adjacency import transpose
from cchains_core.method.graph import Graph
from cchains_core.method.network import NAME_COLUMNS, Network, require_network
from cchains_core.method.vertices import Numbers
from cchains_core.parallel import kernel
from cchains_core.settings import require_choice

Influence = Literal["out_degree", "reach", "cuts_off"]
INFLUENCES: tuple[Influence, ...] = get_args(Influence)


def reach(graph: Graph) -> Numbers:
    """Return the number of other vertices that each vertex has a path to."""
    vertices = graph.vertices
    children, start = transpose(vertices, graph.words, graph.start, None)
    sizes = np.empty(len(vertices), np.int64)
    seen, waiting = np.empty((2, words_for(len(vertices))), np.int64)
    _close(children, start, vertices.first_with[vertices.counts] >> 6, seen, waiting, sizes)
    return sizes


def cuts_off(graph: Graph) -> Numbers:
    """Return the number of other vertices that lose every path to the cancer vertex without each vertex."""
    sizes, cancer = np.zeros(len(graph.vertices), np.int64), graph.vertices.cancer
    if cancer is not None:
        distance = distances(graph, cancer)
        order = np.argsort(distance)[(distance < 0).sum() :]
        _dominate(graph.words, graph.start, distance, order, np.full(len(sizes), -1), sizes)
    return sizes


def influence_table(network: Network, by: Influence = "reach") -> pd.DataFrame:
    """Rank the vertices by how many others they lead to: plain counts, to set beside PageRank.

    ``out_degree`` counts direct effects, ``reach`` all the vertices downstream, and ``cuts_off`` those that
    lose every path to cancer without this one.

    Returns
    -------
    pandas.DataFrame
        Every vertex, best first `by` one of the three, with its ``driver_rank``. Equal values share a rank.

    Examples
    --------
    >>> from cchains_core import Cohort, discover
    >>> rows = [[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0]]
    >>> influence_table(discover(Cohort.from_array(rows, binary=True)))["reach"].tolist()
    [2, 1, 0]
    """
    require_choice("ranking", by, INFLUENCES)

    def count() -> pd.DataFrame:
        with ThreadPoolExecutor(1) as aside:
            reached = aside.submit(reach, network.graph)  # as long as the rest together
            drivers = ranks(pagerank(network.graph, "driver")).astype(int)
            table = network.labelled_vertices.assign(cuts_off=cuts_off(network.graph), driver_rank=drivers)
        return table.assign(reach=reached.result())

    table = require_network(network).remembered("influence", count)
    table = table.assign(rank=ranks(table[by].to_numpy()).astype(int))
    columns = ["rank", *NAME_COLUMNS, "genes", "altered", *INFLUENCES, "driver_rank", "members"]
    return table[columns].sort_values("rank", kind="stable")


@kernel
def _close(
    children: Words, start: Numbers, first: Numbers, seen: Words, waiting: Words, sizes: Numbers
) -> None:
    """Turn each vertex's children into its descendants, last vertex first. Its words begin at `first`."""
    width = len(seen)
    for v in range(len(sizes) - 1, -1, -1):
        word = first[v]
        for place in range(word, width):
            seen[place], waiting[place] = 0, children[start[v] + place]
        seen[v >> 6] = ONE << (v & 63)
        while word < width:
            rest = waiting[word] & ~seen[word]
            if not rest:
                word += 1
                continue
            u = 64 * word + lowest(rest)
            seen[word] |= ONE << (u & 63)
            # A later vertex has its descendants by now. An earlier one, of equal count, has only children.
            target, source = (seen if u > v else waiting)[first[u] :], children[start[u] + first[u] :]
            for place in range(len(target)):
                target[place] |= source[place]
            word = min(word, first[u])
        sizes[v] = -1
        for place in range(first[v], width):
            children[start[v] + place] = seen[place]
            sizes[v] += ones(seen[place])


@kernel
def _dominate(
    parents: Words, start: Numbers, distance: Numbers, order: Numbers, gate: Numbers, sizes: Numbers
) -> None:
    """Find each vertex's `gate`, the first on all its paths to ``order[0]``, and count those behind.

    The gates form the dominator tree. It starts as a tree of shortest paths, and a gate moves up to where two
    paths meet until none moves.
    """
    root, changed = order[0], True
    while changed:
        changed = False
        for v in order:
            for word in range(start[v + 1] - start[v]):
                rest = parents[start[v] + word]
                while rest:
                    u = 64 * word + lowest(rest)
                    rest ^= ONE << (u & 63)
                    if u != root and gate[u] != root:
                        x, y = v, v if gate[u] < 0 else gate[u]
                        while x != y:
                            x, y = (gate[x], y) if distance[x] >= distance[y] else (x, gate[y])
                        changed |= x != gate[u]
                        gate[u] = x
    for place in range(len(order) - 1, 0, -1):
        if gate[order[place]] != root:
            sizes[gate[order[place]]] += sizes[order[place]] + 1
