"""The playground, the lessons and the simulations."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial

from playwright.sync_api import Locator

from benchmarks.harness import Figure, command, seconds
from cchains_core.simulation.comparison import compare, curve
from cchains_core.simulation.magnitudes import check_scales
from cchains_core.simulation.scenario import Scenario
from tests.browser_driver import Tab, chromium, serve

# Resolves with the milliseconds from the next press of the mouse until the graph's pixels differ.
_WATCH = """canvas => {
    const before = canvas.toDataURL();
    window.redrawn = new Promise((resolve) => addEventListener("pointerdown", () => {
        const start = performance.now();
        const look = () =>
            canvas.toDataURL() === before ? setTimeout(look, 10) : resolve(performance.now() - start);
        look();
    }, { once: true, capture: true }));
}"""


def measure() -> Iterator[Figure]:
    compare(Scenario(genes=5), 1)  # compiles the kernels
    yield Figure(
        "thesis test, 10 of 200 × 1,000", "python", seconds(lambda: check_scales(200, 1000, 0.01, 10))
    )
    yield Figure("tune and compare three methods, 20 × 500", "python", seconds(lambda: compare(Scenario())))
    yield Figure(
        "curve against noise, 10 × 500", "python", seconds(lambda: curve(Scenario(genes=10), "noise"), 1)
    )
    yield Figure("simulate and score, 20 × 500", "command", command("simulate")[0])
    large = ("--model", "dag", "--genes", "1000", "--samples", "5000")
    yield Figure("simulate and score, 1,000 × 5,000", "command", command("simulate", *large)[0])

    with serve() as server, chromium() as browser:
        tab = Tab(browser, server.url, "playground").settle()
        cell = tab.main.get_by_label("A in sample 15", exact=True)
        yield Figure("playground: edit a cell, 5 × 20", "page", _redraw(tab, cell), target=0.5)
        tab.main.get_by_role("button", name="First").click()
        forward = tab.main.get_by_role("button", name="Forward")
        yield Figure("playground: one step", "page", _redraw(tab, forward), target=0.5)
        for label, size in (("Genes", "10"), ("Samples", "40")):
            tab.settle().main.get_by_role("spinbutton", name=label).fill(size)
            tab.page.keyboard.press("Enter")
        tab.settle().main.get_by_role("button", name="Shuffle").click()
        yield Figure("playground: edit a cell, 10 × 40", "page", _redraw(tab, cell), target=0.5)

        tab.go("Lessons")
        reveal = partial(tab.main.get_by_role("button", name="Just show me").click, no_wait_after=True)
        times = []
        for _ in range(5):
            times.append(_until(reveal, tab.main.locator(".graph canvas").first))
            tab.settle().main.get_by_role("button", name="Next").click()
            tab.settle()
        yield Figure("lesson: show the answer", "page", statistics.median(times))


def _redraw(tab: Tab, control: Locator) -> float:
    """Return the median time from a click on `control` to a changed graph."""
    times = []
    for _ in range(7):
        tab.settle().main.locator(".graph canvas").first.evaluate(_WATCH)
        control.click()
        times.append(tab.page.evaluate("window.redrawn") / 1000)
    return statistics.median(times)


def _until(action: Callable[[], None], shown: Locator) -> float:
    start = time.perf_counter()
    action()
    shown.wait_for()
    return time.perf_counter() - start
