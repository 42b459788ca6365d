import gc
import threading
import weakref

import numpy as np
import pytest

from cchains_core import Cohort
from cchains_core.errors import InputError
from pages.parts import memory
from pages.parts.jobs import Pool
from pages.parts.memory import derived, size_of

MB = 1_000_000


@pytest.fixture
def pool():
    pool = Pool(budget=10 * MB)
    yield pool
    pool.close()


def until(gate):
    def work(job):
        while not gate.wait(0.002):
            job.progress("waiting", 0.5)
        job.progress("done", 1.0)
        return "result"

    return work


def ended(ticket):
    assert ticket.job.ended.wait(60)
    return ticket.job


def test_one_browsers_cancel_leaves_the_others_job_running(pool):
    gate = threading.Event()
    mine, theirs = pool.join("key", until(gate)), pool.join("key", lambda job: "run twice")
    mine.release()
    gate.set()
    assert ended(theirs).result == "result"


def test_a_job_that_nobody_holds_stops_and_can_start_again(pool):
    ticket = pool.join("key", until(threading.Event()))
    ticket.release()
    assert ended(ticket).abandoned
    assert pool.join("key") is None
    assert pool.wait_for("key", lambda job: "again") == "again"


def test_a_forgotten_ticket_lapses(pool):
    job = pool.join("key", until(threading.Event())).job
    assert job.ended.wait(60)
    assert job.abandoned


def test_closing_stops_held_jobs(pool):
    started = threading.Event()
    ticket = pool.join("key", lambda job: started.set() or until(threading.Event())(job))
    assert started.wait(60)
    pool.close()
    assert ended(ticket).abandoned


@pytest.mark.parametrize(
    ("error", "words"),
    [(InputError("Too big."), "Too big."), (MemoryError(), "memory"), (KeyError(1), "KeyError")],
)
def test_a_failure_becomes_a_message_and_is_not_kept(pool, error, words):
    def fail(job):
        raise error

    assert words in str(ended(pool.join("key", fail)).error)
    assert pool.wait_for("key", lambda job: "fine") == "fine"


def test_the_budget_drops_the_oldest_large_results_that_nobody_holds(pool):
    def large(job):
        return np.ones(3 * MB, np.uint8)

    held = pool.join("held", large)
    ended(held)
    pool.wait_for("small", lambda job: "an hour's work")
    for key in range(6):
        pool.wait_for(key, large)
    pool.trim()
    assert [key for key in ("held", "small", *range(6)) if pool.join(key)] == ["held", "small", 4, 5]


def test_held_results_are_bounded_too_and_the_least_recently_used_goes(pool):
    small = pool.join("small", lambda job: "an hour's work")
    tickets = []
    for key in range(5):
        tickets.append(pool.join(key, lambda job: np.ones(6 * MB, np.uint8)))
        ended(tickets[-1])
        tickets[0].job.touch()
        pool.trim()
    assert [ticket.job.result is not None for ticket in tickets] == [True, False, False, True, True]
    assert [ticket.job.abandoned for ticket in tickets] == [False, True, True, False, False]
    assert small.job.result == "an hour's work"


def test_a_held_result_larger_than_the_budget_stays(pool):
    ticket = pool.join("huge", lambda job: np.ones(30 * MB, np.uint8))
    ended(ticket)
    pool.wait_for("next", lambda job: "small")
    pool.trim()
    assert len(ticket.job.result) == 30 * MB


def test_running_out_of_memory_frees_the_results_that_nobody_holds(pool):
    old = ended(ticket := pool.join("old", lambda job: np.ones(MB, np.uint8)))
    ticket.release()
    assert "memory" in str(ended(pool.join("vast", lambda job: np.ones(2**60, np.uint8))).error)
    assert old.result is None


def test_shared_arrays_and_their_views_count_once():
    array = np.ones(MB, np.uint8)
    assert MB <= size_of({"a": array, "b": [array[1:], array]}, {}) < 1.01 * MB


def test_derived_values_are_computed_once_are_bounded_and_die_with_their_owner(monkeypatch):
    monkeypatch.setattr(memory, "DERIVED_BYTES", 2.5 * MB)
    owner = Cohort.from_array(np.ones((1000, 1000)))
    kept = [
        weakref.ref(derived(owner, key, lambda o=owner: (o, np.ones(MB, np.uint8)))[1]) for key in range(4)
    ]
    assert [ref() is not None for ref in kept] == [False, False, True, True]
    assert derived(owner, 3, lambda: pytest.fail("computed twice"))[1] is kept[3]()
    del owner
    gc.collect()
    assert kept[3]() is None
