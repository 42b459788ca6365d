"""What lies downstream of a few genes, and what is cut off from cancer without them."""

import numpy as np
import streamlit as st

from cchains_core.analysis.rankings.influence import cuts_off
from cchains_core.analysis.tracing.targets import Targets, read_targets
from cchains_core.figures.chains import draw_targets
from cchains_core.method.network import Network
from pages.parts.background import background, cached
from pages.parts.gene_picker import gene_list
from pages.parts.graph_view import drawing_downloads, show_drawing
from pages.parts.network import current_network
from pages.parts.state import go_to
from pages.parts.tables import table
from pages.parts.widgets import plain

_COLUMNS = {
    "role": "Role",
    "steps": "Arcs from a target",
    "label": "Gene",
    "altered": "Samples altered",
    "genes": "Genes merged",
    "vertex": "Id",
}


def show() -> None:
    st.info(
        "This is a reading of the graph, and no prediction of therapy: it cannot show what blocking a gene "
        "would do.",
        icon=":material/info:",
    )
    network = current_network()
    usual = cached("usual target", network, lambda: _usual(network))
    genes = gene_list("Targets", network.vertex_set, key="chains.targets", default=usual)
    if not genes:
        st.caption("Add a gene to see what lies downstream of it.")
    elif targets := background(
        "targets", (network, *genes), lambda job: read_targets(network, genes), label="Following the arcs"
    ).result:
        _show_targets(targets)
    if st.button("Which genes cut off the most?", icon=":material/leaderboard:", type="tertiary"):
        go_to("rankings", {"rankings": "Reach", "rankings.by": "cuts_off"})


def _usual(network: Network) -> list[str]:
    """Return the gene to open on: the one that cuts off the most, and of equals has the most children."""
    vertices = network.vertex_set
    order = np.lexsort((network.graph.out_degree, cuts_off(network.graph)))
    return [vertices.names[vertex] for vertex in order[order != vertices.cancer][-1:]]


def _show_targets(targets: Targets) -> None:
    vertices, drawing = targets.network.vertex_set, draw_targets(targets)
    reached = f"Downstream: **{len(targets.downstream):,}** of {len(vertices):,} vertices."
    loss = (
        "This network has no cancer vertex to be cut off from."
        if vertices.cancer is None
        else f"Cut off: **{len(targets.cut_off):,}** of {targets.n_ancestors:,} other ancestors of cancer."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"{reached} {loss}", width="stretch")
        drawing_downloads(drawing, "targets")
    show_drawing(drawing, key="targets.picture")
    st.caption(
        f"{plain(drawing.caption)} An ancestor is cut off when its every path to cancer meets a target."
    )
    table(
        targets.to_frame(),
        "targets-list",
        columns=_COLUMNS,
        only=True,
        rule="those cut off first, nearest first",
        opens=("vertex",),
        in_view=6,
    )
