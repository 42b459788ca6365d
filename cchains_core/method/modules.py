"""Modules: groups of rows that nearly agree among the tumours. They widen the merging of identical rows."""

import numpy as np
from numpy.typing import NDArray

from cchains_core.bits import ONE, Words, lowest, pack, together
from cchains_core.memory import require_memory
from cchains_core.method.hypergeometric import beyond_chance
from cchains_core.method.metrics import LeastTable, Rule, least_table
from cchains_core.parallel import kernel, slices, spread

LEAST_ROWS = 5
CHANCE_LOOK_ALIKES = 0.1  # the most that chance may give a row, on average

Numbers = NDArray[np.int64]


def find_modules(matrix: NDArray[np.bool_], likeness: float) -> list[Numbers]:
    """Return the rows of each module of a 0/1 matrix, largest module first, and in each its hub first.

    Two rows are alike when their correlation is above `likeness` and Fisher's test puts it beyond chance, so
    few tumours ask for a closer match. The row with the most free look-alikes is a hub, and takes them as its
    module. That repeats while it gives `LEAST_ROWS` rows. Ties go to the earlier row.

    >>> find_modules(np.array([[0, 1] * 10] * 5 + [[1, 1, 0, 0] * 5], bool), 0.6)
    [array([0, 1, 2, 3, 4])]
    """
    size, n = matrix.shape
    if size < LEAST_ROWS:
        return []
    require_memory(size**2 // 8, f"Finding modules among {size:,} rows")
    counts = np.count_nonzero(matrix, axis=1)
    order = np.argsort(counts, kind="stable")
    rows, counts = pack(matrix[order]), counts[order]
    rule, level = Rule("r", likeness), CHANCE_LOOK_ALIKES / size
    least = least_table(n, counts, lambda a, b: beyond_chance(n, a, b, rule.least_joints(n, a, b), level))
    alike = np.zeros((size, -(-size // 64)), np.int64)
    spread(lambda span: _mark_rarer(rows, counts, least, alike, *span), slices(size, 256))
    free = np.zeros(size, np.int64)
    _mirror(alike, free)

    modules, members = [], np.empty(size, np.int64)
    while free.max() >= LEAST_ROWS - 1:
        best = np.flatnonzero(free == free.max())
        modules.append(order[members[: _take(alike, free, best[np.argmin(order[best])], members)]])
    return modules


@kernel
def _mark_rarer(rows: Words, counts: Numbers, least: LeastTable, alike: Words, low: int, high: int) -> None:
    """Mark the earlier look-alikes of the rows in ``range(low, high)``. The counts rise."""
    for i in range(high):
        for j in range(max(low, i + 1), high):
            needed = least[counts[j], counts[i]]
            if needed <= counts[i] and together(rows, i, j, j) >= needed:
                alike[j, i >> 6] |= ONE << (i & 63)


@kernel
def _mirror(alike: Words, free: Numbers) -> None:
    """Mark the later look-alikes too, and count each row's in `free`."""
    for j in range(len(alike)):
        for word in range((j + 63) >> 6):
            rest = alike[j, word]
            while rest:
                i = 64 * word + lowest(rest)
                rest ^= ONE << (i & 63)
                alike[i, j >> 6] |= ONE << (j & 63)
                free[i] += 1
                free[j] += 1


@kernel
def _take(alike: Words, free: Numbers, hub: int, members: Numbers) -> int:
    """List the hub and its free look-alikes in `members`, with `free` below 0. Return their number."""
    members[0], free[hub], size, place = hub, -1, 1, 0
    while place < size:
        for word in range(alike.shape[1]):
            rest = alike[members[place], word]
            while rest:
                row = 64 * word + lowest(rest)
                rest ^= ONE << (row & 63)
                free[row] -= 1
                if place == 0 and free[row] >= 0:
                    members[size], free[row] = row, -1
                    size += 1
        place += 1
    return size
