"""One placing of nodes for several small graphs that are to be compared by eye."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations

from cchains_core.figures.graphs.drawing import Node
from cchains_core.figures.graphs.layers import assign_columns

# A graph within these bounds is placed from the top down, which suits a narrow column.
_UPRIGHT, _ABREAST, _LETTERS = 9, 4, 10
_SLOTS = 7
_ROW = 0.85
_STEP = 0.42


def place(
    nodes: Sequence[Node], arcs: Collection[tuple[str, str]], links: Collection[tuple[str, str]]
) -> list[Node]:
    """Return the nodes placed so that `arcs` run one way and `links`, of any direction, stay legible."""
    number = {node.id: index for index, node in enumerate(nodes)}
    directed, loose = (sorted({(number[x], number[y]) for x, y in pairs}) for pairs in (arcs, links))
    layers = assign_columns(len(nodes), directed, [] if directed else loose)
    # Each node moves up to its effects, however full that column is: a narrow picture matters more here.
    for node in sorted(range(len(nodes)), key=layers.__getitem__, reverse=True):
        later = [layers[y] for x, y in directed if x == node and layers[y] > layers[node]]
        layers[node] = min(later, default=layers[node] + 1) - 1
    rows = [[node.id for node, at in zip(nodes, layers, strict=True) if at == layer] for layer in set(layers)]
    if len(nodes) > _UPRIGHT or any(len(row) > _ABREAST or max(map(len, row)) > _LETTERS for row in rows):
        return [replace(node, layer=layer) for node, layer in zip(nodes, layers, strict=True)]
    points = _untangled(tuple(layers), frozenset((min(ends), max(ends)) for ends in (*directed, *loose)))
    return [
        replace(node, position=(p.real * _STEP, p.imag * _ROW)) for node, p in zip(nodes, points, strict=True)
    ]


@lru_cache(maxsize=64)
def _untangled(layers: tuple[int, ...], pairs: frozenset[tuple[int, int]]) -> list[complex]:
    """Return a point for each node in its row, taking the best single move until none helps."""
    edges = sorted(pairs)
    points = [complex(2 * layers[:index].count(layer), layer) for index, layer in enumerate(layers)]
    while (better := min([points, *_moves(points)], key=lambda moved: _cost(moved, edges))) is not points:
        points = better
    return points


def _moves(points: list[complex]) -> list[list[complex]]:
    """Return each way to slide one node along its row, changing places with any node that stands there."""
    moves = []
    for old in points:
        for new in (complex(slot, old.imag) for slot in range(-1, _SLOTS)):
            moves.append([new if point == old else old if point == new else point for point in points])
    return moves


def _cost(points: list[complex], edges: list[tuple[int, int]]) -> float:
    """Weigh overlapping boxes, edges through boxes, crossings, width and edge lengths, in that order."""
    overlaps = sum(a.imag == b.imag and abs(a - b) < 2 for a, b in combinations(points, 2))
    lines = [(points[x], points[y]) for x, y in edges]
    through = sum(_hides(point, *line) for line in lines for point in points if point not in line)
    crowded = sum(a.imag == b.imag and abs(a - b) < 3 for a, b in lines)
    crossings = sum(
        _straddles(one, other) and _straddles(other, one) for one, other in combinations(lines, 2)
    )
    width = max(point.real for point in points) - min(point.real for point in points)
    length = sum(abs(a - b) for a, b in lines)
    return round(1000 * overlaps + 30 * (through + crowded) + 3 * crossings + 1.5 * width + length / 2, 6)


def _hides(box: complex, start: complex, end: complex) -> bool:
    if start.imag == end.imag:
        return box.imag == start.imag and min(start.real, end.real) < box.real < max(start.real, end.real)
    share, slope = (box.imag - start.imag) / (end.imag - start.imag), (end - start).real / (end - start).imag
    return 0 < share < 1 and abs((start + share * (end - start) - box).real) < 1 + abs(slope) / 5


def _straddles(line: tuple[complex, complex], other: tuple[complex, complex]) -> bool:
    """Return whether the ends of `other` lie on opposite sides of `line`."""
    first, second = (((end - line[0]) * (line[1] - line[0]).conjugate()).imag for end in other)
    return first * second < 0
