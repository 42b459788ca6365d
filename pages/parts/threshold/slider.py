"""A threshold slider that reports while it is being dragged. Streamlit's own reports only on release."""

from pathlib import Path
from typing import Any

import streamlit as st

from pages.parts.state import session

KEY = "threshold-slider"

_HERE = Path(__file__).parent
_mount = st.components.v2.component(
    "threshold_slider",
    html=(_HERE / "slider.html").read_text(encoding="utf-8"),
    css=(_HERE / "slider.css").read_text(encoding="utf-8"),
    js=(_HERE / "slider.js").read_text(encoding="utf-8"),
)


def threshold_slider(*, live: bool) -> None:
    """Draw the slider. Call it after the counts: the browser sends its next move once this one is answered."""
    settings = session().settings
    data = {
        "label": f"Threshold on {settings.metric}",
        "threshold": settings.threshold,
        "live": live,
        "answered": _move().get("id"),
    }
    _mount(key=KEY, data=data, on_move_change=_take_move)


def _move() -> dict[str, Any]:
    return st.session_state.get(KEY, {}).get("move") or {}


def _take_move() -> None:
    if move := _move():
        if move["last"]:
            st.rerun()  # the whole page, and not only the fragment that holds the slider
        session().change(threshold=move["threshold"])
