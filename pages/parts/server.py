"""What the server does apart from pages: its first data, warming up, tidying and stopping."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import streamlit as st

from pages.parts.jobs import POOL
from pages.parts.state import Session, example
from pages.parts.visits import forget_closed

TIDY_SECONDS = 2

fresh_session: Callable[[], Session] = lambda: Session(*example())  # noqa: E731
"""Makes the state that a new tab starts with. ``cchains app DATA`` replaces it."""


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    """Tidy while the server runs, and cancel every job when it stops, so that Ctrl-C does not wait for them."""
    tidying = asyncio.create_task(_tidy())
    try:
        yield
    finally:
        tidying.cancel()
        POOL.close()


async def _tidy() -> None:
    while True:
        await asyncio.sleep(TIDY_SECONDS)
        forget_closed()
