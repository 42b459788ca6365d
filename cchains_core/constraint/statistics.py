"""Conditional independence tests, run in batches: G-squared on discrete data, Fisher's z on continuous."""

from functools import lru_cache
from typing import Literal, Protocol

import numpy as np
import scipy  # which loads scipy.special on first use, so that runs on the oracle start sooner
from numpy.typing import NDArray

from cchains_core.bits import Words, ones, pack
from cchains_core.memory import require_memory
from cchains_core.parallel import inner, kernel, spread

Statistic = Literal["g-squared", "fisher-z"]
Floats = NDArray[np.float64]
Codes = NDArray[np.uint8]
Numbers = NDArray[np.intp]
Batch = NDArray[np.intp]
"""One test in each row: the two variables, then those held fixed."""

ROWS_PER_DEGREE = 5
"""G-squared is not trusted with fewer rows than this for each degree of freedom of the full table."""
COLLINEAR = 1e-10
"""A variable with less than this share of its variance left is fixed by the others."""
_FEW_CELLS = 250
_ROWS_PER_TASK = 20_000_000


class BatchTest(Protocol):
    """A statistic prepared on some groups of samples, each with variables in rows and samples in columns.

    Samples are compared only within their group, and the evidence of all groups is added up.
    """

    depth: int
    """No test that holds more variables fixed can be answered."""
    cost: int
    """The work in one test, in rows visited."""

    def p_values(self, questions: Batch) -> Floats:
        """Return a p-value for each question, or NaN where the data cannot tell."""


def prepare(statistic: Statistic, *groups: Floats) -> BatchTest:
    """Return the named test on these groups, in which discrete states are numbered from 0."""
    return GSquared(*groups) if statistic == "g-squared" else FisherZ(*groups)


class GSquared:
    """The likelihood-ratio test. States that a stratum lacks add no degrees of freedom.

    With no degrees left, as when the fixed variables determine one of the pair, there is no answer. Calling
    that independence would delete true edges.
    """

    def __init__(self, *groups: Floats) -> None:
        self._groups = []
        self.depth = self.cost = 0
        for values in groups:
            codes = np.ascontiguousarray(values, dtype=np.uint8)
            states, rows = codes.max(axis=1).astype(np.intp) + 1, codes.shape[1]
            # One bit set of samples for each state of each variable.
            planes = np.vstack(
                [pack(row == np.arange(row.max() + 1, dtype=np.uint8)[:, None]) for row in codes]
            )
            self._groups.append((codes, planes, np.append(0, states.cumsum()), _xlogx(rows)))
            fitting = np.log(np.sort(states)).cumsum() <= np.log(rows / ROWS_PER_DEGREE)
            self.depth = max(self.depth, int(fitting.sum()))
            self.cost += rows

    def p_values(self, questions: Batch) -> Floats:
        tasks = 1 + len(questions) * self.cost // _ROWS_PER_TASK
        counted = (
            spread(self._count, np.array_split(questions, tasks)) if tasks > 1 else [self._count(questions)]
        )
        statistic, degrees = np.concatenate(counted).T
        # SciPy's releases differ on what no degrees of freedom give, so that case is never passed to it.
        p_values = scipy.special.chdtrc(np.maximum(degrees, 1), np.maximum(statistic, 0))
        return np.where(degrees > 0, p_values, np.nan)

    def _count(self, questions: Batch) -> Floats:
        results = np.zeros((len(questions), 2))
        for group in self._groups:
            _g_squared(*group, questions, results)
        return results


@lru_cache(maxsize=4)
def _xlogx(rows: int) -> Floats:
    counts = np.arange(rows + 1.0)
    return scipy.special.xlogy(counts, counts)


@kernel
def _g_squared(
    codes: Codes, planes: Words, starts: Numbers, xlogx: Floats, questions: Batch, results: Floats
) -> None:
    """Add each question's statistic and degrees of freedom to `results`."""
    for number in range(len(questions)):
        question, cells = questions[number], 1.0
        for variable in question:
            cells *= starts[variable + 1] - starts[variable]
        x_states = starts[question[0] + 1] - starts[question[0]]
        y_states = starts[question[1] + 1] - starts[question[1]]
        strata = cells / (x_states * y_states)
        if 0 < ROWS_PER_DEGREE * (x_states - 1) * (y_states - 1) * strata <= codes.shape[1]:
            counts = np.zeros(int(cells), np.intp)
            if cells <= _FEW_CELLS:
                _count_bits(planes, starts, question, counts)
            else:
                _count_rows(codes, starts, question, counts)
            statistic, degrees = _score(counts, x_states, y_states, xlogx)
            results[number, 0] += statistic
            results[number, 1] += degrees


@inner
def _count_bits(planes: Words, starts: Numbers, question: Numbers, counts: Numbers) -> None:
    """Fill a table cell by cell, 64 samples at a step. The question's first variable varies fastest."""
    stratum = np.empty(planes.shape[1], np.int64)
    cell = number = 0
    while cell < len(counts):
        for word in range(len(stratum)):
            stratum[word] = -1
        rest = number
        for place in range(2, len(question)):
            start = starts[question[place]]
            states = starts[question[place] + 1] - start
            plane = planes[start + rest % states]
            for word in range(len(stratum)):
                stratum[word] &= plane[word]
            rest //= states
        for y in range(starts[question[1]], starts[question[1] + 1]):
            for x in range(starts[question[0]], starts[question[0] + 1]):
                x_plane, y_plane, count = planes[x], planes[y], 0
                for word in range(len(stratum)):
                    count += ones(stratum[word] & x_plane[word] & y_plane[word])
                counts[cell] = count
                cell += 1
        number += 1


@inner
def _count_rows(codes: Codes, starts: Numbers, question: Numbers, counts: Numbers) -> None:
    """Fill the same table sample by sample, which is quicker when it has many cells."""
    cell_of = np.zeros(codes.shape[1], np.uint32)
    cells = 1
    for variable in question:
        column, stride = codes[variable], np.uint32(cells)
        for row in range(len(cell_of)):
            cell_of[row] += column[row] * stride
        cells *= starts[variable + 1] - starts[variable]
    for cell in cell_of:
        counts[cell] += 1


@inner
def _score(counts: Numbers, x_states: int, y_states: int, xlogx: Floats) -> tuple[float, int]:
    """Return a table's statistic and degrees of freedom, summed over its strata."""
    gain, degrees = 0.0, 0
    for first in range(0, len(counts), x_states * y_states):
        total = x_seen = y_seen = 0
        for y in range(y_states):
            margin = 0
            for x in range(x_states):
                margin += counts[first + y * x_states + x]
                gain += xlogx[counts[first + y * x_states + x]]
            gain -= xlogx[margin]
            y_seen += margin > 0
            total += margin
        for x in range(x_states):
            margin = 0
            for y in range(y_states):
                margin += counts[first + y * x_states + x]
            gain -= xlogx[margin]
            x_seen += margin > 0
        if total:
            gain += xlogx[total]
            degrees += (x_seen - 1) * (y_seen - 1)
    return 2 * gain, degrees


class FisherZ:
    """The test of a zero partial correlation. It assumes linear effects and normal noise."""

    def __init__(self, *groups: Floats) -> None:
        require_memory(
            8 * len(groups) * len(groups[0]) ** 2, "The test", "use fewer variables or experiments"
        )
        self._groups = [(_correlations(values), values.shape[1]) for values in groups]
        self.depth = max(rows for _, rows in self._groups) - 4
        self.cost = 1_000 * len(groups)

    def p_values(self, questions: Batch) -> Floats:
        total, weight = np.zeros((2, len(questions)))
        for correlations, rows in self._groups:
            if (degrees := rows - questions.shape[1] - 1) > 0:
                z = np.arctanh(_partial_correlations(correlations, questions))
                total += degrees * np.nan_to_num(z)
                weight += degrees * ~np.isnan(z)
        return np.where(
            weight > 0, scipy.special.erfc(abs(total) / np.sqrt(2 * np.maximum(weight, 1))), np.nan
        )


def _correlations(values: Floats) -> Floats:
    centred = values - values.mean(axis=1, keepdims=True)
    centred[np.ptp(values, axis=1) == 0] = 0
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    centred /= np.where(lengths > 0, lengths, 1)
    return centred @ centred.T


def _partial_correlations(correlations: Floats, questions: Batch) -> Floats:
    left = correlations[questions[:, :, None], questions[:, None, :]]
    while left.shape[1] > 2:  # regress out the last variable, unless the others have fixed it
        column, variance = left[:, :-1, -1:], left[:, -1:, -1:]
        slopes = column / np.where(variance > COLLINEAR, variance, np.inf)
        left = left[:, :-1, :-1] - slopes * column.transpose(0, 2, 1)
    variances = left.diagonal(axis1=1, axis2=2)
    scale = np.sqrt(np.where(variances > COLLINEAR, variances, np.nan).prod(axis=1))
    return np.clip(left[:, 0, 1] / scale, 1e-15 - 1, 1 - 1e-15)
