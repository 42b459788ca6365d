"""The metric, the exact threshold and the stage switches."""

from functools import partial

import streamlit as st

from cchains_core.figures.theme import STAGE_NAMES
from cchains_core.settings import STAGES, Stage
from pages.parts import ask
from pages.parts.state import session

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
    with left:
        ask.select("Metric", METRIC_NAMES, help=METRIC_HELP, **ask.setting("metric"))
    with right:
        most = max(0.999999, settings.threshold)
        ask.number("Exact threshold", 0.0, most, 0.01, format="%g", **ask.setting("threshold"))
    with st.container(horizontal=True):
        for stage in STAGES[1:]:
            on = stage not in settings.skip
            ask.toggle(STAGE_NAMES[stage], key=f"stage.{stage}", default=on, store=partial(_switch, stage))


def _switch(stage: Stage, on: bool) -> None:
    session().change(skip=set(session().settings.skip) - {stage} | (set() if on else {stage}))
