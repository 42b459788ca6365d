"""Parting the tumours into two groups: by a variable, or at random."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.fold_change import Indices
from cchains_core.cohort.outcome import variable
from cchains_core.errors import InputError
from cchains_core.wording import counted, quoted

LEAST_TUMOURS = 5

Split = tuple[Indices, Indices]
"""The columns of the tumours of two groups."""


def levels(values: pd.Series) -> list[str]:
    """Return a variable's distinct values, in order, as text."""
    return list(dict.fromkeys(values.dropna().sort_values().map(_text)))


def usual_cut(values: pd.Series) -> float:
    """Return the median of some numbers, or the next value down if none is above it."""
    return float(min(values.quantile(0.5, "lower"), values[values < values.max()].max()))


def sample_values(cohort: Cohort, by: str | Mapping[str, Any] | pd.Series) -> pd.Series:
    """Return each sample's value, indexed by its column and named after the variable."""
    if isinstance(by, str):
        return variable(cohort, by).reset_index(drop=True)
    given = dict(by)
    values = [
        given.get(sample, given.get(patient))
        for sample, patient in zip(cohort.samples, cohort.patients, strict=True)
    ]
    return pd.Series(values, name=getattr(by, "name", None) or "value")


def two_groups(
    values: pd.Series, first: Iterable[Any], second: Iterable[Any], cut: float | None
) -> tuple[tuple[str, str], Split]:
    """Return the names and the columns of the groups that `compare_groups` was asked for."""
    values, name = values.dropna().infer_objects(), values.name
    numeric = pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values)
    texts, known = values.map(_text), levels(values)
    chosen = [list(map(_text, [side] if np.isscalar(side) else side)) for side in (first, second)]
    if len(known) < 2:
        raise InputError(f"The tumours have {counted(len(known), 'value')} of {name}, so it makes no groups.")
    if cut is not None and (any(chosen) or not numeric):
        raise InputError("A cut parts a variable of numbers, and goes without lists of values.")
    if numeric and not any(chosen) and (cut is not None or len(known) > 2):
        cut = usual_cut(values) if cut is None else cut
        names, sides = [f"{name} ≤ {cut:g}", f"{name} > {cut:g}"], [values <= cut, values > cut]
    else:
        if not any(chosen) and len(known) > 2:
            raise InputError(f"Say which values of {name} make the first group: it has {quoted(known, 10)}.")
        if unknown := [value for side in chosen for value in side if value not in known]:
            raise InputError(f"No tumour has {name} {unknown[0]!r}; the values are {quoted(known, 10)}.")
        if both := set(chosen[0]) & set(chosen[1]):
            raise InputError(f"{min(both)!r} cannot be in both groups.")
        chosen = chosen if any(chosen) else [known[:1], []]
        chosen = [
            own or [level for level in known if level not in rest] for own, rest in (chosen, chosen[::-1])
        ]
        names = [f"{name} {'/'.join(side)}" for side in chosen]
        sides = [texts.isin(side) for side in chosen]
    for group, side in zip(names, sides, strict=True):
        if side.sum() < LEAST_TUMOURS:
            raise InputError(f"A group needs at least {LEAST_TUMOURS} tumours, and {group} has {side.sum()}.")
    return (names[0], names[1]), (values.index[sides[0]].to_numpy(), values.index[sides[1]].to_numpy())


def _text(value: Any) -> str:
    return str(value).strip().removesuffix(".0")


def random_split(cohort: Cohort, real: Split, random: np.random.Generator) -> Split:
    """Deal the groups out again. The tumours that a patient has in one group stay together."""
    units: dict[tuple[str, int], list[int]] = {}
    for side, columns in enumerate(real):
        for column in columns.tolist():
            units.setdefault((cohort.patients[column], side), []).append(column)
    order = sorted(units)
    dealt = list(zip(random.permutation([side for _, side in order]), order, strict=True))
    first, second = ([c for to, unit in dealt if to == side for c in units[unit]] for side in (0, 1))
    return np.array(first), np.array(second)
