"""The truth beside the result, and the scores after each stage."""

import math

import streamlit as st

from cchains_core.figures.simulation import draw_truth_and_result, stage_scores_chart
from cchains_core.figures.theme import STAGE_NAMES
from cchains_core.formats.exports.tables import table_bytes
from cchains_core.method.discovery import discover
from cchains_core.settings import STAGES
from cchains_core.simulation.magnitudes import magnitudes
from cchains_core.simulation.scenario import Scenario, simulate
from cchains_core.simulation.scoring import gene_arcs, score_stages, verdicts
from pages.parts import ask
from pages.parts.graph_view import show_drawing
from pages.parts.simulations.scores import score_table
from pages.parts.state import session
from pages.parts.widgets import chart, download

_MAGNITUDES = {
    "arcs_recovered": ("True arcs recovered", ".0%", "In the final graph, the right way round."),
    "redundant_removed": ("Redundant arcs removed", ".0%", "Of the built arcs that skip along a true path."),
    "scalability": ("Scalability of the genes", ".2f", "Mokken's coefficient: 1 for a perfect staircase."),
    "scalability_transposed": ("Scalability of the samples", ".2f", "The same, for the transposed matrix."),
}


def show(scenario: Scenario) -> None:
    simulated = simulate(scenario)
    network = discover(simulated.vertices, session().teaching_settings)
    with st.container(horizontal=True, vertical_alignment="center"):
        stage = ask.buttons(
            "Result after the stage",
            STAGE_NAMES,
            key="simulations.stage",
            default=STAGES[-1],
            label_visibility="collapsed",
        )
        rule = f"{network.settings.metric} > {network.settings.threshold:g}"
        st.caption(f"After this stage of the thesis's method, at the sidebar's threshold: {rule}.")

    found = gene_arcs(network.graphs[stage])
    links = verdicts(found, simulated.truth, simulated.cohort.genes)
    drawings = draw_truth_and_result(simulated, found)
    for column, title, drawing in zip(st.columns(2), ("Truth", "Result"), drawings, strict=True):
        with column.container(border=True, height="stretch"):
            st.markdown(f"**{title}**")
            show_drawing(drawing, key=f"simulations.{title}", height=360)
            if drawing.caption:
                st.caption(drawing.caption)

    st.subheader("Precision and recall after each stage", anchor=False)
    scores = score_stages(network, simulated.truth)
    chart(stage_scores_chart(scores), key="stage-scores", alt="Precision and recall of arcs after each stage")
    score_table(scores, "simulated-scores")

    st.subheader("The thesis's measures", anchor=False)
    for column, (name, value) in zip(st.columns(4), magnitudes(simulated, network).items(), strict=True):
        label, form, meaning = _MAGNITUDES[name]
        column.metric(label, "–" if math.isnan(value) else format(value, form), help=meaning)
    with st.container(horizontal=True):
        matrix = network.alterations.to_frame().reset_index()
        download("Matrix", lambda: table_bytes(matrix, "tsv"), "simulated_matrix.tsv")
        download("True arcs", lambda: table_bytes(simulated.arcs, "tsv"), "truth.tsv")
        download("Links, marked", lambda: table_bytes(links, "tsv"), "links.tsv")
