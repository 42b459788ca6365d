"""The tab that explains any two genes, or describes one."""

import math
from functools import partial

import streamlit as st

from cchains_core.analysis.arcs.reasons import example_arc
from cchains_core.method.explanation import explain
from cchains_core.method.network import Network
from cchains_core.wording import counted
from pages.parts.columns import P_HELP, Q_HELP, STABILITY_HELP, arc_table, current_significance
from pages.parts.gene_picker import gene_picker, say_if_merged
from pages.parts.inspector.evidence import show_evidence, show_strips, show_verdict
from pages.parts.inspector.gene import show_gene, show_members
from pages.parts.sensitivity.controls import offer_sweep
from pages.parts.sensitivity.results import finished_bootstrap, finished_permutations
from pages.parts.state import session
from pages.parts.widgets import plain


def show_pair(network: Network) -> None:
    """Ask for a cause and an effect, and say what became of the arc between them."""
    state, vertices = session(), network.vertex_set
    if not any(state.pair):
        first, last = example_arc(network)
        state.pair = vertices.names[first], vertices.names[last]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cause = gene_picker("Cause", vertices, key="cause", default=state.pair[0], store=partial(_put, 0))
        st.button("Swap", icon=":material/swap_horiz:", on_click=_swap)
        effect = gene_picker(
            "Effect", vertices, key="effect", default=state.pair[1], store=partial(_put, 1), optional=True
        )
    say_if_merged(vertices, cause, effect)
    if cause is None or effect is None or cause == effect:
        if gene := cause or effect:
            show_gene(network, gene)
        return

    explanation = explain(network, cause, effect)
    show_verdict(explanation)
    i, j = explanation.cause, explanation.effect
    _say_which_way(network, cause, effect)
    if i is not None and i == j:
        show_members(network, i)
    elif i is not None and j is not None:
        if explanation.overlap and explanation.overlap.excludes:  # the tests of an arc would only mislead
            show_strips(explanation.network, [i, j], key="inspector.exclusion")
            return
        # The evidence is drawn first, so that it does not wait for the shuffles.
        chance = st.container()
        show_evidence(explanation.network, explanation, key="inspector")
        with chance:
            _against_chance(network, i, j, [cause, effect])


def _say_which_way(network: Network, *genes: str) -> None:
    """Say how often each gene is up and down, where one row counts both."""
    alterations = network.alterations
    rows = [row for gene in genes for row in alterations.search(gene) if not alterations.directions[row]]
    ways = [
        f"{alterations.labels[row]} is up in {counted(alterations.up[row], 'sample')} "
        f"and down in {alterations.down[row]:,}."
        for row in rows
        if alterations.up[row] + alterations.down[row]
    ]
    if ways:
        st.caption(plain(" ".join(ways)))


def _put(end: int, gene: str | None) -> None:
    cause, effect = session().pair
    session().pair = (cause, gene) if end else (gene, effect)


def _swap() -> None:
    session().pair = session().pair[::-1]


def _against_chance(network: Network, i: int, j: int, genes: list[str]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        figures = st.container(horizontal=True, width="content")
        arc = arc_table(network, [i], [j], current_significance(network)).iloc[0]
        offer_sweep("Does it depend on the threshold?", genes=genes)
    figures.markdown(f"Could it be chance? **p = {arc.p:.2g}**", help=P_HELP, width="content")
    if not math.isnan(q := arc.get("q", math.nan)):
        figures.markdown(f"**q = {q:.2g}**", help=Q_HELP, width="content")
        if j == network.vertex_set.cancer:
            _say_what_q_asks(network, i)
    if (bootstrap := finished_bootstrap(network)) and network.graph.has(i, j):
        (stability,) = bootstrap.kept_support([i], [j])
        figures.markdown(f"**Stability {stability:.0%}**", help=STABILITY_HELP, width="content")


def _say_what_q_asks(network: Network, cause: int) -> None:
    baseline = finished_permutations(network)
    q_labels = baseline.parents["q_labels"].get(cause) if baseline else None
    answer = "see Chance on the Sensitivity page" if q_labels is None else f"**q (labels) = {q_labels:.2g}**"
    st.caption(
        "q asks whether it marks tumours better than any alteration that common would, given that tumours "
        f"have more alterations. For whether it marks them at all: {answer}."
    )
