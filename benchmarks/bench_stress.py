"""The dashboard with five visitors on the whole prostate cohort and one on their own data."""

import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from playwright.sync_api import Browser
from playwright.sync_api import TimeoutError as BrowserTimeout

from benchmarks.harness import Figure, prad, prad_arguments, prad_cohort
from cchains_core import compress, discover, discretize
from cchains_core.method.vertices import VertexSet
from tests.browser_driver import Server, Tab, chromium, serve

# Each visitor has every Nth gene, and ends at this threshold.
VISITORS = (1, 0.52), (1, 0.55), (1, 0.58), (1, 0.61), (1, 0.64), (25, 0.07)

_CANCEL = """async () => {
    for (let tries = 0; tries < 20; tries++) {
        const button = document.querySelector("[class*=st-key-working-] button");
        if (button) {
            button.click();
            return 1;
        }
        await new Promise((go) => setTimeout(go, 50));
    }
    return 0;
}"""


def measure() -> Iterator[Figure]:
    with chromium() as browser:
        yield from stress(browser)


def stress(browser: Browser) -> Iterator[Figure]:
    """The visitors drag, cancel and reload; then all move at once, and must see their own true counts."""
    choose = random.Random(0)
    with serve(*prad_arguments(1)) as server, _watching(server) as gigabytes:
        tabs = [Tab(browser, server.url, "threshold") for _ in VISITORS]
        for tab, (every, _) in zip(tabs, VISITORS, strict=True):
            if every != 1:
                tab.settle().upload(prad(every) / "fpkm.tsv", samples=prad(every) / "samples.tsv")
                tab.go("Threshold")
        cancels = 0
        for _ in range(3):
            for tab in tabs:
                tab.drag([choose.uniform(0.1, 0.9) for _ in range(4)])
                act = choose.random()
                if act < 0.2:
                    tab.page.reload()
                elif act < 0.6:
                    cancels += tab.page.evaluate(_CANCEL)
        # The second move is made while every visitor's first network is still on screen.
        for shift in (0.01, 0):
            start = time.perf_counter()
            for tab, (_, threshold) in zip(tabs, VISITORS, strict=True):
                tab.release(round(threshold + shift, 2), stages=0)
            shown = [_counts(tab) for tab in tabs]
        yield Figure("Stress: time until all visitors have new counts", "page", time.perf_counter() - start)
        wrong = sum(len(tab.exceptions + tab.outside) for tab in tabs)
        wrong += server.log.read_text().count("Traceback")
        for tab in tabs:
            tab.close()
    for arcs, (every, threshold) in zip(shown, VISITORS, strict=True):
        wrong += arcs != discover(_vertices(every), threshold=threshold).stages["arcs"].tolist()
    yield Figure("Stress: wrong counts and errors", "page", wrong, "faults", 0)
    yield Figure("Stress: runs cancelled by hand", "page", cancels, "runs")
    yield Figure("Stress: peak server memory", "page", max(gigabytes), "GB", 6)


def _counts(tab: Tab) -> list[int] | None:
    """Return the arcs after each stage, or None if the page never finishes, which is a fault."""
    try:
        tab.settle().page.locator('.funnel[data-stages="4"]').wait_for()
        return tab.settle().stage_arcs
    except BrowserTimeout:
        return None


@contextmanager
def _watching(server: Server) -> Iterator[list[float]]:
    """Note the server's memory twenty times a second."""
    gigabytes: list[float] = []
    done = threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            gigabytes.append(server.gigabytes)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield gigabytes
    finally:
        done.set()
        watcher.join()


@cache
def _vertices(every: int) -> VertexSet:
    return compress(discretize(prad_cohort(every)))
