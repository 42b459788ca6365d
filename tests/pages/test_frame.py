"""Which tab gets which state."""

from types import SimpleNamespace

import pytest

from pages.parts import visits
from pages.parts.jobs import Job, Ticket
from pages.parts.state import KEY, Session, Slot, example


@pytest.fixture
def world(monkeypatch):
    """A stand-in for Streamlit's runtime: the tabs that are connected, a clock, and a way to arrive."""
    world = SimpleNamespace(connected=set(), now=0.0)

    def arrive(tab, browser):
        context = SimpleNamespace(cookies={visits.COOKIE: browser} if browser else {})
        monkeypatch.setattr(visits, "st", SimpleNamespace(session_state={}, context=context))
        monkeypatch.setattr(visits, "get_script_run_ctx", lambda: SimpleNamespace(session_id=tab))
        world.connected.add(tab)
        visits.welcome(lambda: Session(*example()))
        return visits.st.session_state[KEY]

    world.arrive = arrive
    runtime = SimpleNamespace(is_active_session=world.connected.__contains__)
    monkeypatch.setattr(visits, "get_instance", lambda: runtime)
    monkeypatch.setattr(visits, "time", SimpleNamespace(monotonic=lambda: world.now))
    monkeypatch.setattr(visits, "_visits", {})
    return world


def test_only_the_same_browser_takes_over_a_closed_tab(world):
    mine = world.arrive("first", "my browser")
    assert world.arrive("beside it", "my browser") is not mine
    world.connected.remove("first")
    assert world.arrive("theirs", "their browser") is not mine
    assert world.arrive("no cookie", None) is not mine
    assert world.arrive("reloaded", "my browser") is mine


def test_a_closed_tab_loses_its_jobs_and_later_its_data(world):
    mine, job = world.arrive("first", "my browser"), Job("key")
    mine.slots["slot"] = Slot(Ticket(job), on_network=False)
    world.connected.clear()
    for now, held in ((5, True), (visits.JOB_SECONDS + 1, False)):
        world.now = now
        visits.forget_closed()
        assert bool(job.tickets) is held
    world.now = visits.DATA_SECONDS + 1
    visits.forget_closed()
    assert world.arrive("much later", "my browser") is not mine
