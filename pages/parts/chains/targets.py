"""What lies downstream of a few genes, and the genes that have the most downstream."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from cchains_core.analysis.rankings.influence import cuts_off, influence_table
from cchains_core.analysis.tracing.targets import Targets, read_targets
from cchains_core.figures.chains import draw_targets
from cchains_core.method.network import Network
from pages.parts import ask
from pages.parts.background import background, cached
from pages.parts.gene_picker import gene_picker, say_if_merged
from pages.parts.graph_view import drawing_downloads, show_drawing
from pages.parts.network import current_network
from pages.parts.tables import table
from pages.parts.widgets import plain

_RANKINGS: dict[Any, str] = {
    "cuts_off": "Ancestors cut off",
    "reach": "Reach",
    "out_degree": "Out-degree",
}
_COLUMNS = {"label": "Gene", "altered": "Samples altered", "genes": "Genes merged", "vertex": "Id"}


def show() -> None:
    st.info(
        "This is a reading of the graph, and no prediction of therapy: it cannot show what blocking a gene "
        "would do.",
        icon=":material/info:",
    )
    network = current_network()
    genes = _ask(network, cached("usual target", network, lambda: _usual(network)))
    if not genes:
        st.caption("Add a gene to see what lies downstream of it.")
    elif targets := background(
        "targets", (network, *genes), lambda job: read_targets(network, genes), label="Following the arcs"
    ).result:
        _show_targets(targets)
    _show_rankings(network)


def _usual(network: Network) -> list[str]:
    """Return the gene to open on: the one that cuts off the most, and of equals has the most children."""
    vertices = network.vertex_set
    order = np.lexsort((network.graph.out_degree, cuts_off(network.graph)))
    return [vertices.names[vertex] for vertex in order[order != vertices.cancer][-1:]]


def _ask(network: Network, usual: list[str]) -> list[str]:
    vertices = network.vertex_set
    held = ask.chosen("chains.targets", usual)
    genes = [gene for gene in held if gene in vertices.of_id] or (usual if held else [])
    left, right = st.columns([2, 1])
    keep = partial(ask.choose, "chains.targets")

    def add(gene: str | None) -> None:
        if gene and gene not in genes:
            keep([*genes, gene])

    with right:
        gene_picker("Add a gene", vertices, key="chains.add", store=add, in_network=True)
    labels = dict(zip(vertices.alterations.ids, vertices.alterations.labels, strict=True))
    with left:
        names = {
            gene: _name(gene, labels.get(gene) or vertices.labels[vertices.of_id[gene]]) for gene in genes
        }
        ask.several("Targets", names, key="chains.chosen", default=genes, store=keep, placeholder="None yet")
    say_if_merged(vertices, *genes)
    return genes


def _name(gene: str, label: str) -> str:
    return label if label.startswith(gene.replace(":", " ")) else f"{label} · {gene}"


def _show_targets(targets: Targets) -> None:
    vertices, drawing = targets.network.vertex_set, draw_targets(targets)
    reached = f"Downstream: **{len(targets.downstream):,}** of {len(vertices):,} vertices."
    loss = (
        "This network has no cancer vertex to be cut off from."
        if vertices.cancer is None
        else f"Cut off: **{len(targets.cut_off):,}** of {targets.n_ancestors:,} other ancestors of cancer."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"{reached} {loss}",
            width="stretch",
        )
        drawing_downloads(drawing, "targets")
    show_drawing(drawing, key="targets.picture")
    st.caption(
        f"{plain(drawing.caption)} An ancestor is cut off when its every path to cancer meets a target."
    )
    columns = {"role": "Role", "steps": "Arcs from a target", **_COLUMNS}
    rule = "those cut off first, nearest first"
    table(
        targets.to_frame(),
        "targets-list",
        columns=columns,
        only=True,
        rule=rule,
        opens=("vertex",),
        height=250,
    )


def _show_rankings(network: Network) -> None:
    st.subheader("Genes with the most downstream", anchor=False)
    by = ask.buttons("Rank by", _RANKINGS, key="chains.by")
    st.caption(
        "Out-degree counts a vertex's children, and reach all that it has a path to. Like PageRank, both "
        "favour rare genes, so look at the samples behind each."
    )
    ranked = background(
        "influence", (network, by), lambda job: influence_table(network, by), label="Ranking the genes"
    ).result
    if ranked is None:
        return
    columns = {"rank": "Rank", **_COLUMNS, **_RANKINGS, "driver_rank": "Driver rank"}
    table(
        ranked,
        "target-rankings",
        columns=columns,
        only=True,
        rule="highest first",
        opens=("vertex",),
    )
