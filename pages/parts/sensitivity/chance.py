"""The Chance tab: which arcs are stronger than those of shuffled data, and of permuted labels."""

import numpy as np
import streamlit as st
from streamlit.column_config import NumberColumn

from cchains_core.figures.charts.stability import labels_chart, strength_chart
from cchains_core.method.network import Network
from cchains_core.sensitivity.null_models.permutation import LabelBaseline, permute_labels
from cchains_core.sensitivity.null_models.significance import Significance
from pages.parts import ask
from pages.parts.background import background, cached
from pages.parts.columns import arc_columns, arc_table, current_significance
from pages.parts.sensitivity.controls import start_button
from pages.parts.tables import LongTable, table
from pages.parts.widgets import chart

PERMUTATIONS = 100


def show_chance(network: Network) -> None:
    st.markdown(
        "A shuffle keeps each gene's and each sample's number of alterations, and nothing else. An arc's "
        "**q-value** is how many arcs that strong a shuffle builds, as a share of how many the data builds."
    )
    if tested := current_significance(network):
        _show_arcs(network, tested)
    if network.vertex_set.cancer is not None:
        _show_labels(network)


def _show_arcs(network: Network, tested: Significance) -> None:
    limits = [0.001, 0.01, 0.05, 0.1, 0.2, 1.0]
    max_q = ask.steps("Highest q", limits, key="chance.q", default=0.05, width=300)
    cause, effect = cached("links", network, network.links)
    tests = cached("tests of links", network, lambda: tested.columns(cause, effect))
    passing, curve = np.flatnonzero(tests["q"] <= max_q), tested.curve
    left, right = st.columns([3, 1], gap="large", vertical_alignment="center")
    with left:
        chart(
            strength_chart(curve, max_q), key="strength", alt="Arcs by strength, in the data and in shuffles"
        )
    with right:
        built = curve["built"][curve["q"] <= max_q].to_numpy().max(initial=0)
        for label, count, total in (
            ("Built", built, tested.built.sum()),
            ("Final", len(passing), len(cause)),
        ):
            st.metric(
                f"{label} arcs with q ≤ {max_q:g}", f"{count:,}", f"of {total:,}", "off", delta_arrow="off"
            )
    st.caption(
        f"From {tested.shuffles} shuffles, with one chance arc added so that q is never 0. A low q says that "
        "two genes go together beyond the samples' burden. It does not say that one causes the other: a "
        "shared subtype or cell mixture is enough. An undirected edge counts as one arc here."
    )
    order = cached(
        "links by p", (network, max_q), lambda: passing[np.argsort(tests["p"][passing], kind="stable")]
    )
    table(
        LongTable(
            lambda count: arc_table(network, cause[order[:count]], effect[order[:count]], tested),
            len(order),
            (network, max_q),
        ),
        "arcs-beyond-chance",
        rule="lowest p first",
        opens=("cause", "effect"),
        columns=arc_columns(network),
    )


def _show_labels(network: Network) -> None:
    st.subheader("Arcs into cancer, against permuted labels", anchor=False)
    st.markdown(
        "The normal samples make the reference, so they look unaltered whichever samples they are. "
        "Here the labels are dealt out at random, and the alterations are found again each time."
    )
    run = background(
        "labels",
        (network,),
        lambda job: permute_labels(network, PERMUTATIONS, on_update=job.publish, progress=job.progress),
        label="Permuting the labels",
        button=start_button(network, f"Permute the labels {PERMUTATIONS} times"),
    )
    baseline: LabelBaseline | None = run.result or run.partial
    if baseline is None:
        return
    left, right = st.columns([3, 1], gap="large", vertical_alignment="center")
    with left:
        chart(labels_chart(baseline), key="labels", alt="Arcs into cancer with true and permuted labels")
    with right:
        st.metric("Built with the true labels", f"{baseline.observed:,}")
        st.metric(f"Median of {len(baseline.counts)} permutations", f"{np.median(baseline.counts):,.0f}")
        st.caption(f"As many or more by chance: p = {baseline.p_value:.2g}.")
    q_labels = NumberColumn(
        "q (labels)",
        format="%.2g",
        help="The share of arcs into cancer this strong that permuted labels give.",
    )
    parents = baseline.parents
    arcs = arc_table(network, parents.index, np.full(len(parents), baseline.cancer), None)
    table(
        arcs.assign(q_labels=parents["q_labels"].to_numpy()),
        "parents-of-cancer",
        rule="lowest p first",
        opens=("cause", "effect"),
        columns=arc_columns(network, arcs) | {"q_labels": q_labels},
    )
