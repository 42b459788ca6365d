"""The three PageRank rankings (thesis 4.0.6, tables 4.3, 4.4 and 4.7).

Dangling mass is spread evenly, as the random jump is, so the scores are proportional to the solution of
``score = 1 + DAMPING * (what flows in)``. No arc leads to a lower count, so one sweep through the counts
solves it. Only the arcs between vertices of one count need repeating.
"""

from typing import Literal, get_args

import numpy as np
import pandas as pd

from cchains_core.analysis.tracing.reach import distances
from cchains_core.bits import ONE, Words, lowest
from cchains_core.method.adjacency import within
from cchains_core.method.graph import Graph
from cchains_core.method.hypergeometric import Floats
from cchains_core.method.network import NAME_COLUMNS, Network, require_network
from cchains_core.method.vertices import Numbers
from cchains_core.parallel import kernel, spread
from cchains_core.settings import require_choice

Ranking = Literal["driver", "cancer_driver", "indicator"]

RANKINGS: tuple[Ranking, ...] = get_args(Ranking)
DAMPING = 0.85

# Equal scores can be summed in different orders. Rounding then parts them by far less than this share.
_TIE = 1e-12


def pagerank(graph: Graph, ranking: Ranking = "driver") -> Floats:
    """Return each vertex's unweighted PageRank. The scores sum to 1, and ties are exactly equal.

    Parameters
    ----------
    graph
        Usually ``network.graph``.
    ranking
        An ``indicator`` has many important causes: this is PageRank on the graph as it is. A ``driver`` has
        many important effects: the arcs are turned round. ``cancer_driver`` does that on the cancer vertex
        and its ancestors alone, and gives NaN to the rest.
    """
    require_choice("ranking", ranking, RANKINGS)
    vertices, forward = graph.vertices, ranking == "indicator"
    score: Floats = np.ones(len(vertices))
    if ranking == "cancer_driver":
        if vertices.cancer is None:
            return np.full(len(vertices), np.nan, np.float64)
        # An ancestor's parents are all ancestors, so nothing flows out of this set.
        score *= distances(graph, vertices.cancer) >= 0
    share = DAMPING / np.maximum(graph.out_degree if forward else graph.in_degree, 1)
    bounds = np.unique(vertices.first_with)
    _sweep(
        graph.words, graph.start, bounds, forward, share, score, np.zeros(len(score)), np.zeros(len(score))
    )
    return _level_ties(np.where(score > 0, score / score.sum(), np.nan))


def ranks(scores: Floats) -> Floats:
    """Return each score's place from the top. Equal scores share the best of their places, and NaN has none.

    >>> ranks(np.array([0.2, 0.5, 0.2, np.nan, 0.1])).tolist()
    [2.0, 1.0, 2.0, nan, 4.0]
    """
    return np.array(pd.Series(scores).rank(method="min", ascending=False), np.float64)


def pageranks(network: Network, threads: int | None = None) -> pd.DataFrame:
    """Score each vertex by PageRank, in the three ways that `ranking_table` describes.

    Returns
    -------
    pandas.DataFrame
        ``driver``, ``cancer_driver`` and ``indicator``, in the order of ``network.vertices``. Each sums to 1.

    Examples
    --------
    >>> from cchains_core import Cohort, discover
    >>> pageranks(discover(Cohort.from_array([[1, 0, 0], [1, 1, 0]], binary=True))).round(2)
       driver  cancer_driver  indicator
    0    0.65            NaN       0.35
    1    0.35            NaN       0.65
    """

    def score() -> pd.DataFrame:
        scores = spread(lambda ranking: pagerank(network.graph, ranking), RANKINGS, threads=threads)
        return pd.DataFrame(dict(zip(RANKINGS, scores, strict=True)))

    return require_network(network).remembered("pageranks", score)


def vertex_table(network: Network) -> pd.DataFrame:
    """Return ``network.vertices`` with the three PageRank scores."""
    return network.vertices.join(pageranks(network))


def ranking_table(network: Network, ranking: Ranking = "driver") -> pd.DataFrame:
    """Rank the vertices by their place in the network, with PageRank.

    A ``driver`` has many effects that have many effects in turn, and an ``indicator`` has many such causes.
    ``cancer_driver`` ranks drivers among the vertices with a path to cancer. A driver's rank mostly follows
    its rarity; for a list of markers, see `gene_table`.

    Returns
    -------
    pandas.DataFrame
        The vertices, best first, with their ``rank``, ``score``, counts and degrees in the whole graph.

    Examples
    --------
    >>> from cchains_core import Cohort, discover
    >>> network = discover(Cohort.from_array([[1, 0, 0], [1, 1, 0]], genes=["A", "B"], binary=True))
    >>> ranking_table(network, "indicator")["vertex"].tolist()
    ['B', 'A']
    """
    require_choice("ranking", ranking, RANKINGS)
    scores = pageranks(network)[ranking]
    table = network.labelled_vertices.assign(score=scores, rank=ranks(scores.to_numpy()))[scores.notna()]
    facts = "genes", "altered", "up", "down", "out_degree", "in_degree", "score", "members"
    columns = ["rank", *NAME_COLUMNS, *facts]
    return table[columns].astype({"rank": int}).sort_values("rank", kind="stable")


def _level_ties(scores: Floats) -> Floats:
    order = np.argsort(scores)
    rising = scores[order]
    first = np.append(True, ~(np.diff(rising) <= _TIE * rising[1:]))
    scores[order] = rising[first][first.cumsum() - 1]
    return scores


@kernel
def _flow(
    parents: Words, start: Numbers, low: int, high: int, first: int, last: int,
    forward: bool, share: Floats, source: Floats, sink: Floats,
) -> None:  # fmt: skip
    """Pass `source` to `sink` along, or against, arcs from ``range(first, last)`` to ``range(low, high)``."""
    for j in range(low, high):
        given, gathered = source[j] * share[j], 0.0
        for word in range(first >> 6, (last + 63) >> 6 if forward or given else 0):
            rest = parents[start[j] + word]
            if rest:
                rest &= within(word, first, last)
            while rest:
                i = 64 * word + lowest(rest)
                rest ^= ONE << (i & 63)
                if forward:
                    gathered += source[i] * share[i]
                else:
                    sink[i] += given
        sink[j] += gathered


@kernel
def _sweep(
    parents: Words, start: Numbers, bounds: Numbers, forward: bool, share: Floats, score: Floats,
    moving: Floats, arrived: Floats,
) -> None:  # fmt: skip
    """Turn each vertex's own mass in `score` into its total. `bounds` parts the vertices by count."""
    for step in range(len(bounds) - 1):
        level = step if forward else len(bounds) - 2 - step
        low, high, bottom = bounds[level], bounds[level + 1], bounds[0]
        if forward:
            _flow(parents, start, low, high, bottom, low, forward, share, score, score)
        for v in range(low, high):
            moving[v] = score[v]
        left = 1.0
        while left > 1e-16:
            _flow(parents, start, low, high, low, high, forward, share, moving, arrived)
            left = 0.0
            for v in range(low, high):
                score[v] += arrived[v]
                left += arrived[v]
                moving[v], arrived[v] = arrived[v], 0.0
        if not forward:
            _flow(parents, start, low, high, bottom, low, forward, share, score, score)
