"""Trying the parents of one cause on all its effects at once: the inner loops of the spurious stage.

A parent can screen an arc only if many of the arc's errors lie outside it. A sieve counts those for many
effects in one vector instruction, and only the few that pass get the exact test. A rare cause with many
children sieves them where they lie, a sample at a time. Any other gathers its children, with each row
squeezed down to the samples of the cause. Lists are thinned without branches, which cannot be predicted.
"""

from typing import Any

import numpy as np
from numpy import uint64

from cchains_core.bits import (
    BLOCK,
    COUNT_BITS,
    ONE,
    Words,
    highest,
    list_bits,
    lowest,
    ones,
    prefetch,
    prefetch_row,
    without_lowest,
)
from cchains_core.method.adjacency import linked, within
from cchains_core.method.metrics import H, R, Rule
from cchains_core.method.screening import AHEAD, BATCH, GROUP, LOW_HALF, Scratch, Work, screen_picked
from cchains_core.method.sieve_primitives import (
    COLUMNS,
    FRACTION_BITS,
    MOST_LACKING,
    folded,
    lacking,
    reaching,
    rotated,
)
from cchains_core.parallel import inner, lean_kernel


def error_bounds(rule: Rule, n: int, all_hold: bool) -> Any:
    """Return `u` and `v` by count: a parent needs ``left * (u * (n - b) - v)`` errors outside it to screen.

    The parent has count `k`, and `left` of the cause's samples lie outside it. If it holds with the effect,
    as where the arcs `all_hold`, a share `z` of the samples outside lack the effect, and among those::

        z >= (n - b) * (n - (1 - t) * k) / (n * (n - k))
        H >= 1 - errors / (z * left)
        pc2 >= pc1 >= z - errors / left

    Both are scaled up by `FRACTION_BITS`. With `left` at its least, the bound holds for rarer parents too.
    """
    k, t, bounds = np.arange(n + 1), rule.threshold, np.zeros((n + 1, 2))
    if all_hold and rule.metric != "r":
        u = (n - (1 - t) * k) / (n * np.maximum(n - k, 1))
        bounds[:, 0], bounds[:, 1] = (u * (1 - t), 0) if rule.metric == "H" else (u, t)
    return bounds * 2**FRACTION_BITS


@inner
def _bound(work: Work, k: int, left: int) -> tuple[int, int]:
    """Return the slope and the slack of `error_bounds` for parent `k`, rounded in the effects' favour."""
    count = uint64(work.counts[uint64(k)])
    return int(work.bounds[count, 0] * left), int(work.bounds[count, 1] * left) + 2


@inner
def _paired_bound(work: Work, a: int, k: int, left: int) -> tuple[int, int, int]:
    """Return the gain, slope and slack of `reaching`, for a pair that fails both with `k` and without.

    Each side sets a limit on the samples there that lack the effect, and those add up to ``n - b``. With a
    share `x` of errors among the cause's samples inside, and `y` among those outside::

        H:         k * x + (n - k) * y >= (1 - t) * (n - b)
        pc1, pc2:  k * x + (n - k) * y >= n - b - t * n

    For a frequent parent this is far closer than `error_bounds`, but it needs each effect's errors in all.
    """
    n, count, t = len(work.first_with) - 2, work.counts[uint64(k)], work.threshold
    if work.test[0] == R or not 0 < left < a:
        return 0, 0, 0
    inside = count / (a - left)
    unit = (1 << FRACTION_BITS) / max((n - count) / left - inside, inside / 255)  # all must fit in 32 bits
    slope, slack = (unit * (1 - t), 0.0) if work.test[0] == H else (unit, unit * t * n)
    return int(unit * inside) + 1, int(slope), int(slack) + 2


@lean_kernel
def screen_cause(work: Work, scratch: Scratch, i: int, low: int, high: int, first: int, last: int) -> bool:
    """Try the parents of `i` in ``range(low, high)`` on its children in ``range(first, last)``.

    Return whether there were any. If so, `scratch.open` has the children that none screens. Parents as
    frequent as `i` are taken as they were given. The most frequent go first, since they screen most.
    """
    tied = high > i
    n_tried = _list_parents(
        work.given if tied and first <= i else work.parents, work.start[i], low, high, scratch
    )
    if not n_tried:
        return False
    begin, end = first // (64 * BLOCK) * BLOCK, -(-last // (64 * BLOCK)) * BLOCK
    children, n_children = work.children[work.child_start[i] :], 0
    for word in range(begin, end):
        scratch.open[uint64(word)] = children[uint64(word)]
    scratch.open[begin : first >> 6], scratch.open[(last + 63) >> 6 : end] = 0, 0
    for word in (first >> 6, (last - 1) >> 6):
        scratch.open[word] &= within(word, first, last)
    for word in range(begin, end):
        n_children += ones(scratch.open[uint64(word)])
    if not tied and work.sparsest * n_children >= work.counts[i] * (last - first):
        _sieve_in_place(work, scratch, i, n_tried, begin, end)
    elif n_children:
        _sieve_gathered(work, scratch, i, n_tried, tied, begin, end)
    return True


@inner
def _list_parents(parents: Words, start: int, low: int, high: int, scratch: Scratch) -> int:
    """Put one vertex's parents in ``range(low, high)`` in `scratch.tried`, falling, and say how many."""
    size = 0
    for word in range((high - 1) >> 6, (low >> 6) - 1 if low < high else high, -1):
        rest = parents[uint64(start + word)] & within(word, low, high)
        while rest:
            scratch.tried[uint64(size)] = 64 * word + highest(rest)
            rest ^= ONE << highest(rest)
            size += 1
    return size


@inner
def _list_outside(work: Work, scratch: Scratch, i: int, k: int) -> int:
    """Put the samples that have `i` and lack `k` in `scratch.samples`, and say how many.

    The full row, which lacks nothing, follows them up to a multiple of 4.
    """
    n, left = len(work.first_with) - 2, 0
    width = len(work.by_sample) // (n + 1)
    for word in range((n + 63) >> 6):
        rest = work.rows[uint64(i), word] & ~work.rows[uint64(k), word]
        while rest:
            scratch.samples[uint64(left)] = (64 * word + lowest(rest)) * width
            rest = without_lowest(rest)
            left += 1
    for spare in range(3):
        scratch.samples[uint64(left + spare)] = n * width
    return left


@inner
def _sieve_in_place(work: Work, scratch: Scratch, i: int, n_tried: int, begin: int, end: int) -> None:
    """Screen the open children in the words ``range(begin, end)``, a block at a time."""
    n, size, waiting = len(work.first_with) - 2, len(work.counts), 0
    passed, words, bases = scratch.passed, scratch.words, scratch.bases
    for place in range(n_tried):
        k, ahead = scratch.tried[place], scratch.tried[min(place + 2, n_tried - 1)]
        prefetch_row(work.rows, ahead)
        for block in range(begin, end, BLOCK):
            prefetch(work.children, work.child_start[uint64(ahead)] + block)
        left = _list_outside(work, scratch, i, k)
        slope, slack = _bound(work, k, left)
        mine, theirs = scratch.open[begin:], work.children[work.child_start[uint64(k)] + begin :]
        for word in range(end - begin):
            passed[word] = mine[word] & theirs[word]
        for base in range(begin, end, 64):
            filled, rounded = 0, (left + 3) // 4 * 4
            for block in range(base, min(base + 64, end), BLOCK):
                b = work.counts[uint64(min(64 * (block + BLOCK), size) - 1)]  # the effect that needs fewest
                least = min(max(-((slack - slope * (n - b)) >> FRACTION_BITS), 0), MOST_LACKING)
                kept = lacking(work.by_sample, scratch.samples, rounded, least, block, passed, block - begin)
                filled |= kept << (block - base)
            while filled:
                at, filled = base + lowest(filled), without_lowest(filled)
                words[uint64(waiting)], bases[uint64(waiting)] = passed[uint64(at - begin)], k << 32 | 64 * at
                waiting += 1
        if waiting >= BATCH or place == n_tried - 1:
            screen_picked(work, scratch, i, list_bits(words, bases, waiting, scratch.picked))
            waiting = 0


@inner
def _sieve_gathered(
    work: Work, scratch: Scratch, i: int, n_tried: int, tied: bool, begin: int, end: int
) -> None:
    """Screen the open children in the words ``range(begin, end)``, with a column for each."""
    table, a, spare = scratch.table, work.counts[i], scratch.table.shape[1] - GROUP
    height = _plan_squeeze(work.rows[i], scratch.plan)
    size, place, squeezed = _gather(work, scratch, height, begin, end), 0, 0
    while place < n_tried:
        k = scratch.tried[place]
        size, waiting = _thin(scratch, height, size, *_bound(work, k, a - work.counts[k])), 0
        if not size:
            return
        if place == squeezed:
            squeezed = min(place + GROUP, n_tried)
            for ahead in range(place, squeezed):
                column = spare + ahead % GROUP
                prefetch_row(work.rows, scratch.tried[ahead + GROUP])
                left = _squeeze(work.rows, scratch.tried[ahead], scratch.plan, height, table, column)
                table[0, uint64(column)] = left
        while place < squeezed and waiting < BATCH:
            k, column = scratch.tried[uint64(place)], spare + place % GROUP
            gain, slope, slack = _paired_bound(work, a, k, table[0, uint64(column)])
            for at in range(0, size, COLUMNS):
                found = reaching(table, scratch.errors, at, column, height, gain, slope, slack) & within(
                    0, 0, size - at
                )
                scratch.words[uint64(waiting)], scratch.bases[uint64(waiting)] = found, k << 32 | at
                waiting += found != 0
            place += 1
        _test_columns(
            work, scratch, i, tied, list_bits(scratch.words, scratch.bases, waiting, scratch.picked)
        )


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
def _gather(work: Work, scratch: Scratch, height: int, begin: int, end: int) -> int:
    """Give each open child in the words ``range(begin, end)`` a column, and return how many they are."""
    n, size, effects = len(work.first_with) - 2, 0, scratch.effects
    for word in range(begin, end):
        scratch.words[uint64(size)], scratch.bases[uint64(size)] = scratch.open[uint64(word)], 64 * word
        size += scratch.open[uint64(word)] != 0
    size = list_bits(scratch.words, scratch.bases, size, effects)
    for at in range(size):
        prefetch_row(work.rows, effects[at + AHEAD])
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
def _test_columns(work: Work, scratch: Scratch, i: int, tied: bool, size: int) -> None:
    """Test the picked columns whose effects have the parent too, and close those that it screens."""
    picked, columns, common = scratch.picked, scratch.columns, 0
    for place in range(size):
        k, column = picked[place] >> 32, picked[place] & LOW_HALF
        j = scratch.effects[uint64(column)]
        picked[place], columns[place] = k << 32 | j, column
        if tied:
            scratch.shared[place] = linked(work.given, work.start, j, k)
        else:
            scratch.shared[place] = (
                work.children[uint64(work.child_start[uint64(k)] + (j >> 6))] >> (j & 63) & 1
            )
    for place in range(size):
        picked[uint64(common)], columns[uint64(common)] = picked[place], columns[place]
        common += scratch.shared[place]
    if screen_picked(work, scratch, i, common):
        for place in range(common):  # `_thin` drops a column whose errors are negative
            scratch.errors[uint64(columns[place])] |= -scratch.shared[place] << COUNT_BITS
