"""Independence answers from samples: a table of observations, with or without rows from experiments."""

import math
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import combinations, filterfalse, islice
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from cchains_core.constraint.columns import (
    MIN_EXPERIMENT_ROWS,
    MIN_ROWS,
    encode,
    labelled,
    state_names,
    uninformative,
)
from cchains_core.constraint.design import OBSERVED, Condition, Design
from cchains_core.constraint.sets import Pair, members, set_of
from cchains_core.constraint.source import ALPHA, IndependenceSource, Pools, SearchBudget
from cchains_core.constraint.statistics import Batch, BatchTest, Floats, Statistic, prepare
from cchains_core.errors import InputError
from cchains_core.multiple_testing import bonferroni
from cchains_core.wording import counted, quoted

MAX_TESTS = 3_000_000
MAX_ROWS_VISITED = 60_000_000_000
_ROWS_PER_BATCH = 100_000_000


class Arm(NamedTuple):
    """The rows of one condition, as variables by samples."""

    label: str
    values: Floats


class Coding(NamedTuple):
    """How some rows were turned into numbers: the test that suits, and the names of the states."""

    statistic: Statistic
    states: dict[str, tuple[str, ...]]


class Samples(IndependenceSource):
    """A table of measurements, ready for `observe` and `intervene` to ask which variables are independent.

    ``Samples(table)`` takes every row as an observation. For a table with experiments, use
    ``Samples.from_design(split_design(table))``.

    Parameters
    ----------
    table
        Samples in rows and variables in columns. Constant and duplicate columns are refused, since they
        make true edges vanish.
    conditions
        The experiment behind each row, as `split_design` gives it.
    statistic
        By default Fisher's z if any column has over ten different numbers, and otherwise G-squared.
    alpha
        The significance level of every test.

    Examples
    --------
    >>> source = Samples(pd.DataFrame({"A": [0, 0, 1, 1] * 10, "B": [0, 1, 1, 1] * 10}))
    >>> source.names, source.coding.statistic
    (('A', 'B'), 'g-squared')
    """

    _remedy = "leave it out"
    _comparisons_kept = 64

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
        values, statistic = encode(table, statistic)
        self.coding = self.arm_coding = Coding(statistic, state_names(table, statistic))
        arms = self._split(values, [OBSERVED] * len(table) if conditions is None else conditions)
        self.observations = [arm.values for arm in arms[0]]
        self.rows = sum(group.shape[1] for group in self.observations)
        if self.rows < MIN_EXPERIMENT_ROWS or len(table) < MIN_ROWS:
            raise InputError(
                f"The table has {self.rows} rows without an intervention; the tests need {MIN_ROWS} or more "
                f"rows in all, and {MIN_EXPERIMENT_ROWS} or more controls."
            )
        for fault in uninformative(list(self.names), values, statistic).values():
            raise InputError(f"{fault}, so no test can place it; {self._remedy}.")
        self.measured = np.ones(len(self.names), bool)
        self.apart = False
        self._use(arms)

    @classmethod
    def from_design(cls, design: Design, *, statistic: Statistic | None = None, alpha: float = ALPHA) -> Self:
        """Read a table that `split_design` has taken apart, and note how it was read."""
        source = cls(design.table, design.conditions, statistic=statistic, alpha=alpha)
        test = {"g-squared": "G-squared", "fisher-z": "Fisher's z"}[source.coding.statistic]
        rows = f"{source.rows:,} rows of observation"
        if treated := len(design.table) - source.rows:
            rows += f", with {treated:,} from experiments"
        source.notes = (f"{len(source.names)} variables and {rows}, tested by {test}.", *design.notes)
        if source.coding.statistic == "fisher-z" and (binary := list(source.coding.states)):
            source.notes += (f"Read as variables, not as marks of experiments: {quoted(binary)}.",)
        return source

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
        kept = [row for row, (_, targets) in enumerate(design.conditions) if set(targets) <= set(measured)]
        table, values = design.table[measured].iloc[kept], np.zeros((len(self.names), len(kept)))
        other = copy(self)
        other.apart, other.measured = True, np.isin(self.names, measured)
        values[other.measured], statistic = encode(table, None)
        other.arm_coding = Coding(statistic, state_names(table, statistic))
        arms = self._split(values, [design.conditions[row] for row in kept])
        if sum(arm.values.shape[1] for arm in arms[0]) < MIN_EXPERIMENT_ROWS or len(arms) < 2:
            raise InputError(
                f"The experiments need {MIN_EXPERIMENT_ROWS} or more control rows, and rows in which one of "
                "the variables in use was intervened on; name it in a column called 'intervention'."
            )
        other._use(arms)
        other.notes = (*self.notes, *design.notes)
        if lacking := [name for name in self.names if name not in measured]:
            other.notes += (f"The experiments did not measure {quoted(lacking)}.",)
        if others := len(design.conditions) - len(kept):
            other.notes += (f"Left out: {counted(others, 'row')} of experiments on other variables.",)
        return other

    def restricted(self, allowed: int) -> Self:
        if not any(targets & ~allowed for targets in self.performed):
            return self
        other = copy(self)
        other._use({targets: arms for targets, arms in self._arms.items() if not targets & ~allowed})
        return other

    def separators(
        self, pools: Pools, sizes: range, budget: SearchBudget, tried: Pools, *, responses: bool = False
    ) -> dict[Pair, int]:
        """Of the smallest separating sets, take the one with the highest p-value: names then play no part.

        See `p_values` for `responses`.
        """
        found: dict[Pair, tuple[float, int]] = {}
        for size in sizes:
            left = {pair: choices for pair, choices in pools.items() if pair not in found}
            total = sum(math.comb(pool.bit_count(), size) for choices in left.values() for pool in choices)
            if not total or size > self._tests[0].depth:
                budget.unanswered += len(left) * bool(total)
                break
            budget.spend(total, size)
            questions, done = _questions(left, size, tried), 0
            while batch := list(islice(questions, 1 + min(50_000, _ROWS_PER_BATCH // self._tests[0].cost))):
                budget.progress(f"Depth {size}", done / total)
                done += len(batch)
                p_values = self.p_values(np.array(batch), responses=responses)
                budget.unanswered += int(np.isnan(p_values).sum())
                passed = np.flatnonzero(p_values > self.alpha)
                for index, p_value in zip(passed.tolist(), p_values[passed].tolist(), strict=True):
                    x, y, *given = batch[index]
                    if (x, y) not in found or p_value > found[x, y][0]:
                        found[x, y] = p_value, set_of(given)
        return {pair: separator for pair, (_, separator) in found.items()}

    def p_values(self, batch: Batch, *, responses: bool = False) -> Floats:
        """Test each pair within every condition's rows.

        What separates two variables also separates each from an experiment on the other. With `responses`,
        that is tested too.
        """
        evidence = []
        for end in (0, 1) if responses else ():
            evidence.append(np.full(len(batch), np.nan))
            for x in np.intersect1d(batch[:, end], list(members(self.intervenable))).tolist():
                rows = batch[:, end] == x
                evidence[-1][rows] = self._responses(1 << x, np.delete(batch[rows], end, axis=1), 0)
        # Testing within every condition is the slow part, and is spared where a response has decided.
        undecided = ~(np.fmin(*evidence) * 4 <= self.alpha) if responses else slice(None)
        within = np.full((len(self._tests), len(batch)), np.nan)
        within[0, undecided] = self._tests[0].p_values(batch[undecided])
        if len(self._tests) > 1:
            within[1] = np.where(self.measured[batch].all(axis=1), self._tests[1].p_values(batch), np.nan)
        answered, evidence = ~np.isnan(within).all(axis=0), [*evidence, *within]
        p_values = bonferroni(evidence)
        return np.where(answered | (p_values <= self.alpha), p_values, np.nan)

    def response_p_value(self, pushed: int, y: int, given: int = 0, clamped: int = 0) -> float:
        return float(self._responses(pushed, np.array([[y, *members(given | clamped)]]), clamped)[0])

    def would_show(self, pushed: int, moved: int, still: int) -> bool:
        return self.apart or self.response_p_value(pushed, still, 1 << moved) <= self.alpha

    def clampable(self, x: int, y: int, wanted: int) -> int | None:
        usable = [
            held
            for held in self._arms
            if not held & (1 << x | 1 << y) and held | 1 << x in self._arms and (held & wanted or not wanted)
        ]
        return max(
            usable, key=lambda held: ((held & wanted).bit_count(), -held.bit_count(), -held), default=None
        )

    def moved_targets(self, pushed: int, clamped: int = 0) -> int:
        if (pushed, clamped) not in self._moved:
            batch = np.array([[x, *members(clamped)] for x in members(pushed)])
            moved = batch[self._compare(pushed, batch, clamped) <= self.alpha, 0]
            self._moved[pushed, clamped] = set_of(moved.tolist())
        return self._moved[pushed, clamped]

    def arms(self, pushed: int, clamped: int = 0) -> list[Arm]:
        """Return the rows of each condition with these targets. The empty set has the controls."""
        return self._arms[pushed | clamped]

    def _responses(self, pushed: int, batch: Batch, clamped: int) -> Floats:
        """Test each row's first variable against the experiment, given the row's other variables.

        An experiment that did not move its own target rules nothing out. It may still have changed the
        target's activity, so a plain response counts if it stands out among all the variables.
        """
        p_values = self._compare(pushed, batch, clamped)
        if self.moved_targets(pushed, clamped):
            return p_values
        plain = batch.shape[1] == 1 + clamped.bit_count()
        return np.where(plain & (p_values * len(self.names) <= self.alpha), p_values, np.nan)

    def _compare(self, pushed: int, batch: Batch, clamped: int) -> Floats:
        """Compare each reagent with the controls on its own, since two may push opposite ways."""
        if (pushed, clamped) not in self._comparisons:
            if len(self._comparisons) >= self._comparisons_kept:
                self._comparisons.clear()
            control = np.hstack([arm.values for arm in self.arms(0, clamped)])
            self._comparisons[pushed, clamped] = tests = []
            for _, values in self.arms(pushed, clamped):
                treated = np.arange(control.shape[1] + values.shape[1]) >= control.shape[1]
                both = np.vstack([np.hstack([control, values]), treated])
                tests.append(prepare(self.arm_coding.statistic, both))
        questions = np.column_stack([np.full(len(batch), len(self.names)), batch])
        p_values = bonferroni([test.p_values(questions) for test in self._comparisons[pushed, clamped]])
        return np.where(self.measured[batch].all(axis=1), p_values, np.nan)

    def _split(self, values: Floats, conditions: Sequence[Condition]) -> dict[int, list[Arm]]:
        """Return each condition's rows under its set of targets."""
        if len(conditions) != values.shape[1]:
            raise InputError(f"The {values.shape[1]:,} rows need one condition each.")
        rows: dict[Condition, list[int]] = {}
        for row, condition in enumerate(conditions):
            rows.setdefault(condition, []).append(row)
        arms: dict[int, list[Arm]] = {0: []}
        for (label, targets), its_rows in sorted(rows.items()):
            if targets and len(its_rows) < MIN_EXPERIMENT_ROWS:
                raise InputError(
                    f"Experiment {label!r} has {len(its_rows)} rows; "
                    f"give it {MIN_EXPERIMENT_ROWS} or more, or leave it out."
                )
            arm = Arm(label, values.take(its_rows, axis=1))
            arms.setdefault(self.set_named(targets, "intervene on"), []).append(arm)
        return arms

    def _use(self, arms: dict[int, list[Arm]]) -> None:
        """Prepare the tests on these conditions."""
        self._arms = arms
        self._moved: dict[Pair, int] = {}
        self._comparisons: dict[Pair, list[BatchTest]] = {}
        self.performed = tuple(targets for targets in arms if targets)
        self.intervenable = sum(targets for targets in arms if targets.bit_count() == 1)
        groups = [arm.values for conditions in arms.values() for arm in conditions]
        self._tests = [prepare(self.coding.statistic, *(self.observations if self.apart else groups))]
        if self.apart and self.performed:
            self._tests.append(prepare(self.arm_coding.statistic, *groups))
        self.test_limit = min(MAX_TESTS, MAX_ROWS_VISITED // self._tests[0].cost)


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
