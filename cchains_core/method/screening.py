"""The exact test of whether a parent screens an arc, and what the spurious stage's kernels work on."""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from cchains_core.bits import (
    BLOCK,
    Words,
    prefetch_row,
    shared_by,
    shared_counts,
    zeros,
)
from cchains_core.method.metrics import H, Test, holds
from cchains_core.method.vertices import Numbers
from cchains_core.parallel import inner

BATCH = 48  # the words of picked effects that wait for the exact test, so that its reads overlap
GROUP = 32  # the parents that are squeezed at once
AHEAD = 16  # the rows that are asked for before they are needed
LOW_HALF = 2**32 - 1


class Work(NamedTuple):
    """The data, the graph as it was `given`, its `children` as they stand, and the finished `parents`.

    `by_sample` and `bounds` are the results of `by_sample` and `error_bounds`. `sparsest` chooses the sieve.
    """

    rows: Words
    by_sample: Words
    counts: Numbers
    first_with: Numbers
    test: Test
    threshold: float
    bounds: Any
    sparsest: int
    given: Words
    parents: Words
    start: Numbers
    children: Words
    child_start: Numbers


class Scratch(NamedTuple):
    """One thread's lists.

    Attributes
    ----------
    open
        The children of the cause in hand that no parent has screened, as a bit set.
    tried, samples
        Its parents, and where in `by_sample` its samples outside the parent in hand start.
    effects, errors, table
        A column for each gathered effect. `table` has the number of samples that lack it, and then its
        errors, squeezed. The last `GROUP` columns hold the samples outside some parents.
    passed, words, bases
        What passed the sieve, as bits: for the parent in hand, and for a batch in the form of `list_bits`.
    picked, columns
        The same one by one, with a parent in the upper half of a word and an effect in the lower.
    shared, of_parent, of_effect
        The counts for the exact tests.
    plan
        How each word of a squeezed row is `folded`.
    """

    open: Words
    tried: Numbers
    samples: Numbers
    effects: Numbers
    errors: Numbers
    passed: Words
    words: Words
    bases: Numbers
    picked: Numbers
    columns: Numbers
    shared: Numbers
    of_parent: Numbers
    of_effect: Numbers
    table: Words
    plan: Words


def scratch_for(work: Work) -> Scratch:
    """Return room for any one cause."""
    words = work.rows.shape[1]
    # There are spare columns, and the rows fall in different sets of the cache.
    width = len(work.counts) // 16 * 16 + 88 + GROUP
    lists = np.zeros((13, max(width, 64 * words) + 64 * (BATCH + BLOCK)), np.int64)
    table = zeros((1 + words) * width).reshape(-1, width)
    return Scratch._make([*lists, table, zeros(words * 3 * BLOCK).reshape(words, -1)])


@inner
def split(n: int, a: int, b: int, ab: int, k: int, ka: int, kb: int, kab: int) -> tuple[Any, Any]:
    """Return a pair's table among the `k` samples with a parent, and among those without it."""
    return (k, ka, kb, kab), (n - k, a - ka, b - kb, ab - kab)


@inner
def screens(test: Test, n: int, k: int, a: int, b: int, shared: int) -> bool:
    """Return whether a pair holds neither with nor without a parent, given what is `shared_by` the three."""
    ka, kb, ab, kab = shared_counts(shared)
    inside, outside = split(n, a, b, ab, k, ka, kb, kab)
    return not (holds(test, *outside) | holds(test, *inside))


@inner
def screen_picked(work: Work, scratch: Scratch, i: int, size: int) -> int:
    """Test the picked parents and effects exactly. Close the screened effects, and flag them in `shared`.

    Return the number of flags.
    """
    picked, shared, k_counts, j_counts = scratch.picked, scratch.shared, scratch.of_parent, scratch.of_effect
    n, a, found = len(work.first_with) - 2, work.counts[i], 0
    for place in range(size):
        k, j = picked[place] >> 32, picked[place] & LOW_HALF
        prefetch_row(work.rows, picked[place + AHEAD] & LOW_HALF)
        shared[place] = shared_by(work.rows, k, i, j)
        k_counts[place], j_counts[place] = work.counts[uint64(k)], work.counts[uint64(j)]
    if work.test[0] == H:  # with the metric known, the loop becomes vector instructions
        known: Any = np.int64(H), work.test[1], work.test[2], work.test[3]
        for place in range(size):
            shared[place] = screens(known, n, k_counts[place], a, j_counts[place], shared[place])
    else:
        for place in range(size):
            shared[place] = screens(work.test, n, k_counts[place], a, j_counts[place], shared[place])
    for place in range(size):
        found += shared[place]
    for place in range(size if found else 0):
        j = picked[place] & LOW_HALF
        scratch.open[uint64(j >> 6)] &= ~(shared[place] << (j & 63))
    return found
