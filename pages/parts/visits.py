"""Giving each tab its state, and giving it back after a reload.

Streamlit starts a new session on every reload. A cookie names the browser, and a new session takes over
the state of that browser's last closed tab. The address names nothing, so a copied link carries no data.
"""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import Response
from streamlit.runtime import get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.parts.jobs import POOL
from pages.parts.state import KEY, Session

COOKIE = "cchains_browser"
JOB_SECONDS = 2 * 60
DATA_SECONDS = 30 * 60
KEPT_TABS = 5


class NameBrowser(BaseHTTPMiddleware):
    """Hands each browser a random name with its first page."""

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        response = await call_next(request)
        if COOKIE not in request.cookies and "text/html" in request.headers.get("accept", ""):
            response.set_cookie(COOKIE, secrets.token_urlsafe(), httponly=True, samesite="lax")
        return response


@dataclass
class _Visit:
    browser: str
    session: Session
    seen: float


_visits: dict[str, _Visit] = {}
_lock = threading.Lock()


def welcome(fresh: Callable[[], Session]) -> None:
    """Make sure that this tab has a state: its own, the one from before a reload, or a `fresh` one."""
    if KEY in st.session_state:
        return
    browser, context = st.context.cookies.get(COOKIE), get_script_run_ctx()
    state = fresh()
    if browser and context:
        with _lock:
            closed = [tab for tab in _closed() if _visits[tab].browser == browser]
            if closed or context.session_id in _visits:
                state = _visits.pop(closed[0] if closed else context.session_id).session
            _visits[context.session_id] = _Visit(browser, state, time.monotonic())
    st.session_state[KEY] = state


def forget_closed() -> None:
    """Stop the jobs of tabs closed a while ago, and later free their data. Call it every few seconds."""
    let_go = False
    with _lock:
        for place, tab in enumerate(_closed()):
            state, away = _visits[tab].session, time.monotonic() - _visits[tab].seen
            if place >= KEPT_TABS or away > JOB_SECONDS:
                let_go |= bool(state.slots)
                state.drop(*state.slots)
            if place >= KEPT_TABS or away > DATA_SECONDS:
                del _visits[tab]
    if let_go:
        POOL.trim()


def _closed() -> list[str]:
    """Return the tabs that are no longer connected, the last to close first."""
    closed = []
    for tab, visit in _visits.items():
        if get_instance().is_active_session(tab):
            visit.seen = time.monotonic()
        else:
            closed.append(tab)
    return sorted(closed, key=lambda tab: -_visits[tab].seen)
