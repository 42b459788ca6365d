"""A drawing as a pyvis network. Importing pyvis loads IPython, so the pages do without this module."""

import html
from pathlib import Path
from typing import Any

from pyvis.network import Network

from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.interactive import viewer_page


class OfflineNetwork(Network):
    """A pyvis network on our own page, since each of pyvis's loads something from the web."""

    def __init__(self, drawing: Drawing) -> None:
        super().__init__(directed=True, heading=drawing.title, cdn_resources="in_line")
        self.drawing = drawing
        for node, placed in zip(drawing.nodes, drawing.scene["nodes"], strict=True):
            self.add_node(node.id, node.label, "custom", node.colour, **placed)
        self.edges += map(dict, drawing.scene["edges"])

    def generate_html(self, *_: Any, **__: Any) -> str:
        """Return the page, with any nodes and edges that were added."""
        return viewer_page(self.drawing, nodes=self.nodes, edges=self.edges)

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
