"""The subgraph, coloured by one sample's alterations."""

import pandas as pd
import streamlit as st

from cchains_core.analysis.tracing.one_sample import trace_sample
from cchains_core.figures.chains import colour_by_sample
from cchains_core.figures.graphs.subgraph import draw_subgraph
from cchains_core.method.network import Network
from pages.parts import ask
from pages.parts.background import cached
from pages.parts.graph_view import drawing_downloads, show_drawing
from pages.parts.network import current_network
from pages.parts.subgraph.controls import ask_for_subgraph
from pages.parts.tables import table
from pages.parts.widgets import plain


def show() -> None:
    network = current_network()
    left, right = st.columns([1, 2], vertical_alignment="bottom", gap="medium")
    with left:
        sample = _ask(network)
    trace = cached("trace", (network, sample), lambda: trace_sample(network, sample))
    genes = trace[trace.index != network.vertex_set.cancer]
    altered = genes[genes["state"] != "not altered"]
    right.markdown(_summary(genes, altered))

    with st.expander("Which subgraph"):
        found, look = ask_for_subgraph(network)
    drawing = colour_by_sample(draw_subgraph(found, **look), sample, trace)
    show_drawing(drawing, key="sample.picture")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(plain(drawing.caption), width="stretch")
        drawing_downloads(drawing, "sample")

    st.subheader("Its alterations in the whole network", anchor=False)
    st.caption(
        "An alteration arose alone when the sample has none of its parents: this graph does not account "
        "for it. Bear in mind that the sample helped to build the graph."
    )
    columns = {
        "label": "Gene",
        "state": "State",
        "altered_parents": "Parents altered here",
        "parents": "Parents",
        "altered": "Samples altered",
        "genes": "Genes merged",
        "vertex": "Id",
    }
    table(
        altered.sort_values(["state", "altered"], ascending=[True, False]),
        "sample-alterations",
        columns=columns,
        only=True,
        rule="those that arose alone first, commonest first",
        opens=("vertex",),
    )


def _ask(network: Network) -> str:
    alterations = network.alterations
    cohort, samples = alterations.cohort, alterations.samples
    groups = dict(zip(cohort.samples, cohort.groups, strict=True))
    names = {name: f"{name} · {groups[name]}" if groups[name] else name for name in samples}
    return ask.select("Sample", names, key="chains.sample", default=samples[alterations.tumour.argmax()])


def _summary(genes: pd.DataFrame, altered: pd.DataFrame) -> str:
    alone, others = (altered["state"] == "arose alone").sum(), genes.drop(altered.index)
    return (
        f"**{len(altered):,}** of {len(genes):,} vertices are altered: **{len(altered) - alone:,}** with an "
        f"altered parent, and **{alone:,}** alone. For comparison, {(others['altered_parents'] > 0).sum():,} "
        f"of the {len(others):,} that are not altered have an altered parent too."
    )
