"""Counting the arcs that the build stage would give, by threshold or by strength, without listing any.

An arc's *grade* is either the last threshold that it passes, or the strength of its p-value. Both depend on
its 2x2 tables alone, and tables recur, so the grades are remembered.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from cchains_core.bits import Words, count_tile, lowest, pack, tile_rows, together
from cchains_core.method.build import least_with_cancer
from cchains_core.method.graph import Graph
from cchains_core.method.hypergeometric import Floats, log_factorials, log_tail
from cchains_core.method.metrics import LeastTable, Rule, holds, ratio
from cchains_core.method.mutation_arcs import link_mutations, sureness_scopes
from cchains_core.method.vertices import Numbers, VertexSet, count_bits
from cchains_core.parallel import Progress, inner, kernel, silent, slices, spread

STRENGTHS = 10_000
"""The number of grades of p-values. The last is beyond what 20,000 samples can reach."""

_REMEMBERED = 1 << 16


class _Tumours(NamedTuple):
    """Each matrix among the `n` tumours alone, and the least joint counts there that make an arc sure."""

    rows: Words
    counts: Numbers
    least: LeastTable
    least_with_cancer: Numbers
    n: int
    cancer: int


@inner
def strength(log_p: Any) -> Any:
    """Return the grade of a p-value. Neighbouring grades differ by about 0.1% in ``log p``."""
    return np.int64(1000 * np.log1p(-log_p))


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
    """Count by grade the links that the first of the `rules` builds. They differ in rising thresholds alone.

    Each of the `matrices` is rows with the counts of `vertices`. The result is indexed by the matrix, by
    whether the link is undirected, and by its `strength` or the last rule that builds it.
    """
    n, rule = vertices.n_samples, rules[0]
    apart = vertices.is_mutation & bool(rule.confidence)  # their arcs have a test of their own
    tiles = np.stack([tile_rows(rows * ~apart[:, None], n) for rows in matrices])
    built = tiles, vertices.counts, vertices.first_with, rule.least_table(n, vertices.counts)
    fixed = *built, _among_tumours(vertices, matrices, rule), *_grading(n, rules, by_strength)
    shape = len(matrices), 2, STRENGTHS if by_strength else len(rules)

    def count(span: tuple[int, int]) -> Numbers:
        found, memory = np.zeros(shape, np.int64), np.zeros(_REMEMBERED, np.int64)
        _count(*fixed, found, memory, np.empty((2, 64), np.int64), span[0], span[1])
        return found

    spans = slices(len(vertices), max(256, len(vertices) // 32))
    total = np.sum(spread(count, spans, step="count pairs", progress=progress, threads=threads), axis=0)
    if apart.any():
        _count_at_mutations(vertices, matrices, [each.for_mutations for each in rules], by_strength, total)
    return total


def _grading(n: int, rules: Sequence[Rule], by_strength: bool) -> tuple[Numbers, bool, Floats, float, Floats]:
    """Return what `_grade` needs for tables of `n` samples."""
    confidence = rules[0].confidence
    sure_shares = np.zeros((n + 1) * (n + 2) // 2 if confidence and len(rules) > 1 else 0)
    return rule_tests(rules), by_strength, log_factorials(n), 1 - confidence, sure_shares


def _count_at_mutations(
    vertices: VertexSet, matrices: Sequence[Words], rules: Sequence[Rule], by_strength: bool, total: Numbers
) -> None:
    """Add the links between genes that have a mutation at one end. They are few, so they are listed."""
    scopes = list(sureness_scopes(vertices, mutation=True).values())
    if by_strength:  # a p-value is of all the samples
        del scopes[1:]
    gradings = [_grading(int(scope.sum()), rules, by_strength) for scope in scopes]
    for rows, found in zip(matrices, total, strict=True):
        graph = Graph.from_arcs(replace(vertices, rows=rows), [], [])
        link_mutations(graph, rules[0], threads=1)
        i, j = graph.arcs()
        undirected, grades = graph.has(j, i), np.full(len(i), STRENGTHS)
        for scope, grading in zip(scopes, gradings, strict=True):
            joint = replace(vertices, rows=rows & pack(scope[None])).joint
            _lower_grades(*grading, joint(i, i), joint(j, j), joint(i, j), grades)
        once = ~undirected | (i < j)
        np.add.at(found, (undirected[once].astype(int), grades[once]), 1)


def _among_tumours(vertices: VertexSet, matrices: Sequence[Words], rule: Rule) -> _Tumours | None:
    if not rule.confidence or (cancer := vertices.cancer) is None:
        return None
    rows, n = np.stack([rows & rows[cancer] for rows in matrices]), int(vertices.counts[cancer])
    counts = count_bits(rows)
    return _Tumours(rows, counts, rule.least_table(n, counts), least_with_cancer(vertices, rule), n, cancer)


@kernel
def _sure_share(log_factorial: Floats, doubt: float, a: int, ab: int) -> float:
    """Return the lower Clopper-Pearson bound of ``ab / a``, by Newton's method on the binomial tail's log."""
    share, step = ab / (a + 1), 1.0
    log_ways = log_factorial[a] - log_factorial[ab] - log_factorial[a - ab]
    while abs(step) > 1e-8:
        term, total, k = 1.0, 1.0, ab
        while term > 1e-16:
            term *= (a - k) * share / ((k + 1) * (1 - share))
            total += term
            k += 1
        tail = log_ways + ab * math.log(share) + (a - ab) * math.log1p(-share) + math.log(total)
        step = (math.log(doubt * (1 - 1e-9)) - tail) * total / ab  # as in the build, a tie is not sure
        share *= math.exp(step)
    return share


@inner
def _last_sure(
    tests: Numbers, log_factorial: Floats, doubt: float, shares: Floats, n: int, a: int, b: int, ab: int
) -> int:
    """Return the last of the `tests` that a table surely passes. `shares` remembers each `_sure_share`."""
    slot, low, high = a * (a + 1) // 2 + ab, 0, len(tests)
    if not shares[slot]:
        shares[slot] = _sure_share(log_factorial, doubt, a, ab)
    above, below = ratio(tests[0, 0], float(n), float(a), float(b), a * shares[slot])
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if above * tests[middle, 2] > tests[middle, 1] * below else (low, middle)
    return low


@kernel
def _grade(
    tests: Numbers, by_strength: bool, log_factorial: Floats, doubt: float, shares: Floats,
    a: int, b: int, ab: int,
) -> int:  # fmt: skip
    n, low, high = len(log_factorial) - 1, 0, len(tests)
    if by_strength:
        # Equal rows are merged in the data, so they are no arc of a shuffle either.
        return 0 if ab == b else strength(log_tail(log_factorial, n, a, b, ab))
    if len(shares):
        return _last_sure(tests, log_factorial, doubt, shares, n, a, b, ab)
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if passes(tests, middle, n, a, b, ab) else (low, middle)
    return low


@kernel
def _lower_grades(
    tests: Numbers, by_strength: bool, log_factorial: Floats, doubt: float, shares: Floats,
    a: Numbers, b: Numbers, ab: Numbers, grades: Numbers,
) -> None:  # fmt: skip
    for k in range(len(grades)):
        grades[k] = min(
            grades[k], _grade(tests, by_strength, log_factorial, doubt, shares, a[k], b[k], ab[k])
        )


@kernel
def _count(
    tiles: Words, counts: Numbers, first_with: Numbers, table: LeastTable, tumours: _Tumours | None,
    tests: Numbers, by_strength: bool, log_factorial: Floats, doubt: float, shares: Floats,
    found: Numbers, memory: Numbers, lanes: Numbers, low: int, high: int,
) -> None:  # fmt: skip
    least, joint = lanes[0], lanes[1]
    if tumours is not None:
        for matrix in range(len(tiles)):
            for j in range(low, high):
                a, b, ab = min(counts[j], tumours.n), max(counts[j], tumours.n), tumours.counts[matrix, j]
                if j != tumours.cancer and ab >= tumours.least_with_cancer[j]:
                    grade = _grade(tests, by_strength, log_factorial, doubt, shares[:0], a, b, ab)
                    found[matrix, int(a == b), grade] += 1
    while low < high:
        b = counts[low]
        end = min(first_with[b + 1], high)
        for tile in range((end + 63) >> 6):
            causes = counts[64 * tile : min(64 * tile + 64, end)]
            for lane in range(len(causes)):
                least[lane] = table[b, causes[lane]]
            for matrix in range(len(tiles)):
                rows, grades = tiles[matrix], found[matrix]
                if tumours is not None:
                    in_tumours, totals = tumours.rows[matrix], tumours.counts[matrix]
                for j in range(max(low, 64 * tile + 1), end):
                    count_tile(rows, tile, j, joint)
                    rest: Any = 0
                    for lane in range(64):
                        rest |= np.int64(joint[lane] >= least[lane]) << lane
                    if j < 64 * tile + 64:
                        rest &= ~(-1 << (j & 63))
                    while rest:
                        held = lowest(rest)
                        rest &= rest - 1
                        i, a, ab = 64 * tile + held, causes[np.uint64(held)], joint[np.uint64(held)]
                        undirected, most = a == b, STRENGTHS
                        if tumours is not None:
                            x, y, xy = totals[i], totals[j], together(in_tumours, i, j, j)
                            if undirected:  # the tumours may say which is the rarer
                                x, y, undirected = min(x, y), max(x, y), x == y
                            if x > y or xy < tumours.least[y, x] or tumours.cancer in (i, j):
                                continue
                            if len(shares):
                                most = _last_sure(tests, log_factorial, doubt, shares, tumours.n, x, y, xy)
                        # A slot holds a table in its high bits and that table's grade in the low 16.
                        key, slot = b << 30 | a << 15 | ab, np.uint64((a * 1021 + ab) & (_REMEMBERED - 1))
                        if memory[slot] >> 16 != key:
                            grade = _grade(tests, by_strength, log_factorial, doubt, shares, a, b, ab)
                            memory[slot] = key << 16 | grade
                        grades[np.uint64(undirected), np.uint64(min(memory[slot] & 0xFFFF, most))] += 1
        low = end
