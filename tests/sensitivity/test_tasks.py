import threading

import pytest

from cchains_core.errors import Cancelled
from cchains_core.sensitivity.running.tasks import LARGE_BYTES, turn


def give_up(step, done):
    raise Cancelled


def test_only_large_work_waits_for_a_turn_and_the_wait_can_be_cancelled():
    turns = threading.Semaphore(1)
    with turn(turns, 2 * LARGE_BYTES, give_up):
        with turn(turns, LARGE_BYTES, give_up):
            pass
        with pytest.raises(Cancelled), turn(turns, 2 * LARGE_BYTES, give_up):
            pass
    assert [turns.acquire(blocking=False) for _ in range(2)] == [True, False]
