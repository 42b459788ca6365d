"""How long work runs: compiled kernels on threads, with progress and cancellation.

Kernels are serial and release the GIL, and a thread pool spreads them over the cores. Numba's own parallel
mode is never used, since its fallback threading layer aborts the process when two threads enter it at once.
"""

import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Progress = Callable[[str, float], None]
"""Told the step under way and the share of it that is done. It cancels the work by raising `Cancelled`."""

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")


def silent(step: str, done: float) -> None:
    """Ignore progress."""


def kernel(function: Function, *, allocates: bool = True) -> Function:
    """Compile `function` on its first call, and keep the machine code on disk if any folder allows it."""
    # Numba notices edits to the kernel's own file alone, so after an update it could run old copies of
    # functions from other files. The name is part of its cache's file name.
    function.__qualname__ += f"_{_shared_code_checksum():08x}"
    jit = partial(
        numba.njit, function, nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=allocates
    )
    try:
        return cast(Function, jit(cache=True))
    except RuntimeError:  # the install and the home folder are both read-only
        return cast(Function, jit())


def lean_kernel(function: Function) -> Function:
    """Compile a `kernel` that makes no array or list, and so need not count references, which is slow."""
    return kernel(function, allocates=False)


@cache
def _shared_code_checksum() -> int:
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return zlib.crc32(
        b"".join(
            text for text in sources if b"@inner" in text or b"@lean_kernel" in text or b"llvmlite" in text
        )
    )


def inner(function: Function) -> Function:
    """Let kernels call `function`. It stays a plain Python function for every other caller."""
    return cast(Function, register_jitable(error_model="numpy", forceinline=True)(function))


def thread_count(threads: int | None = None) -> int:
    """Return `threads`, or by default the usable cores (which ``NUMBA_NUM_THREADS`` overrides)."""
    return threads or numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def spread(
    task: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    step: str = "",
    progress: Progress = silent,
    threads: int | None = None,
) -> list[Result]:
    """Return ``task(item)`` for each item, in order, using several threads.

    `progress` is called on the caller's thread. If it or a task raises, the tasks not yet begun are dropped.

    >>> spread(abs, [-1, 2, -3])
    [1, 2, 3]
    """
    workers = min(thread_count(threads), len(items))
    pool = ThreadPoolExecutor(max(workers, 1))
    results: list[Result] = []
    try:
        progress(step, 0.0)
        for result in pool.map(task, items) if workers > 1 else map(task, items):
            results.append(result)
            progress(step, len(results) / len(items))
    finally:
        pool.shutdown(cancel_futures=True)
    return results


def slices(total: int, size: int) -> list[tuple[int, int]]:
    """Cut ``range(total)`` into pieces of at most `size`, as (start, stop).

    >>> slices(5, 2)
    [(0, 2), (2, 4), (4, 5)]
    """
    return [(start, min(start + size, total)) for start in range(0, total, size)]
