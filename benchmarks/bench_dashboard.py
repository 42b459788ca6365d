"""The dashboard in a real browser: launch, the slider and memory."""

import statistics
import tempfile
import time
from collections.abc import Iterator, Mapping

from playwright.sync_api import Browser

from benchmarks.harness import Figure, prad_arguments
from tests.browser_driver import Tab, chromium, serve


def measure() -> Iterator[Figure]:
    with chromium() as browser:
        yield from launches(browser)
        yield from slider(browser, 25, "2,000 vertices", 0.5)
        yield from slider(browser, 5, "10,000 vertices", 1.5)
        yield from whole_cohort(browser)
        yield from whole_cohort_thesis(browser)


def launches(browser: Browser) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as empty:
        environment = {"NUMBA_CACHE_DIR": empty}
        yield Figure(
            "First launch to a result, compiling included", "page", _launch(browser, environment), target=15
        )
        later = statistics.median(_launch(browser, environment) for _ in range(3))
        yield Figure("Later launches to a result", "page", later, target=4)


def slider(browser: Browser, every: int, size: str, target: float) -> Iterator[Figure]:
    with serve(*prad_arguments(every), "--preset", "thesis") as server:
        tab = Tab(browser, server.url, "threshold").settle()
        thresholds = (0.3, 0.4, 0.6, 0.7, 0.45)
        new = statistics.median(_release(tab, threshold) for threshold in thresholds)
        yield Figure(f"Slider to all counts, {size}", "page", new, target=target)
        seen = statistics.median(_release(tab, threshold) for threshold in thresholds)
        yield Figure(f"Slider to a threshold already seen, {size}", "page", seen, target=0.25)
        for low in (0.2, 0.1):
            yield Figure(f"Slider to all counts at {low}, {size}", "page", _release(tab, low), target=target)
        _release(tab, 0.45)
        yield Figure(f"Drag to each new count, {size}", "page", _drag_pace(tab))
        tab.close()


def whole_cohort(browser: Browser) -> Iterator[Figure]:
    with serve(*prad_arguments(1)) as server:
        tab = Tab(browser, server.url, "threshold").settle()
        times = [_release(tab, threshold) for threshold in (0.51, 0.55, 0.6, 0.65, 0.7, 0.8, 0.9, 0.52, 0.53)]
        for which, spent in (("median", statistics.median(times)), ("slowest", max(times))):
            yield Figure(
                f"Slider to all counts, whole cohort, default preset, {which}", "page", spent, target=0.8
            )
        tab.close()


def whole_cohort_thesis(browser: Browser) -> Iterator[Figure]:
    with serve(*prad_arguments(1), "--preset", "thesis") as server:
        tab = Tab(browser, server.url, "threshold").settle()
        built, whole = [], []
        for threshold in (0.55, 0.6, 0.65, 0.7, 0.45, 0.75, 0.8, 0.85, 0.9):
            start = time.perf_counter()
            built.append(tab.release(threshold, stages=1))
            tab.page.locator('.funnel[data-stages="4"]').wait_for()
            whole.append(time.perf_counter() - start)
            tab.settle()
        yield Figure("Slider to the built count, whole cohort", "page", statistics.median(built), target=3)
        yield Figure("Slider to all counts, whole cohort", "page", statistics.median(whole))
        yield Figure("Server memory after ten thresholds, whole cohort", "page", server.gigabytes, "GB", 6)
        yield Figure(
            "Slider to a threshold already seen, whole cohort", "page", _release(tab, 0.5), target=0.5
        )
        tab.page.locator(".st-key-menu").get_by_role("link", name="Data").click()
        tab.main.get_by_text("Genes read").wait_for()
        for name in ("One gene", "0/1 matrix", "Samples"):
            tab.settle().main.get_by_role("tab", name=name).click()
            start = time.perf_counter()
            tab.main.get_by_role("tabpanel", name=name).locator(".js-plotly-plot .main-svg").first.wait_for()
            yield Figure(
                f"Data page, {name} tab, whole cohort", "page", time.perf_counter() - start, target=1.5
            )
        tab.close()


def _launch(browser: Browser, environment: Mapping[str, str]) -> float:
    start = time.perf_counter()
    with serve(environment=environment) as server:
        tab = Tab(browser, server.url)
        tab.main.locator(".graph canvas").first.wait_for()
        spent = time.perf_counter() - start
        tab.close()
    return spent


def _release(tab: Tab, threshold: float) -> float:
    spent = tab.release(threshold)
    tab.settle()
    return spent


def _drag_pace(tab: Tab) -> float:
    """Return the mean time between new counts during one steady drag."""
    tab.page.evaluate("""() => {
        window.counted = new Set();
        const shown = () => document.querySelector('.funnel[data-stages="4"]')?.dataset.threshold;
        setInterval(() => counted.add(shown()), 10);
    }""")
    start = time.perf_counter()
    tab.drag([step / 100 for step in range(46, 92)], pause=0.06)
    return (time.perf_counter() - start) / tab.page.evaluate("counted.size - counted.has(undefined)")
