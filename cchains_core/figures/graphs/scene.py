"""A drawing as paths and texts. SVG and the browser's canvas paint the same scene, so they look alike.

A shape is a dict of SVG attributes: a path has ``d``, and a text has ``text``. The colours ``ink``,
``muted`` and ``paper`` stand for the theme's.
"""

from typing import Any, TypedDict

from cchains_core.figures.graphs.drawing import Drawing, Edge, Key, Mark, Node
from cchains_core.figures.graphs.routes import (
    LABEL_SIZE,
    NOTE_SIZE,
    PADDING,
    Box,
    Route,
    lay_out,
    shown_label,
    text_width,
)

Shape = dict[str, Any]

SWATCH = 30
_MARGIN = 10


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


class SceneEdge(TypedDict):
    """An edge: the strokes along its curve, and the shapes that go with each end and with its middle."""

    id: str
    source: str
    target: str
    points: list[tuple[float, float]]
    strokes: list[Shape]
    start: list[Shape]
    end: list[Shape]
    middle: list[Shape]
    tooltip: str


class Scene(TypedDict):
    """Everything to paint, in order. `bounds` is left, top, width and height."""

    bounds: tuple[float, float, float, float]
    edges: list[SceneEdge]
    nodes: list[SceneNode]
    legend: list[tuple[list[Shape], str]]


def edge_id(edge: Edge) -> str:
    """Return a name for an edge that recolouring does not change."""
    return repr((edge.source, edge.target, edge.source_mark, edge.target_mark))


def curve(points: list[tuple[float, float]]) -> str:
    """Return the SVG path of a route."""
    start, *rest = (f"{x},{y}" for x, y in points)
    return f"M{start}C{' '.join(rest)}"


def compose(drawing: Drawing) -> Scene:
    """Lay a drawing out, and turn it into shapes."""
    boxes, routes = lay_out(drawing)
    corners = [
        box.centre + way * complex(box.width, box.height) / 2 for box in boxes.values() for way in (-1, 1)
    ]
    xs, ys = zip(*map(_xy, corners + [point for route in routes for point in route] or [0j]), strict=True)
    drawn = [(edge, route) for edge, route in zip(drawing.edges, routes, strict=True) if not edge.hidden]
    drawn.sort(key=lambda pair: (pair[0].highlight, pair[0].width))
    left, top = min(xs) - _MARGIN, min(ys) - _MARGIN
    return Scene(
        bounds=(left, top, max(xs) + _MARGIN - left, max(ys) + _MARGIN - top),
        edges=[_edge(edge, route) for edge, route in drawn],
        nodes=[_node(node, boxes[node.id]) for node in drawing.nodes],
        legend=[(_swatch(key), key.text) for key in drawing.legend],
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
    r = round(min(radius, width / 2, height / 2), 1)
    (x, y), (w, h) = (
        _xy(centre - complex(width / 2 - r, height / 2)),
        _xy(complex(width - 2 * r, height - 2 * r)),
    )
    bend = f"a{r},{r} 0 0 1 "
    return f"M{x},{y}h{w}{bend}{r},{r}v{h}{bend}{-r},{r}h{-w}{bend}{-r},{-r}v{-h}{bend}{r},{-r}z"


def _frame(outline: str, colour: str, solid: bool, dashed: bool = False) -> list[Shape]:
    return [
        {"d": outline, "fill": "paper"},
        {"d": outline, "fill": colour, "opacity": 1 if solid else 0.12},
        {"d": outline, **_stroke(colour, 1.2, dashed)},
    ]


def _ink_on(colour: str) -> str:
    red, green, blue = bytes.fromhex(colour[1:7])
    return "#14181f" if 0.299 * red + 0.587 * green + 0.114 * blue > 150 else "#ffffff"


def _node(node: Node, box: Box) -> SceneNode:
    outline, inset = _rounded(0, box.width, box.height, 7), box.width / 2 - PADDING * node.size
    glow = node.highlight if isinstance(node.highlight, str) else node.colour
    shapes = [{"d": outline, **_stroke(glow, 9), "opacity": 0.45}] if node.highlight else []
    shapes += _frame(outline, node.colour, node.solid, node.dashed)
    ink, muted = (_ink_on(node.colour),) * 2 if node.solid else ("ink", "muted")
    label, size, line = shown_label(node), LABEL_SIZE * node.size, -2.5j * node.size if node.bars else 0j
    weight = {"font-weight": "bold"} if node.solid else {}
    if node.note and node.solid:
        shapes.append(text(label, line - 0.4j * size, size, ink, "middle", **weight))
        shapes.append(text(node.note, line + 0.6j * size, NOTE_SIZE, muted, "middle"))
    elif node.note:
        shapes.append(text(label, line - inset, size, ink))
        shapes.append(text(node.note, line + inset, NOTE_SIZE * node.size, muted, "end"))
    else:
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
    if mark == "arrow":
        length = 6.5 + 1.4 * width
        corners = (_xy(tip - way * length * corner) for corner in (0, 1 + 0.42j, 0.82, 1 - 0.42j))
        outline = "M" + "L".join(f"{x},{y}" for x, y in corners) + "z"
        return [{"d": outline, "fill": colour}], tip - way * length * 0.7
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
        patch = _rounded(at, text_width(edge.label, NOTE_SIZE + 1) + 8, 17, 5)
        middle = [{"d": patch, "fill": "paper"}, text(edge.label, at, NOTE_SIZE + 1, "ink", "middle")]
    return SceneEdge(
        id=edge_id(edge),
        source=edge.source,
        target=edge.target,
        points=[_xy(point) for point in route],
        strokes=[*strokes, _stroke(edge.colour, edge.width, edge.dashes)],
        start=ends[0],
        end=ends[1],
        middle=middle,
        tooltip=edge.tooltip,
    )


def _swatch(key: Key) -> list[Shape]:
    """Return a legend entry's sample, `SWATCH` wide from the origin."""
    if key.kind == "words":
        return []
    if key.kind == "bar":
        return [{"d": _rounded(SWATCH / 2, SWATCH - 6, 5, 1), "fill": key.colour}]
    if key.kind in ("box", "solid"):
        return _frame(_rounded(SWATCH / 2, SWATCH - 6, 13, 4), key.colour, key.kind == "solid")
    start, left = _mark(key.source_mark, 0, SWATCH, key.colour, key.width)
    end, right = _mark(key.target_mark, SWATCH, 0, key.colour, key.width)
    line = {
        "d": f"M{left.real:.1f},0H{right.real:.1f}",
        **_stroke(key.colour, key.width, key.kind == "dashes"),
    }
    return [line, *start, *end]
