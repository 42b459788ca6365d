"""Where a drawing's boxes stand and its edges run, in pixels. A point is a complex number, y downward."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from cchains_core.figures.graphs.drawing import Drawing, Edge, Node
from cchains_core.figures.graphs.layers import Slot, arrange, assign_columns

LABEL_SIZE = 14
NOTE_SIZE = 11
PADDING = 9

_LONGEST_LABEL = 26
_SMALL = 12  # up to this many nodes, every edge has its own lane and its own place on a box
_SLIDE = 2.3  # the width over the height that a large picture aims for
_PORT = 10
_LANE = 9
_LEAD = 11  # the straight stretch at each end of an edge, which its mark covers
_WIDTHS = {
    0.28: " !',./:;I[]fijlt|",
    0.36: "()-r",
    0.76: "&ABCDGHKNOQRUw",
    0.67: "EFLPSTVXYZ",
    0.92: "%@MWm…",
}
_EMS = {character: width for width, characters in _WIDTHS.items() for character in characters}

Route = list[complex]
"""A chain of cubic Bézier curves: a start, then two control points and an end for each."""


@dataclass(frozen=True)
class Box:
    centre: complex
    width: float
    height: float


def text_width(text: str, size: float) -> float:
    """Estimate the width of a text in Arial."""
    return size * sum(_EMS.get(c, 1.0 if unicodedata.east_asian_width(c) in "WF" else 0.56) for c in text)


def shown_label(node: Node) -> str:
    """Return a node's label, with the middle of a long one left out."""
    label, half = node.label or node.id, _LONGEST_LABEL // 2
    return label if len(label) <= _LONGEST_LABEL else f"{label[: half - 1]}…{label[-half:]}"


def lay_out(drawing: Drawing) -> tuple[dict[str, Box], list[Route]]:
    """Return the box of each node by id, and the route of each edge from its source to its target."""
    if all(node.position is not None for node in drawing.nodes):
        return _pinned(drawing)
    return _layered(drawing)


def _extent(node: Node) -> tuple[float, float]:
    note = text_width(node.note, NOTE_SIZE) + 8 if node.note and not node.solid else 0
    width = text_width(shown_label(node), LABEL_SIZE) * 1.04 + note + 2 * PADDING
    if node.note and node.solid:  # its note goes under its label
        return max(width * node.size, text_width(node.note, NOTE_SIZE)) + 2 * PADDING, 38 * node.size
    return max(width, 38) * node.size, 30 * node.size


def _box(node: Node, centre: complex, width: float, height: float) -> Box:
    centre += complex(*node.shift)
    return Box(complex(round(centre.real), round(centre.imag)), width, height)  # vis.js keeps whole pixels


def _straight(start: complex, end: complex) -> Route:
    return [start + (end - start) * step / 3 for step in range(4)]


def _pinned(drawing: Drawing) -> tuple[dict[str, Box], list[Route]]:
    step = max((_extent(node)[0] for node in drawing.nodes), default=0) / 2 + 90
    boxes = {
        node.id: _box(node, complex(node.position[0] * step, node.position[1] * 100), *_extent(node))
        for node in drawing.nodes
        if node.position is not None
    }

    def rim(box: Box, towards: complex) -> complex:
        way = towards - box.centre or 1
        return box.centre + way / max(
            abs(way.real) / (box.width / 2 + 2), abs(way.imag) / (box.height / 2 + 2)
        )

    routes, seen = [], defaultdict[frozenset[str], int](int)
    for edge in drawing.edges:
        source, target, pair = boxes[edge.source], boxes[edge.target], frozenset((edge.source, edge.target))
        # A second edge between the same two nodes bows out beside the first.
        bow = 0.25j * seen[pair] * (target.centre - source.centre)
        seen[pair] += 1
        middle = (source.centre + target.centre) / 2 + bow
        start, end = rim(source, middle), rim(target, middle)
        middle = (start + end) / 2 + bow * abs(end - start) / (abs(target.centre - source.centre) or 1)
        routes.append([start, (start + 2 * middle) / 3, (end + 2 * middle) / 3, end])
    return boxes, routes


def _columns(drawing: Drawing) -> dict[Slot, int]:
    ids = [node.id for node in drawing.nodes]
    layers = [node.layer for node in drawing.nodes if node.layer is not None]
    if len(layers) == len(ids):
        return dict(zip(ids, map(sorted(set(layers)).index, layers), strict=True))
    number = {name: place for place, name in enumerate(ids)}
    arcs, loose = [], []
    for edge in drawing.edges:
        ends = number[edge.source], number[edge.target]
        if (edge.source_mark == "arrow") == (edge.target_mark == "arrow"):
            loose.append(ends)
        else:
            arcs.append(ends if edge.target_mark == "arrow" else ends[::-1])
    return dict(zip(ids, assign_columns(len(ids), arcs, loose), strict=True))


def _look(edge: Edge, end: str) -> Hashable:
    """Return what edges must share to run together into one end."""
    return edge.colour, edge.dashes, edge.target_mark if end == edge.target else edge.source_mark


def _layered(drawing: Drawing) -> tuple[dict[str, Box], list[Route]]:
    column = _columns(drawing)
    small = len(drawing.nodes) <= _SMALL
    paths: list[list[Slot]] = []
    # What arrives at each side (-1 left, 1 right) of a node: the edge's number, its look and its next slot.
    sides = defaultdict[tuple[str, int], list[tuple[int, Hashable, Slot]]](list)
    for number, edge in enumerate(drawing.edges):
        first, last = sorted((edge.source, edge.target), key=column.__getitem__)
        # Alike edges into one node share their lanes. Dashes would fill each other's gaps.
        bundle = number if small or edge.dashes else (last, _look(edge, last))
        lanes = {
            (bundle, 0 if small else edge.width, place): place
            for place in range(column[first] + 1, column[last])
        }
        column.update(lanes.items())
        path: list[Slot] = [first, *lanes, last]
        paths.append(path)
        sides[first, 1].append((number, number if small else _look(edge, first), path[1]))
        sides[last, -1 if column[first] < column[last] else 1].append((number, bundle, path[-2]))

    sizes = {node.id: _extent(node) for node in drawing.nodes}
    for node in drawing.nodes:
        if small or node.solid:
            ports = max(len({arrival[1:] for arrival in sides[node.id, side]}) for side in (-1, 1))
            sizes[node.id] = sizes[node.id][0], max(sizes[node.id][1], min(ports, 24) * _PORT + 6)
    room = dict.fromkeys(column, 2.5 * _LANE if small else _LANE)
    room.update((name, height + (26 if small else 9)) for name, (_, height) in sizes.items())
    columns = [
        [slot for slot in column if column[slot] == place] for place in range(max(column.values()) + 1)
    ]
    links = [link for path in paths for link in pairwise(path) if column[link[0]] != column[link[1]]]
    y = arrange(columns, links, room)

    widths = [max(sizes[name][0] for name in sizes if column[name] == place) for place in range(len(columns))]
    climbs = [
        max((abs(y[a] - y[b]) for a, b in links if column[a] == place), default=0)
        for place in range(len(widths) - 1)
    ]
    gaps = [max(min(50 + 0.35 * climb, 140), 70 * small) for climb in climbs]
    # Steep edges get more room, as far as the shape of a slide allows.
    spare = _SLIDE * (max(y.values()) - min(y.values())) - sum(widths)
    stretch = 1 if small else min(max(spare / (sum(gaps) or 1), 0.85), 1.7)
    least = max((text_width(edge.label, NOTE_SIZE) + 50 for edge in drawing.edges if edge.label), default=0)
    steps = (width + max(stretch * gap, least) for width, gap in zip(widths, gaps, strict=False))
    lefts = [0, *accumulate(steps)]
    boxes = {}
    for node in drawing.nodes:
        place = column[node.id]
        centre = complex(lefts[place] + widths[place] / 2, y[node.id])
        boxes[node.id] = box = _box(node, centre, widths[place], sizes[node.id][1])
        y[node.id] = box.centre.imag

    port: dict[tuple[int, Slot], tuple[complex, int]] = {}
    for (name, side), arrivals in sides.items():
        box = boxes[name]
        for number, drop in _ports(arrivals, y, box.height):
            port[number, name] = box.centre + complex(side * (box.width / 2 + 1), drop), side
    routes = []
    for number, (edge, path) in enumerate(zip(drawing.edges, paths, strict=True)):
        lanes_at = [(complex(lefts[column[lane]], y[lane]), widths[column[lane]]) for lane in path[1:-1]]
        route = _flowing(
            port[number, path[0]][0], lanes_at, *port[number, path[-1]], edge, path[0] == edge.source
        )
        routes.append(route)
    return boxes, routes


def _ports(
    arrivals: Sequence[tuple[int, Hashable, Slot]], y: dict[Slot, float], height: float
) -> list[tuple[int, float]]:
    """Spread edges down the side of a box, in the order of their sources. When crowded, alike ones join."""
    apart = len({arrival[1:] for arrival in arrivals}) * _PORT <= height
    groups = defaultdict(list)
    for number, look, slot in arrivals:
        groups[look, slot if apart else None].append((y[slot], number))
    ordered = sorted(groups.values(), key=lambda group: sum(level for level, _ in group) / len(group))
    pitch = min(_PORT, (height - 8) / max(len(ordered) - 1, 1))
    return [
        (number, (place - (len(ordered) - 1) / 2) * pitch)
        for place, group in enumerate(ordered)
        for _, number in group
    ]


def _flowing(
    start: complex, lanes: Sequence[tuple[complex, float]], end: complex, side: int, edge: Edge, forward: bool
) -> Route:
    """Return a route that leaves and meets every column level. It ends on that `side` of its last box."""
    marks = (edge.source_mark, edge.target_mark)[:: 1 if forward else -1]
    out, back = (_LEAD if mark in ("arrow", "circle") else 2 for mark in marks)
    route = _straight(start, start + out)
    for entry, stop in [*((left, left + width) for left, width in lanes), (end + side * back, end)]:
        if side > 0:
            pull = 10 + 1.6 * math.sqrt(abs(entry - route[-1]))
            route += [route[-1] + pull, entry + pull, *_straight(entry, stop)]
        else:
            pull = max(abs((entry - route[-1]).real) / 2, 12)
            route += [route[-1] + pull, entry - pull, *_straight(entry, stop)]
    return route if forward else route[::-1]
