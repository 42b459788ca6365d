"""Independent tasks on shared data: on this machine's threads, or on a Dask cluster."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager
from typing import TypeVar

from cchains_core.memory import free_memory
from cchains_core.parallel import Item, Progress, Result, thread_count
from cchains_core.sensitivity.running.workers import Workers, local

Shared = TypeVar("Shared")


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
        fitting = free_memory() // max(2 * memory, 1)
        place = local(shared, max(1, min(thread_count(threads), fitting)), memory)
    else:
        from cchains_core.sensitivity.running.cluster import cluster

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
