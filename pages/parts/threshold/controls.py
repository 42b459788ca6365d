"""The metric, the exact threshold, the stage switches and the test of sureness."""

from functools import partial

import streamlit as st

from cchains_core.figures.theme import STAGE_NAMES
from cchains_core.method.metrics import Rule
from cchains_core.method.vertices import VertexSet
from cchains_core.settings import STAGES, Method, Stage
from cchains_core.wording import counted
from pages.parts import ask
from pages.parts.state import session

METRIC_NAMES = {"H": "H (Loevinger)", "r": "r (Pearson)", "pc1": "pc1", "pc2": "pc2"}
METRIC_HELP = """How strongly the rarer alteration implies the commoner. 0 is no relation.

- **H** is 1 when no sample has the cause without the effect. The thesis uses it.
- **r** is the correlation. It is high only for genes of like frequency.
- **pc1** is P(effect given cause) − P(effect).
- **pc2** is P(effect given cause) − P(effect given no cause).
"""


def method_controls(vertices: VertexSet) -> None:
    """Draw the controls that go beside the slider."""
    settings = session().settings
    left, right, more = st.columns([1.3, 1.15, 1], vertical_alignment="bottom")
    with left:
        ask.select("Metric", METRIC_NAMES, help=METRIC_HELP, **ask.setting("metric"))
    with right:
        most = max(0.999999, settings.threshold)
        ask.number("Exact threshold", 0.0, most, 0.01, format="%g", **ask.setting("threshold"))
    with st.container(horizontal=True):
        for stage in STAGES[1:]:
            on = stage not in settings.skip
            ask.toggle(STAGE_NAMES[stage], key=f"stage.{stage}", default=on, store=partial(_switch, stage))
    with more.popover("Sureness", width="stretch"):
        _sureness(vertices)


def _sureness(vertices: VertexSet) -> None:
    state = session()
    level, tumours = state.settings.confidence, vertices.alterations.n_tumours
    usual = Rule.of(Method(confidence=None), tumours).confidence
    levels = {one: f"{100 * one:g}%" for one in sorted({0.8, 0.9, 0.95, 0.99, 0.999, level or 0.9})}
    st.caption("An arc is built only if it is this sure to be above the threshold in other patients too.")
    ask.select(
        "Confidence",
        {"usual": f"Suited to {counted(tumours, 'tumour')} ({100 * usual:.4g}%)", 0.0: "No test", **levels},
        key="page.confidence",
        default="usual" if level is None else level,
        store=lambda new: state.change(confidence=None if new == "usual" else new),
    )
    ask.toggle(
        "Allow for sampling error in shortcuts",
        help="A shortcut counts as redundant even if the counts miss Mokken's inequalities by a few samples.",
        **ask.setting("tolerant"),
    )


def _switch(stage: Stage, on: bool) -> None:
    session().change(skip=set(session().settings.skip) - {stage} | (set() if on else {stage}))
