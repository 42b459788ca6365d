import threading

import numpy as np
import pandas as pd
import pytest

from cchains_core.errors import InputError
from pages.parts.cache import Cache
from pages.parts.sizes import size_of

MB = 1_000_000


@pytest.fixture
def cache():
    cache = Cache(budget=10 * MB)
    yield cache
    cache.close()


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


def test_one_browsers_cancel_leaves_the_others_job_running(cache):
    gate = threading.Event()
    mine, theirs = cache.join("key", until(gate)), cache.join("key", lambda job: "run twice")
    mine.release()
    gate.set()
    assert ended(theirs).result == "result"


def test_a_job_that_nobody_holds_stops_and_can_start_again(cache):
    ticket = cache.join("key", until(threading.Event()))
    ticket.release()
    assert ended(ticket).abandoned
    assert cache.join("key") is None
    assert cache.wait_for("key", lambda job: "again") == "again"


def test_a_forgotten_ticket_lapses(cache):
    job = cache.join("key", until(threading.Event())).job
    assert job.ended.wait(60)
    assert job.abandoned


def test_closing_stops_held_jobs(cache):
    started = threading.Event()
    ticket = cache.join("key", lambda job: started.set() or until(threading.Event())(job))
    assert started.wait(60)
    cache.close()
    assert ended(ticket).abandoned


@pytest.mark.parametrize(
    ("error", "words"),
    [(InputError("Too big."), "Too big."), (MemoryError(), "memory"), (KeyError(1), "KeyError")],
)
def test_a_failure_becomes_a_message_and_is_not_kept(cache, error, words):
    def fail(job):
        raise error

    assert words in str(ended(cache.join("key", fail)).error)
    assert cache.wait_for("key", lambda job: "fine") == "fine"


def test_the_budget_drops_the_oldest_large_results_that_nobody_holds(cache):
    def large(job):
        return np.ones(3 * MB, np.uint8)

    held = cache.join("held", large)
    ended(held)
    cache.wait_for("small", lambda job: "an hour's work")
    for key in range(6):
        cache.wait_for(key, large)
    cache.trim()
    assert [key for key in ("held", "small", *range(6)) if cache.join(key)] == ["held", "small", 4, 5]


def test_held_results_are_bounded_too_and_the_least_recently_used_goes(cache):
    small = cache.join("small", lambda job: "an hour's work")
    tickets = []
    for key in range(5):
        tickets.append(cache.join(key, lambda job: np.ones(6 * MB, np.uint8)))
        ended(tickets[-1])
        tickets[0].job.touch()
        cache.trim()
    assert [ticket.job.result is not None for ticket in tickets] == [True, False, False, True, True]
    assert [ticket.job.abandoned for ticket in tickets] == [False, True, True, False, False]
    assert small.job.result == "an hour's work"


def test_a_held_result_larger_than_the_budget_stays(cache):
    ticket = cache.join("huge", lambda job: np.ones(30 * MB, np.uint8))
    ended(ticket)
    cache.wait_for("next", lambda job: "small")
    cache.trim()
    assert len(ticket.job.result) == 30 * MB


def test_running_out_of_memory_frees_the_results_that_nobody_holds(cache):
    old = ended(ticket := cache.join("old", lambda job: np.ones(MB, np.uint8)))
    ticket.release()
    assert "memory" in str(ended(cache.join("vast", lambda job: np.ones(2**60, np.uint8))).error)
    assert old.result is None


def test_shared_arrays_and_their_views_count_once():
    array = np.ones(MB, np.uint8)
    assert MB <= size_of({"a": array, "b": [array[1:], array]}, {}) < 1.01 * MB


def test_a_frame_never_gets_the_size_of_a_freed_one():
    for rows in range(1000, 21_000, 1000):
        assert 8 * rows <= size_of(pd.Series(np.ones(rows)), {}) < 8 * rows + 1000


def test_values_that_are_put_share_the_budget_with_the_jobs(cache):
    cache.wait_for("job", lambda job: np.ones(4 * MB, np.uint8))
    for key in range(2):
        cache.put(key, np.ones(4 * MB, np.uint8))
    cache.tidy()
    assert [cache.get(key) is not None for key in ("job", 0, 1)] == [False, True, True]


def test_a_result_is_forgotten_with_the_last_session_that_used_it(cache):
    cache.put("key", "result", "mine")
    assert cache.get("key", "theirs") == "result"
    cache.forget("mine")
    assert cache.get("key", "theirs") == "result"
    cache.forget("theirs")
    assert cache.get("key") is None
