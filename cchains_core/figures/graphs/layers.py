"""A layered layout in Sugiyama's three steps: columns, an order within each, then heights."""

import math
import random
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise

import numpy as np

Slot = Hashable
"""A place in a column: a node, or a lane through which longer edges pass."""

Neighbours = Mapping[Slot, list[Slot]]

_SWEEPS = 8
_CROSSING = 150  # a crossing is as bad as an edge that climbs this many pixels


def assign_columns(
    count: int, arcs: Sequence[tuple[int, int]], loose: Sequence[tuple[int, int]]
) -> list[int]:
    """Return a column for each node, so that `arcs` point right and the ends of `loose` edges are apart.

    An arc on a cycle may point left. A crowded column spills to the left, so that the picture stays wide.

    >>> assign_columns(4, [(0, 1), (1, 2), (3, 2)], [])
    [0, 1, 2, 1]
    """
    place = _topological_places(count, arcs)
    before, after = ([set[int]() for _ in range(count)] for _ in range(2))
    for ends in (*arcs, *loose):
        first, second = sorted(ends, key=place.__getitem__)
        after[first].add(second)
        before[second].add(first)
    rising = sorted(range(count), key=place.__getitem__)
    behind = [0] * count
    for node in rising:
        behind[node] = max((behind[other] + 1 for other in before[node]), default=0)

    # Fill from the right, first with the nodes that have the longest way behind them.
    rows = max(6, math.ceil(math.sqrt(7 * count)))
    depth: dict[int, int] = {}
    filled: list[int] = []
    while len(depth) < count:
        ready = [node for node in range(count) if node not in depth and after[node] <= depth.keys()]
        ready = sorted(ready, key=lambda node: -behind[node])[:rows]
        depth.update(dict.fromkeys(ready, len(filled)))
        filled.append(len(ready))

    # A node with more edges coming in than going out shortens them by moving left.
    for node in rising:
        if len(before[node]) > len(after[node]):
            span = range(min(depth[other] for other in before[node]) - 1, depth[node], -1)
            free = next((column for column in span if filled[column] < rows), depth[node])
            filled[depth[node]] -= 1
            filled[free] += 1
            depth[node] = free
    used = sorted(set(depth.values()), reverse=True)
    return [used.index(depth[node]) for node in range(count)]


def arrange(
    columns: Sequence[Sequence[Slot]], links: Sequence[tuple[Slot, Slot]], room: Mapping[Slot, float]
) -> dict[Slot, float]:
    """Return the height of each slot's middle. `links` join neighbouring columns, left end first."""
    left, right = defaultdict(list), defaultdict(list)
    for first, second in dict.fromkeys(links):
        right[first].append(second)
        left[second].append(first)
    # Sweeps get stuck near their start, so a small picture tries several.
    shuffler, tries = random.Random(0), []
    for attempt in range(min(1 + 500 // len(room), 10)):
        start = [shuffler.sample(column, len(column)) if attempt else list(column) for column in columns]
        ordered = _untangle(start, left, right)
        height = _heights(ordered, left, right, room)
        crossings = sum(_crossings(column, right, height) for column in ordered)
        climb = sum((height[a] - height[b]) ** 2 for a in height for b in right[a])
        tries.append((_CROSSING**2 * crossings + climb, attempt, height))
    return min(tries)[2]


def _heights(
    columns: list[list[Slot]], left: Neighbours, right: Neighbours, room: Mapping[Slot, float]
) -> dict[Slot, float]:
    """Move each slot towards its neighbours, within little more than the height of the fullest column."""
    height: dict[Slot, float] = {}
    for column in columns:
        height.update(_stack(column, [0.0] * len(column), room))
    reach = max(sum(room[slot] for slot in column) for column in columns) / 2
    for sweep in range(_SWEEPS):
        for column in columns[:: 1 if sweep % 2 else -1]:
            wishes = [_mean(height, left[slot] + right[slot] or [slot]) for slot in column]
            height.update(_stack(column, wishes, room, reach + 12))
    return height


def _mean(level: Mapping[Slot, float], slots: Sequence[Slot]) -> float:
    return sum(map(level.__getitem__, slots)) / len(slots)


def _topological_places(count: int, arcs: Sequence[tuple[int, int]]) -> list[int]:
    """Number the nodes so that arcs rise. A cycle is cut at the node that waits for the fewest others."""
    waiting = {node: set[int]() for node in range(count)}
    for source, target in arcs:
        waiting[target].add(source)
    place = [0] * count
    for turn in range(count):
        node = min(waiting, key=lambda node: len(waiting[node]))
        place[node] = turn
        del waiting[node]
        for sources in waiting.values():
            sources.discard(node)
    return place


def _untangle(columns: list[list[Slot]], left: Neighbours, right: Neighbours) -> list[list[Slot]]:
    """Sort each column by its neighbours' mean row, to and fro, and keep the order that crosses least."""
    row = {slot: (at + 0.5) / len(column) for column in columns for at, slot in enumerate(column)}
    best, fewest = columns, math.inf
    for sweep in range(_SWEEPS):
        side = left if sweep % 2 else right
        for column in columns[:: 1 if sweep % 2 else -1]:
            column.sort(key=lambda slot: _mean(row, side[slot] or [slot]))
            row.update((slot, (at + 0.5) / len(column)) for at, slot in enumerate(column))
        crossings = sum(_crossings(column, right, row) for column in columns)
        if crossings < fewest:
            best, fewest = [column[:] for column in columns], crossings

    # Then swap neighbours in a column wherever that undoes more crossings than it makes.
    row = {slot: at for column in best for at, slot in enumerate(column)}
    for _ in range(_SWEEPS):
        swapped = False
        for column in best:
            for at, after in pairwise(range(len(column))):
                upper, lower = column[at], column[after]
                pairs = ((row[a], row[b]) for side in (left, right) for a in side[upper] for b in side[lower])
                if sum((a > b) - (a < b) for a, b in pairs) > 0:
                    column[at], column[after], row[lower], row[upper] = lower, upper, at, after
                    swapped = True
        if not swapped:
            break
    return best


def _crossings(column: Sequence[Slot], right: Neighbours, row: Mapping[Slot, float]) -> int:
    ends = np.array([end for slot in column for end in sorted(row[other] for other in right[slot])])
    return int(np.triu(ends[:, None] > ends).sum())


def _stack(
    column: Sequence[Slot], wishes: Sequence[float], room: Mapping[Slot, float], reach: float = math.inf
) -> dict[Slot, float]:
    """Return heights near the `wishes` that keep the slots in order, apart, and within `reach` of 0."""
    sizes = np.array([room[slot] for slot in column])
    packed = sizes.cumsum() - sizes / 2
    shifts = wishes - packed
    shifts = (np.maximum.accumulate(shifts) + np.minimum.accumulate(shifts[::-1])[::-1]) / 2
    return dict(zip(column, (packed + shifts.clip(-reach, reach - sizes.sum())).tolist(), strict=True))
