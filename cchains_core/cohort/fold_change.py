"""Expression against its reference, the geometric mean of the normal samples (thesis 4.0.3)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cchains_core.cohort.cohort import Cohort
from cchains_core.errors import InputError
from cchains_core.settings import DEFAULTS, Settings

NO_NORMALS = (
    "There are no normal samples to serve as the reference; "
    "give a sample sheet (--samples) or choose groups that mark some samples as normal."
)

Indices = NDArray[np.intp]


def usable_samples(cohort: Cohort, settings: Settings = DEFAULTS) -> Indices:
    """Return the columns that take part: those not excluded and, if the cohort has groups, in one."""
    return cohort.usable(settings.excluded, repeats=cohort.settle(settings).repeats)


def log_reference(values: NDArray[Any], normals: Indices, offset: float) -> NDArray[np.float64]:
    """Return the log2 of each gene's reference over the columns `normals`, as a column."""
    if not len(normals):
        raise InputError(NO_NORMALS)
    return np.log2(values.take(normals, axis=1) + offset).mean(axis=1, keepdims=True)


def fold_changes(
    cohort: Cohort, settings: Settings = DEFAULTS, rows: Indices | slice = slice(None)
) -> NDArray[np.float64]:
    """Return the log2 fold changes of the genes in `rows`, in every sample of the cohort.

    >>> cohort = Cohort.from_array([[0.9, 0.9, 3.9]], groups=["normal", "normal", "tumour"])
    >>> fold_changes(cohort)
    array([[0., 0., 2.]])
    """
    if cohort.binary:
        raise InputError("A 0/1 matrix has no fold changes; this needs expression values.")
    columns = usable_samples(cohort, settings)
    values = cohort.excluding(settings.excluded).values[rows]
    changes = values + settings.offset
    np.log2(changes, out=changes)
    changes -= log_reference(values, columns[cohort.in_group("normal")[columns]], settings.offset)
    return changes
