"""Keeping computed values, and knowing how much memory they hold."""

import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from cchains_core.cohort.cohort import Cohort
from cchains_core.method.network import Network
from cchains_core.method.vertices import VertexSet

Value = TypeVar("Value")

DERIVED_BYTES = 400_000_000
DERIVED_VALUES = 64
_SAMPLED = 64  # a longer collection is sized from this many of its items
_OPENED = ("cchains_core.", "pages.", "scipy.sparse.")  # the packages whose objects are looked into


def size_of(value: Any, seen: dict[int, None]) -> int:
    """Estimate the bytes that `value` holds, less the objects whose ids are in `seen`, which grows."""
    if id(value) in seen:
        return 0
    seen[id(value)] = None
    if isinstance(value, np.ndarray):
        return size_of(value.base, seen) if isinstance(value.base, np.ndarray) else value.nbytes
    if isinstance(value, pd.DataFrame | pd.Series):
        return int(np.sum(value.memory_usage()))
    if isinstance(value, dict):
        parts: Collection[Any] = dict.values(value)  # safe while another thread reorders it
    elif isinstance(value, list | tuple | set | frozenset):
        parts = value
    elif type(value).__module__.startswith(_OPENED):
        parts = getattr(value, "__dict__", {}).values()
    else:
        parts = ()
    sample = list(islice(parts, _SAMPLED))
    return sys.getsizeof(value) + sum(size_of(part, seen) for part in sample) * len(parts) // (
        len(sample) or 1
    )


@dataclass
class _Entry:
    lock: threading.Lock = field(default_factory=threading.Lock)
    ready: bool = False
    value: Any = None
    size: int = 0


_lock = threading.Lock()


def derived(owner: Cohort | VertexSet | Network, key: Hashable, compute: Callable[[], Value]) -> Value:
    """Return ``compute()``, worked out once for this owner and key.

    The value is kept on its owner, as a cached property is, and so is freed with it. Browsers that have the
    same data share it.
    """
    with _lock:
        entries: OrderedDict[Hashable, _Entry] = vars(owner).setdefault("_derived", OrderedDict())
        entry = entries.setdefault(key, _Entry())
        entries.move_to_end(key)
    with entry.lock:
        if entry.ready:
            return entry.value
        value = compute()
        with _lock:
            seen = dict.fromkeys([id(entries)])
            size_of(owner, seen)  # a value that points back at its owner is not charged for it
            entry.value, entry.size, entry.ready = value, size_of(value, seen), True
            while len(entries) > 1 and (
                len(entries) > DERIVED_VALUES or sum(kept.size for kept in entries.values()) > DERIVED_BYTES
            ):
                entries.popitem(last=False)
    return value
