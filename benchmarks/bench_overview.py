"""The Overview on the whole prostate cohort, and its map as a picture."""

import statistics
import time
from collections.abc import Iterator
from functools import partial

from playwright.sync_api import Browser

from benchmarks.harness import Figure, prad_arguments, prad_cohort, seconds
from cchains_core import discover, draw_module_map
from cchains_core.figures.printing.files import picture_bytes
from tests.browser_driver import Tab, chromium, serve


def measure() -> Iterator[Figure]:
    with chromium() as browser:
        first, whole = map(statistics.median, zip(*(_visit(browser) for _ in range(3)), strict=True))
    yield Figure("Data read to the map, whole cohort", "page", first)
    yield Figure("Data read to the complete Overview, whole cohort", "page", whole, target=5)
    drawing = draw_module_map(discover(prad_cohort(1), preset="modules"))
    for form in ("png", "pdf"):
        yield Figure(f"The map as {form.upper()}", "python", seconds(partial(picture_bytes, drawing, form)))


def _visit(browser: Browser) -> tuple[float, float]:
    """Start a new server, which listens once it has read the data, and time the map and the whole page."""
    with serve(*prad_arguments(1)) as server:
        start, tab = time.perf_counter(), Tab(browser, server.url, width=1280)
        tab.main.locator(".graph canvas").first.wait_for()
        first = time.perf_counter() - start
        for words in ("of the arcs between genes", "of the arcs between modules", "All the rankings"):
            tab.main.get_by_text(words).first.wait_for()
        tab.main.locator(".js-plotly-plot .heatmaplayer image").first.wait_for()
        whole = time.perf_counter() - start
        tab.close()
    return first, whole
