"""A picture of a small graph, as a plain value, and as SVG or GraphML."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from xml.etree.ElementTree import Element, SubElement, tostring

import pandas as pd

from cchains_core.figures.graphs.elements import Edge, Key, Node
from cchains_core.figures.graphs.scene import DARK, LIGHT, Scene, compose, sheet
from cchains_core.formats.exports.graphml import graphml_of_tables

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Drawing:
    """Nodes, edges and what they mean. The title and caption go into files; a page words its own."""

    nodes: Sequence[Node]
    edges: Sequence[Edge] = ()
    legend: Sequence[Key] = ()
    title: str = ""
    caption: str = ""

    @cached_property
    def scene(self) -> Scene:
        """The drawing laid out, as shapes."""
        return compose(self.nodes, self.edges, self.legend)

    def _repr_svg_(self) -> str:
        return to_svg(self)


def to_svg(drawing: Drawing, *, dark: bool = False) -> str:
    """Turn a drawing into a picture that stays sharp at any size, and whose text an editor can change.

    Returns
    -------
    str
        An SVG file with the title, legend and caption, on white or on `dark` paper.

    Examples
    --------
    >>> to_svg(Drawing([Node("ERG")])).startswith("<svg")
    True
    """
    width, height, groups = sheet(drawing.scene, drawing.title, drawing.caption)
    theme = DARK if dark else LIGHT
    size = {"width": str(width), "height": str(height)}
    root = Element(
        "svg", size, xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}", role="img"
    )
    root.attrib |= {"font-family": "Arial, Helvetica, sans-serif", "aria-label": drawing.title or "Graph"}
    SubElement(root, "rect", size, fill=theme["paper"])
    for shapes, origin, tooltip in groups:
        group = SubElement(root, "g", transform=f"translate({origin.real:.1f} {origin.imag:.1f})")
        if tooltip:
            SubElement(group, "title").text = tooltip
        for shape in shapes:
            attributes = {
                name: str(theme.get(value, value)) for name, value in shape.items() if name != "text"
            }
            SubElement(group, "path" if "d" in shape else "text", attributes).text = shape.get("text")
    return _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", tostring(root, encoding="unicode"))


def to_graphml(drawing: Drawing) -> str:
    """Turn a drawing into a graph that Cytoscape, Gephi or networkx can open.

    Returns
    -------
    str
        A GraphML file of the nodes and edges, with their `data`, colours and places.

    Examples
    --------
    >>> '<node id="ERG">' in to_graphml(Drawing([Node("ERG")]))
    True
    """
    nodes = [
        {"id": node.id, "name": node.id, "label": node.label or node.id, "colour": node.colour}
        | {"x": placed["x"], "y": placed["y"], **node.data}
        for node, placed in zip(drawing.nodes, drawing.scene["nodes"], strict=True)
    ]
    fields = ["source", "target", "colour", "source_mark", "target_mark"]
    edges = [{**{name: getattr(edge, name) for name in fields}, **edge.data} for edge in drawing.edges]
    tables = (pd.DataFrame(nodes), pd.DataFrame(edges, columns=None if edges else fields))
    return graphml_of_tables(*tables).decode()
