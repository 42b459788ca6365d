"""The final graph's orphans, components and degrees."""

from functools import partial

import streamlit as st

from cchains_core.analysis.arcs.structure import shape
from cchains_core.figures.charts.degrees import degree_chart, degree_frequency_chart
from cchains_core.method.network import Network
from pages.parts.background import background, cached
from pages.parts.widgets import chart, stat


def show_structure(network: Network) -> None:
    """Show the shape of the final graph."""
    graph, vertices = network.graph, network.vertex_set
    found = background(
        "shape", network, lambda job: shape(graph), label="Measuring the network", brief=True
    ).result
    if found is None:
        return
    orphans, childless, pieces, cycles = st.columns(4)
    stat(
        orphans,
        "Orphans",
        found.orphans,
        f"of {len(vertices):,} vertices",
        "No arc leads to them: chains start here.",
    )
    stat(
        childless, "Childless", found.childless, f"{found.isolated:,} have no link at all", "Chains end here."
    )
    stat(
        pieces,
        "Components",
        found.components,
        f"the largest has {found.largest_component:,}",
        "The separate pieces of the network. A vertex with no link is a piece of its own.",
    )
    stat(
        cycles,
        "Cycles",
        "None" if found.acyclic else "Found",
        "checked on this network",
        "No chain of arcs may lead back to where it began.",
    )

    left, right = st.columns(2, gap="medium")
    with left:
        figure = cached("degree chart", network, partial(degree_chart, graph))
        chart(figure, key="degrees", alt="How many vertices have each number of parents and of children")
        st.caption(
            "A parent is a direct cause, and a child a direct effect. An undirected edge counts as both."
        )
    with right:
        figure = cached("frequency chart", network, partial(degree_frequency_chart, graph))
        chart(figure, key="degree-frequency", alt="Parents and children against the samples altered")
        st.caption(
            "The median, with a band that holds 80% of the vertices. Cancer is left out. Arcs run from rarer "
            "to commoner, so common vertices tend to have the most parents."
        )
