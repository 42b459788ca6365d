"""Checks on a samples-by-variables table, and its conversion to the numbers that a test reads."""

from collections import Counter
from itertools import pairwise
from typing import get_args

import numpy as np
import pandas as pd

from cchains_core.constraint.statistics import COLLINEAR, Floats, Statistic
from cchains_core.errors import InputError
from cchains_core.settings import require_choice

MIN_ROWS = 20
MIN_EXPERIMENT_ROWS = 5
DISCRETE_NUMBERS = 10
"""A column of numbers with more distinct values than this is taken as continuous."""
MAX_STATES = 100


def labelled(table: pd.DataFrame) -> pd.DataFrame:
    """Return `table` with its columns named by distinct texts, in name order."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"Give a DataFrame with samples in rows, not {type(table).__name__}.")
    table = table.rename(columns=str)
    if repeated := [name for name, count in Counter(table.columns).items() if count > 1]:
        raise InputError(f"Column {repeated[0]!r} appears more than once; rename or remove the repeats.")
    return table[sorted(table.columns)]


def encode(table: pd.DataFrame, statistic: Statistic | None) -> tuple[Floats, Statistic]:
    """Return the values, variables by samples, and the test to use: `statistic`, or the one that suits."""
    if statistic is not None:
        require_choice("test", statistic, get_args(Statistic))
    values = np.empty(table.shape[::-1])
    levels = {}
    for row, (name, column) in enumerate(table.items()):
        values[row], levels[name] = pd.factorize(column, sort=True)
        if (gaps := np.flatnonzero(values[row] < 0)).size:
            raise InputError(f"Column {name!r} has no value in data row {gaps[0] + 1}; fill or remove it.")
    numeric = [name for name, found in levels.items() if np.asarray(found).dtype.kind in "biuf"]
    continuous = [name for name in numeric if len(levels[name]) > DISCRETE_NUMBERS]

    if statistic == "g-squared" or (statistic is None and not continuous):
        for name, found in levels.items():
            if len(found) > MAX_STATES:
                raise InputError(
                    f"Column {name!r} has {len(found):,} different values, and G-squared takes "
                    f"{MAX_STATES}; group them or leave the column out."
                )
            for one, other in pairwise(sorted(map(str, found), key=str.lower)):
                if one.lower() == other.lower():
                    raise InputError(f"Column {name!r} has both {one!r} and {other!r}; rename one of them.")
        return values, "g-squared"
    for row, (name, found) in enumerate(levels.items()):
        if name in numeric:
            values[row] = table[name]
        elif len(found) > 2:
            word = found[int(pd.to_numeric(pd.Series(found.astype(str)), errors="coerce").isna().argmax())]
            raise InputError(
                f"Column {name!r} holds the text {word!r}, but Fisher's z, the test for continuous data, "
                "needs numbers; correct the column or leave it out."
            )
        if not np.isfinite(values[row]).all():
            raise InputError(f"Column {name!r} holds an infinite value; correct or remove that row.")
    return values, "fisher-z"


def state_names(table: pd.DataFrame, statistic: Statistic) -> dict[str, tuple[str, ...]]:
    """Return, for each column that `encode` gives as state numbers, the states in that order."""
    states = {}
    for name, column in table.items():
        numeric = pd.api.types.is_numeric_dtype(column)
        if statistic == "g-squared" or not numeric or ((column == 0) | (column == 1)).all():
            found = pd.factorize(column, sort=True)[1]
            states[str(name)] = tuple(f"{state:g}" if numeric else str(state) for state in found)
    return states


def uninformative(names: list[str], values: Floats, statistic: Statistic) -> dict[str, str]:
    """Return the columns that are constant or repeat an earlier one, each with a sentence that says so."""
    faults = {}
    varies = np.ptp(values, axis=1) > 0
    for row in np.flatnonzero(~varies).tolist():
        faults[names[row]] = f"Column {names[row]!r} is constant"
    rows = np.flatnonzero(varies).tolist()
    if statistic == "g-squared":  # states are renumbered as they appear, so that their labels do not matter
        first: dict[bytes, int] = {}
        patterns = (pd.factorize(values[row].astype(np.uint8))[0].astype(np.uint8).tobytes() for row in rows)
        originals = [first.setdefault(pattern, row) for pattern, row in zip(patterns, rows, strict=True)]
    elif len(rows) > 1:
        originals = [rows[place] for place in (1 - np.corrcoef(values[rows]) ** 2 < COLLINEAR).argmax(axis=1)]
    else:
        originals = rows
    for row, original in zip(rows, originals, strict=True):
        if row != original:
            faults[names[row]] = f"Column {names[row]!r} duplicates {names[original]!r}"
    return faults


def informative(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Return `table` without its constant and duplicate columns, and a sentence on each one left out.

    >>> informative(pd.DataFrame({"B": [0, 1], "A": [1, 0], "C": [1, 1]}))[1]
    ["Column 'C' is constant, and is left out.", "Column 'B' duplicates 'A', and is left out."]
    """
    table = labelled(table)
    faults = uninformative(list(table.columns), *encode(table, None))
    return table.drop(columns=list(faults)), [f"{fault}, and is left out." for fault in faults.values()]
