"""Independent tasks on shared data: on this machine's threads, or on a Dask cluster."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any, TypeVar

from cchains_core.errors import Cancelled
from cchains_core.memory import free_memory
from cchains_core.parallel import Item, Progress, Result, thread_count
from cchains_core.sensitivity.running.cluster import Workers, cluster

Shared = TypeVar("Shared")

LARGE_BYTES = 200_000_000
_large_turns = threading.Semaphore(thread_count())  # several sweeps at once take the memory of one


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
    progress(step, 0.0)
    with (
        _local(shared, memory, threads) if scheduler is None else cluster(scheduler, shared) as (submit, room)
    ):
        running: dict[Future[Result], Item] = {}
        done = 0
        while done < len(items):
            for item in items[done + len(running) : done + room()]:
                running[submit(task, item)] = item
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
def _local(shared: Any, memory: int, threads: int | None) -> Iterator[Workers]:
    """Run tasks on as many threads as the memory allows, and stop those under way when the block ends."""
    count = max(1, min(thread_count(threads), free_memory() // max(2 * memory, 1)))
    pool, stopped = ThreadPoolExecutor(count), threading.Event()

    def check(step: str, done: float) -> None:
        if stopped.is_set():
            raise Cancelled

    def run(task: Callable[..., Any], item: Any) -> Any:
        with turn(_large_turns, memory, check):
            return task(shared, item, check)

    try:
        yield lambda task, item: pool.submit(run, task, item), lambda: count + 1
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)
