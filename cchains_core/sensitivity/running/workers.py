"""Where tasks run, and how this machine's threads take turns at those that need much memory."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from cchains_core.errors import Cancelled
from cchains_core.parallel import Progress, thread_count

LARGE_BYTES = 200_000_000
_large_turns = threading.Semaphore(thread_count())  # several sweeps at once take the memory of one


@dataclass(frozen=True)
class Workers:
    """Where tasks run. `submit` takes a task and its item; `room` is how many to keep under way."""

    submit: Callable[[Callable[..., Any], Any], Future[Any]]
    room: Callable[[], int]


@contextmanager
def turn(turns: threading.Semaphore, memory: int, progress: Progress) -> Iterator[None]:
    """Wait for one of the `turns` if the work takes much `memory`. `progress` can cancel the wait."""
    large = memory > LARGE_BYTES
    while large and not turns.acquire(timeout=0.05):
        progress("waiting for another run", 0.0)
    try:
        yield
    finally:
        if large:
            turns.release()


@contextmanager
def local(shared: Any, count: int, memory: int) -> Iterator[Workers]:
    """Run tasks on `count` threads, and stop those under way when the block ends."""
    pool, stopped = ThreadPoolExecutor(count), threading.Event()

    def check(step: str, done: float) -> None:
        if stopped.is_set():
            raise Cancelled

    def run(task: Callable[..., Any], item: Any) -> Any:
        with turn(_large_turns, memory, check):
            return task(shared, item, check)

    try:
        yield Workers(lambda task, item: pool.submit(run, task, item), lambda: count + 1)
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)
