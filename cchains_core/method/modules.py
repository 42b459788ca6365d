"""Modules: groups of rows that nearly agree among the tumours. They widen the merging of identical rows."""

import numpy as np

from cchains_core.bits import ONE, Words, lowest, pack
from cchains_core.cohort.alterations import Alterations
from cchains_core.memory import require_memory
from cchains_core.method.adjacency import transpose
from cchains_core.method.build import link_pairs
from cchains_core.method.hypergeometric import beyond_chance
from cchains_core.method.metrics import Rule, least_table
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import kernel

LEAST_ROWS = 5
CHANCE_LOOK_ALIKES = 0.1  # the most that chance may give a row, on average


def find_modules(alterations: Alterations, rows: Numbers) -> list[Numbers]:
    """Return the modules among some `rows`, largest first, and in each its hub first.

    Two rows are alike when their correlation among the tumours is above the likeness, and Fisher's test puts
    it beyond chance, so few tumours ask for a closer match. The row with the most free look-alikes is a hub,
    and takes them as its module. That repeats while it gives `LEAST_ROWS` rows. Ties go by the order given.
    """
    if (size := len(rows)) < LEAST_ROWS:
        return []
    require_memory(size**2 // 8, f"Finding modules among {size:,} rows")
    matrix = alterations.matrix[rows].compress(alterations.counts_as_tumour, axis=1)
    n, counts = matrix.shape[1], np.count_nonzero(matrix, axis=1)
    order = np.argsort(counts, kind="stable")
    each_row = VertexSet(
        alterations=alterations,
        all_alterations=alterations,
        rows=pack(np.pad(matrix[order], ((0, 0), (0, len(alterations.columns) - n)))),
        counts=counts[order],
        names=("",) * size,
        naming_rows=rows[order],
        of_row=np.empty(0, np.int64),
    )
    rule, level = Rule("r", alterations.settings.likeness), CHANCE_LOOK_ALIKES / size
    least = least_table(n, counts, lambda a, b: beyond_chance(n, a, b, rule.least_joints(n, a, b), level))
    alike = link_pairs(each_row, least)
    commoner = transpose(each_row, alike.words, alike.start, None)
    tied = np.bincount(alike.ties()[0], minlength=size)  # these are both parents and children
    free = alike.in_degree + alike.out_degree - tied

    modules, members = [], np.empty(size, np.int64)
    first = each_row.first_with[each_row.counts] >> 6
    while free.max() >= LEAST_ROWS - 1:
        best = np.flatnonzero(free == free.max())
        taken = _take(alike.words, alike.start, *commoner, first, free, best[np.argmin(order[best])], members)
        modules.append(rows[order[members[:taken]]])
    return modules


@kernel
def _take(
    parents: Words, start: Numbers, children: Words, child_start: Numbers, first: Numbers,
    free: Numbers, hub: int, members: Numbers,
) -> int:  # fmt: skip
    """List the hub and its free look-alikes in `members`, with `free` below 0. Return their number.

    A row's look-alikes are its parents and its children, whose words begin at `first`.
    """
    members[0], free[hub], size, place = hub, -1, 1, 0
    while place < size:
        v = members[place]
        for word in range((len(free) + 63) >> 6):
            rest = parents[start[v] + word] if start[v] + word < start[v + 1] else 0
            rest |= children[child_start[v] + word] if word >= first[v] else 0
            while rest:
                row = 64 * word + lowest(rest)
                rest ^= ONE << (row & 63)
                free[row] -= 1
                if place == 0 and free[row] >= 0:
                    members[size], free[row] = row, -1
                    size += 1
        place += 1
    return size
