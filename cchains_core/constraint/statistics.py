"""Conditional independence tests, run in batches: G-squared on discrete data, Fisher's z on continuous."""

from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import special

from cchains_core.parallel import kernel, spread

Statistic = Literal["g-squared", "fisher-z"]
Floats = NDArray[np.float64]
Questions = NDArray[np.intp]
"""One test in each row: the two variables, then those held fixed."""

ROWS_PER_DEGREE = 5
"""G-squared is not trusted with fewer rows than this for each degree of freedom of the full table."""
COLLINEAR = 1e-10
"""A variable with less than this share of its variance left is fixed by the others."""
_CELLS_PER_TASK = 4_000_000


class Test(Protocol):
    """A statistic prepared on one table, with variables in rows and samples in columns."""

    depth: int
    """No test that holds more variables fixed can be answered."""
    cost: int
    """The work in one test, in rows visited."""

    def p_values(self, questions: Questions) -> Floats:
        """Return a p-value for each question, or NaN where the data cannot tell."""


def prepare(statistic: Statistic, values: Floats) -> Test:
    """Return the named test on `values`, in which discrete states are numbered from 0."""
    return GSquared(values) if statistic == "g-squared" else FisherZ(values)


class GSquared:
    """The likelihood-ratio test. States that a stratum lacks add no degrees of freedom.

    With no degrees left, as when the fixed variables determine one of the pair, there is no answer. Calling
    that independence would delete true edges.
    """

    def __init__(self, values: Floats) -> None:
        self._codes = np.ascontiguousarray(values, dtype=np.uint8)
        self._states = self._codes.max(axis=1).astype(np.intp) + 1
        rows = self._codes.shape[1]
        counts = np.arange(rows + 1.0)
        self._xlogx = special.xlogy(counts, counts)
        self.depth = int((np.log(np.sort(self._states)).cumsum() <= np.log(rows / ROWS_PER_DEGREE)).sum())
        self.cost = rows

    def p_values(self, questions: Questions) -> Floats:
        tasks = np.array_split(questions, 1 + len(questions) * self.cost // _CELLS_PER_TASK)
        statistic, degrees = np.concatenate(spread(self._count, tasks)).T
        return special.chdtrc(np.where(degrees > 0, degrees, np.nan), np.maximum(statistic, 0))

    def _count(self, questions: Questions) -> Floats:
        results = np.zeros((len(questions), 2))
        _g_squared(self._codes, self._states, self._xlogx, questions, results)
        return results


@kernel
def _g_squared(
    codes: NDArray[np.uint8], states: NDArray[np.intp], xlogx: Floats, questions: Questions, results: Floats
) -> None:
    """Write each question's statistic and degrees of freedom into `results`."""
    rows = codes.shape[1]
    cell_of = np.empty(rows, np.uint32)
    for question in range(len(questions)):
        x_states, y_states = states[questions[question, 0]], states[questions[question, 1]]
        strata = 1.0
        for place in range(2, questions.shape[1]):
            strata *= states[questions[question, place]]
        if not 0 < ROWS_PER_DEGREE * (x_states - 1) * (y_states - 1) * strata <= rows:
            continue
        cells = 1
        for row in range(rows):
            cell_of[row] = 0
        for place in range(questions.shape[1]):
            column, stride = codes[questions[question, place]], np.uint32(cells)
            for row in range(rows):
                cell_of[row] += column[row] * stride
            cells *= states[questions[question, place]]
        counts = np.zeros(cells, np.uint32)
        for row in range(rows):
            counts[cell_of[row]] += 1

        for first in range(0, cells, x_states * y_states):
            total = x_seen = y_seen = 0
            gain = 0.0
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
                results[question, 0] += 2 * (gain + xlogx[total])
                results[question, 1] += (x_seen - 1) * (y_seen - 1)


class FisherZ:
    """The test of a zero partial correlation. It assumes linear effects and normal noise."""

    cost = 1_000

    def __init__(self, values: Floats) -> None:
        self._rows = values.shape[1]
        self.depth = self._rows - 4
        centred = values - values.mean(axis=1, keepdims=True)
        centred[np.ptp(values, axis=1) == 0] = 0
        lengths = np.linalg.norm(centred, axis=1, keepdims=True)
        centred /= np.where(lengths > 0, lengths, 1)
        self._correlations = centred @ centred.T

    def p_values(self, questions: Questions) -> Floats:
        left = self._correlations[questions[:, :, None], questions[:, None, :]]
        while left.shape[1] > 2:  # regress out the last variable, unless the others have fixed it
            column, variance = left[:, :-1, -1:], left[:, -1:, -1:]
            slopes = column / np.where(variance > COLLINEAR, variance, np.inf)
            left = left[:, :-1, :-1] - slopes * column.transpose(0, 2, 1)
        variances = left.diagonal(axis1=1, axis2=2)
        degrees = self._rows - questions.shape[1] - 1
        scale = np.sqrt(np.where(variances > COLLINEAR, variances, np.nan).prod(axis=1))
        correlation = np.minimum(abs(left[:, 0, 1]) / scale, 1 - 1e-15)
        return special.erfc(np.arctanh(correlation) * (np.sqrt(degrees / 2) if degrees > 0 else np.nan))
