"""A drawing as a file: SVG, a stand-alone web page, or GraphML. None refers to anything outside itself."""

import re
import textwrap
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

import jinja2
import pandas as pd

from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.routes import text_width
from cchains_core.figures.graphs.scene import SWATCH, Shape, compose, curve, text
from cchains_core.formats.exports.graphml import graphml_of_tables

_LIGHT = {"ink": "#1d2330", "muted": "#5b6472", "paper": "#ffffff"}
_DARK = {"ink": "#f2f4f8", "muted": "#a9b1be", "paper": "#0e1117"}
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MARGIN = 16


def to_svg(drawing: Drawing, *, dark: bool = False) -> str:
    """Return the picture with its title, legend and caption. Text stays text, so an editor can change it."""
    scene, theme = compose(drawing), _DARK if dark else _LIGHT
    left, top, graph_width, graph_height = scene["bounds"]
    worded = drawing.title or drawing.caption or drawing.legend
    width = max(graph_width, 520 if worded else 0, text_width(drawing.title, 19) + 20)
    root = Element(
        "svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "Arial, Helvetica, sans-serif"}
    )
    paper = SubElement(root, "rect", fill=theme["paper"])

    def paint(parent: Element, shapes: list[Shape], x: float = 0, y: float = 0, tooltip: str = "") -> Element:
        group = SubElement(parent, "g", {"transform": f"translate({x:.1f} {y:.1f})"} if x or y else {})
        if tooltip:
            SubElement(group, "title").text = tooltip
        for shape in shapes:
            attributes = {
                name: str(theme.get(value, value)) for name, value in shape.items() if name != "text"
            }
            SubElement(group, "path" if "d" in shape else "text", attributes).text = shape.get("text")
        return group

    y: float = _MARGIN
    if drawing.title:
        paint(root, [text(drawing.title, 12j, 18, **{"font-weight": "bold"})], _MARGIN + 10, y)
        y += 36
    graph = paint(root, [], _MARGIN + (width - graph_width) / 2 - left, y - top)
    for edge in scene["edges"]:
        lines = [{"d": curve(edge["points"]), **stroke} for stroke in edge["strokes"]]
        paint(graph, lines + edge["start"] + edge["end"], tooltip=edge["tooltip"])
    paint(graph, [shape for edge in scene["edges"] for shape in edge["middle"]])
    for node in scene["nodes"]:
        paint(graph, node["shapes"], node["x"], node["y"], node["tooltip"])
    y += graph_height

    x = width
    for swatch, words in scene["legend"]:
        indent = SWATCH + 6 if swatch else 0
        needed = indent + text_width(words, 13) + 18
        if x + needed > width + 12:
            x, y = 10, y + 22
        paint(root, [*swatch, text(words, indent, 13)], _MARGIN + x, y - 4)
        x += needed
    y += 6 * bool(drawing.caption)
    for line in textwrap.wrap(drawing.caption, int(width / 6.2)):
        y += 17
        paint(root, [text(line, 0, 12, "muted")], _MARGIN + 10, y)

    size = {"width": f"{width + 2 * _MARGIN:.0f}", "height": f"{y + _MARGIN:.0f}"}
    paper.attrib.update(size)
    root.attrib.update(size, viewBox=f"0 0 {size['width']} {size['height']}", role="img")
    root.set("aria-label", drawing.title or "Graph")
    return _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", tostring(root, encoding="unicode"))


def to_html(drawing: Drawing) -> str:
    """Return a page on which the picture can be zoomed, dragged and hovered over, with no connection."""
    template = jinja2.Environment(autoescape=True).from_string(web_file("graph_page.html"))
    return template.render(
        drawing=drawing,
        scene=compose(drawing),
        light=_LIGHT,
        dark=_DARK,
        style=web_file("graph_view.css"),
        script=viewer_script(),
    )


def to_graphml(drawing: Drawing) -> str:
    """Return the nodes and drawn edges with their `data`, colours and places."""
    nodes = [
        {"id": node.id, "name": node.id, "label": node.label or node.id, "colour": node.colour}
        | {"x": placed["x"], "y": placed["y"], **node.data}
        for node, placed in zip(drawing.nodes, compose(drawing)["nodes"], strict=True)
    ]
    fields = ["source", "target", "colour", "source_mark", "target_mark"]
    edges = [{**{name: getattr(e, name) for name in fields}, **e.data} for e in drawing.edges if not e.hidden]
    tables = (pd.DataFrame(nodes), pd.DataFrame(edges, columns=None if edges else fields))
    return graphml_of_tables(*tables).decode()


def web_file(name: str) -> str:
    """Return one of the viewer's own files."""
    return (files(__package__) / "web" / name).read_text("utf-8")


@cache
def viewer_script() -> str:
    """Return the vis.js that pyvis ships, and the viewer on top of it, which defines ``showScene``.

    Every page that pyvis itself writes loads something from the web, so only its file is used.
    """
    pyvis = find_spec("pyvis")
    assert pyvis and pyvis.origin
    library = (Path(pyvis.origin).parent / "lib/vis-9.1.2/vis-network.min.js").read_text("utf-8")
    return library.partition("//# sourceMappingURL")[0] + web_file("graph_view.js")
