"""What a page shows while its network is on the way."""

import threading
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from driving import labelled, open_page, shown_text, state

from cchains_core import Cohort, Settings
from cchains_core.method import discovery
from pages.parts import ask, network
from pages.parts.background import fingerprint


@pytest.fixture
def at(request):
    rows = np.random.default_rng(0).random((30, 20)) < 0.4
    return open_page("threshold", Cohort.from_array(rows, binary=True, name=request.node.name))


@pytest.fixture
def gate(at, monkeypatch):
    """Holds each new network after its build stage, until it is set."""
    gate, discover = threading.Event(), network.discover

    def held(vertices, settings, *, progress, on_stage):
        def wait(stage, graph):
            on_stage(stage, graph)
            while not gate.wait(0.005):
                progress(stage, 1.0)

        return discover(vertices, settings, progress=progress, on_stage=wait)

    monkeypatch.setattr(network, "discover", held)
    state(at).patience = 0.01
    yield gate
    gate.set()


def move(at, threshold):
    labelled(at.slider, "Threshold").set_value(threshold).run()
    return state(at).jobs["network"].ticket.job


def test_the_old_result_is_marked_until_the_new_one_is_in(at, gate):
    job = move(at, 0.3)
    while not job.partial:
        assert not job.ended.wait(0.01)
    assert "Out of date:** below is the previous result, at H > 0.5" in shown_text(at.run())
    assert 'data-threshold="0.3" data-stages="1"' in shown_text(at)
    gate.set()
    assert job.ended.wait(60)
    assert "Out of date" not in shown_text(at.run())
    assert 'data-stages="4"' in shown_text(at)


def test_a_new_threshold_cancels_the_old_run(at, gate):
    old, new = move(at, 0.3), move(at, 0.4)
    assert old.ended.wait(60)
    assert old.abandoned
    assert not new.abandoned


def test_a_cancelled_run_stays_so_until_it_is_started_again(at, gate):
    job = move(at, 0.3)
    at.button("network.cancel").click().run()
    assert job.ended.wait(60)
    assert "Building the network was cancelled" in shown_text(at.run())
    gate.set()
    state(at).patience = 120
    at.button("network.again").click().run()
    assert 'data-threshold="0.3" data-stages="4"' in shown_text(at)


def test_a_result_that_the_pool_took_away_is_worked_out_again(at, monkeypatch):
    job = state(at).jobs["network"].ticket.job
    with monkeypatch.context() as patch:
        patch.setattr(network.CACHE, "_budget", 0)
        network.CACHE.trim()
    assert job.result is None
    assert 'data-threshold="0.5" data-stages="4"' in shown_text(at.run())
    assert state(at).jobs["network"].ticket.job.result is not None


def test_a_run_too_large_for_memory_is_a_message(at, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(discovery, "memory_needed", lambda vertices: 10**15)
        move(at, 0.3)
    assert "of memory" in at.error[0].value
    labelled(at.button, "Try again").click().run()
    assert not at.error
    assert not at.exception


def test_an_error_that_would_come_again_offers_no_retry(cohort):
    at = open_page("threshold", cohort, Settings(subset="list", genes=["no such gene"]))
    assert at.error and "Try again" not in [button.label for button in at.button]


def test_the_stale_mark_does_not_share_a_box_with_the_progress(at, gate):
    move(at, 0.3)
    box = next(block for block in at.main if at.warning[0] in getattr(block, "children", {}).values())
    assert len(box.children) == 1


def test_a_late_message_from_a_replaced_widget_does_not_bring_its_value_back(monkeypatch):
    values, changes = {}, []
    monkeypatch.setattr(ask, "st", SimpleNamespace(session_state=values))
    old = ask._tie("threshold", 0.5, changes.append)
    values[old["key"]] = 0.5
    new = ask._tie("threshold", 0.3, changes.append)
    old["on_change"]()
    for value in (0.4, 0.3):
        values[new["key"]] = value
        new["on_change"]()
    assert changes == [0.4, 0.3]


def test_the_key_sees_one_cell_and_the_name():
    values = np.ones((3000, 300))
    cohort = Cohort.from_array(values)
    assert fingerprint(cohort) == fingerprint(Cohort.from_array(values))
    assert fingerprint(cohort) != fingerprint(replace(cohort, name="another user's file"))
    values[1717, 171] = 2
    assert fingerprint(cohort) != fingerprint(Cohort.from_array(values))
