"""A threshold slider that reports while it is being dragged. Streamlit's own reports only on release."""

from pathlib import Path
from typing import Any

import streamlit as st

from pages.parts import ask
from pages.parts.state import session
from pages.parts.widgets import component

KEY = "threshold-slider"


def threshold_slider(*, live: bool) -> None:
    """Draw the slider. Call it after the counts: the browser's next move waits for this answer."""
    settings = session().settings
    data = {
        "label": f"Threshold on {settings.metric}",
        "threshold": settings.threshold,
        "live": live,
        "answered": _move().get("id"),
    }
    component(Path(__file__))(key=KEY, data=data, on_move_change=_take_move)


def _move() -> dict[str, Any]:
    return ask.reported(KEY).get("move") or {}


def _take_move() -> None:
    if move := _move():
        if move["last"]:
            st.rerun()  # the whole page, and not only the fragment that holds the slider
        session().change(threshold=move["threshold"])
