"""The first few of millions of arcs, triangles or non-transitive paths, in any order.

Kernels walk the bit sets, count what passes the filters, and keep the best on a heap.
"""

import heapq
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from cchains_core.bits import ONE, Words, lowest, ones, pack, together
from cchains_core.method.adjacency import linked, within
from cchains_core.method.fates import fates
from cchains_core.method.graph import Graph
from cchains_core.method.metrics import R, Test, ratio
from cchains_core.method.network import GraphName, MoreColumns, Network, require_network
from cchains_core.method.vertices import Numbers
from cchains_core.parallel import Progress, inner, kernel, silent, spread
from cchains_core.settings import Stage, require_choice, require_count

ArcOrder = Literal["metric", "both", "cause", "effect"]
PathOrder = Literal["weaker leg", "all three", "direct"]
Role = Literal["first", "middle", "last"]

ROLES: tuple[Role, ...] = get_args(Role)

MAX_ROWS = 100_000

_PARTS = 16
_EMPTY = -(2**62)


def find_arcs(
    network: Network,
    graph: GraphName | Graph = "final",
    *,
    gene: str | int | None = None,
    least_altered: int = 0,
    between: tuple[float, float] = (-1, 1),
    order: ArcOrder = "metric",
    rising: bool = False,
    limit: int = 100,
    columns: MoreColumns | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Find the strongest arcs, or those at one gene, without listing the millions that there may be.

    Parameters
    ----------
    graph
        ``final``, a stage for the graph that it left, or the arcs `removed_by` a stage.
    gene, least_altered, between
        Keep the arcs at this gene, whose cause is altered this often, and whose metric is in this range.
    order, rising
        Sort by the ``metric``, or by the samples with ``both``, the ``cause`` or the ``effect``. The largest
        come first, unless `rising`.
    limit, columns
        The most rows, and more columns as in `Network.describe`.

    Returns
    -------
    pandas.DataFrame
        The first rows of the arc table, with an undirected edge once. ``attrs["total"]`` counts them all.

    Examples
    --------
    >>> from cchains_core import Cohort, discover
    >>> rows = [[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0]]
    >>> network = discover(Cohort.from_array(rows, genes=["A", "B", "C"], binary=True))
    >>> find_arcs(network, "build", gene="C", order="both")[["cause", "effect", "both_altered"]]
      cause effect  both_altered
    0     B      C             2
    1     A      C             1
    """
    chosen = require_network(network).own_graph(graph)
    require_choice("order", order, get_args(ArcOrder))
    vertices, test = network.vertex_set, network.rule.test
    # The margin lets a bound such as 0.6 take in a value that is exactly that.
    low, high = (
        (x * abs(x) if test[0] == R else x) + way * 1e-12 for x, way in zip(between, (-1, 1), strict=True)
    )
    facts = chosen.words, chosen.start, vertices.rows, vertices.counts, test, vertices.n_samples
    wanted = _first_with(network, least_altered), -1 if gene is None else vertices.find(gene), low, high
    sorting = get_args(ArcOrder).index(order), -1 if rising else 1, limit
    (i, j), total = _gather(network, [partial(_arcs, *facts, *wanted, *sorting)], 2, limit, progress)
    table = network.describe(i, j, full=True, columns=columns).assign(directed=~chosen.has(j, i))
    table.attrs["total"] = total
    return table


def removed_by(network: Network, stage: Stage) -> Graph:
    """Take the arcs that a stage removed, to look through them with `find_arcs`.

    Returns
    -------
    Graph
        Those arcs, and the lost half of each undirected edge that the stage oriented.

    Examples
    --------
    >>> from cchains_core import Cohort, discover
    >>> rows = [[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0]]
    >>> network = discover(Cohort.from_array(rows, genes=["A", "B", "C"], binary=True))
    >>> find_arcs(network, removed_by(network, "redundant"))[["cause", "effect"]]
      cause effect
    0     A      C
    """
    return require_network(network).before(stage).without(network.after(stage))


def find_paths(
    network: Network,
    graph: GraphName | Graph = "final",
    *,
    closed: bool = False,
    gene: str | int | None = None,
    roles: Sequence[Role] = ROLES,
    least_altered: int = 0,
    order: PathOrder = "weaker leg",
    limit: int = 100,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Find paths of two arcs, first → middle → last: triangles, or paths whose ends were never joined.

    Parameters
    ----------
    graph
        ``final``, or a stage for the graph that it left. An undirected edge leads both ways.
    closed
        True gives triangles: the graph has first → last too. False gives the non-transitive paths of thesis
        2.6, for which that arc was never built.
    gene, roles, least_altered
        Keep only the paths with this gene in one of these places, and whose start is altered this often.
    order
        Largest first by the metric of the ``weaker leg`` or of the ``direct`` pair, or by the samples with
        ``all three``.

    Returns
    -------
    pandas.DataFrame
        At most `limit` paths: their labels, the metric of each side, the fate of the direct arc, their counts
        and their ids. ``attrs["total"]`` counts all the paths.

    Examples
    --------
    >>> from cchains_core import Cohort, discover
    >>> rows = [[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0]]
    >>> network = discover(Cohort.from_array(rows, genes=["A", "B", "C"], binary=True))
    >>> find_paths(network, "build", closed=True)[["first", "middle", "last", "fate"]]
      first middle last       fate
    0     A      B    C  redundant
    """
    chosen = require_network(network).own_graph(graph)
    require_choice("order", order, get_args(PathOrder))
    vertices, direct = network.vertex_set, chosen if closed else network.graphs["build"]
    vertex = None if gene is None else vertices.find(gene)
    facts = chosen.words, direct.words, chosen.start, vertices.rows, vertices.counts, network.rule.test
    wanted = vertices.n_samples, 0 if closed else -1, get_args(PathOrder).index(order), limit
    least, numbers = _first_with(network, least_altered), np.arange(len(vertices))

    def search(role: Role) -> Callable[[Numbers], Any]:
        require_choice("role", role, ROLES)
        first, stop, middles = least, len(vertices), numbers >= least
        if vertex is not None and role == "first":
            first, stop, middles = max(least, vertex), vertex + 1, chosen.has(vertex, numbers)
        elif role == "middle":
            middles &= numbers == vertex
        paths = partial(_paths, *facts, *wanted, first, stop, pack(middles[None])[0])
        return lambda lasts: paths(lasts[lasts == vertex] if role == "last" else lasts)

    roles = ROLES[:1] if vertex is None else [roles] if isinstance(roles, str) else roles  # type: ignore[list-item]
    found, total = _gather(network, [search(role) for role in dict.fromkeys(roles)], 3, limit, progress)
    table = _describe_paths(network, *found)
    table.attrs["total"] = total
    return table


def _describe_paths(network: Network, i: Numbers, j: Numbers, k: Numbers) -> pd.DataFrame:
    vertices, metric = network.vertex_set, network.settings.metric
    places: dict[str, Numbers] = dict(zip(ROLES, (i, j, k), strict=True))
    sides = {"first_leg": (i, j), "second_leg": (j, k), "direct": (i, k)}
    columns: dict[str, Any] = {
        **{role: [vertices.labels[v] for v in ends.tolist()] for role, ends in places.items()},
        **{side: network.describe(*ends)[metric] for side, ends in sides.items()},
        "fate": fates(network, i, k),
        **{f"{role}_altered": vertices.counts[ends] for role, ends in places.items()},
        "all_altered": vertices.joint(i, j, k),
        **{f"{role}_id": [vertices.names[v] for v in ends.tolist()] for role, ends in places.items()},
    }
    return pd.DataFrame(columns)


def _first_with(network: Network, count: int) -> int:
    require_count("least number of altered samples", count, 0)
    return int(np.searchsorted(network.vertex_set.counts, count))


def _gather(
    network: Network, searches: Sequence[Callable[[Numbers], Any]], width: int, limit: int, progress: Progress
) -> tuple[tuple[Numbers, ...], int]:
    """Run each search over all last vertices, on all cores. Return the best rows' columns, and the total."""
    require_count("limit", limit, 1, MAX_ROWS)
    size = len(network.vertex_set)
    parts = [(search, np.arange(size - 1 - at, -1, -_PARTS)) for search in searches for at in range(_PARTS)]
    found = spread(lambda part: part[0](part[1]), parts, step="searching", progress=progress)
    best = heapq.nlargest(limit, (entry for heap, _ in found for entry in heap if entry[0] > _EMPTY))
    codes = np.array([code for _, code in best], np.int64)
    return np.unravel_index(codes, (size,) * width), int(sum(total for _, total in found))


@inner
def _value(test: Test, n: int, a: int, b: int, ab: int) -> float:
    top, bottom = ratio(test[0], n, a, b, ab)
    return top / bottom if bottom else 0.0


@inner
def _key(value: float, samples: int) -> int:
    """Return a whole number that sorts by a metric, then by a count of samples."""
    return int(value * 2**44) * 2**15 + samples


@kernel
def _arcs(
    parents: Words, start: Numbers, rows: Words, counts: Numbers, test: Test, n: int,
    first: int, vertex: int, low: float, high: float, order: int, sign: int, limit: int, effects: Numbers,
) -> tuple[list[tuple[int, int]], int]:  # fmt: skip
    heap, total = [(_EMPTY, 0)] * limit, 0
    floor = _EMPTY
    for j in effects:
        begin, stop = (first, len(counts)) if vertex < 0 or j == vertex else (max(first, vertex), vertex + 1)
        for word in range(begin >> 6, min((stop + 63) >> 6, start[j + 1] - start[j]) if begin < stop else 0):
            rest = parents[start[j] + word] & within(word, begin, stop)
            while rest:
                i = 64 * word + lowest(rest)
                rest ^= ONE << (i & 63)
                both = together(rows, i, j, j)
                value = _value(test, n, counts[i], counts[j], both)
                if low <= value <= high and not (i > j and linked(parents, start, i, j)):
                    total += 1
                    samples = both if order == 1 else counts[i] if order == 2 else counts[j]
                    key = sign * (_key(value, both) if order == 0 else samples * 2**46 + int(value * 2**44))
                    if key >= floor:
                        heapq.heappushpop(heap, (key, i * len(counts) + j))
                        floor = heap[0][0]
    return heap, total


@kernel
def _paths(
    parents: Words, direct: Words, start: Numbers, rows: Words, counts: Numbers, test: Test, n: int,
    flip: int, order: int, limit: int, first: int, stop: int, middles: Words, lasts: Numbers,
) -> tuple[list[tuple[int, int]], int]:  # fmt: skip
    """Search the paths from ``range(first, stop)`` through `middles` to `lasts`. `flip` -1 means open."""
    heap, total, size = [(_EMPTY, 0)] * limit, 0, len(counts)
    floor = _EMPTY
    for k in lasts:
        for middle_word in range(start[k + 1] - start[k] if first < stop else 0):
            others = parents[start[k] + middle_word] & middles[middle_word]
            while others:
                j = 64 * middle_word + lowest(others)
                others ^= ONE << (j & 63)
                jk = together(rows, j, k, k)
                leg = _value(test, n, counts[j], counts[k], jk)
                # No path on this second leg can beat this, so most are only counted.
                best = _key(leg, jk) if order == 0 else jk if order == 1 else _key(1.0, jk)
                for word in range(first >> 6, min((stop + 63) >> 6, start[j + 1] - start[j])):
                    rest = (
                        parents[start[j] + word]
                        & (direct[start[k] + word] ^ flip)
                        & within(word, first, stop)
                    )
                    rest &= ~(ONE << (k & 63)) if word == k >> 6 else -ONE
                    total += ones(rest)
                    while rest and best >= floor:
                        i = 64 * word + lowest(rest)
                        rest ^= ONE << (i & 63)
                        key = together(rows, i, j, k)
                        if order != 1:
                            end = j if order == 0 else k
                            value = _value(test, n, counts[i], counts[end], together(rows, i, end, end))
                            key = _key(min(value, leg) if order == 0 else value, key)
                        if key >= floor:
                            heapq.heappushpop(heap, (key, (i * size + j) * size + k))
                            floor = heap[0][0]
    return heap, total
