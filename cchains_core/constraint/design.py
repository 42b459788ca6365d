"""Which variable was intervened on in each row of an experimental table."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from cchains_core.constraint.columns import DISCRETE_NUMBERS, MIN_EXPERIMENT_ROWS, MIN_ROWS, labelled
from cchains_core.constraint.labels import (
    describes_experiments,
    is_control,
    likely_target,
    named_targets,
    without_replicate,
)
from cchains_core.constraint.model import require_variables
from cchains_core.errors import InputError
from cchains_core.wording import quoted

CONTROL, OMIT, MEASURED = "control", "omit", "measured"
"""What a label or column may stand for, other than a target: control rows, rows to omit, a plain variable."""
_ROW_LABEL = re.compile(r"(sample|patient|cell|row)?[ _.]?(id|name)?", re.IGNORECASE)


class Condition(NamedTuple):
    """A group of rows that were treated alike: its name, and the variables acted on (none in controls)."""

    label: str
    targets: tuple[str, ...]


OBSERVED = Condition("", ())


class Design(NamedTuple):
    """A table of variables alone, the condition of each of its rows, and how they were told apart."""

    table: pd.DataFrame
    conditions: list[Condition]
    notes: tuple[str, ...]


class UnknownTargets(InputError):
    """Some labels or 0/1 columns seem to mark experiments, and `split_design` needs their `targets`.

    Attributes
    ----------
    cause
        What is in doubt, without the remedy.
    guesses
        Each label or column to ask about, with its likeliest answer if there is one.
    variables
        The variables that they might act on.
    column
        The column that holds the labels, or None if the question is about 0/1 columns.
    """

    def __init__(self, cause: str, labels: Sequence[str], variables: list[str], column: str | None) -> None:
        self.cause, self.variables, self.column = f"{cause}.", variables, column
        self.guesses = {label: likely_target(label, variables) for label in labels}
        label = max(labels, key=lambda label: self.guesses[label] in variables)
        super().__init__(
            f"{cause}. Say what each acts on, as in --target {label}={self.guesses[label] or 'VARIABLE'}, or "
            f"write ={CONTROL} for control rows and ={OMIT} for rows to leave out; "
            f"{column or label}={MEASURED} keeps the column as a variable."
        )


def split_design(
    table: pd.DataFrame,
    *,
    column: str | None = None,
    targets: Mapping[str, str] | None = None,
    ignore: Sequence[str] = (),
    drop_rows: Sequence[str] = (),
) -> Design:
    """Separate what a table measured from what was done to each of its rows.

    Experiments are marked by a column of labels, such as ``WT``, ``siKRAS`` and ``APC_KO+TP53_KO``, or by
    0/1 columns. A label that does not name its target raises an `InputError` that asks for it.

    Parameters
    ----------
    column
        The column of labels. By default it is found by its heading or its cells.
    targets
        For a label or a 0/1 column, the variable that it acts on (``A+B`` for two), ``control``, or ``omit``
        to leave its rows out. ``measured`` says that a column is a variable like the others.
    ignore
        Columns that are not variables.
    drop_rows
        0/1 columns that mark rows to leave out.

    Returns
    -------
    Design
        The ``table`` of variables, the ``conditions`` of its rows, and ``notes`` on how it was read.

    Examples
    --------
    >>> table = pd.DataFrame({"KRAS": [5, 1, 5], "MEK": [4, 2, 1], "treatment": ["DMSO", "siKRAS", "U0126"]})
    >>> [condition.targets for condition in split_design(table, targets={"U0126": "MEK"}).conditions]
    [(), ('KRAS',), ('MEK',)]
    """
    table = labelled(table).reset_index(drop=True)
    ignore, drop_rows = ([names] if isinstance(names, str) else names for names in (ignore, drop_rows))
    require_variables([*ignore, *drop_rows, *filter(None, [column])], list(table.columns), "use as a column")
    if clash := {*ignore, *drop_rows} & {*(targets or ()), column}:
        raise InputError(f"Column {min(clash)!r} cannot both mark an experiment and be left out.")
    answers = {**(targets or {}), **dict.fromkeys(drop_rows, OMIT)}
    measured = {name for name, answer in answers.items() if answer == MEASURED and answer not in table}
    suspects = [name for name in _reagent_columns(table) if name not in {*ignore, *measured, column}]
    table = table.drop(columns=[name for name in ignore if name not in answers])
    marks = sorted({*suspects, *(answers.keys() - measured) & set(table.columns)} - {column})
    if not column or column in measured:
        column = _label_column(table.drop(columns=marks), measured, answers)
    if column in answers:
        raise InputError(f"Column {column!r} holds labels; say what each label acts on, not the column.")
    numbering = [name for name in table if name != column and _names_rows(table[name])]
    variables = [name for name in table.columns if name not in {column, *marks, *numbering}]

    cells = _labels(table[column], variables) if column else pd.Series("", table.index)
    labels = sorted(cells.unique())
    require_variables(answers, [*table.columns, *filter(None, labels)], "use as a column or a label")
    roles = {name: _targets(name, answers, variables) for name in (*labels, *marks)}
    if unknown := [label for label in labels if roles[label] is None]:
        cause = f"Column {column!r} seems to mark experiments, but names no target in {quoted(unknown, 12)}"
        raise UnknownTargets(cause, unknown, variables, column)
    if any(roles[name] is None for name in marks):
        unknown = [name for name in marks if name not in answers]
        cause = f"These 0/1 columns seem to mark experiments: {quoted(unknown, 12)}"
        raise UnknownTargets(cause, unknown, variables, None)

    for name in marks:
        if not _is_binary(table[name]):
            raise InputError(f"Column {name!r} marks rows, so each of its cells must be 0 or 1.")
    rows = list(
        zip(cells.tolist(), *(np.where(table[name], name, "").tolist() for name in marks), strict=True)
    )
    condition_of = {row: _condition({name: roles[name] or () for name in row}) for row in set(rows)}
    omitted = {name for name, answer in answers.items() if answer == OMIT and answer not in variables}
    kept = [place for place, row in enumerate(rows) if omitted.isdisjoint(row)]

    notes = [f"Column {name!r} only labels the rows, and is left out." for name in numbering]
    if column:
        notes.append(f"Column {column!r} names the experiment in each row.")
    readings = [
        f"{name!r} as {'rows to leave out' if name in omitted else ' and '.join(role or ['control'])}"
        for name, role in roles.items()
        if name not in ("", CONTROL, "+".join(role or ()))
    ]
    if readings:
        notes.append(f"Read {', '.join(readings)}.")
    return Design(table.loc[kept, variables], [condition_of[rows[place]] for place in kept], tuple(notes))


def _targets(label: str, answers: Mapping[str, str], variables: list[str]) -> tuple[str, ...] | None:
    """Return the variables that a label acts on: none for a control, and None if it is not known."""
    if label not in answers:
        return named_targets(label, variables)
    if (answer := answers[label]) in (CONTROL, OMIT) and answer not in variables:
        return ()
    if (targets := named_targets(answer, variables)) is None:
        require_variables([answer], variables, "intervene on")
    return targets


def _condition(roles: Mapping[str, tuple[str, ...]]) -> Condition:
    """Return the condition of a row with these labels. Only control rows are named after a control."""
    acting = [label for label, targets in roles.items() if targets]
    targets = {target for label in acting for target in roles[label]}
    return Condition("+".join(acting or filter(None, roles)), tuple(sorted(targets)))


def _labels(column: pd.Series, variables: list[str]) -> pd.Series:
    """Return a column as text. Replicates that are numbered one by one, as in ``WT_1``, get one label."""
    codes, found = pd.factorize(column, use_na_sentinel=False)
    cells = [
        "" if pd.isna(cell) else f"{cell:g}" if isinstance(cell, float) else str(cell).strip()
        for cell in found
    ]
    if len(cells) * MIN_EXPERIMENT_ROWS > len(column):
        cells = [cell if cell in variables else without_replicate(cell) for cell in cells]
    return pd.Series(pd.Categorical(cells)[codes], column.index)


def _is_binary(column: pd.Series) -> bool:
    return bool(((column == 0) | (column == 1)).all())


def _is_coded(column: pd.Series) -> bool:
    """Return whether a column of numbers could number the experiments."""
    return bool((column.dropna() % 1 == 0).all()) and column.nunique() * MIN_EXPERIMENT_ROWS <= len(column)


def _names_rows(column: pd.Series) -> bool:
    """Return whether a column holds a different name in every row, or numbers the rows."""
    if len(column) < MIN_ROWS or not column.head(1_000).is_unique or not column.is_unique:
        return False
    if _ROW_LABEL.fullmatch(str(column.name)):
        return True
    if pd.api.types.is_numeric_dtype(column):
        return bool((column.sort_values().diff().iloc[1:] == 1).all())
    return bool(pd.to_numeric(column, errors="coerce").isna().all())


def _reagent_columns(table: pd.DataFrame) -> list[str]:
    """Return the columns that seem to mark experiments with 0 and 1.

    Their names may say so. Among continuous variables, so does a pair of 0/1 columns that never share a row.
    """
    names = list(table.columns)
    numeric = list(table.select_dtypes(["number", "bool"]).columns)
    binary = [name for name in numeric if _is_binary(table[name])]
    if binary and any(
        table[name].nunique() > DISCRETE_NUMBERS for name in numeric if not _names_rows(table[name])
    ):
        ones = table[binary].to_numpy(np.float64)
        expected = np.outer(ones.sum(axis=0), ones.mean(axis=0))
        if ((ones.T @ ones == 0) & (expected >= MIN_EXPERIMENT_ROWS)).any():
            return binary
    indicators = [name for name in names if name.startswith("I_") and name[2:] in names]
    return indicators + [
        name
        for name in binary
        if describes_experiments(name)
        or named_targets(name, [other for other in names if other != name], exact=False)
    ]


def _label_column(table: pd.DataFrame, measured: set[str], answers: Mapping[str, str]) -> str | None:
    """Return the column whose cells name targets or, failing that, the one whose heading says so."""
    names, ranks = list(table.columns), {}
    for name in names:
        numeric = pd.api.types.is_numeric_dtype(table[name])
        if name in measured or (numeric and not (describes_experiments(name) and _is_coded(table[name]))):
            continue
        others = [other for other in names if other != name]
        cells = set(_labels(table[name], others).unique())
        treated = [cell for cell in cells if not is_control(cell)]
        known = sum(cell in answers or bool(named_targets(cell, others)) for cell in treated[:200])
        if 2 * known >= len(treated[:200]) > 0:
            ranks[name] = 3 + (not _names_rows(table[name]))
        elif describes_experiments(name) or (known and len(treated) < len(cells)):
            ranks[name] = 1 + (len(treated) < len(cells))
    best = [name for name, rank in ranks.items() if rank == max(ranks.values())]
    if len(best) > 1:
        raise InputError(f"Both {best[0]!r} and {best[1]!r} could name the experiments; hide one.")
    return best[0] if best else None
