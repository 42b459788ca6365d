"""How much memory this process may use, and refusing work that would not fit before it starts."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from cchains_core.errors import InputError

ROOT = Path("/")
# For each version of Linux's control groups: its folder, its files of the limit and of the use, and how its
# statistics name the file cache, which gives way when memory is wanted.
_GROUP_FILES = {
    "": ("sys/fs/cgroup", "memory.max", "memory.current", ""),
    "memory": ("sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}


class NoRoom(InputError):
    """Too little memory is free. The same work may fit later."""


def free_memory() -> int:
    """Return the bytes that are still to be had, within the limits of the machine, container and job."""
    return max(0, min([psutil.virtual_memory().available, *(limit - used for limit, used in _limits())]))


def total_memory() -> int:
    """Return the machine's memory in bytes, or the limit of the container or job if that is less."""
    return min([psutil.virtual_memory().total, *(limit for limit, _ in _limits())])


def require_memory(
    needed: float, what: str, remedy: str = "use a gene subset, or drop rarely altered genes"
) -> None:
    """Raise `InputError` unless `needed` bytes are free."""
    if needed > (free := free_memory()):
        raise NoRoom(
            f"{what} needs {needed / 1e9:.1f} GB of memory and {free / 1e9:.1f} GB is free; {remedy}."
        )


def _limits() -> Iterator[tuple[int, int]]:
    """Yield each limit on this process, with the bytes that count against it now."""
    yield from _control_groups()
    # Not every cluster enforces its jobs' limits through control groups. Slurm counts in MiB; 0 means all.
    with suppress(ValueError):
        per_node, per_cpu, cpus = (
            int(os.environ.get(f"SLURM_{name}", 0))
            for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE")
        )
        if granted := per_node or per_cpu * (cpus or 1):
            yield granted * 2**20, psutil.Process().memory_info().rss
    if psutil.LINUX and (limit := psutil.Process().rlimit(psutil.RLIMIT_AS)[0]) > 0:  # ``ulimit -v``
        yield limit, psutil.Process().memory_info().vms


def _control_groups() -> Iterator[tuple[int, int]]:
    """Yield the limit and the use of this process's control group and of each group above it."""
    listing = ROOT / "proc/self/cgroup"
    for line in listing.read_text().splitlines() if listing.exists() else ():
        _, controller, path = line.split(":", 2)
        if controller in _GROUP_FILES:
            top, limit, use, prefix = _GROUP_FILES[controller]
            own = Path(path.lstrip("/"))
            for group in (ROOT / top / step for step in (own, *own.parents)):
                with suppress(OSError, ValueError):  # the group is hidden, or its limit is "max"
                    most, used = (int((group / name).read_text()) for name in (limit, use))
                    counts = dict(map(str.split, (group / "memory.stat").read_text().splitlines()))
                    cache = sum(int(counts.get(f"{prefix}{kind}_file", 0)) for kind in ("active", "inactive"))
                    yield most, used - cache
