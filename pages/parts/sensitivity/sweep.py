"""The Sweep tab: the method at many thresholds, cut-offs or shares of tumours."""

from dataclasses import replace
from itertools import pairwise

import pandas as pd
import streamlit as st

from cchains_core.analysis.arcs.reasons import example_arc
from cchains_core.figures.charts.sweep import (
    AXIS_NAMES,
    arc_curve_chart,
    cancer_arcs_chart,
    fate_chart,
    overlap_chart,
)
from cchains_core.method.network import Network
from cchains_core.sensitivity.null_models.chance import arc_curve
from cchains_core.sensitivity.sweeps.results import Axis, Sweep
from cchains_core.sensitivity.sweeps.sweep import USUAL_VALUES, default_values, sweep
from cchains_core.settings import DEFAULTS
from pages.parts import ask
from pages.parts.background import background, cached
from pages.parts.gene_picker import gene_list
from pages.parts.sensitivity.controls import seed_input, start_button
from pages.parts.sensitivity.top_genes import show_top_genes
from pages.parts.state import session
from pages.parts.tables import table
from pages.parts.widgets import chart, plain


def show_sweep(network: Network) -> None:
    vertices, settings = network.vertex_set, network.settings
    now: dict[Axis, float] = {"threshold": settings.threshold}
    if not network.alterations.cohort.binary:
        now["cutoff"] = settings.cutoff
    if vertices.cancer is not None:
        now["tumour_share"] = float(network.alterations.tumour.mean())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        over = ask.buttons("Vary", {axis: AXIS_NAMES[axis] for axis in now}, key="sweep.over")
        seed = seed_input("sweep") if over == "tumour_share" else 0
        values = _values(over, low=default_values(over, vertices)[0])

    # A sweep of the threshold does not depend on the threshold in force.
    held = settings.replace(threshold=DEFAULTS.threshold) if over == "threshold" else settings
    run = background(
        f"sweep-{over}",
        (vertices, held, values, seed),
        lambda job: sweep(
            vertices, held, over=over, values=values, seed=seed, on_update=job.publish, progress=job.progress
        ),
        label="Running every stage",
        button=start_button(network, f"Run the sweep at {len(values)} values"),
    )
    result: Sweep | None = run.result or run.partial
    genes = _ask_for_genes(network)
    with st.container():  # always there, so that the curve below keeps its place as results arrive
        if result:
            for value, reason in result.left_out.items():
                st.warning(f"Left out {value:g}: {plain(reason)}")
            _show_chain(result, genes, now[over])
            _show_graphs(network, result, now[over])
    stages, curve = (result.stages, result.summary) if result else (None, None)
    if over == "threshold":
        curve = _curve(network)
    if curve is not None:
        st.subheader("Arcs, against chance", anchor=False)
        figure = arc_curve_chart(curve, now[over], stages=stages, height=380)
        chart(figure, key="sweep-arcs", alt="Arcs after each stage, and arcs built by chance")
        st.caption(
            "The nearer the built arcs lie to the burden-aware line, the more of them chance explains. "
            "That line is from shuffles that keep each sample's number of alterations. It ends where "
            "chance builds none."
        )
    if result:
        with st.expander("The counts"):
            table(result.stages.merge(result.summary), "sweep")


def _values(over: Axis, low: float) -> tuple[float, ...]:
    usual = USUAL_VALUES[over]
    ends = ask.steps("Range", usual, key=f"sweep.{over}.range", default=(low, usual[-1]), width=300)
    return tuple(value for value in usual if min(ends) <= value <= max(ends))


def _curve(network: Network) -> pd.DataFrame | None:
    return background(
        "sweep-curve",
        (network.vertex_set, replace(network.rule, threshold=0)),
        lambda job: arc_curve(network, progress=job.progress),
        label="Counting chance arcs",
    ).result


def _show_graphs(network: Network, result: Sweep, now: float) -> None:
    if result.over == "tumour_share":
        st.subheader("Which way arcs meet cancer", anchor=False)
        chart(cancer_arcs_chart(result.summary, now), key="sweep-cancer", alt="Arcs into and out of cancer")
        st.caption(
            "Arcs run from rarer to commoner, so the more tumours there are, the more arcs point at cancer. "
            "Each share is reached by leaving samples out at random, so the cohort's size changes too."
        )
    show_top_genes(network, result, now)
    st.subheader("Overlap of the final graphs", anchor=False)
    chart(overlap_chart(result.overlap), key="sweep-overlap", alt="Share of arcs in common")


def _ask_for_genes(network: Network) -> list[str]:
    st.subheader("Where is an arc or a chain kept?", anchor=False)
    vertices, pair = network.vertex_set, [gene for gene in session().pair if gene]
    example = cached("arc to sweep", vertices, lambda: [vertices.names[end] for end in example_arc(network)])
    usual = pair if len(pair) == 2 else example
    return gene_list("From cause to effect", vertices, key="sweep.genes", default=usual, in_network=False)


def _show_chain(result: Sweep, genes: list[str], now: float) -> None:
    if len(genes) < 2:
        st.caption("Add two genes for an arc, or more for a chain.")
        return
    st.markdown(plain(result.verdict(*genes)))
    arcs = pairwise(genes) if len(genes) > 2 else (genes, genes[::-1])
    fates = {result.label(*arc): result.fates(*arc) for arc in arcs}
    chart(fate_chart(fates, now), key="sweep-fate", alt="What the stages do with each arc at each value")
    st.caption(
        "A redundant arc still holds, but a longer route explains it. It can return at a higher threshold, "
        "when that route breaks. An arc is not built once it is no longer sure, even if it still holds."
    )
