"""One pass over all pairs of vertices that grades each pair that holds, without listing any.

A pair's grade is either the number of thresholds that it passes, or the strength of its p-value. Both depend
on its 2x2 table alone, and tables recur, so the grades are remembered.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from cchains_core.bits import Words, lowest
from cchains_core.method.build import count_tile, tile_rows
from cchains_core.method.hypergeometric import Floats, log_factorials, log_tail
from cchains_core.method.metrics import Rule, holds, least_joint
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import Progress, inner, kernel, silent, slices, spread

STRENGTHS = 10_000
"""The number of grades of p-values. The last is beyond what 20,000 samples can reach."""

_REMEMBERED = 1 << 16


@inner
def strength(log_p: float) -> int:
    """Return the grade of a p-value. Neighbouring grades differ by about 0.1% in ``log p``."""
    return int(1000 * math.log1p(-log_p))


@inner
def passes(tests: Numbers, place: int, n: int, a: int, b: int, ab: int) -> bool:
    """Return whether a table holds under one row of `rule_tests`."""
    return holds((tests[place, 0], tests[place, 1], tests[place, 2], tests[place, 3]), n, a, b, ab)


def rule_tests(rules: Sequence[Rule]) -> Numbers:
    """Return the rules as kernels take them, one in each row."""
    return np.array([rule.test for rule in rules], np.int64)


def count_arcs(
    vertices: VertexSet,
    matrices: Sequence[Words],
    rules: Sequence[Rule],
    *,
    by_strength: bool = False,
    progress: Progress = silent,
    threads: int | None = None,
) -> Numbers:
    """Count the pairs that hold under the first of the rising `rules`, by grade.

    Each of the `matrices` is rows with the counts of `vertices`. The result is indexed by the matrix, by
    whether the pair's counts are equal (an undirected edge), and by the `strength` or the last rule that the
    pair passes.
    """
    n, tests = vertices.n_samples, rule_tests(rules)
    tiles = np.stack([tile_rows(rows, n) for rows in matrices])
    shape = len(matrices), 2, STRENGTHS if by_strength else len(rules)
    fixed = tiles, vertices.counts, vertices.first_with, tests, by_strength, log_factorials(n)
    total = np.zeros(shape, np.int64)

    def count(span: tuple[int, int]) -> Numbers:
        found, memory = np.zeros(shape, np.int64), np.zeros(_REMEMBERED, np.int64)
        least, joint = np.empty(64, np.int64), np.empty(64, np.int64)
        _count(*fixed, found, memory, least, joint, *span)
        return found

    spans = slices(len(vertices), max(256, len(vertices) // 32))
    return sum(spread(count, spans, step="count pairs", progress=progress, threads=threads), total)


@kernel
def _grade(tests: Numbers, by_strength: bool, log_factorial: Floats, n: int, a: int, b: int, ab: int) -> int:
    if by_strength:
        # Equal rows are merged in the data, so they are no arc of a shuffle either.
        return 0 if ab == b else strength(log_tail(log_factorial, n, a, b, ab))
    low, high = 0, len(tests)
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if passes(tests, middle, n, a, b, ab) else (low, middle)
    return low


@kernel
def _count(
    tiles: Words,
    counts: Numbers,
    first_with: Numbers,
    tests: Numbers,
    by_strength: bool,
    log_factorial: Floats,
    found: Numbers,
    memory: Numbers,
    least: Numbers,
    joint: Numbers,
    low: int,
    high: int,
) -> None:
    n = len(first_with) - 2
    floor = tests[0, 0], tests[0, 1], tests[0, 2], tests[0, 3]
    while low < high:
        b = counts[low]
        end, needed = min(first_with[b + 1], high), 0
        for tile in range((end + 63) >> 6):
            causes = counts[64 * tile : min(64 * tile + 64, end)]
            for lane in range(len(causes)):
                if lane == 0 or causes[lane] != causes[lane - 1]:
                    needed = least_joint(floor, n, causes[lane], b, needed)
                least[lane] = needed
            for matrix in range(len(tiles)):
                rows, grades = tiles[matrix], found[matrix]
                for j in range(max(low, 64 * tile + 1), end):
                    count_tile(rows, tile, j, joint)
                    rest: Any = 0
                    for lane in range(64):
                        rest |= np.int64(joint[lane] >= least[lane]) << lane
                    if j < 64 * tile + 64:
                        rest &= ~(-1 << (j & 63))
                    while rest:
                        held = np.uint64(lowest(rest))
                        rest &= rest - 1
                        a, ab = causes[held], joint[held]
                        # A slot holds a table in its high bits and that table's grade in the low 16.
                        table, slot = b << 30 | a << 15 | ab, np.uint64((a * 1021 + ab) & (_REMEMBERED - 1))
                        if memory[slot] >> 16 != table:
                            memory[slot] = table << 16 | _grade(
                                tests, by_strength, log_factorial, n, a, b, ab
                            )
                        grades[np.uint64(a == b), np.uint64(memory[slot] & 0xFFFF)] += 1
        low = end
