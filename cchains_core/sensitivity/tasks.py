"""Independent tasks on shared data: on this machine's threads, or on a Dask cluster."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import psutil

from cchains_core.errors import Cancelled
from cchains_core.parallel import Item, Progress, Result, thread_count

Shared = TypeVar("Shared")

LARGE_BYTES = 200_000_000
_large_turns = threading.Semaphore(thread_count())  # several sweeps at once take the memory of one


@dataclass(frozen=True)
class Workers:
    """Where tasks run. `submit` takes a task and its item; `room` is how many to keep under way."""

    submit: Callable[[Callable[..., Any], Any], Future[Any]]
    room: Callable[[], int]


def run_tasks(
    task: Callable[[Shared, Item, Progress], Result],
    shared: Shared,
    items: Sequence[Item],
    fold: Callable[[Item, Result], None],
    *,
    step: str,
    memory: int,
    scheduler: str | None,
    progress: Progress,
    threads: int | None,
) -> None:
    """Run ``task(shared, item, progress)`` for each item, and give each result to `fold` as it arrives.

    Few tasks are under way at once and no result is kept, so memory does not grow with their number. `fold`
    and `progress` are called on the caller's thread. `memory` is the bytes that one task takes.
    """
    place: AbstractContextManager[Workers]
    if scheduler is None:
        fitting = psutil.virtual_memory().available // max(2 * memory, 1)
        place = _threads(shared, max(1, min(thread_count(threads), fitting)), memory)
    else:
        from cchains_core.sensitivity.cluster import cluster

        place = cluster(scheduler, shared)

    progress(step, 0.0)
    with place as workers:
        running: dict[Future[Result], Item] = {}
        done = 0
        while done < len(items):
            for item in items[done + len(running) : done + workers.room()]:
                running[workers.submit(task, item)] = item
            for future in wait(running, timeout=0.2, return_when=FIRST_COMPLETED).done:
                fold(running.pop(future), future.result())
                done += 1
            progress(f"{step}, {done:,} of {len(items):,} done", done / len(items))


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
def _threads(shared: Any, count: int, memory: int) -> Iterator[Workers]:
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
