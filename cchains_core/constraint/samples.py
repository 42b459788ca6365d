"""Independence answers from samples: a table of observations, with or without rows from experiments."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, filterfalse, islice

import numpy as np
import pandas as pd

from cchains_core.constraint.columns import MIN_ROWS, encode, labelled, uninformative
from cchains_core.constraint.design import OBSERVED, Condition
from cchains_core.constraint.sets import Pair, members, set_of
from cchains_core.constraint.source import ALPHA, Effort, Pools, Source
from cchains_core.constraint.statistics import Floats, Statistic, prepare
from cchains_core.errors import InputError

MAX_TESTS = 3_000_000
MAX_ROWS_VISITED = 20_000_000_000
MIN_EXPERIMENT_ROWS = 5
_ROWS_PER_BATCH = 100_000_000


class Samples(Source):
    """Statistical tests on a table.

    Parameters
    ----------
    table
        Samples in rows and variables in columns. Constant and duplicate columns are refused, since they
        make true edges vanish; `informative` removes them.
    conditions
        The experiment behind each row, as `split_design` gives it. By default all rows are observations.
        The search for edges reads only the observations.
    statistic
        By default Fisher's z if any column has over ten different numbers, and otherwise G-squared.
    alpha
        The significance level of every test.
    """

    _remedy = "leave it out"

    def __init__(
        self,
        table: pd.DataFrame,
        conditions: Sequence[Condition] | None = None,
        *,
        statistic: Statistic | None = None,
        alpha: float = ALPHA,
    ) -> None:
        table = labelled(table)
        super().__init__(table.columns, alpha)
        values, self.statistic = encode(table, statistic)
        self._arms: dict[int, list[Floats]] = {}
        if conditions is not None:
            values = self._set_experiments_aside(values, conditions)
        self.rows = values.shape[1]
        if self.rows < MIN_ROWS:
            raise InputError(
                f"The table has {self.rows} rows without an intervention; the tests need {MIN_ROWS} or more."
            )
        for fault in uninformative(list(self.names), values, self.statistic).values():
            where = " in the rows without an intervention" * bool(self._arms)
            raise InputError(f"{fault}{where}, so no test can place it; {self._remedy}.")
        self.intervenable = sum(targets for targets in self._arms if targets.bit_count() == 1)
        self._arms[0] = [values]
        self._test = prepare(self.statistic, values)
        self.test_limit = min(MAX_TESTS, MAX_ROWS_VISITED // self._test.cost)

    def separators(self, pools: Pools, sizes: range, effort: Effort, tried: Pools) -> dict[Pair, int]:
        """Of the smallest separating sets, take the one with the highest p-value: names then play no part."""
        found: dict[Pair, tuple[float, int]] = {}
        for size in sizes:
            left = {pair: choices for pair, choices in pools.items() if pair not in found}
            total = sum(math.comb(pool.bit_count(), size) for choices in left.values() for pool in choices)
            if not total or size > self._test.depth:
                effort.unanswered += len(left) * bool(total)
                break
            effort.spend(total)
            questions, done = _questions(left, size, tried), 0
            while batch := list(islice(questions, 1 + min(50_000, _ROWS_PER_BATCH // self._test.cost))):
                effort.progress(f"Depth {size}", done / total)
                done += len(batch)
                p_values = self._test.p_values(np.array(batch))
                effort.unanswered += int(np.isnan(p_values).sum())
                passed = np.flatnonzero(p_values > self.alpha)
                for index, p_value in zip(passed.tolist(), p_values[passed].tolist(), strict=True):
                    x, y, *given = batch[index]
                    if (x, y) not in found or p_value > found[x, y][0]:
                        found[x, y] = p_value, set_of(given)
        return {pair: separator for pair, (_, separator) in found.items()}

    def probe(self, x: int, y: int, given: int = 0, clamped: int = 0) -> float:
        """Compare each experiment on `x` with its control, since two reagents may push opposite ways."""
        variables = [y, *members(given | clamped)]
        question = np.arange(len(variables) + 1)[None]
        control = np.hstack([arm[variables] for arm in self._control(clamped)])
        p_values = []
        for arm in self._treated(x, clamped):
            treated = np.arange(control.shape[1] + arm.shape[1]) >= control.shape[1]
            values = np.vstack([treated, np.hstack([control, arm[variables]])])
            p_values.append(prepare(self.statistic, values).p_values(question)[0])
        return float(np.minimum(np.fmin.reduce(p_values) * len(p_values), 1))

    def clampable(self, x: int, y: int, wanted: int) -> int:
        usable = [held for held in self._arms if not held & (1 << x | 1 << y) and held | 1 << x in self._arms]
        return max(usable, key=lambda held: ((held & wanted).bit_count(), -held.bit_count(), -held))

    def _control(self, clamped: int) -> list[Floats]:
        return self._arms[clamped]

    def _treated(self, x: int, clamped: int) -> list[Floats]:
        return self._arms[clamped | 1 << x]

    def _set_experiments_aside(self, values: Floats, conditions: Sequence[Condition]) -> Floats:
        """Keep each experiment's rows under its set of targets, and return the rows of observations."""
        if len(conditions) != values.shape[1]:
            raise InputError(f"The {values.shape[1]:,} rows need one condition each.")
        rows: dict[Condition, list[int]] = {}
        for row, condition in enumerate(conditions):
            rows.setdefault(condition, []).append(row)
        for condition in sorted(rows.keys() - {OBSERVED}):
            targets = self.set_named(condition.targets, "intervene on")
            if len(rows[condition]) < MIN_EXPERIMENT_ROWS:
                raise InputError(
                    f"Experiment {condition.label!r} has {len(rows[condition])} rows; "
                    f"give it {MIN_EXPERIMENT_ROWS} or more, or leave it out."
                )
            self._arms.setdefault(targets, []).append(values[:, rows[condition]])
        return values[:, rows.get(OBSERVED, [])]


def _questions(pools: Pools, size: int, tried: Pools) -> Iterator[tuple[int, ...]]:
    """Yield each pair with each new subset of its pools, once."""
    for pair, choices in pools.items():
        if not size:
            yield pair
            continue
        covered = [frozenset(members(pool)) for pool in tried.get(pair, ())]
        for pool in choices:
            variables = list(members(pool))
            subsets: Iterator[tuple[int, ...]] = combinations(variables, size)
            for earlier in covered:
                subsets = filterfalse(earlier.issuperset, subsets)
            yield from map(pair.__add__, subsets)
            covered.append(frozenset(variables))
