"""One dashboard and one Chromium for all the browser tests."""

import pytest
from browser_driver import Tab, chromium, serve


@pytest.fixture(scope="session")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="session")
def server():
    with serve() as started:
        yield started


@pytest.fixture
def visit(browser, server):
    """Return a function that opens a page as a new visitor. Outside requests and tracebacks fail."""
    tabs = []

    def open_tab(page="", **options):
        tabs.append(Tab(browser, server.url, page, **options))
        return tabs[-1].settle()

    yield open_tab
    faults = [fault for tab in tabs for fault in tab.outside + tab.exceptions]
    for tab in tabs:
        tab.close()
    assert not faults
