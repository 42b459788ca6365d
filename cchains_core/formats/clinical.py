"""Reading clinical variables, from a table of samples or patients or a sample sheet's further columns."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.notes import Note
from cchains_core.cohort.outcome import follow_up
from cchains_core.cohort.sample_names import join_names
from cchains_core.errors import InputError
from cchains_core.formats.expression import headings
from cchains_core.formats.grids.cells import grid_cells
from cchains_core.formats.grids.grid import Grid, heading
from cchains_core.formats.grids.numbers import DECIMALS, MISSING, to_number
from cchains_core.formats.grids.several import Tables, grids_of_each
from cchains_core.wording import counted, quoted

MOST_LEVELS = 30

_IDS = (*headings.SAMPLE, *headings.PATIENT, "tumorsamplebarcode", "casesubmitterid", "casessubmitterid")
# "None" is an answer here, as to the question of which treatment was given.
_MISSING = MISSING - {"none"} | {"--", "'--", "nd", "unk", "unknown", "missing", "<null>"}
_NOT_KNOWN = re.compile(
    r"\[[a-z ]+\]|not[ _](available|applicable|reported|evaluated|known|assessed|allowed to collect)"
    r"|[cp]?[tnmg]x|stage x"
)
_MOSTLY = 0.9  # a column with this share of numbers is one of numbers


def with_clinical(cohort: Cohort, given: Tables) -> Cohort:
    """Return the cohort with the variables of some tables, joined by sample or else by patient."""
    for grids in grids_of_each(given):
        cohort = with_variables(cohort, *_joined(cohort, list(grids.values())))
    return cohort


def with_variables(cohort: Cohort, cells: pd.DataFrame, source: str, *, asked: bool = True) -> Cohort:
    """Return the cohort with further variables, from text `cells` whose index has its samples' names.

    A sample may have several rows. Unless the table was `asked` for as clinical data, it may have nothing.
    """
    variables, notes = {}, []
    unusable, unread, conflicts = [], [], []
    for place, name in enumerate(map(str, cells.columns)):
        texts = cells.iloc[:, place].fillna("").astype(str).str.strip()
        texts = texts[~texts.isin([text for text in texts.unique() if _is_missing(text)])]
        values = _typed(texts)
        if values.isna().any():
            unread.append(f"{name}: {texts[values.isna().to_numpy()].iloc[0]}")
        distinct = values.dropna().rename("value").rename_axis("sample").reset_index().drop_duplicates()
        agreed = distinct.drop_duplicates("sample", keep=False).set_index("sample").value
        levels = agreed.nunique()
        if levels < 2 or (values.dtype != float and (levels > MOST_LEVELS or levels == len(agreed) > 3)):
            unusable.append(name)
            continue
        if len(agreed) < len(distinct):
            conflicts.append(name)
        while name in variables:
            name += " (again)"
        variables[name] = agreed.reindex(cohort.samples)
    if not variables:
        if asked:
            raise InputError(f"No column of {source} has values that differ between the data's samples.")
        return cohort
    new = pd.DataFrame(variables).rename_axis("sample")
    known = int(new.notna().any(axis=1).sum())
    text = f"Clinical: {counted(len(variables), 'variable')} of {counted(known, 'sample')}, from {source}."
    notes.append(Note(text, tuple(variables)))
    for text, items, warning in (
        ("Passed over clinical columns that never vary, or that hold ids or free text.", unusable, False),
        ("Took text in clinical columns of numbers as missing.", unread, True),
        ("Took clinical values as missing where a sample's rows disagree.", conflicts, True),
    ):
        notes += [Note(text, tuple(items), warning)] if items and (asked or warning) else []
    if cohort.clinical is not None:
        new = pd.concat([cohort.clinical.drop(columns=new.columns, errors="ignore"), new], axis=1)
    return replace(cohort, clinical=new, notes=(*cohort.notes, *notes))


def with_outcome(cohort: Cohort, time: str | None, event: str | None) -> Cohort:
    """Return the cohort with two of its clinical variables named as a time and the event that ends it."""
    outcome = follow_up(cohort, time, event)
    return replace(cohort, outcome=() if outcome is None else tuple(outcome.columns))


def _joined(cohort: Cohort, grids: list[Grid]) -> tuple[pd.DataFrame, str]:
    """Return the cells of the first table that names any sample, with a row for each match, and its name."""
    for grid in grids:
        if len(grid.uncommented) < 2:
            continue
        cells = grid_cells(_without_titles(grid), _IDS)
        ids = [place for place, name in enumerate(cells.columns) if place == 0 or heading(name) in _IDS]
        distinct = [
            place for place in range(cells.shape[1]) if 2 * cells.iloc[:, place].nunique() >= len(cells)
        ]
        for places in (ids, distinct):
            joins = {
                place: join_names(cohort.samples, cohort.patients, cells.iloc[:, place].tolist())
                for place in places
            }
            best = _best_join(cohort, joins, cells)
            if best is not None:
                samples = [cohort.samples[column] for column, rows in joins[best].items() for _ in rows]
                others = [
                    p for p, name in enumerate(cells.columns) if p != best and heading(name) not in _IDS
                ]
                return cells.iloc[np.concatenate([*joins[best].values()]), others].set_axis(
                    samples
                ), grid.name
    raise InputError(
        f"{grids[0].name} has no column with the data's samples or patients ({quoted(cohort.samples, 2)}); "
        "use the same names, or add a column 'patient' to the sample sheet."
    )


def _best_join(cohort: Cohort, joins: dict[int, dict[int, list[int]]], cells: pd.DataFrame) -> int | None:
    """Return, of the columns that name many tumours, that with the most names: samples before patients."""
    named = {place: sum(cohort.groups[column] != "normal" for column in joins[place]) for place in joins}
    good = [place for place in joins if named[place] and 2 * named[place] > max(named.values())]
    return max(good, key=lambda place: (cells.iloc[:, place].nunique(), named[place]), default=None)


def _without_titles(grid: Grid) -> Grid:
    """Keep cBioPortal's four commented rows of descriptions from being taken for the header."""
    plain = grid.uncommented
    return replace(grid, head=plain) if any(heading(cell) in _IDS for cell in plain[0].cells) else grid


def _is_missing(text: str) -> bool:
    return text.lower() in _MISSING or bool(_NOT_KNOWN.fullmatch(text.lower()))


def _typed(texts: pd.Series) -> pd.Series:
    """Return a column as numbers, with NaN for any other text, or else as text with one spelling of each."""
    spellings = texts.unique()
    readings = [
        texts.map({text: to_number(text, mark) for text in spellings}).astype(float) for mark in DECIMALS
    ]
    numbers = max(readings, key=lambda reading: reading.count())
    if (finite := np.isfinite(numbers)).sum() >= _MOSTLY * len(texts):
        return numbers.where(finite)
    return texts.map(_usual_spellings(texts)).astype(str)


def _usual_spellings(texts: pd.Series) -> dict[str, str]:
    counts = texts.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    usual: dict[str, str] = {}
    return {text: usual.setdefault(text.casefold(), text) for text in counts.index}
