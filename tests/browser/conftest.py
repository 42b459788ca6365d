"""One dashboard and one Chromium for all the browser tests."""

import pytest
from browser_driver import Tab, chromium, serve

# A test's page lives for seconds: too short to gain from optimizing its scripts or collecting their garbage.
THRIFTY = (
    "--js-flags=--no-turbofan --no-maglev --no-flush-bytecode --no-memory-reducer --min-semi-space-size=64",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,RenderDocument,"
    "PaintHolding",
    "--process-per-site",
    "--disable-smooth-scrolling",
)
# Without a graphics card, every frame of a fade or a spinner is painted by the processor.
NO_ANIMATION = """{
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
    with serve() as started:
        yield started


@pytest.fixture(scope="session")
def spare_tabs():
    """The tabs that earlier tests have left. One of them loads a page in a quarter of a new one's time."""
    return []


@pytest.fixture
def visit(browser, server, spare_tabs):
    """Return a function that opens a page as a new visitor. Outside requests and tracebacks fail."""
    tabs = []

    def open_tab(page="", at=server, **look):
        if spare_tabs:
            tabs.append(tab := spare_tabs.pop())
            tab.arrive(at.url, page, **look)
        else:
            tabs.append(tab := Tab(browser, at.url, page, **look))
            tab.context.add_init_script(NO_ANIMATION)
            tab.page.evaluate(NO_ANIMATION)
        return tab.settle()

    yield open_tab
    faults = [fault for tab in tabs for fault in tab.outside + tab.exceptions]
    for tab in reversed(tabs):
        tab.leave()
        spare_tabs.append(tab)
    assert not faults
