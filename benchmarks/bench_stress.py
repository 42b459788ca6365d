"""The dashboard with five visitors at their worst."""

import random
import time
from collections.abc import Iterator
from functools import cache

from playwright.sync_api import Browser

from benchmarks.browser import Tab, chromium, serve
from benchmarks.harness import Figure, prad, prad_arguments, prad_cohort
from cchains_core import compress, discover, discretize
from cchains_core.method.vertices import VertexSet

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
    """Five visitors on two cohorts drag, cancel and reload; then each must see their own true counts."""
    choose, everies = random.Random(0), (2, 2, 2, 25, 25)
    with serve(*prad_arguments(everies[0])) as server:
        tabs = [Tab(browser, server.url, "threshold") for _ in everies]
        for tab, every in zip(tabs, everies, strict=True):
            if every != everies[0]:
                tab.settle().upload(prad(every) / "fpkm.tsv", samples=prad(every) / "samples.tsv").go(
                    "Threshold"
                )
        peak, cancels = 0.0, 0
        for _ in range(5):
            for tab in tabs:
                tab.drag([choose.uniform(0.1, 0.9) for _ in range(4)])
                act = choose.random()
                if act < 0.2:
                    tab.page.reload()
                elif act < 0.6:
                    cancels += tab.page.evaluate(_CANCEL)
                peak = max(peak, server.gigabytes)
        wrong, start = 0, time.perf_counter()
        for tab, every, threshold in zip(tabs, everies, (0.52, 0.52, 0.93, 0.52, 0.07), strict=True):
            tab.release(threshold)
            shown = tab.stage_arcs
            wrong += shown != discover(_vertices(every), threshold=threshold).stages["arcs"].tolist()
            wrong += len(tab.exceptions + tab.outside)
        yield Figure(
            "Stress: time until all five visitors have new counts", "page", time.perf_counter() - start
        )
        wrong += server.log.read_text().count("Traceback")
        yield Figure("Stress: wrong counts and errors", "page", wrong, "faults", 0)
        yield Figure("Stress: runs cancelled by hand", "page", cancels, "runs")
        yield Figure("Stress: peak server memory", "page", peak, "GB", 6)
        for tab in tabs:
            tab.close()


@cache
def _vertices(every: int) -> VertexSet:
    return compress(discretize(prad_cohort(every)))
