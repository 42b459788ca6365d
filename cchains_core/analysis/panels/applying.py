"""Calling new samples with a panel that was found earlier."""

import numpy as np
import pandas as pd

from cchains_core.analysis.panels.validation import SHUFFLED
from cchains_core.cohort.bounds import Bounds
from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.fold_change import log_reference
from cchains_core.cohort.gene_ids import find_genes
from cchains_core.errors import InputError
from cchains_core.wording import quoted

_CUTOFFS = ["cutoff_below", "cutoff_above"]


def apply_panel(panel: pd.DataFrame, cohort: Cohort, *, rescale: bool = False) -> pd.DataFrame:
    """Call each sample of a cohort tumour or normal, by the vote of a panel's genes.

    A gene votes for tumour where its expression is beyond its cut-off, and `k` votes make a tumour.

    Parameters
    ----------
    panel
        The `genes` table of `find_panels`, or a panel's file as a table. Of several, the first is used.
    cohort
        The samples to call. Genes are found by id, or else by symbol, and none may be missing.
    rescale
        Move each cut-off so that it is the same fold change from this cohort's normals as it was from the
        panel's. Use it when the units or the platform differ.

    Returns
    -------
    DataFrame
        Each ``sample``, its ``group`` if that is known, its ``votes`` and its ``call``.

    Examples
    --------
    >>> from cchains_core import find_panels
    >>> known = Cohort.from_array([[1, 1, 1, 9, 9, 9]], genes=["A"], groups=["normal"] * 3 + ["tumour"] * 3)
    >>> apply_panel(find_panels(known).genes, Cohort.from_array([[2, 5]], genes=["A"]))["call"].tolist()
    ['normal', 'tumour']
    """
    rescale = rescale and not cohort.binary
    panel = _first_panel(panel, [*_CUTOFFS, "k", *(["reference", "offset"] if rescale else [])])
    if cohort.binary != (panel["direction"] == "altered").all():
        raise InputError("A panel from expression needs expression, and one from a 0/1 matrix a 0/1 matrix.")
    values = cohort.values[_rows_of(panel, cohort)]
    low, high = (panel[[name]].to_numpy() for name in _CUTOFFS)
    if rescale:
        normals, offset = np.flatnonzero(cohort.in_group("normal")), panel["offset"].iloc[0]
        factor = np.exp2(log_reference(values, normals, offset)) / panel[["reference"]].to_numpy()
        low, high = ((bound + offset) * factor - offset for bound in (low, high))
    votes = np.logical_or(*Bounds(low, high).apply(values)).sum(axis=0)  # nothing is beyond an empty cut-off
    calls = np.where(votes >= panel["k"].iloc[0], "tumour", "normal")
    table = pd.DataFrame({"sample": cohort.samples, "group": cohort.groups, "votes": votes, "call": calls})
    return table.assign(**{SHUFFLED: True}) if SHUFFLED in panel else table


def _first_panel(table: pd.DataFrame, numbers: list[str]) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"A panel is a table of genes, such as Panels.genes, not a {type(table).__name__}.")
    table = table.rename(columns=lambda title: str(title).lower().replace("-", "").replace(" ", "_"))
    if missing := [name for name in ("gene", "direction", *numbers) if name not in table]:
        raise InputError(f"This is not a panel: it lacks {quoted(missing)}. Give a panel.tsv.")
    if "panel" in table and len(table):
        table = table[table["panel"] == table["panel"].iloc[0]]
    try:
        table = table.astype(dict.fromkeys(numbers, float))
    except ValueError as error:
        raise InputError(f"The panel has text where a number belongs: {error}.") from error
    if table["k"].nunique() != 1 or not 1 <= table["k"].iloc[0] <= len(table):
        raise InputError("A panel needs one value of k, from 1 to its number of genes.")
    if table[_CUTOFFS].isna().all(axis=1).any():
        raise InputError("Each gene of a panel needs a cut-off.")
    return table


def _rows_of(panel: pd.DataFrame, cohort: Cohort) -> list[int]:
    ids, symbols = panel.reindex(columns=["gene", "symbol"]).astype("str").fillna("").to_numpy().T.tolist()
    found = find_genes(cohort, [*ids, *symbols])
    matches = [found[id_] or found[symbol] for id_, symbol in zip(ids, symbols, strict=True)]
    names = [symbol or id_ for id_, symbol in zip(ids, symbols, strict=True)]
    if missing := [name for name, rows in zip(names, matches, strict=True) if not rows]:
        raise InputError(f"The data lacks {quoted(missing)} of the panel; find one among the shared genes.")
    if repeated := [name for name, rows in zip(names, matches, strict=True) if len(rows) > 1]:
        raise InputError(f"Several rows of the data are called {quoted(repeated)}; keep one of each.")
    return [rows[0] for rows in matches]
