"""A drawing on a page: pan, zoom, drag and click, and its downloads."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from cchains_core.figures.graphs.drawing import Drawing, to_graphml, to_svg
from cchains_core.figures.graphs.elements import Edge, Node
from cchains_core.figures.graphs.exclusions import with_exclusions
from cchains_core.figures.graphs.interactive import to_html, viewer_script, web_file
from cchains_core.method.exclusion import reports_exclusions
from cchains_core.method.network import Network
from pages.parts import ask
from pages.parts.widgets import download, printed

_MOUNT = """
export default function ({ parentElement, data, setTriggerValue }) {
  const view = showScene(parentElement, {
    ...data,
    onPick: (id) => setTriggerValue("picked", { id }),
    onShift: (shifts) => setTriggerValue("dragged", { layout: data.layout, shifts }),
  });
  return () => view.close();
}
"""


def show_drawing(drawing: Drawing, *, key: str, height: int | None = None) -> Node | Edge | None:
    """Show a drawing, and return the node or edge that was last clicked, while it is in the picture."""
    # Components are registered with the running server, so this cannot happen at import.
    view = st.components.v2.component(
        "graph_view", js=viewer_script() + _MOUNT, css=web_file("graph_view.css")
    )
    items: dict[str, Node | Edge] = {edge.id: edge for edge in drawing.edges}
    items.update((node.id, node) for node in drawing.nodes)
    picked = ask.chosen(f"{key}.picked", {}).get("id")
    data = {
        "scene": as_dragged(drawing, key).scene,
        "layout": _layout(drawing),
        "name": drawing.title or "Graph",
        "height": height,
        "picked": picked if picked in items else None,
    }

    def keep(event: str) -> None:
        if sent := ask.reported(key).get(event):
            ask.choose(f"{key}.{event}", sent)

    view(
        key=key, data=data, on_picked_change=lambda: keep("picked"), on_dragged_change=lambda: keep("dragged")
    )
    return items.get(picked)


def as_dragged(drawing: Drawing, key: str) -> Drawing:
    """Return the drawing that is shown under `key`, with its nodes where the user has dragged them."""
    dragged = ask.chosen(f"{key}.dragged")
    if not dragged or dragged["layout"] != _layout(drawing):
        return drawing
    shifts = {name: (x, y) for name, x, y in dragged["shifts"]}
    return replace(
        drawing, nodes=[replace(node, shift=shifts.get(node.id, (0, 0))) for node in drawing.nodes]
    )


def offer_exclusions(network: Network, drawing: Drawing, key: str) -> Drawing:
    """Return a drawing of a network, with the exclusions among its vertices if the user wants them."""
    meaning = "Also draw the pairs that tumours seldom have together."
    if reports_exclusions(network) and ask.toggle("Exclusions", key=key, help=meaning):
        return with_exclusions(drawing, network)
    return drawing


def drawing_downloads(drawing: Drawing, stem: str) -> None:
    """Offer a drawing as files named `stem`. Each is made only when it is asked for."""
    formats: list[tuple[str, str, Callable[[Drawing], str | bytes], str]] = [
        ("PNG", ".png", partial(printed, form="png"), "For slides and messages."),
        ("PDF", ".pdf", partial(printed, form="pdf"), "For a paper. It stays sharp."),
        ("SVG", ".svg", to_svg, "It stays sharp, and can be edited."),
        ("Dark SVG", "-dark.svg", partial(to_svg, dark=True), "For dark slides."),
        ("HTML", ".html", to_html, "One interactive page that works offline."),
        ("GraphML", ".graphml", to_graphml, "For Cytoscape, Gephi or networkx."),
    ]
    with st.popover("Save picture", icon=":material/download:"):
        for label, suffix, write, purpose in formats:
            with st.container(horizontal=True, wrap=False, vertical_alignment="center", width=380):
                download(label, partial(write, drawing), stem + suffix, width=120)
                st.caption(purpose)


def _layout(drawing: Drawing) -> str:
    """Return a name that changes with the nodes and edges, and not with their looks."""
    nodes = [(node.id, node.label, node.position) for node in drawing.nodes]
    return hashlib.sha256(repr([nodes, [(e.source, e.target) for e in drawing.edges]]).encode()).hexdigest()
