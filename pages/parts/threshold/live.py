"""The slider and the counts that follow it."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cchains_core.method.build import count_unsure
from cchains_core.method.network import Network
from cchains_core.method.vertices import VertexSet
from cchains_core.sensitivity.null_models.chance import EVERY_HUNDREDTH, arc_curve
from cchains_core.settings import Settings
from pages.parts.background import background, finished
from pages.parts.network import known_counts, network_run
from pages.parts.state import session
from pages.parts.threshold.funnel import show_funnel
from pages.parts.threshold.slider import threshold_slider

LIVE_WORK = 15_000**2 * 600  # vertices squared, times samples: up to here the counts follow a drag


@st.fragment
def live_counts(vertices: VertexSet, slider: DeltaGenerator) -> tuple[Network | None, pd.DataFrame | None]:
    """Draw the funnel and the slider. Return the network, perhaps stale, and the arc curve."""
    state = session()
    settings = state.settings
    funnel = st.empty()
    counts = known_counts(vertices)
    run = network_run(vertices, stale=True, brief=bool(counts))
    counts = counts or run.partial or ()
    unsure, curve = finished("unsure", (vertices, settings)), finished("curve", _curve_inputs(vertices))
    if curve is None or (unsure is None and settings.confidence != 0):  # the stages must not wait for these
        with funnel:
            show_funnel(settings, counts, unsure, curve)
    if (network := run.result) and settings.confidence != 0:
        built = network.graphs["build"]
        unsure = background(
            "unsure",
            (vertices, settings),
            lambda job: count_unsure(built),
            label="Counting unsure pairs",
            brief=True,
        ).result
    if network or "curve" in state.jobs:
        curve = _curve(vertices)
    with funnel:
        show_funnel(settings, counts, unsure, curve)
    with slider:
        threshold_slider(live=len(vertices) ** 2 * max(vertices.n_samples, 600) <= LIVE_WORK)
    return run.result or run.stale, curve


def _curve_inputs(vertices: VertexSet) -> tuple[VertexSet, Settings, frozenset[float]]:
    now = session().settings
    return (
        vertices,
        now.replace(threshold=0, skip=(), tolerant=False),
        frozenset([*EVERY_HUNDREDTH, now.threshold]),
    )


def _curve(vertices: VertexSet) -> pd.DataFrame | None:
    """Return the built and the chance arcs at every threshold, so that a drag needs no shuffles."""
    inputs = _, settings, thresholds = _curve_inputs(vertices)
    return background(
        "curve",
        inputs,
        lambda job: arc_curve(vertices, thresholds=thresholds, settings=settings, progress=job.progress),
        label="Counting chance arcs",
        brief=True,
    ).result
