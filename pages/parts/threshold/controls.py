"""The metric, the exact threshold and the stage switches."""

from functools import partial

import streamlit as st

from cchains_core.figures.theme import STAGE_NAMES
from cchains_core.settings import METRICS, STAGES, Stage
from pages.parts.state import session
from pages.parts.widgets import follow, setting

METRIC_NAMES = {"H": "H (Loevinger)", "r": "r (Pearson)", "pc1": "pc1 (contrast)", "pc2": "pc2 (contrast)"}
METRIC_HELP = """How strongly the rarer alteration implies the commoner. 0 is no relation.

- **H** is 1 when no sample has the cause without the effect. The thesis uses it.
- **r** is the correlation. It is high only for genes of like frequency.
- **pc1** is P(effect given cause) − P(effect).
- **pc2** is P(effect given cause) − P(effect given no cause).
"""


def method_controls() -> None:
    """Draw the controls that go beside the slider."""
    settings = session().settings
    left, right = st.columns([1.25, 1])
    left.selectbox(
        "Metric",
        METRICS,
        METRICS.index(settings.metric),
        METRIC_NAMES.__getitem__,
        help=METRIC_HELP,
        **setting("metric"),
    )
    right.number_input(
        "Exact threshold",
        0.0,
        max(0.999999, settings.threshold),
        settings.threshold,
        0.01,
        "%g",
        **setting("threshold"),
    )
    with st.container(horizontal=True):
        for stage in STAGES[1:]:
            on = stage not in settings.skip
            st.toggle(STAGE_NAMES[stage], on, **follow(f"stage.{stage}", on, partial(_switch, stage)))


def _switch(stage: Stage, on: bool) -> None:
    session().change(skip=set(session().settings.skip) - {stage} | (set() if on else {stage}))
