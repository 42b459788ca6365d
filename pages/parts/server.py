"""What the server does apart from pages: its first data, warming up, tidying and stopping."""

import asyncio
import gc
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import streamlit as st

from cchains_core.cohort.cohort import Cohort
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.settings import DEFAULTS, Settings
from pages.parts.cache import CACHE
from pages.parts.network import prepare
from pages.parts.overview.work import prepare_overview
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
    gc.freeze()  # searching the imports for garbage would stall every page whenever the cache frees a result
    threading.Thread(target=_warm_up, daemon=True).start()
    threading.Thread(target=open_browser, daemon=True).start()
    tidying = asyncio.create_task(_tidy())
    try:
        yield
    finally:
        tidying.cancel()
        CACHE.close()


def open_browser() -> None:
    """Show the dashboard, unless Streamlit's ``server.headless`` says that there is no screen."""
    if not st.get_option("server.headless"):
        address = st.get_option("server.address")
        host = "localhost" if not address or address == "0.0.0.0" or ":" in address else address
        scheme = "https" if st.get_option("server.sslCertFile") else "http"
        path = st.get_option("server.baseUrlPath").strip("/")
        webbrowser.open(f"{scheme}://{host}:{st.get_option('server.port')}/{path}")


def _warm_up() -> None:
    """Work out the first page, compiling the kernels if need be, while the browser is still starting."""
    state = OPENING.session()
    if (vertices := prepare(state.cohort, state.settings)) is not None:
        prepare_overview(vertices, state.settings)


async def _tidy() -> None:
    while True:
        await asyncio.sleep(TIDY_SECONDS)
        forget_closed()
        await asyncio.to_thread(CACHE.tidy)
