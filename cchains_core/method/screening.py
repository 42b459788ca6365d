"""Trying the parents of one cause on all its effects at once: the inner loops of the spurious stage.

A parent can screen an arc only if many of the arc's errors lie outside it. To count those, each effect's row
is squeezed down to the samples of the cause, so that a rare cause needs one word for each effect and a vector
instruction tests many effects. The few that pass wait for the exact test in batches, whose reads from memory
can overlap. Lists are thinned without branches, which the processor could not predict.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64  # an unsigned index spares the hot loops a test for negative ones

from cchains_core.bits import (
    BLOCK,
    COLUMNS,
    COUNT_BITS,
    FRACTION_BITS,
    ONE,
    Words,
    folded,
    highest,
    lowest,
    ones,
    put_block,
    reaching,
    rotated,
    shared_with,
    zeros,
)
from cchains_core.method.adjacency import linked, within
from cchains_core.method.metrics import H, Test, holds
from cchains_core.method.vertices import Numbers
from cchains_core.parallel import inner

_BATCH = 256
_SET_BITS = np.argsort(np.arange(256)[:, None] >> np.arange(8) & 1 == 0, kind="stable").ravel()
"""For each byte, a block that starts with the places of its set bits."""
_LOW_HALF = 2**32 - 1


class Work(NamedTuple):
    """The data, the graph as it was `given`, its `children` as they stand, and the finished `parents`."""

    rows: Words
    counts: Numbers
    first_with: Numbers
    test: Test
    threshold: float  # negative if `_least_errors` does not apply
    given: Words
    parents: Words
    start: Numbers
    children: Words
    child_start: Numbers


class Scratch(NamedTuple):
    """One thread's lists.

    Attributes
    ----------
    effects, errors, table
        A column for each effect still open. `table` has the number of samples that lack it, and then its
        errors, squeezed. The last column holds the samples outside the parent in hand.
    picked, shared
        A batch of tests: a parent in the upper half of a word and a column in the lower, and their counts.
    screened
        The effects that a parent screens.
    plan
        How each word of a squeezed row is `folded`.
    """

    effects: Numbers
    errors: Numbers
    picked: Numbers
    shared: Numbers
    screened: Numbers
    table: Words
    plan: Words


def scratch_for(effects: int, words: int) -> Scratch:
    """Return room for so many effects, with rows of so many words."""
    width = effects // 16 * 16 + 88  # spare columns, and rows that fall in different sets of the cache
    lists, table = np.zeros((5, width + _BATCH), np.int64), zeros((1 + words) * width).reshape(-1, width)
    return Scratch._make([*lists, table, zeros(words * 3 * BLOCK).reshape(words, -1)])


@inner
def split(n: int, a: int, b: int, ab: int, k: int, ka: int, kb: int, kab: int) -> tuple[Any, Any]:
    """Return a pair's table among the `k` samples with a parent, and among those without it."""
    return (k, ka, kb, kab), (n - k, a - ka, b - kb, ab - kab)


@inner
def screens(test: Test, n: int, a: int, b: int, ab: int, k: int, shared: int) -> bool:
    """Return whether a pair holds neither with nor without a parent, given the counts of `shared_with`."""
    field = (1 << COUNT_BITS) - 1
    inside, outside = split(
        n, a, b, ab, k, shared & field, shared >> COUNT_BITS & field, shared >> 2 * COUNT_BITS
    )
    return not (holds(test, *outside) | holds(test, *inside))


@inner
def screen_cause(work: Work, scratch: Scratch, i: int, tied: bool, first: int, last: int) -> int:
    """List the children of `i` in ``range(first, last)`` that a common parent screens, and say how many.

    The parents are those rarer than `i`, or if `tied` those as frequent, and then as they were given. The
    most frequent go first, since they screen most.
    """
    counts, table, a = work.counts, scratch.table, work.counts[i]
    low = work.first_with[a] if tied else 0
    high = work.first_with[a + 1] if tied else work.first_with[a]
    mine = work.given if tied and first <= i else work.parents
    word, rest = _next_word(mine, work.start[i], (high + 63) >> 6, low, high)
    if not rest:
        return 0
    height = _plan_squeeze(work.rows[i], scratch.plan)
    size = _gather(work, scratch, i, height, first, last)
    count, n_screened, thinned, mask, u, v = -1, 0, 0, table.shape[1] - 1, 0.0, 0.0
    while rest and size:
        if counts[64 * word + highest(rest)] != count or 4 * (n_screened - thinned) > size:
            count, thinned = counts[64 * word + highest(rest)], n_screened
            u, v = _least_errors(work, count)
            size = _thin(scratch, height, size, int(u * (a - count)), int(v * (a - count)) + 2)
        close = 0
        while rest and close < _BATCH and counts[64 * word + highest(rest)] == count:
            k = 64 * word + highest(rest)
            rest ^= ONE << (k & 63)
            if not rest:
                word, rest = _next_word(mine, work.start[i], word, low, high)
            left = _squeeze(work.rows, k, scratch.plan, height, table, mask)
            slope, slack = int(u * left), int(v * left) + 2  # rounded in the effects' favour
            for at in range(0, size, COLUMNS):
                found = reaching(table, at, mask, height, slope, slack) & within(0, 0, size - at)
                for part in range(0, COLUMNS, 8):
                    byte = found >> part & 255
                    put_block(scratch.picked, close, _SET_BITS, BLOCK * byte, k << 32 | at + part)
                    close += ones(byte)
        n_screened = _test_batch(work, scratch, i, tied, count, close, n_screened)
    return n_screened


@inner
def _next_word(words: Words, start: int, word: int, low: int, high: int) -> tuple[int, int]:
    """Return the next word down of a bit set that has members in ``range(low, high)``, and those members."""
    members = 0
    while not members and word > low >> 6:
        word -= 1
        members = words[start + word] & within(word, low, high)
    return word, members


@inner
def _least_errors(work: Work, k: int) -> tuple[float, float]:
    """Return `u` and `v`: a parent screens only if ``left * (u * (n - b) - v)`` errors lie outside it.

    The parent has count `k`, and `left` of the cause's samples lie outside it. Since it holds with the
    effect, a share `z` of the samples outside lack the effect, and among those samples::

        z >= (n - b) * (n - (1 - t) * k) / (n * (n - k))
        H >= 1 - errors / (z * left)
        pc2 >= pc1 >= z - errors / left

    Both are scaled up by `FRACTION_BITS`. With `left` at its least, the bound holds for rarer parents too.
    """
    n, t, unit = len(work.first_with) - 2, work.threshold, 1 << FRACTION_BITS
    u = unit * (n - (1 - t) * k) / (n * max(n - k, 1)) if t >= 0 else 0.0
    return (u * (1 - t), 0.0) if work.test[0] == H else (u, unit * max(t, 0.0))


@inner
def _plan_squeeze(row: Words, plan: Words) -> int:
    """Turn the words of a row so that as many as fit share one word, and return how many words it takes."""
    slot, first, taken = -1, -BLOCK, 0
    for word in range(len(row)):
        if row[word]:
            turn = 0 if word < first + BLOCK else 64
            while turn < 64 and rotated(row[word], turn) & taken:
                turn += 1
            if turn == 64:
                turn, slot, first, taken = 0, slot + 1, min(word, len(row) - BLOCK), 0
                plan[slot, :BLOCK], plan[slot, 2 * BLOCK] = 0, first
            taken |= rotated(row[word], turn)
            plan[slot, word - first], plan[slot, BLOCK + word - first] = row[word], turn
    return slot + 1


@inner
def _squeeze(rows: Words, vertex: int, plan: Words, height: int, table: Words, column: int) -> int:
    """Put the samples of the cause that lack `vertex` in a column, and return how many they are."""
    lacking = 0
    for slot in range(height):
        bits = table[1 + slot, uint64(column)] = folded(rows, vertex, plan, slot)
        lacking += ones(bits)
    return lacking


@inner
def _gather(work: Work, scratch: Scratch, i: int, height: int, first: int, last: int) -> int:
    """Give each child of `i` in ``range(first, last)`` a column, and return how many they are."""
    n, size, effects = len(work.first_with) - 2, 0, scratch.effects
    for word in range(first >> 6, (last + 63) >> 6):
        rest = work.children[work.child_start[i] + word] & within(word, first, last)
        while rest:
            effects[uint64(size)] = 64 * word + lowest(rest)
            rest &= rest - 1
            size += 1
    for at in range(size):
        scratch.errors[at] = _squeeze(work.rows, effects[at], scratch.plan, height, scratch.table, at)
        scratch.table[0, at] = n - work.counts[uint64(effects[at])]
    return size


@inner
def _thin(scratch: Scratch, height: int, size: int, slope: int, slack: int) -> int:
    """Drop the columns with too few errors in all, and return how many are left."""
    table, effects, errors = scratch.table, scratch.effects, scratch.errors
    for base in range((size - 1) & -64, -1, -64):
        gone: Any = 0
        for lane in range(64):
            at = uint64(base + lane)
            gone |= np.int64((errors[at] << FRACTION_BITS) + slack < slope * table[0, at]) << lane
        gone &= within(0, 0, size - base)
        while gone:
            at, size = uint64(base + highest(gone)), size - 1
            gone ^= ONE << highest(gone)
            for row in range(1 + height):
                table[row, at] = table[row, uint64(size)]
            effects[at], errors[at] = effects[uint64(size)], errors[uint64(size)]
    return size


@inner
def _test_batch(work: Work, scratch: Scratch, i: int, tied: bool, count: int, size: int, listed: int) -> int:
    """Test a batch of parents of one count exactly. Return the new length of `scratch.screened`."""
    effects, errors, picked, table = scratch.effects, scratch.errors, scratch.picked, scratch.table
    n, a, common, found = len(work.first_with) - 2, work.counts[i], 0, 0
    for place in range(size):
        entry = picked[uint64(common)] = picked[place]
        k, j = entry >> 32, effects[uint64(entry & _LOW_HALF)]
        if tied:
            common += linked(work.given, work.start, j, k)
        else:
            common += work.children[uint64(work.child_start[uint64(k)] + (j >> 6))] >> (j & 63) & 1
    for place in range(common):
        j = effects[uint64(picked[place] & _LOW_HALF)]
        scratch.shared[place] = shared_with(work.rows, picked[place] >> 32, i, j)
    for place in range(common):
        at = picked[uint64(found)] = picked[place] & _LOW_HALF
        b, ab = n - table[0, uint64(at)], a - errors[uint64(at)]
        found += screens(work.test, n, a, b, ab, count, scratch.shared[place])
    for place in range(found):
        column = uint64(picked[place])
        scratch.screened[uint64(listed)] = effects[column]
        listed += errors[column] >= 0
        errors[column], table[0, column] = -n, 1 << COUNT_BITS  # no bound lets it through again
    return listed
