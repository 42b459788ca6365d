"""Giving each tab its session, and giving it back after a reload.

Streamlit starts afresh on every reload. A cookie names the browser, and the tab remembers the id of its
session. A new tab takes over the session of that browser's last closed tab. The address names nothing, so a
copied link carries no data.
"""

import gc
import secrets
import threading
import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import streamlit as st
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import Response

from pages.parts import ask, internals
from pages.parts.cache import CACHE
from pages.parts.state import KEY, Session
from pages.parts.widgets import component

COOKIE = "cchains_browser"
RECONNECT_SECONDS = 30  # less than Streamlit's own limit, after which it can no longer be told to let go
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
    browser: str | None
    connection: str
    session: Session
    seen: float


_visits: dict[str, _Visit] = {}  # by the id of the session
_connections: dict[str, float] = {}  # when each was last seen
_lock = threading.Lock()


def welcome(fresh: Callable[[], Session]) -> None:
    """Make sure that this tab has a session: its own, the one from before a reload, or a `fresh` one."""
    if KEY not in st.session_state:
        browser, remembered = st.context.cookies.get(COOKIE), ask.reported("tab").get("remembered")
        if state := find_session(browser, remembered, internals.connection(), fresh):
            st.session_state[KEY] = state
    known = st.session_state[KEY].id if KEY in st.session_state else None
    component(Path(__file__).with_name("tab"))(
        key="tab", data={"id": known}, on_remembered_change=lambda: None
    )
    if not known:
        st.stop()


def find_session(
    browser: str | None, remembered: str | None, connection: str, fresh: Callable[[], Session]
) -> Session | None:
    """Return the session for a new connection, or None until the tab has said which one it `remembered`."""
    with _lock:
        _connections[connection] = time.monotonic()
        own = {name: visit for name, visit in _visits.items() if browser and visit.browser == browser}
        if own and remembered is None:
            return None
        closed = [visit for visit in _closed() if visit.session.id in own]
        visit = own.get(remembered or "") or next(iter(closed), None)
        if visit is None:
            state = fresh()
        elif internals.is_connected(visit.connection):  # a duplicated tab, which goes its own way
            state = visit.session.copy()
            state.choices = deepcopy(visit.session.choices)
        else:
            state = visit.session
        _visits[state.id] = _Visit(browser, connection, state, time.monotonic())
        return state


def forget_closed() -> None:
    """Stop the jobs of tabs closed a while ago, and later free their data. Call it every few seconds."""
    now, forgotten = time.monotonic(), []
    with _lock:
        for connection, seen in list(_connections.items()):
            if internals.is_connected(connection):
                _connections[connection] = now
            elif now - seen > RECONNECT_SECONDS:
                internals.close(connection)
                del _connections[connection]
        for place, (state, away) in enumerate((visit.session, now - visit.seen) for visit in _closed()):
            if place >= KEPT_TABS or away > JOB_SECONDS:
                state.release(*state.jobs)
            if place >= KEPT_TABS or away > DATA_SECONDS:
                forgotten.append(_visits.pop(state.id).session.id)
            del state
    for name in forgotten:
        CACHE.forget(name)
    if forgotten:
        gc.collect()


def _closed() -> list[_Visit]:
    """Return the visits that are no longer connected, the last to close first."""
    closed = []
    for visit in _visits.values():
        if internals.is_connected(visit.connection):
            visit.seen = time.monotonic()
        else:
            closed.append(visit)
    return sorted(closed, key=lambda visit: -visit.seen)
