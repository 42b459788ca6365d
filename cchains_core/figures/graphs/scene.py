"""A drawing as paths and texts. Files and the browser's canvas paint the same scene, so they look alike.

A shape is a dict of SVG attributes: a path has ``d``, made of M, L, C and Z, and a text has ``text``.
The colours ``ink``, ``muted`` and ``paper`` stand for the theme's.
"""

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple, TypedDict

from cchains_core.figures.graphs.elements import ARROWS, Edge, Key, Mark, Node
from cchains_core.figures.graphs.layout import (
    LABEL_SIZE,
    LINE,
    NOTE_SIZE,
    PADDING,
    Box,
    Route,
    label_lines,
    lay_out,
    text_width,
)

Shape = dict[str, Any]

SWATCH = 30
LIGHT = {"ink": "#1d2330", "muted": "#5b6472", "paper": "#ffffff"}
DARK = {"ink": "#f2f4f8", "muted": "#a9b1be", "paper": "#0e1117"}
_TINTS = {"box": 0.12, "card": 0.34, "dot": 0.6, "solid": 1}
_MARGIN = 10
_BORDER = 16


class SceneNode(TypedDict):
    """A box, whose shapes are relative to its centre."""

    id: str
    x: float
    y: float
    width: float
    height: float
    shift: tuple[float, float]
    shapes: list[Shape]
    tooltip: str


SceneEdge = dict[str, Any]
"""An edge: its ``id``, the nodes that it runs ``from`` and ``to``, its ``tooltip``, the ``strokes`` along its
``points``, and the shapes at its ``start``, ``end`` and ``middle``."""


class Scene(TypedDict):
    """Everything to paint, in order. `bounds` is left, top, width and height."""

    bounds: tuple[float, float, float, float]
    edges: list[SceneEdge]
    nodes: list[SceneNode]
    legend: list[tuple[list[Shape], str]]


class Sheet(NamedTuple):
    """A picture on paper: groups of shapes, each with its origin and its tooltip."""

    width: int
    height: int
    groups: list[tuple[list[Shape], complex, str]]


def curve(points: list[tuple[float, float]]) -> str:
    """Return the SVG path of a route."""
    start, *rest = (f"{x},{y}" for x, y in points)
    return f"M{start}C{' '.join(rest)}"


def compose(nodes: Sequence[Node], edges: Sequence[Edge], legend: Sequence[Key]) -> Scene:
    """Lay a drawing out, and turn it into shapes."""
    boxes, routes = lay_out(nodes, edges)
    corners = [
        box.centre + way * complex(box.width, box.height) / 2 for box in boxes.values() for way in (-1, 1)
    ]
    xs, ys = zip(*map(_xy, corners + [point for route in routes for point in route] or [0j]), strict=True)
    drawn = sorted(zip(edges, routes, strict=True), key=lambda pair: (pair[0].highlight, pair[0].width))
    left, top = min(xs) - _MARGIN, min(ys) - _MARGIN
    return Scene(
        bounds=(left, top, max(xs) + _MARGIN - left, max(ys) + _MARGIN - top),
        edges=[_edge(edge, route) for edge, route in drawn],
        nodes=[_node(node, boxes[node.id]) for node in nodes],
        legend=[(_swatch(key), key.text) for key in legend],
    )


def text(
    words: str, at: complex, size: float, fill: str = "ink", anchor: str = "start", **more: Any
) -> Shape:
    """Return a text whose line is centred on the height of `at`."""
    x, y = _xy(at + 0.35j * size)
    return {"text": words, "x": x, "y": y, "font-size": size, "fill": fill, "text-anchor": anchor, **more}


def _xy(point: complex) -> tuple[float, float]:
    return round(point.real, 1), round(point.imag, 1)


def _stroke(colour: str, width: float, dashes: bool = False) -> Shape:
    return {"fill": "none", "stroke": colour, "stroke-width": width} | (
        {"stroke-dasharray": "6 4"} if dashes else {}
    )


def _rounded(centre: complex, width: float, height: float, radius: float) -> str:
    r, steps = min(radius, width / 2, height / 2), []
    for across, down, way in ((1, -1, 1), (1, 1, 1j), (-1, 1, -1), (-1, -1, -1j)):
        corner = centre + complex(across * width, down * height) / 2
        points = (_xy(corner + r * way * step) for step in (-1, -0.45, 0.45j, 1j))
        steps.append(curve(list(points))[1:])
    return f"M{'L'.join(steps)}Z"


def _frame(outline: str, colour: str, tint: float, dashed: bool = False) -> list[Shape]:
    return [
        {"d": outline, "fill": "paper"},
        {"d": outline, "fill": colour, "opacity": tint},
        {"d": outline, **_stroke(colour, 1.2, dashed)},
    ]


def _ink_on(colour: str) -> str:
    red, green, blue = bytes.fromhex(colour[1:7])
    return "#14181f" if 0.299 * red + 0.587 * green + 0.114 * blue > 150 else "#ffffff"


def _node(node: Node, box: Box) -> SceneNode:
    outline, inset = _rounded(0, box.width, box.height, 7), box.width / 2 - PADDING * node.size
    glow = node.highlight if isinstance(node.highlight, str) else node.colour
    shapes = [{"d": outline, **_stroke(glow, 9), "opacity": 0.45}] if node.highlight else []
    shapes += _frame(outline, node.colour, _TINTS["solid" if node.solid else node.shape], node.dashed)
    ink, muted = (_ink_on(node.colour),) * 2 if node.solid else ("ink", "muted")
    *above, label = label_lines(node)
    size = LABEL_SIZE * node.size
    line = -2.5j * node.size if node.bars else 0j
    weight = {"font-weight": "bold"} if node.solid or node.shape == "card" else {}
    if node.two_lines:
        for row, words in enumerate([*above, label]):
            at = 1j * LINE * node.size * (row - (len(above) + 1) / 2)
            shapes.append(text(words, at, size, ink, "middle", **weight))
        shapes.append(text(node.note, at + 1j * LINE * node.size, NOTE_SIZE, ink, "middle"))
    elif node.note:
        shapes.append(text(label, line - inset, size, ink))
        shapes.append(text(node.note, line + inset, NOTE_SIZE * node.size, muted, "end"))
    elif node.shape != "dot":
        shapes.append(text(label, line, size, ink, "middle", **weight))
    if node.bars:
        left = complex(-inset, box.height / 2 - 6 * node.size)
        shapes.append({"d": _rounded(left + inset, 2 * inset, 4, 1), "fill": muted, "opacity": 0.2})
        for share, colour in node.bars:
            if length := share and max(2 * inset * share, 1.5):
                shapes.append({"d": _rounded(left + length / 2, length, 4, 1), "fill": colour})
                left += length
    x, y = _xy(box.centre)
    return SceneNode(
        id=node.id,
        x=x,
        y=y,
        width=box.width,
        height=box.height,
        shift=node.shift,
        shapes=shapes,
        tooltip=node.tooltip,
    )


def _mark(
    mark: Mark, tip: complex, behind: complex, colour: str, width: float
) -> tuple[list[Shape], complex]:
    """Return the shapes of an end mark, and where the line should stop to meet them."""
    way = (tip - behind) / (abs(tip - behind) or 1)
    if mark == "bar":
        (x0, y0), (x1, y1) = (_xy(tip - way * (2 + side)) for side in (5j, -5j))
        return [{"d": f"M{x0},{y0}L{x1},{y1}", **_stroke(colour, 2.2)}], tip - 2 * way
    if mark in ARROWS:
        length = 6.5 + 1.4 * width
        corners = (_xy(tip - way * length * corner) for corner in (0, 1 + 0.42j, 0.82, 1 - 0.42j))
        outline = "M" + "L".join(f"{x},{y}" for x, y in corners) + "Z"
        paint = {"fill": colour} if mark == "arrow" else _stroke(colour, 1.1) | {"fill": "paper"}
        return [{"d": outline, **paint}], tip - way * length * 0.7
    if mark == "circle":
        ring = {"d": _rounded(tip - 5 * way, 8, 8, 4), **_stroke(colour, min(width, 2)), "fill": "paper"}
        return [ring], tip - 9 * way
    return [], tip


def _edge(edge: Edge, route: Route) -> SceneEdge:
    route = list(route)
    ends = []
    for mark, tip, inward in ((edge.source_mark, 0, 1), (edge.target_mark, -1, -1)):
        shapes, stop = _mark(mark, route[tip], route[tip + inward], edge.colour, edge.width)
        ends.append(shapes)
        shift = stop - route[tip]
        for step in range(3 if len(route) > 4 else 1):
            route[tip + step * inward] += shift * (1 - step / 3)
    strokes = [_stroke(edge.colour, edge.width + 7) | {"opacity": 0.25}] if edge.highlight else []
    middle = []
    if edge.label:
        a, b, c, d = route[len(route) // 6 * 3 :][:4]
        at = (a + 3 * b + 3 * c + d) / 8
        patch = _rounded(at, text_width(edge.label, NOTE_SIZE) + 8, 17, 5)
        middle = [{"d": patch, "fill": "paper"}, text(edge.label, at, NOTE_SIZE, "ink", "middle")]
    return {
        "id": edge.id,
        "from": edge.source,
        "to": edge.target,
        "points": [_xy(point) for point in route],
        "strokes": [*strokes, _stroke(edge.colour, edge.width, edge.dashes)],
        "start": ends[0],
        "end": ends[1],
        "middle": middle,
        "tooltip": edge.tooltip,
    }


def _swatch(key: Key) -> list[Shape]:
    """Return a legend entry's sample, `SWATCH` wide from the origin."""
    if key.kind == "words":
        return []
    if key.kind == "bar":
        return [{"d": _rounded(SWATCH / 2, SWATCH - 6, 5, 1), "fill": key.colour}]
    if key.kind in _TINTS:
        width, radius = (13, 7) if key.kind == "dot" else (SWATCH - 6, 4)
        return _frame(_rounded(SWATCH / 2, width, 13, radius), key.colour, _TINTS[key.kind])
    start, left = _mark(key.source_mark, 0, SWATCH, key.colour, key.width)
    end, right = _mark(key.target_mark, SWATCH, 0, key.colour, key.width)
    line = {
        "d": f"M{left.real:.1f},0L{right.real:.1f},0",
        **_stroke(key.colour, key.width, key.kind == "dashes"),
    }
    return [line, *start, *end]


def sheet(scene: Scene, title: str, caption: str) -> Sheet:
    """Set a scene on paper, under its title and above its legend and caption."""
    left, top, graph_width, graph_height = scene["bounds"]
    width = max(graph_width, 520 if title or caption or scene["legend"] else 0, text_width(title, 19) + 20)
    groups: list[tuple[list[Shape], complex, str]] = []
    y: float = _BORDER
    if title:
        groups.append(([text(title, 12j, 18, **{"font-weight": "bold"})], complex(_BORDER + 10, y), ""))
        y += 36
    origin = complex(_BORDER + (width - graph_width) / 2 - left, y - top)
    for edge in scene["edges"]:
        lines = [{"d": curve(edge["points"]), **stroke} for stroke in edge["strokes"]]
        groups.append((lines + edge["start"] + edge["end"], origin, edge["tooltip"]))
    groups.append(([shape for edge in scene["edges"] for shape in edge["middle"]], origin, ""))
    groups += [(n["shapes"], origin + complex(n["x"], n["y"]), n["tooltip"]) for n in scene["nodes"]]
    y += graph_height

    x = width
    for swatch, words in scene["legend"]:
        indent = SWATCH + 6 if swatch else 0
        needed = indent + text_width(words, NOTE_SIZE) + 18
        if x + needed > width + 12:
            x, y = 10, y + 22
        groups.append(([*swatch, text(words, indent, NOTE_SIZE)], complex(_BORDER + x, y - 4), ""))
        x += needed
    y += 6 if caption else 0
    for line in textwrap.wrap(caption, int(width / 6.6)):
        y += 18
        groups.append(([text(line, 0, NOTE_SIZE, "muted")], complex(_BORDER + 10, y), ""))
    return Sheet(round(width + 2 * _BORDER), round(y + _BORDER), groups)
