"""The Chance tab: which arcs are stronger than those of shuffled data and of shuffled labels."""

import numpy as np
import streamlit as st
from streamlit.column_config import NumberColumn

from cchains_core.figures.charts.stability import labels_chart, strength_chart
from cchains_core.method.network import Network
from cchains_core.sensitivity.null_models.permutation import LabelBaseline, permute_labels
from cchains_core.sensitivity.null_models.significance import Significance
from cchains_core.wording import counted
from pages.parts import ask
from pages.parts.background import background, cached
from pages.parts.columns import arc_columns, arc_table, current_significance
from pages.parts.sensitivity.controls import start_button
from pages.parts.tables import LongTable, table
from pages.parts.widgets import chart

PERMUTATIONS = 100


def show_chance(network: Network) -> None:
    if tested := current_significance(network):
        _show_arcs(network, tested)
    if network.vertex_set.cancer is not None:
        _show_labels(network, tested)


def _show_arcs(network: Network, tested: Significance) -> None:
    max_q = ask.chosen("chance.q", 0.05)
    cause, effect = cached("links", network, network.links)
    tests = cached("tests of links", network, lambda: tested.columns(cause, effect))
    passing, curve = np.flatnonzero(tests["q"] <= max_q), tested.curve
    built, shuffled = tested.built.sum(), tested.shuffled.sum() / tested.shuffles
    st.markdown(
        f"#### {len(passing):,} of the {counted(len(cause), 'final arc')} "
        f"{'is' if len(passing) == 1 else 'are'} stronger than chance (q ≤ {max_q:g}): the data builds "
        f"{counted(built, 'link')}, and shuffled data {shuffled:,.{1 if 0 < shuffled < 10 else 0}f}.",
        anchors=False,
    )
    left, right = st.columns([3, 1], gap="large", vertical_alignment="center")
    with left:
        chart(
            strength_chart(curve, max_q), key="strength", alt="Arcs by strength, in the data and in shuffles"
        )
    with right:
        ask.steps("Highest q", [0.001, 0.01, 0.05, 0.1, 0.2, 1.0], key="chance.q", default=0.05)
        st.caption(
            f"Each of {tested.shuffles} shuffles keeps every gene's and every sample's number of "
            "alterations. An arc's **q** is how many arcs that strong a shuffle builds, as a share of "
            "those that the data builds."
        )
    st.caption(
        "A low q says that two alterations go together. It does not say that one causes the other: a shared "
        "subtype or cell mixture is enough."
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


def _show_labels(network: Network, tested: Significance | None) -> None:
    st.subheader("Arcs into cancer, against shuffled labels", anchor=False)
    st.markdown(
        "An arc into cancer can be asked two questions. **q (labels)** asks whether the alteration marks "
        "tumours at all: the labels are dealt out at random, and the alterations are found again each "
        "time. **q**, as above and in the Inspector, asks more: whether it marks them better than any "
        "alteration that common would, given that tumours have more alterations."
    )
    run = background(
        "labels",
        (network,),
        lambda job: permute_labels(network, PERMUTATIONS, on_update=job.publish, progress=job.progress),
        label="Shuffling the labels",
        button=start_button(network, f"Shuffle the labels {PERMUTATIONS} times"),
    )
    baseline: LabelBaseline | None = run.result or run.partial
    if baseline is None:
        return
    left, right = st.columns([3, 1], gap="large", vertical_alignment="center")
    with left:
        chart(labels_chart(baseline), key="labels", alt="Arcs into cancer with true and shuffled labels")
    with right:
        st.metric("Built with the true labels", f"{baseline.observed:,}")
        st.metric(f"Median of {len(baseline.counts)} shuffles", f"{np.median(baseline.counts):,.0f}")
        st.caption(f"As many or more by chance: p = {baseline.p_value:.2g}.")
    q_labels = NumberColumn(
        "q (labels)",
        format="%.2g",
        help="The share of arcs into cancer this strong that shuffled labels give.",
    )
    parents = baseline.parents
    arcs = arc_table(network, parents.index, np.full(len(parents), baseline.cancer), tested)
    table(
        arcs.assign(q_labels=parents["q_labels"].to_numpy()),
        "parents-of-cancer",
        rule="lowest p first",
        opens=("cause", "effect"),
        columns=arc_columns(network, arcs) | {"q_labels": q_labels},
    )
