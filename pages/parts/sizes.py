"""Knowing how much memory a value holds."""

import sys
import weakref
from collections.abc import Collection
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

_SAMPLED = 64  # a longer collection is sized from this many of its items
_OPENED = ("cchains_core.", "pages.", "scipy.sparse.")  # the packages whose objects are looked into
_frame_sizes: dict[int, int] = {}  # by id, since pandas is slow to tell and the cache asks again and again


def size_of(value: Any, seen: dict[int, None]) -> int:
    """Estimate the bytes that `value` holds, less the objects whose ids are in `seen`, which grows."""
    if id(value) in seen:
        return 0
    seen[id(value)] = None
    if isinstance(value, np.ndarray):
        return size_of(value.base, seen) if isinstance(value.base, np.ndarray) else value.nbytes
    if isinstance(value, pd.DataFrame | pd.Series):
        if id(value) not in _frame_sizes:
            _frame_sizes[id(value)] = int(np.sum(value.memory_usage()))
            weakref.finalize(value, _frame_sizes.pop, id(value), None)
        return _frame_sizes[id(value)]
    if isinstance(value, dict):
        parts: Collection[Any] = dict.values(value)  # safe while another thread reorders it
    elif isinstance(value, list | tuple | set | frozenset):
        parts = value
    elif type(value).__module__.startswith(_OPENED):
        parts = getattr(value, "__dict__", {}).values()
    else:
        parts = ()
    sample = list(islice(parts, _SAMPLED))
    sampled = sum(size_of(part, seen) for part in sample)
    return sys.getsizeof(value) + sampled * len(parts) // max(len(sample), 1)
