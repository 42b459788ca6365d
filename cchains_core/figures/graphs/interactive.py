"""A drawing as a pyvis network, which can be zoomed, dragged and hovered over with no connection."""

import html
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from pyvis.network import Network

from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.scene import DARK, LIGHT


class OfflineNetwork(Network):
    """A pyvis network on our own template, since each of pyvis's loads something from the web."""

    def __init__(self, drawing: Drawing) -> None:
        super().__init__(directed=True, heading=drawing.title, cdn_resources="in_line")
        scene = drawing.scene
        for node, placed in zip(drawing.nodes, scene["nodes"], strict=True):
            self.add_node(
                node.id, node.label, "custom", node.colour, **{k: v for k, v in placed.items() if k != "id"}
            )
        for edge in scene["edges"]:
            self.add_edge(edge["source"], edge["target"], **{k: v for k, v in edge.items() if k != "source"})
        self.frame = {"bounds": scene["bounds"], "legend": scene["legend"]}
        self.templateEnv = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__, "web"), autoescape=True
        )
        self.templateEnv.globals |= {
            "frame": self.frame,
            "caption": drawing.caption,
            "light": LIGHT,
            "dark": DARK,
        }
        self.templateEnv.globals["script"] = viewer_script()
        self.path = "graph_page.html"

    def viewer_data(self) -> dict[str, Any]:
        """Return what the viewer's ``showScene`` takes as its scene."""
        return {"nodes": self.nodes, "edges": self.edges, **self.frame}

    def write_html(self, name: str, *_: Any, **__: Any) -> None:
        """Write the page as UTF-8, where pyvis would use the system's encoding."""
        Path(name).write_text(self.generate_html(), encoding="utf-8")

    def _repr_html_(self) -> str:
        page = html.escape(self.generate_html())
        return (
            f'<iframe srcdoc="{page}" style="width: {self.width}; height: {self.height}; border: 0"></iframe>'
        )


def to_pyvis(drawing: Drawing) -> Network:
    """Turn a drawing into a picture that a notebook shows, and in which boxes can be dragged.

    Returns
    -------
    pyvis.network.Network
        It works offline. Nodes and edges that you add are drawn in pyvis's usual way.

    Examples
    --------
    >>> from cchains_core.figures.graphs.elements import Node
    >>> to_pyvis(Drawing([Node("ERG")])).get_nodes()
    ['ERG']
    """
    return OfflineNetwork(drawing)


def to_html(drawing: Drawing) -> str:
    """Turn a drawing into a web page on which it can be zoomed, dragged and hovered over.

    Returns
    -------
    str
        One HTML file that loads nothing from anywhere.

    Examples
    --------
    >>> from cchains_core.figures.graphs.elements import Node
    >>> to_html(Drawing([Node("ERG")])).startswith("<!doctype html>")
    True
    """
    return to_pyvis(drawing).generate_html()


def web_file(name: str) -> str:
    """Return one of the viewer's own files."""
    return (files(__package__) / "web" / name).read_text("utf-8")


@cache
def viewer_script() -> str:
    """Return the vis.js that pyvis ships, and the viewer on top of it, which defines ``showScene``."""
    library = (files("pyvis") / "lib/vis-9.1.2/vis-network.min.js").read_text("utf-8")
    return library.partition("//# sourceMappingURL")[0] + web_file("graph_view.js")
