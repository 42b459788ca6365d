"""Missing cells: which genes and samples they cost."""

from itertools import compress

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.notes import Note
from cchains_core.cohort.questions import Question
from cchains_core.errors import InputError
from cchains_core.formats.expression.measurements import Measurements
from cchains_core.wording import counted, quoted

Mask = NDArray[np.bool_]

_COSTLY = "The empty cells of "


def without_blanks(table: Measurements) -> Measurements:
    """Leave out the samples with no values and the rows with no id."""
    empty = np.isnan(table.values[:1]).all(axis=0)
    empty[empty] = np.isnan(table.values[:, empty]).all(axis=0)
    if empty.all():
        raise InputError(f"{table.name} holds no values.")
    named = np.asarray(pc.not_equal(table.genes, ""))
    if not named.any():
        raise InputError(f"No row of {table.name} has a gene id; put the ids in the first column.")
    table = table.keep_samples(~empty, "with no values")
    return table.keep_genes(named, f"Left out {counted(int((~named).sum()), 'row')} with no gene id.")


def without_gaps(table: Measurements, used: Mask) -> Measurements:
    """Leave out the genes with a gap in a `used` sample, and then any other sample with a gap."""
    if table.values.dtype == bool or not (missing := np.isnan(table.values)).any():
        return table
    holed = missing.any(axis=1, where=used)
    gaps = missing.sum(axis=0) * used
    gappy = gaps > max(len(missing) / 10, 3 * np.median(gaps[used]))
    saved = int((holed & ~missing.any(axis=1, where=used & ~gappy)).sum())
    if 2 * holed.sum() > len(holed) and 2 * saved > holed.sum():
        names = tuple(compress(table.samples, gappy))
        cause = f"{_COSTLY}{quoted(names)} cost {saved:,} of the {counted(len(holed), 'gene')}"
        if holed.all():
            raise Question(cause, "leave such samples out with --drop", "drop", names)
        table = table.noting(Note(f"{cause}, which the other samples have.", names, True))
    if holed.all():
        worst = table.samples[gaps.argmax()]
        raise InputError(
            f"Every gene in {table.name} has a missing value, most in {worst!r}; fill the empty cells."
        )
    table = table.keep_genes(~holed, f"Left out {counted(int(holed.sum()), 'gene')} with missing values.")
    return table.keep_samples(~missing[~holed].any(axis=0), "not in use and with missing values")


def costly_samples(cohort: Cohort) -> Note | None:
    """Return the note that names a few samples whose gaps cost most of the genes, if there is one."""
    return next((note for note in cohort.notes if note.text.startswith(_COSTLY)), None)
