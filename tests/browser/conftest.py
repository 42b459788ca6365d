"""One dashboard and one Chromium for all the browser tests."""

import pytest
from browser_driver import Tab, chromium, serve

# A test's page lives for seconds: too short to gain from the slowest optimizer or from saving memory.
THRIFTY = (
    "--js-flags=--no-turbofan --no-flush-bytecode --no-memory-reducer --min-semi-space-size=16",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,RenderDocument,"
    "PaintHolding",
    "--process-per-site",
    "--disable-smooth-scrolling",
)
# Drawing half-finished pages, fades and spinners would be most of the browser's work.
FEWER_FRAMES = """{
    window.wholeRuns = () => !sessionStorage.piecemeal;
    const { animate } = Element.prototype;
    Element.prototype.animate = function (frames) { return animate.call(this, frames, 0) };
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("*, ::before, ::after { animation: none !important; transition: none !important }");
    document.adoptedStyleSheets = [sheet];
}"""


@pytest.fixture(scope="session")
def browser():
    with chromium(*THRIFTY) as started:
        yield started


@pytest.fixture(scope="session")
def server():
    with serve(environment={"NUMBA_NUM_THREADS": "1"}) as started:  # or a long job takes the browser's core
        yield started


@pytest.fixture(scope="session")
def spare_tabs():
    """The tabs that earlier tests have left. One of them loads a page in a quarter of a new one's time."""
    return []


@pytest.fixture
def visit(browser, server, spare_tabs):
    """Return a function that opens a page as a new visitor. Outside requests and tracebacks fail.

    A test of what happens during a run asks for `piecemeal`: each part is then drawn as it comes.
    """
    tabs = []

    def open_tab(page="", *, at=server, piecemeal=False, **look):
        if spare_tabs:
            tabs.append(tab := spare_tabs.pop())
            tab.arrive(at.url, page, **look)
        else:
            tabs.append(tab := Tab(browser, at.url, page, **look))
            tab.context.add_init_script(FEWER_FRAMES)
            tab.page.evaluate(FEWER_FRAMES)
        if piecemeal:
            tab.page.evaluate("sessionStorage.piecemeal = true")
        return tab.settle()

    yield open_tab
    faults = [fault for tab in tabs for fault in tab.outside + tab.exceptions]
    for tab in reversed(tabs):
        tab.leave()
        spare_tabs.append(tab)
    assert not faults
