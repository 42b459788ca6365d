"""Independence answers from samples: a table of observations, with or without rows from experiments."""

import math
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import combinations, filterfalse, islice
from typing import Self

import numpy as np
import pandas as pd

from cchains_core.constraint.columns import MIN_ROWS, encode, labelled, uninformative
from cchains_core.constraint.design import OBSERVED, Condition, Design
from cchains_core.constraint.sets import Pair, members, set_of
from cchains_core.constraint.source import ALPHA, IndependenceSource, Pools, SearchBudget
from cchains_core.constraint.statistics import Floats, Statistic, prepare
from cchains_core.errors import InputError
from cchains_core.wording import counted, quoted

MAX_TESTS = 3_000_000
MAX_ROWS_VISITED = 60_000_000_000
MIN_EXPERIMENT_ROWS = 5
_ROWS_PER_BATCH = 100_000_000


class Samples(IndependenceSource):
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
    _unmeasured = 0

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
        self._take_arms(values, self.statistic, [OBSERVED] * len(table) if conditions is None else conditions)
        values = self._arms[0][0]
        self.rows = values.shape[1]
        if self.rows < MIN_ROWS:
            raise InputError(
                f"The table has {self.rows} rows without an intervention; the tests need {MIN_ROWS} or more."
            )
        for fault in uninformative(list(self.names), values, self.statistic).values():
            where = " in the rows without an intervention" if len(self._arms) > 1 else ""
            raise InputError(f"{fault}{where}, so no test can place it; {self._remedy}.")
        self._test = prepare(self.statistic, values)
        self.test_limit = min(MAX_TESTS, MAX_ROWS_VISITED // self._test.cost)

    @classmethod
    def from_design(cls, design: Design, *, statistic: Statistic | None = None, alpha: float = ALPHA) -> Self:
        """Read a table that `split_design` has taken apart, and note how it was read."""
        source = cls(design.table, design.conditions, statistic=statistic, alpha=alpha)
        test = {"g-squared": "G-squared", "fisher-z": "Fisher's z"}[source.statistic]
        summary = f"{len(source.names)} variables and {source.rows:,} rows of observation, tested by {test}."
        source.notes = (summary, *source._design_notes(design))
        binary = [name for name in source.names if design.table[name].isin([0, 1]).all()]
        if source.statistic == "fisher-z" and binary:
            source.notes += (
                f"Read as variables, not as marks of experiments: the 0/1 columns {quoted(binary)}.",
            )
        return source

    def separators(self, pools: Pools, sizes: range, budget: SearchBudget, tried: Pools) -> dict[Pair, int]:
        """Of the smallest separating sets, take the one with the highest p-value: names then play no part."""
        found: dict[Pair, tuple[float, int]] = {}
        for size in sizes:
            left = {pair: choices for pair, choices in pools.items() if pair not in found}
            total = sum(math.comb(pool.bit_count(), size) for choices in left.values() for pool in choices)
            if not total or size > self._test.depth:
                budget.unanswered += len(left) * bool(total)
                break
            budget.spend(total, size)
            questions, done = _questions(left, size, tried), 0
            while batch := list(islice(questions, 1 + min(50_000, _ROWS_PER_BATCH // self._test.cost))):
                budget.progress(f"Depth {size}", done / total)
                done += len(batch)
                p_values = self._test.p_values(np.array(batch))
                budget.unanswered += int(np.isnan(p_values).sum())
                passed = np.flatnonzero(p_values > self.alpha)
                for index, p_value in zip(passed.tolist(), p_values[passed].tolist(), strict=True):
                    x, y, *given = batch[index]
                    if (x, y) not in found or p_value > found[x, y][0]:
                        found[x, y] = p_value, set_of(given)
        return {pair: separator for pair, (_, separator) in found.items()}

    def response_p_value(self, x: int, y: int, given: int = 0, clamped: int = 0) -> float:
        """An experiment that did not move its own target is no evidence of independence."""
        if self._unmeasured & (1 << y | given):
            return math.nan
        p_value = self._compare(x, y, given, clamped)
        return math.nan if p_value > self.alpha and not self._took_hold(x, clamped) else p_value

    def clampable(self, x: int, y: int, wanted: int) -> int:
        usable = [held for held in self._arms if not held & (1 << x | 1 << y) and held | 1 << x in self._arms]
        return max(usable, key=lambda held: ((held & wanted).bit_count(), -held.bit_count(), -held))

    def with_experiments(self, design: Design) -> Self:
        """Return these observations with experiments that were run apart from them.

        The experiments are compared with their own control rows, so they may be on another scale. They need
        not measure every variable, and those on other variables are left out.
        """
        measured = [name for name in self.names if name in design.table]
        if len(measured) < 2:
            raise InputError(
                f"The experiments share under two columns with the variables in use ({quoted(self.names)}); "
                "name the columns alike."
            )
        kept = [
            row for row, condition in enumerate(design.conditions) if set(condition.targets) <= set(measured)
        ]
        values = np.zeros((len(self.names), len(kept)))
        values[self.numbered(measured, "measure")], statistic = encode(
            design.table[measured].iloc[kept], None
        )
        other = copy(self)
        other._unmeasured = ~self.set_named(measured, "measure")
        other._take_arms(values, statistic, [design.conditions[row] for row in kept])
        if other._arms[0][0].shape[1] < MIN_EXPERIMENT_ROWS or not other.intervenable:
            raise InputError(
                f"The experiments need {MIN_EXPERIMENT_ROWS} or more control rows, and rows in which one "
                "variable was intervened on; name it in a column called 'intervention'."
            )
        other.notes = (*self.notes, *other._design_notes(design))
        if lacking := [name for name in self.names if name not in measured]:
            other.notes += (f"The experiments did not measure {quoted(lacking)}.",)
        if others := len(design.conditions) - len(kept):
            other.notes += (f"Left out: {counted(others, 'row')} of experiments on other variables.",)
        return other

    def _compare(self, x: int, y: int, given: int, clamped: int) -> float:
        """Test each experiment on `x` apart, since two reagents may push opposite ways (Bonferroni)."""
        variables = [y, *members(given | clamped)]
        question = np.arange(len(variables) + 1)[None]
        control = np.hstack([arm[variables] for arm in self._arms_of(0, clamped)])
        p_values = []
        for arm in self._arms_of(1 << x, clamped):
            treated = np.arange(control.shape[1] + arm.shape[1]) >= control.shape[1]
            values = np.vstack([treated, np.hstack([control, arm[variables]])])
            p_values.append(prepare(self._arm_statistic, values).p_values(question)[0])
        return float(np.minimum(np.fmin.reduce(p_values) * len(p_values), 1))

    def _took_hold(self, x: int, clamped: int) -> bool:
        if (x, clamped) not in self._moved:
            self._moved[x, clamped] = self._compare(x, x, 0, clamped) <= self.alpha
        return self._moved[x, clamped]

    def _design_notes(self, design: Design) -> tuple[str, ...]:
        idle = [self.names[x] for x in members(self.intervenable) if not self._took_hold(x, 0)]
        warning = "The experiment did not measurably move {!r}, so it can rule nothing out."
        return (*design.notes, *map(warning.format, idle))

    def _arms_of(self, pushed: int, clamped: int) -> list[Floats]:
        """Return the values in each experiment with these targets."""
        return self._arms[pushed | clamped]

    def _take_arms(self, values: Floats, statistic: Statistic, conditions: Sequence[Condition]) -> None:
        """Keep each experiment's rows under its set of targets. The empty set has the observations."""
        if len(conditions) != values.shape[1]:
            raise InputError(f"The {values.shape[1]:,} rows need one condition each.")
        rows: dict[Condition, list[int]] = {}
        for row, condition in enumerate(conditions):
            rows.setdefault(condition, []).append(row)
        self._arm_statistic = statistic
        self._moved: dict[Pair, bool] = {}
        self._arms = {0: [values[:, rows.pop(OBSERVED, [])]]}
        for condition, its_rows in sorted(rows.items()):
            targets = self.set_named(condition.targets, "intervene on")
            if len(its_rows) < MIN_EXPERIMENT_ROWS:
                raise InputError(
                    f"Experiment {condition.label!r} has {len(its_rows)} rows; "
                    f"give it {MIN_EXPERIMENT_ROWS} or more, or leave it out."
                )
            self._arms.setdefault(targets, []).append(values[:, its_rows])
        self.intervenable = sum(targets for targets in self._arms if targets.bit_count() == 1)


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
