"""The first few of millions of arcs, triangles or non-transitive paths, in any order.

Kernels walk the bit sets, count what passes the filters, and keep the best on a heap.
"""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from cchains_core.bits import ONE, Words, lowest, ones, pack, together
from cchains_core.method.adjacency import linked, within
from cchains_core.method.graph import Graph
from cchains_core.method.metrics import R, Test, metric_values, ratio
from cchains_core.method.network import Network
from cchains_core.method.vertices import Numbers
from cchains_core.parallel import Progress, inner, kernel, silent, spread
from cchains_core.settings import Stage

ArcOrder = Literal["metric", "both", "cause", "effect"]
PathOrder = Literal["weaker leg", "all three", "direct"]
Role = Literal["first", "middle", "last"]

ROLES: tuple[Role, ...] = get_args(Role)

_PIECES = 16
_EMPTY = -(2**62)


@dataclass(frozen=True, eq=False)
class Found:
    """The first rows in the order asked for, each a few vertex numbers, and how many there are in all."""

    rows: Numbers
    total: int


def find_arcs(
    network: Network,
    graph: Graph,
    *,
    vertex: int | None = None,
    least_altered: int = 0,
    between: tuple[float, float] = (-1, 1),
    order: ArcOrder = "metric",
    rising: bool = False,
    limit: int = 100,
    progress: Progress = silent,
) -> Found:
    """Return the first arcs of a graph as (cause, effect). An undirected edge counts once.

    Parameters
    ----------
    graph
        A graph on the network's vertices, such as ``network.graph`` or `removed_by` a stage.
    vertex, least_altered, between
        Keep the arcs at this vertex, whose cause is altered this often, and whose metric is in this range.
    order, rising
        Sort by the metric, or by the samples with both, the cause or the effect; by default largest first.
    """
    vertices, test = network.vertex_set, network.rule.test
    # The margin lets a bound such as 0.6 take in a value that is exactly that.
    low, high = (
        (x * abs(x) if test[0] == R else x) + way * 1e-12 for x, way in zip(between, (-1, 1), strict=True)
    )
    facts = graph.words, graph.start, vertices.rows, vertices.counts, test, vertices.n_samples
    wanted = _first_with(network, least_altered), -1 if vertex is None else int(vertex), low, high
    sorting = get_args(ArcOrder).index(order), -1 if rising else 1, limit
    return _gather(network, [lambda effects: _arcs(*facts, *wanted, *sorting, effects)], 2, limit, progress)


def removed_by(network: Network, stage: Stage) -> Graph:
    """Return the arcs that a stage dropped, with the lost halves of the undirected edges that it oriented."""
    return network.before(stage).without(network.graphs[stage])


def find_paths(
    network: Network,
    graph: Graph,
    *,
    closed: bool,
    vertex: int | None = None,
    roles: Sequence[Role] = ROLES,
    least_altered: int = 0,
    order: PathOrder = "weaker leg",
    limit: int = 100,
    progress: Progress = silent,
) -> Found:
    """Return the first paths i→j→k of a graph as (i, j, k). An undirected edge leads both ways.

    Parameters
    ----------
    closed
        True gives triangles: the graph has i→k too. False gives the non-transitive paths of thesis 2.6,
        for which i→k was never built.
    vertex, roles, least_altered
        Keep only the paths with this vertex in one of these places, and whose start is altered this often.
    order
        Largest first by the metric of the weaker leg, by the samples with all three, or by the metric of i→k.
    """
    vertices, direct = network.vertex_set, graph if closed else network.graphs["build"]
    facts = graph.words, direct.words, graph.start, vertices.rows, vertices.counts, network.rule.test
    wanted = vertices.n_samples, 0 if closed else -1, get_args(PathOrder).index(order), limit
    least, numbers = _first_with(network, least_altered), np.arange(len(vertices))

    def search(role: Role | None) -> Callable[[Numbers], Any]:
        first, stop, middles = least, len(vertices), numbers >= least
        if vertex is not None and role == "first":
            first, stop, middles = max(least, vertex), vertex + 1, graph.has(vertex, numbers)
        elif role == "middle":
            middles &= numbers == vertex
        marked = pack(middles[None])[0]
        return lambda lasts: _paths(
            *facts,
            *wanted,
            int(first),
            int(stop),
            marked,
            lasts[lasts == vertex] if role == "last" else lasts,
        )

    searches = [search(None)] if vertex is None else [search(role) for role in roles]
    return _gather(network, searches, 3, limit, progress)


def describe_paths(network: Network, paths: Numbers) -> pd.DataFrame:
    """Return a table of paths (i, j, k): their labels, each side's metric, their counts and their ids."""
    vertices, metric = network.vertex_set, network.settings.metric
    i, j, k = paths.T
    table: dict[str, Any] = {
        role: [vertices.labels[v] for v in ends.tolist()] for role, ends in zip(ROLES, paths.T, strict=True)
    }
    numbers = {
        side: metric_values(
            metric, vertices.n_samples, vertices.counts[a], vertices.counts[b], vertices.joint(a, b)
        )
        for side, (a, b) in {"first_leg": (i, j), "second_leg": (j, k), "direct": (i, k)}.items()
    }
    numbers |= {f"{role}_altered": vertices.counts[ends] for role, ends in zip(ROLES, paths.T, strict=True)}
    ids = {
        f"{role}_id": [vertices.names[v] for v in ends.tolist()]
        for role, ends in zip(ROLES, paths.T, strict=True)
    }
    return pd.DataFrame({**table, **numbers, "all_altered": vertices.joint(i, j, k), **ids})


def _first_with(network: Network, count: int) -> int:
    return int(np.searchsorted(network.vertex_set.counts, count))


def _gather(
    network: Network, searches: Sequence[Callable[[Numbers], Any]], width: int, limit: int, progress: Progress
) -> Found:
    """Run each search over all last vertices, in pieces of like size, and merge their heaps."""
    size = len(network.vertex_set)
    pieces = [
        (search, np.arange(size - 1 - at, -1, -_PIECES)) for search in searches for at in range(_PIECES)
    ]
    found = spread(lambda piece: piece[0](piece[1]), pieces, step="searching", progress=progress)
    best = heapq.nlargest(limit, (entry for heap, _ in found for entry in heap if entry[0] > _EMPTY))
    codes = np.array([code for _, code in best], np.int64)
    return Found(
        np.transpose(np.unravel_index(codes, (size,) * width)), int(sum(total for _, total in found))
    )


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
