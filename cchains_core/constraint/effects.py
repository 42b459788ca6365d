"""What an intervention would do: the size of one variable's effect on another."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from cchains_core.constraint.estimators import (
    Estimate,
    ratio_of_shifts,
    regression_slope,
    shift,
    stratified_difference,
)
from cchains_core.constraint.findings import Findings
from cchains_core.constraint.oracle import Paths
from cchains_core.constraint.samples import Samples
from cchains_core.constraint.sets import members, reach
from cchains_core.constraint.source import IndependenceSource
from cchains_core.errors import InputError

COLUMNS = (
    "cause", "effect", "change", "outcome", "size", "low", "high", "true_size", "method", "experiment",
    "cause_shift", "effect_shift", "effect_shift_low", "effect_shift_high", "adjusted_for", "sentence",
)  # fmt: skip
_TEXT_COLUMNS = ("change", "outcome", "experiment", "adjusted_for")
_RESTING_STATES = frozenset({"0", "no", "false", "off", "absent", "none", "normal", "negative", "wt"})
_EXACT = 1e-9
_PER_UNIT = "by 1"
Row = dict[str, Any]


def effect_size(findings: Findings, cause: str, effect: str) -> pd.DataFrame:
    """Say how much `effect` would change if `cause` were changed, by all routes together.

    An experiment on the cause answers directly. Without one, the observations answer if some set of variables
    blocks every other reason for the two to go together, whichever of the unknown edges are real. Otherwise
    the size cannot be known, and the answer names the experiment that would tell.

    Parameters
    ----------
    findings
        As `intervene` returns them.

    Returns
    -------
    DataFrame
        One row, or one for each reagent and pair of states. A `change` in the cause moves the `outcome` by
        `size`, with a 95% interval from `low` to `high`. The `method` is ``experiment``, ``adjustment`` (see
        `adjusted_for`), ``no path`` or ``unknown``, and `sentence` says it all in words. An experiment's own
        shifts follow, and for a known network the `true_size`.

    Examples
    --------
    >>> from cchains_core.constraint.oracle import Oracle
    >>> from cchains_core.constraint.study import intervene
    >>> from cchains_core.formats.causal.causal_models import example_model
    >>> findings = intervene(Oracle(example_model("Asia")))
    >>> effect_size(findings, "smoke", "lung")[["change", "outcome", "size"]].round(2).values.tolist()
    [['from no to yes', 'the chance that lung is yes', 0.09]]
    """
    if not isinstance(findings, Findings):
        raise InputError(f"Give what intervene returns, not {type(findings).__name__}.")
    if not findings.clean:
        raise InputError("The literal procedure invents edges, so effects need the sound one.")
    source = findings.source
    x, y = source.numbered([cause, effect], "take as the cause or the effect")
    if x == y:
        raise InputError(f"An effect needs two different variables, not {cause!r} twice.")
    pushed = any(experiment.variable == cause for experiment in findings.experiments)
    if isinstance(source, Samples) and 1 << x in source.performed and source.measured[y]:
        rows = list(_from_table_experiment(source, x, y)) if pushed else []
    else:
        rows = list(_from_strata(findings, x, y, None)) if pushed and source.model else []
    rows = rows or _from_observations(findings, x, y)
    blank = {"cause": cause, "effect": effect} | dict.fromkeys(_TEXT_COLUMNS, "")
    return pd.DataFrame([blank | row for row in rows], columns=list(COLUMNS))


def adjustment_set(findings: Findings, x: int, y: int) -> tuple[int | None, bool]:
    """Return a small set that blocks every possible back-door path, or None, and whether `x` may reach `y`.

    This is the back-door criterion of Maathuis and Colombo (2015): an edge from `x` is a front door only if
    no hidden cause can be behind it. A circle counts as either mark, so the set is valid for both.
    """
    graph = findings.marks
    onward = [graph.adjacent[v] & ~graph.arrows[v] for v in graph.variables]
    parents = Paths(onward).children
    downstream = reach(onward, 1 << x)
    fixed = reach(parents, 1 << x | 1 << y) & ~(downstream | 1 << y)
    for a, b in graph.pairs():
        if not (graph.tails[a] >> b | graph.tails[b] >> a) & 1:
            parents[a] |= 1 << len(parents)
            parents[b] |= 1 << len(parents)
            parents.append(0)
    for child in members(graph.tails[x]):
        parents[child] &= ~(findings.clean[child] & 1 << x)
    back_doors = Paths(parents)
    if not back_doors.separated(x, y, fixed):
        return None, bool(downstream >> y & 1)
    for z in members(fixed):
        if back_doors.separated(x, y, fixed ^ 1 << z) and not _confounds(
            findings.source, x, y, z, fixed ^ 1 << z
        ):
            fixed ^= 1 << z
    return fixed, bool(downstream >> y & 1)


def _confounds(source: IndependenceSource, x: int, y: int, z: int, fixed: int) -> bool:
    """Return whether the samples link `z` to both ends, as they do when the graph lacks a weak edge."""
    if not isinstance(source, Samples):
        return False
    tests = [z, x, *members(fixed)], [z, y, x, *members(fixed)]
    return all(source.p_values(np.array([test]))[0] <= source.alpha for test in tests)


def _from_observations(findings: Findings, x: int, y: int) -> list[Row]:
    source = findings.source
    cause, effect = source.names[x], source.names[y]
    fixed, reaches = adjustment_set(findings, x, y)
    why = "a hidden cause, or an edge of unknown direction, may account for their link"
    involved = {cause, effect, *source.named(fixed or 0)}
    if any(involved.intersection(ends) for ends in findings.conflicts):
        why = "the tests around them conflict, so the graph cannot say what to adjust for"
    elif fixed is not None:
        if isinstance(source, Samples) and source.coding.statistic == "fisher-z":
            values = np.hstack(source.observations)
            estimate = regression_slope(values[x], values[y], values[list(members(fixed))])
            states = source.coding.states
            change = "from {} to {}".format(*states[cause]) if cause in states else _PER_UNIT
            outcome = _chance_of(effect, states[effect][-1]) if effect in states else effect
            rows = [_row(findings, x, change, outcome, estimate, fixed)]
        else:
            rows = list(_from_strata(findings, x, y, fixed))
        rows = [row for row in rows if not math.isnan(row["size"])]
        why = f"{cause} varies too little in the observations"
        if not reaches and any(row["low"] > _EXACT or row["high"] < -_EXACT for row in rows):
            why = "they go together, yet the tests found no path between them that would explain it"
        elif rows:
            return rows
    elif not reaches:
        sentence = f"The tests leave no path from {cause} to {effect}, so changing it should have no effect."
        return [{"size": 0.0, "method": "no path", "sentence": sentence}]
    remedy = f"An experiment that perturbs {cause} and measures {effect} would tell."
    if cause in findings.failed:
        remedy = f"Repeating the experiment on {cause}, which did not take, would tell."
    return [
        {
            "method": "unknown",
            "sentence": f"The effect of {cause} on {effect} cannot be known: {why}. {remedy}",
        }
    ]


def _from_strata(findings: Findings, x: int, y: int, fixed: int | None) -> Iterator[Row]:
    """Compare states of the cause within strata of `fixed`, or, with None, in a simulated experiment."""
    source = findings.source
    cause, effect = source.names[x], source.names[y]
    truth = source.model.chances_after(cause, effect) if source.model else None
    states = source.model.states if source.model else {}
    if isinstance(source, Samples):
        states = source.coding.states
        values = source.arms(0, 1 << x)[0].values if fixed is None else np.hstack(source.observations)
    resting = _resting(states[cause])
    for state in sorted({*range(len(states[cause]))} - {resting}):
        for event in _events(states[effect]):
            true_size = math.nan if truth is None else truth[state, event] - truth[resting, event]
            estimate = Estimate(true_size, true_size, true_size)
            if isinstance(source, Samples):
                strata = values[list(members(fixed or 0))]
                estimate = stratified_difference(
                    values[x] == resting, values[x] == state, values[y] == event, strata
                )
            change = f"from {states[cause][resting]} to {states[cause][state]}"
            outcome = _chance_of(effect, states[effect][event])
            yield _row(findings, x, change, outcome, estimate, fixed) | {"true_size": true_size}


def _from_table_experiment(source: Samples, x: int, y: int) -> Iterator[Row]:
    """Divide each reagent's shift in the effect by its shift in the cause."""
    cause, effect, states = source.names[x], source.names[y], source.arm_coding.states
    control = np.hstack([arm.values[[x, y]] for arm in source.arms(0)])
    chance = effect in states
    for label, values in source.arms(1 << x):
        groups = control, values[[x, y]]
        doses, change = [group[0] for group in groups], _PER_UNIT
        if cause in states:
            gains = [(doses[1] == s).mean() - (doses[0] == s).mean() for s in range(len(states[cause]))]
            state = 1 - _resting(states[cause]) if len(gains) == 2 else int(np.argmax(gains))
            origin = states[cause][1 - state] if len(gains) == 2 else "its other states"
            doses, change = [dose == state for dose in doses], f"from {origin} to {states[cause][state]}"
        for event in _events(states[effect]) if chance else [0]:
            outcome = _chance_of(effect, states[effect][event]) if chance else effect
            results = [group[1] == event if chance else group[1] for group in groups]
            moved = shift(*results, chance=chance)
            pairs = [np.array(both, np.float64) for both in zip(doses, results, strict=True)]
            estimate = ratio_of_shifts(*pairs, chance=chance) if source.moved_targets(1 << x) else Estimate()
            sentence = f"The experiment {label!r} moved {outcome} by {_described(moved)}. "
            if math.isnan(estimate.size):
                sentence += f"It did not move {cause} itself."
            else:
                sentence += f"{_action(cause, change)} moves {outcome} by {_described(estimate)}."
            yield {
                "change": change, "outcome": outcome, **estimate._asdict(), "method": "experiment",
                "experiment": label, "cause_shift": doses[1].mean() - doses[0].mean(), "sentence": sentence,
                "effect_shift": moved.size, "effect_shift_low": moved.low, "effect_shift_high": moved.high,
            }  # fmt: skip


def _row(findings: Findings, x: int, change: str, outcome: str, estimate: Estimate, fixed: int | None) -> Row:
    """Describe an estimate that is adjusted for `fixed`, or, with None, comes from an experiment."""
    cause, held = findings.source.names[x], ", ".join(findings.source.named(fixed or 0))
    sentence = f"{_action(cause, change)} moves {outcome} by {_described(estimate)}. "
    if fixed is None:
        sentence += f"This comes from an experiment that sets {cause}."
    else:
        adjusted = f"adjusted for {held}" if held else "which need no adjustment"
        sentence += f"This comes from the observations, {adjusted}."
    method = "experiment" if fixed is None else "adjustment"
    return {
        "change": change,
        "outcome": outcome,
        **estimate._asdict(),
        "method": method,
        "adjusted_for": held,
        "sentence": sentence,
    }


def _resting(states: tuple[str, ...]) -> int:
    """Return the state that changes are measured from: one that reads as "nothing", or else the first."""
    return next((place for place, state in enumerate(states) if state.lower() in _RESTING_STATES), 0)


def _events(states: tuple[str, ...]) -> list[int]:
    """Return the states whose chances are reported. Of two, one says it all."""
    return [1 - _resting(states)] if len(states) == 2 else list(range(len(states)))


def _action(cause: str, change: str) -> str:
    return f"{'Raising' if change == _PER_UNIT else 'Taking'} {cause} {change}"


def _chance_of(variable: str, state: str) -> str:
    return f"the chance that {variable} is {state}"


def _described(estimate: Estimate) -> str:
    interval = f" (95% interval {estimate.low:+.3g} to {estimate.high:+.3g})"
    return f"{estimate.size:+.3g}{interval if estimate.low < estimate.high else ''}"
