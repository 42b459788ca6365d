"""What the server does apart from pages: its first data, warming up, tidying and stopping."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import streamlit as st

from cchains_core.cohort.cohort import Cohort
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.settings import DEFAULTS, Settings
from pages.parts.jobs import POOL
from pages.parts.network import prepare
from pages.parts.state import Session, example
from pages.parts.visits import forget_closed

TIDY_SECONDS = 2


@dataclass
class Opening:
    """What a new tab starts with: by default the example. ``cchains app`` fills it in."""

    data: tuple[Cohort, DataOptions] | None = None
    settings: Settings = DEFAULTS

    def session(self) -> Session:
        return Session(*self.data or example(), settings=self.settings)


OPENING = Opening()


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    """Tidy while the server runs, and cancel every job when it stops, so that Ctrl-C does not wait."""
    threading.Thread(target=_warm_up, daemon=True).start()
    tidying = asyncio.create_task(_tidy())
    try:
        yield
    finally:
        tidying.cancel()
        POOL.close()


def _warm_up() -> None:
    """Work out the first network, compiling the kernels if need be, while the browser is still starting."""
    state = OPENING.session()
    prepare(state.cohort, state.settings)


async def _tidy() -> None:
    while True:
        await asyncio.sleep(TIDY_SECONDS)
        forget_closed()
