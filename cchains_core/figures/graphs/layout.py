"""Where a drawing's boxes stand and its edges run, in pixels. A point is a complex number, y downward.

Graphviz chooses the columns and the order within each. Its own curves tangle where many arcs meet, as they do
at cancer, so here alike edges share a lane between the boxes, and leave and meet every column level.
"""

import math
import textwrap
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, compress, pairwise
from random import Random

import numpy as np

from cchains_core.figures.graphs import dot
from cchains_core.figures.graphs.elements import ARROWS, Edge, Node

LABEL_SIZE = 14
NOTE_SIZE = 13
PADDING = 8
LINE = 16

PAGE = 1060  # the widest picture whose notes are 11 pixels high in a window of 1280
_WAYS = (0, 1), (PAGE, 0.9), (PAGE, 0.8), (PAGE, 0.7), (PAGE, 0.6)  # to the right, then down in emptier rows
_LONGEST_LABEL = 34
_CARD_LINE = 23
_SMALL = 12  # up to this many nodes, every edge has its own lane and its own place on a box
_SWEEPS, _CENTRING = 4, 0.4
_EFFORT = 2500  # cells times tries
_BESIDE = 16
_PORT = 10
_LANE = 7
_LEAD = 11  # the straight stretch at each end of an edge, which its mark covers
_WIDTHS = {
    0.28: " !',./:;I[]fijlt|",
    0.36: "()-r",
    0.76: "&ABCDGHKNOQRUw",
    0.67: "EFLPSTVXYZ",
    0.92: "%@MWm…▲▼★",
}
_EMS = {character: width for width, characters in _WIDTHS.items() for character in characters}

Route = list[complex]
"""A chain of cubic Bézier curves: a start, then two control points and an end for each."""

Cell = Hashable
"""A place in a column: a node's id, or a lane through which longer edges pass."""


@dataclass(frozen=True)
class Box:
    centre: complex
    width: float
    height: float


def text_width(text: str, size: float) -> float:
    """Estimate the width of a text in Arial."""
    return size * sum(_EMS.get(c, 1.0 if unicodedata.east_asian_width(c) in "WF" else 0.56) for c in text)


def label_lines(node: Node) -> list[str]:
    """Return a node's label: a card's on up to two lines, and any other with a long middle left out."""
    label, half = node.label or node.id, _LONGEST_LABEL // 2
    if node.shape == "card":
        return textwrap.wrap(label, _CARD_LINE, max_lines=2, placeholder="…", break_on_hyphens=False)
    return [label if len(label) <= _LONGEST_LABEL else f"{label[: half - 1]}…{label[-half:]}"]


def lay_out(nodes: Sequence[Node], edges: Sequence[Edge]) -> tuple[dict[str, Box], list[Route]]:
    """Return the box of each node by id, and the route of each edge from its source to its target.

    Arcs run to the right, or downward if that would be too wide for a page and this is narrower.
    """
    if all(node.position for node in nodes):
        boxes, routes = _pinned(nodes, edges)
    else:
        widths: dict[tuple[float, float], float] = {}
        for way in _WAYS:
            widths[way] = _width(_layered(nodes, edges, *way, rough=True)[0])
            if widths[way] <= PAGE:
                break
        boxes, routes = _layered(nodes, edges, *min(widths, key=widths.__getitem__))
    shift = {node.id: complex(*node.shift) for node in nodes}
    for edge, route in zip(edges, routes, strict=True):
        held = min(5, len(route) // 2)  # as the viewer does during a drag
        route[:held] = [point + shift[edge.source] for point in route[:held]]
        route[-held:] = [point + shift[edge.target] for point in route[-held:]]
    return {name: replace(box, centre=box.centre + shift[name]) for name, box in boxes.items()}, routes


def on_grid(nodes: Sequence[Node], steps: Sequence[tuple[float, float]]) -> list[Node]:
    """Pin nodes at so many steps to the right and down. Two steps across leave room for a labelled edge."""
    across = max(_extent(node)[0] for node in nodes) / 2 + 48
    return [replace(node, position=(x * across, y * 100)) for node, (x, y) in zip(nodes, steps, strict=True)]


def on_circle(nodes: Sequence[Node], seats: Iterable[int], n_seats: int) -> list[Node]:
    """Pin nodes at seats round an oval with room for all, clockwise from the left."""
    width, height = np.max([_extent(node) for node in nodes], axis=0)
    across, down = max(width + 70, n_seats * (width + 40) / 6.3), max(100, n_seats * (height + 36) / 6.3)
    angles = [math.pi * (1 + 2 * seat / n_seats) for seat in seats]
    return [
        replace(node, position=(across * math.cos(angle), down * math.sin(angle)))
        for node, angle in zip(nodes, angles, strict=True)
    ]


def pinned(nodes: Sequence[Node], arcs: Collection[tuple[str, str]], abreast: int = 1) -> list[Node]:
    """Pin nodes so that `arcs` run down, for graphs that are compared by eye, so many `abreast` on a page."""
    page = PAGE / abreast - 70
    boxes, _ = _layered(nodes, [Edge(*arc) for arc in sorted(arcs)], down=page)
    spread = float(np.clip(page / _width(boxes), 1, 1.7))  # room for edges within a row
    return [replace(n, position=(spread * boxes[n.id].centre.real, boxes[n.id].centre.imag)) for n in nodes]


def _extent(node: Node) -> dot.Size:
    lines = label_lines(node)
    label, note = max(text_width(line, LABEL_SIZE) for line in lines) * 1.04, text_width(node.note, NOTE_SIZE)
    if node.shape == "dot":
        return 12 * node.size, 12 * node.size
    if node.two_lines:
        return max(1.07 * label * node.size, note) + 2 * PADDING, (24 + LINE * len(lines)) * node.size
    width = label + (note + 6 if note else 0) + 2 * PADDING
    return max(width, 38) * node.size, (30 if node.bars else 26) * node.size


def _width(boxes: Mapping[str, Box]) -> float:
    return np.ptp([box.centre.real + way * box.width / 2 for box in boxes.values() for way in (-1, 1)])


def _whole(point: complex) -> complex:
    return complex(round(point.real), round(point.imag))  # vis.js keeps whole pixels


def _pinned(nodes: Sequence[Node], edges: Sequence[Edge]) -> tuple[dict[str, Box], list[Route]]:
    boxes = {node.id: Box(_whole(complex(*node.position or ())), *_extent(node)) for node in nodes}
    number = {name: place for place, name in enumerate(boxes)}
    return boxes, dot.curves(
        [box.centre for box in boxes.values()],
        [(box.width + 3, box.height + 3) for box in boxes.values()],
        [(number[edge.source], number[edge.target]) for edge in edges],
    )


def _columns(nodes: Sequence[Node], edges: Sequence[Edge], shares: Sequence[float]) -> dict[Cell, int]:
    """Return Graphviz's columns, but move back what overfills one. Each node takes its share of a column."""
    number = {node.id: place for place, node in enumerate(nodes)}
    arcs = [(number[edge.source], number[edge.target]) for edge in edges]
    # The arrows alone settle the way that each edge runs, so that one with no direction turns none round.
    column = dot.columns(len(nodes), compress(arcs, (edge.target_mark in ARROWS for edge in edges)))
    arcs = [(x, y) if (column[x], x) < (column[y], y) else (y, x) for x, y in arcs]
    column, causes = dot.columns(len(nodes), arcs), defaultdict(list)
    for first, last in arcs:
        causes[last].append(first)
    behind = [0] * len(nodes)  # the longest chain that must move if a node does
    for node in sorted(number.values(), key=column.__getitem__):
        behind[node] = max((behind[cause] + 1 for cause in causes[node]), default=0)
    # The causes of a hub, such as cancer, share one lane however far back they stand. Others stay near.
    near = {cause for own in causes.values() if len(own) <= _SMALL for cause in own}
    at = max(column)
    while at >= min(column):
        here, filled = [n for n, place in enumerate(column) if place == at], 0.0
        for node in sorted(here, key=lambda node: (node not in near, -behind[node])):
            if filled and filled + shares[node] > 1 + 1e-9:
                column[node] -= 1
            else:
                filled += shares[node]
            for cause in causes[node]:
                column[cause] = min(column[cause], column[node] - 1)
        at -= 1
    used = sorted(set(column))
    return {name: used.index(column[place]) for name, place in number.items()}


def _look(edge: Edge, end: Cell) -> Hashable:
    """Return what edges must share to run together into one end."""
    return edge.colour, edge.dashes, edge.target_mark if end == edge.target else edge.source_mark


def _layered(
    nodes: Sequence[Node], edges: Sequence[Edge], down: float = 0, fill: float = 0.9, *, rough: bool = False
) -> tuple[dict[str, Box], list[Route]]:
    """Lay out from left to right, or within the width `down`: the boxes are turned first, and all after.

    Boxes may `fill` that share of a row. A `rough` layout only stacks them, to learn the width.
    """
    small = len(nodes) <= _SMALL
    sizes: dict[Cell, dot.Size] = {node.id: _extent(node) for node in nodes}
    if down:
        sizes = {name: (height, width) for name, (width, height) in sizes.items()}
        shares = [(width + _BESIDE) / (fill * down) for _, width in sizes.values()]
    else:
        shares = [1 / max(6, math.ceil(math.sqrt(8 * len(nodes))))] * len(nodes)
    column = _columns(nodes, edges, shares)

    paths: list[list[Cell]] = []
    # What arrives at each side (-1 left, 1 right) of a node: the edge's number, its look and its next cell.
    sides = defaultdict[tuple[Cell, int], list[tuple[int, Hashable, Cell]]](list)
    for number, edge in enumerate(edges):
        first, last = sorted((edge.source, edge.target), key=column.__getitem__)
        bundle = number if small or edge.dashes else (last, _look(edge, last))  # dashes would fill up
        lanes = {(bundle, place): place for place in range(column[first] + 1, column[last])}
        column.update(lanes.items())
        paths.append([first, *lanes, last])
        sides[first, 1].append((number, number if small else _look(edge, first), paths[-1][1]))
        sides[last, -1].append((number, bundle, paths[-1][-2]))
    for node in nodes:
        if small or node.solid:
            ports = max(len({arrival[1:] for arrival in sides[node.id, side]}) for side in (-1, 1))
            sizes[node.id] = (
                sizes[node.id][0],
                max(sizes[node.id][1], min(ports, 24) * (3 * _PORT if down and node.solid else _PORT) + 6),
            )
    room = dict.fromkeys(column, 2 * _LANE if small else _LANE)
    room |= {
        name: round(height) + (_BESIDE if down else 26 if small else 8) for name, (_, height) in sizes.items()
    }
    links = [link for path in paths for link in pairwise(path)]
    y = _stacked(column, room) if rough else _heights(column, links, room, down - 20)

    widths = [
        max(sizes[name][0] for name in sizes if column[name] == at) for at in range(max(column.values()) + 1)
    ]
    gap = (PAGE - 20 - sum(widths)) / max(len(widths) - 1, 1)
    gap = (52 if small else 40) if down else np.clip(gap, 44, 80 if small else 150)
    gap = max([gap, *(text_width(edge.label, NOTE_SIZE) + 50 for edge in edges if edge.label)])
    lefts = [0, *accumulate(width + gap for width in widths)]
    boxes = {}
    for node in nodes:
        at = column[node.id]
        width, height = sizes[node.id]
        boxes[node.id] = Box(
            _whole(complex(lefts[at] + widths[at] / 2, y[node.id])), width if down else widths[at], height
        )

    port = {}
    for (name, side), arrivals in sides.items():
        box = boxes[str(name)]
        for number, drop in _ports(arrivals, y, box.height):
            port[number, side] = box.centre + complex(side * (box.width / 2 + 1), drop)
    routes = []
    for number, (edge, path) in enumerate(zip(edges, paths, strict=True)):
        way = 1 if path[0] == edge.source else -1
        out, back = (
            2 if mark in ("tail", "none") else _LEAD for mark in (edge.source_mark, edge.target_mark)[::way]
        )
        lanes_at = [(complex(lefts[column[lane]], y[lane]), widths[column[lane]]) for lane in path[1:-1]]
        routes.append(_flowing([(port[number, 1], out), *lanes_at, (port[number, -1] - back, back)])[::way])
    if down:
        boxes = {name: Box(_turned(box.centre), box.height, box.width) for name, box in boxes.items()}
        routes = [[_turned(point) for point in route] for route in routes]
    return boxes, routes


def _turned(point: complex) -> complex:
    return complex(point.imag, point.real)


def _stacked(column: Mapping[Cell, int], room: Mapping[Cell, float]) -> dict[Cell, float]:
    """Return the middle of each cell, with those of a column touching in the order given."""
    middles, filled = {}, defaultdict[int, float](float)
    for cell, at in column.items():
        middles[cell], filled[at] = filled[at] + room[cell] / 2, filled[at] + room[cell]
    return middles


def _heights(
    column: Mapping[Cell, int], links: Sequence[tuple[Cell, Cell]], room: Mapping[Cell, float], page: float
) -> dict[Cell, float]:
    """Return the middle of each cell. Graphviz's order depends on its start, so a map tries several."""
    # Where the order is free, Graphviz keeps the one given. Lanes look best in the middle of the boxes.
    boxes: dict[Cell, int] = {cell: at for cell, at in column.items() if isinstance(cell, str)}
    counts = Counter(boxes.values())
    seat = _stacked(boxes, {cell: 1 / counts[at] for cell, at in boxes.items()})
    starts = [sorted(column, key=lambda cell: seat.get(cell, 0.5))]
    if len(boxes) > 4 * _SMALL:
        starts += [Random(seed).sample(starts[0], len(column)) for seed in range(_EFFORT // len(column))]
    tries = (_settled({cell: column[cell] for cell in start}, links, room, page) for start in starts)
    return min(tries, key=lambda y: sum((y[first] - y[second]) ** 2 for first, second in set(links)))


def _settled(
    column: Mapping[Cell, int], links: Sequence[tuple[Cell, Cell]], room: Mapping[Cell, float], page: float
) -> dict[Cell, float]:
    """Return Graphviz's heights, squeezed into `page` or the fullest column, and drawn together."""
    number = {cell: place for place, cell in enumerate(column)}
    arcs = list(dict.fromkeys((number[first], number[second]) for first, second in links))
    ranks, sizes = np.array(list(column.values())), np.array([room[cell] for cell in column])
    heights = np.real(dot.places([(size, 10) for size in sizes], arcs, ranks.tolist()))
    span = max(page, np.bincount(ranks, sizes).max())
    heights = (heights - (heights - sizes / 2).min()) * min(1, span / (np.ptp(heights) + sizes.mean()))
    order = heights.argsort()
    stacks = [order[ranks[order] == at] for at in np.unique(ranks)]
    near, far = np.array([*arcs, *(arc[::-1] for arc in arcs), *((n, n) for n in number.values())]).T
    for cells in stacks * _SWEEPS:
        wishes = (np.bincount(near, heights[far]) / np.bincount(near))[cells]
        wishes += _CENTRING * (span / 2 - (wishes.min() + wishes.max()) / 2)
        packed = sizes[cells].cumsum() - sizes[cells] / 2
        slack = wishes - packed  # it must not fall from one cell to the next, or they would overlap
        slack = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
        heights[cells] = packed + slack.clip(0, span - sizes[cells].sum())
    return dict(zip(column, heights.round().tolist(), strict=True))


def _ports(
    arrivals: Sequence[tuple[int, Hashable, Cell]], y: dict[Cell, float], height: float
) -> list[tuple[int, float]]:
    """Spread edges down the side of a box, in the order of their sources. When crowded, alike ones join."""
    apart = len({arrival[1:] for arrival in arrivals}) * _PORT <= height
    groups = defaultdict(list)
    for number, look, cell in arrivals:
        groups[look, cell if apart else None].append((y[cell], number))
    ordered = sorted(groups.values(), key=lambda group: sum(level for level, _ in group) / len(group))
    pitch = min(max(_PORT, 0.9 * height / max(len(ordered), 6)), (height - 8) / max(len(ordered) - 1, 1))
    return [
        (number, (place - (len(ordered) - 1) / 2) * pitch)
        for place, group in enumerate(ordered)
        for _, number in group
    ]


def _flowing(stretches: Sequence[tuple[complex, float]]) -> Route:
    """Join level stretches, each given by its left end and its length, with smooth curves."""
    route: Route = []
    for start, length in stretches:
        if route:
            pull = (start - route[-1]).real / 2
            route += [route[-1] + pull, start - pull]
        route += [start + length * step / 3 for step in range(4)]
    return route
