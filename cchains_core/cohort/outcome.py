"""Clinical variables by name, each patient's one tumour, and a time with the event that ends it."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cchains_core.cohort.cohort import Cohort
from cchains_core.errors import InputError
from cchains_core.wording import quoted

# cBioPortal writes "1:DECEASED" and "0:LIVING".
_EVENT = re.compile(r"1(:.*)?|yes|y|event|dead|deceased|died|(recur|progress|relaps)\w*(/\w+)?")
_NO_EVENT = re.compile(r"0(:.*)?|no|n|none|no event|censored|alive|living|(disease|progression)[ -]?free")


def require_clinical(cohort: Cohort) -> pd.DataFrame:
    """Return the clinical variables, and raise `InputError` if there are none."""
    if cohort.clinical is None:
        raise InputError("There are no clinical variables; give a table of them (--clinical).")
    return cohort.clinical


def variable(cohort: Cohort, name: str) -> pd.Series:
    """Return a clinical variable, by its name in any case."""
    names = list((clinical := require_clinical(cohort)).columns)
    found = (
        [name] if name in names else [one for one in names if one.casefold() == str(name).strip().casefold()]
    )
    if not found:
        raise InputError(f"There is no clinical variable called {name!r}; there are {quoted(names, 30)}.")
    return clinical[found[0]]


def follow_up(cohort: Cohort, time: str | None = None, event: str | None = None) -> pd.DataFrame | None:
    """Return each sample's time, and 1 for an event or 0 for none, under the variables' names.

    By default they are the cohort's `outcome`, and with none this is None. A negative time is missing.
    """
    if time is None and event is None:
        return follow_up(cohort, *cohort.outcome) if cohort.outcome else None
    if time is None or event is None:
        raise InputError("An outcome needs both a time and an event; name the two columns.")
    times, events = variable(cohort, time), variable(cohort, event)
    if times.dtype != float:
        raise InputError(f"The time {times.name!r} must hold numbers, not {times.dropna().iloc[0]!r}.")
    happened = as_events(events)
    if happened is None or times.name == events.name:
        held = quoted(sorted(map(_word, events.dropna().unique())), 4)
        raise InputError(
            f"The event {events.name!r} holds {held}; it needs 1 for an event and 0 for none, or words such "
            "as dead and alive, in another column than the time."
        )
    return pd.concat([times.where(times >= 0), happened], axis=1)


def as_events(values: pd.Series) -> pd.Series | None:
    """Return 1 for each event and 0 for each sample without, or None if the values do not say which."""
    meanings = {}
    for value in values.dropna().unique():
        if not (_EVENT.fullmatch(word := _word(value)) or _NO_EVENT.fullmatch(word)):
            return None
        meanings[value] = not _NO_EVENT.fullmatch(word)
    return values.map(meanings).astype(float)


def _word(value: object) -> str:
    return str(value).casefold().removesuffix(".0")


def one_for_each_patient(cohort: Cohort, columns: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return the places among `columns` of each patient's first tumour by name, primary ones first."""
    kinds, first = cohort.tumour_kinds or ("",) * len(cohort.samples), dict[str, int]()
    for _, _, place, column in sorted((kinds[c], cohort.samples[c], n, c) for n, c in enumerate(columns)):
        if cohort.groups[column] != "normal":
            first.setdefault(cohort.patients[column], place)
    return np.array(sorted(first.values()), np.intp)
