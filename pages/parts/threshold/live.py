"""The slider and the counts that follow it."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cchains_core.method.network import Network
from cchains_core.method.vertices import VertexSet
from cchains_core.sensitivity.null_models.chance import EVERY_HUNDREDTH, arc_curve
from pages.parts.background import background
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
    funnel = st.container()
    counts = known_counts(vertices)
    run = network_run(vertices, stale=True, brief=bool(counts))
    counts = counts or run.partial or ()
    curve = _curve(vertices) if run.result or "curve" in state.jobs else None
    with funnel:
        show_funnel(
            settings,
            counts,
            None if curve is None else curve[curve["threshold"] == settings.threshold].iloc[0],
        )
    with slider:
        threshold_slider(live=len(vertices) ** 2 * max(vertices.n_samples, 600) <= LIVE_WORK)
    return run.result or run.stale, curve


def _curve(vertices: VertexSet) -> pd.DataFrame | None:
    """Return the built and the chance arcs at every threshold, so that a drag needs no shuffles."""
    metric, thresholds = (
        session().settings.metric,
        frozenset([*EVERY_HUNDREDTH, session().settings.threshold]),
    )
    return background(
        "curve",
        (vertices, metric, thresholds),
        lambda job: arc_curve(vertices, metric, thresholds, progress=job.progress),
        label="Counting chance arcs",
        brief=True,
    ).result
