"""One gene: its vertex, its place in the rankings, and its causes and effects."""

import numpy as np
import pandas as pd
import streamlit as st

from cchains_core.analysis.rankings.pagerank import pageranks, ranks
from cchains_core.method.explanation import explain
from cchains_core.method.network import Network
from cchains_core.sensitivity.null_models.significance import Significance
from pages.parts.clinical import show_associations
from pages.parts.columns import arc_columns, arc_table, current_significance
from pages.parts.inspector.evidence import show_strips, show_verdict
from pages.parts.pathways import offer_pathways
from pages.parts.state import page_path, session
from pages.parts.tables import table
from pages.parts.widgets import plain


def show_gene(network: Network, gene: str) -> None:
    """Show what the network says of one gene, by id."""
    found = explain(network, gene, gene)
    if (vertex := found.cause) is None:
        show_verdict(found)
        return
    vertices, scores = found.network.vertex_set, pageranks(network)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader(plain(vertices.labels[vertex]), anchor=False)
        if st.button("Centre the subgraph on it", icon=":material/hub:"):
            session().centre = gene
            st.switch_page(page_path("subgraph"))
    with st.container(horizontal=True):
        st.metric("Samples altered", f"{vertices.counts[vertex]:,} of {vertices.n_samples:,}", border=True)
        for ranking in ("driver", "indicator"):
            place = ranks(scores[ranking].to_numpy())[vertex]
            st.metric(f"Rank as {ranking}", f"{place:,.0f} of {len(vertices):,}", border=True)
    show_strips(found.network, [vertex], key="gene.strips")
    show_members(network, vertex)
    shuffled = current_significance(network)
    _arcs(found.network, "causes", network.graph.parents(vertex), vertex, shuffled)
    _arcs(found.network, "effects", vertex, network.graph.children(vertex), shuffled)
    if len(effects := network.graph.children(vertex)) > 1:
        offer_pathways(network, effects.tolist(), "its direct effects", key="effects")
    if network.alterations.cohort.clinical is not None and vertex != vertices.cancer:
        st.markdown("**In the patients**")
        show_associations(network, vertex, key="gene")


def show_members(network: Network, vertex: int) -> None:
    """List the genes of a merged vertex."""
    alterations, rows = network.alterations, network.vertex_set.members[vertex]
    if len(rows) > 1:
        where = (
            "in this module" if network.vertex_set.is_module[vertex] else "that are merged into this vertex"
        )
        with st.expander(f"The {len(rows):,} genes {where}"):
            members = pd.DataFrame({"Gene": alterations.labels, "Id": alterations.ids}).iloc[rows]
            table(members, "members", limit=1000, rule="by id", alt="The genes of this vertex")


def _arcs(
    network: Network,
    what: str,
    cause: np.ndarray | int,
    effect: np.ndarray | int,
    shuffled: Significance | None,
) -> None:
    arcs = arc_table(network, cause, effect, shuffled)
    st.markdown(f"**Direct {what}** ({len(arcs):,})")
    if len(arcs):
        table(
            arcs.sort_values("p", kind="stable"),
            what,
            limit=200,
            rule="smallest p first",
            opens=("cause", "effect"),
            columns=arc_columns(network, arcs),
            in_view=6,
            alt=f"The direct {what} of this gene",
        )
