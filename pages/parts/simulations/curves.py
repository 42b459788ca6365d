"""Scores against the threshold, the noise and the number of samples."""

import streamlit as st

from cchains_core.figures.simulation import curve_chart
from cchains_core.simulation.comparison import AXES, REPEATS, curve
from cchains_core.simulation.scenario import Scenario
from pages.parts import ask
from pages.parts.background import background
from pages.parts.simulations.scores import score_table
from pages.parts.widgets import chart


def show(scenario: Scenario) -> None:
    with st.container(horizontal=True, gap="large"):
        axis = ask.buttons("Against", AXES, key="simulations.axis", format_func=str.capitalize)
        measure = ask.buttons(
            "Measure", ("f1", "precision", "recall"), key="simulations.measure", format_func=str.capitalize
        )
    run = background(
        "score curves",
        (scenario, axis),
        lambda job: curve(scenario, axis, progress=job.progress),
        label="Drawing the curves",
    )
    if run.result is None:
        return
    chart(curve_chart(run.result, axis, measure), key="curves", alt=f"Scores of three methods against {axis}")
    tuning = (
        "PC has no such threshold, so its line is level, at its tuned alpha."
        if axis == "threshold"
        else "Each method is tuned afresh at every point, on other data sets."
    )
    st.caption(f"Means of {REPEATS} data sets; the bands around F1 are one standard error. {tuning}")
    score_table(run.result, f"simulated-curve-{axis}")
