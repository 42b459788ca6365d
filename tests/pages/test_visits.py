"""Which tab gets which session, and for how long."""

import weakref
from dataclasses import replace
from types import SimpleNamespace

import pytest

from pages.parts import visits
from pages.parts.cache import CACHE, Job, Ticket
from pages.parts.state import HeldJob, Session, example


@pytest.fixture
def world(monkeypatch):
    """A stand-in for Streamlit's runtime: the open and the freed connections, a clock, and a way in."""
    world = SimpleNamespace(connected=set(), freed=[], now=0.0)

    def arrive(connection, browser, remembered=""):
        world.connected.add(connection)
        return visits.find_session(browser, remembered, connection, lambda: Session(*example()))

    world.arrive = arrive
    runtime = SimpleNamespace(is_connected=world.connected.__contains__, close=world.freed.append)
    monkeypatch.setattr(visits, "internals", runtime)
    monkeypatch.setattr(visits, "time", SimpleNamespace(monotonic=lambda: world.now))
    monkeypatch.setattr(visits, "_visits", {})
    monkeypatch.setattr(visits, "_connections", {})
    return world


def test_only_the_same_browser_takes_over_a_closed_tab(world):
    mine = world.arrive("first", "my browser")
    assert world.arrive("beside it", "my browser") is not mine
    world.connected.remove("first")
    assert world.arrive("theirs", "their browser", mine.id) is not mine
    assert world.arrive("no cookie", None, mine.id) is not mine
    assert world.arrive("a new tab", "my browser") is mine


def test_a_reloaded_tab_gets_its_own_session_whichever_closed_last(world):
    first = world.arrive("first", "my browser")
    world.now = 1
    world.arrive("second", "my browser")
    world.connected.clear()
    assert world.arrive("reloaded", "my browser", None) is None
    assert world.arrive("reloaded", "my browser", first.id) is first


def test_a_duplicated_tab_starts_alike_and_goes_its_own_way(world):
    first = world.arrive("first", "my browser")
    first.change(threshold=0.7)
    first.choices["list"] = [1]
    second = world.arrive("second", "my browser", first.id)
    second.choices["list"].append(2)
    assert (second.settings.threshold, first.choices["list"]) == (0.7, [1])


def test_a_closed_tab_loses_its_jobs_and_later_its_data_and_results(world):
    mine, job = world.arrive("first", "my browser"), Job("key")
    mine.load(replace(example()[0], name="mine"))
    mine.jobs["kind"] = HeldJob(Ticket(job), on_network=False)
    CACHE.put("a result", [mine.cohort], mine.id)
    data = weakref.ref(mine.cohort)
    del mine
    world.connected.clear()
    for now, held in ((5, True), (visits.JOB_SECONDS + 1, False)):
        world.now = now
        visits.forget_closed()
        assert bool(job.tickets) is held
    assert world.freed == ["first"] and data() is not None
    world.now = visits.DATA_SECONDS + 1
    visits.forget_closed()
    assert data() is None
