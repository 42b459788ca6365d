"""Which variable was intervened on in each row of an experimental table."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cchains_core.constraint.columns import MIN_ROWS, labelled
from cchains_core.constraint.model import require_variables
from cchains_core.errors import InputError

NO_TARGET = frozenset({"", "-", "0", "none", "na", "control", "ctrl", "obs", "observed", "observational"})
"""What an intervention column may say in a row of plain observation, in any case."""
INDICATOR_PREFIX = "I_"
_ROW_LABEL = re.compile(r"(sample|patient|cell|row)?[ _.]?(id|name)?", re.IGNORECASE)


class Condition(NamedTuple):
    """One experiment: what it is called, and the variables that it acts on."""

    label: str
    targets: tuple[str, ...]


OBSERVED = Condition("", ())


class Design(NamedTuple):
    """A table of variables alone, the condition of each of its rows, and how they were told apart."""

    table: pd.DataFrame
    conditions: list[Condition]
    notes: tuple[str, ...]

    def renamed(self, names: Mapping[str, str]) -> "Design":
        """Return this design with some variables called otherwise."""
        conditions = [
            Condition(label, tuple(names.get(t, t) for t in targets)) for label, targets in self.conditions
        ]
        return Design(labelled(self.table.rename(columns=names)), conditions, self.notes)


def split_design(
    table: pd.DataFrame,
    *,
    column: str | None = None,
    targets: Mapping[str, str] | None = None,
    ignore: Sequence[str] = (),
    drop_rows: Sequence[str] = (),
) -> Design:
    """Separate the variables of a table from the columns that describe its experiments.

    Parameters
    ----------
    column
        The column that names each row's targets, joined by ``+``, ``,`` or ``;``. By default it is the one
        called ``intervention``, or one whose cells name other columns.
    targets
        0/1 indicator columns, each with the variable that it acts on. A column ``I_X`` acts on ``X`` unasked.
    ignore
        Columns that are not variables.
    drop_rows
        0/1 columns that mark rows to leave out.

    Examples
    --------
    >>> split_design(pd.DataFrame({"A": [0, 1], "B": [1, 1], "drug": [0, 1]}), targets={"drug": "A"})[1]
    [Condition(label='', targets=()), Condition(label='drug', targets=('A',))]
    """
    table = labelled(table)
    targets = dict(targets or {})
    require_variables(
        [*ignore, *drop_rows, *targets, *filter(None, [column])], list(table.columns), "use as a column"
    )
    for name in drop_rows:
        table = table[~_indicator(table, name)]
    table = table.drop(columns=[*ignore, *drop_rows], errors="ignore")
    if clash := {*ignore, *drop_rows} & {*targets, column}:
        raise InputError(f"Column {min(clash)!r} cannot both mark an experiment and be left out.")
    for name in table.columns:
        if name.startswith(INDICATOR_PREFIX) and (target := name.removeprefix(INDICATOR_PREFIX)) in table:
            targets.setdefault(name, target)
    column = column or _naming_column(table)
    variables = [name for name in table.columns if name != column and name not in targets]
    labels = [name for name in variables if _labels_rows(table[name])]
    variables = [name for name in variables if name not in labels]
    require_variables(targets.values(), variables, "intervene on")

    notes = [f"Column {name!r} marks an intervention on {target!r}." for name, target in targets.items()]
    notes += [f"Column {name!r} only labels the rows, and is left out." for name in labels]
    conditions = [OBSERVED] * len(table)
    if column:
        notes.append(f"Column {column!r} names the variable intervened on in each row.")
        cells = table[column].astype("string").fillna("").tolist()
        conditions = list(map({cell: _named(cell, variables) for cell in set(cells)}.__getitem__, cells))
    for name, target in sorted(targets.items()):
        for row in np.flatnonzero(_indicator(table, name)):
            label, earlier = conditions[row]
            conditions[row] = Condition(f"{label}+{name}" if label else name, (*earlier, target))
    return Design(table[variables], conditions, tuple(notes))


def _labels_rows(column: pd.Series) -> bool:
    """Return whether a column holds a different name in every row, or numbers the rows."""
    if len(column) < MIN_ROWS or not column.is_unique:
        return False
    if _ROW_LABEL.fullmatch(str(column.name)):
        return True
    if pd.api.types.is_numeric_dtype(column):
        return bool((column.sort_values().diff().iloc[1:] == 1).all())
    return bool(pd.to_numeric(column, errors="coerce").isna().all())


def _naming_column(table: pd.DataFrame) -> str | None:
    names = set(table.columns)
    found = [
        name
        for name in table.columns
        if name.lower() == "intervention"
        or (not pd.api.types.is_numeric_dtype(table[name]) and _mostly_names(table[name], names - {name}))
    ]
    if len(found) > 1:
        raise InputError(f"Both {found[0]!r} and {found[1]!r} could name the interventions; say which does.")
    return found[0] if found else None


def _mostly_names(column: pd.Series, names: set[str]) -> bool:
    cells = {str(cell) for cell in column.dropna().unique()}
    cells = {cell for cell in cells if cell.lower() not in NO_TARGET}
    return 2 * sum(set(_parts(cell)) <= names or cell in names for cell in cells) >= len(cells) > 0


def _parts(cell: str) -> list[str]:
    return sorted(part.strip() for part in re.split("[+,;]", cell))


def _named(cell: str, variables: list[str]) -> Condition:
    cell = cell.strip()
    if cell not in variables and cell.lower() in NO_TARGET:
        return OBSERVED
    targets = [cell] if cell in variables else _parts(cell)
    require_variables(targets, variables, "intervene on (leave the cell empty in a control row)")
    return Condition("+".join(targets), tuple(targets))


def _indicator(table: pd.DataFrame, name: str) -> NDArray[np.bool_]:
    if not table[name].isin([0, 1, False, True]).all():
        raise InputError(f"Column {name!r} marks rows, so each of its cells must be 0 or 1.")
    return table[name].to_numpy(dtype=bool)
