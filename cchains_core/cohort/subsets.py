"""Choosing some of the genes, for quick tuning."""

import numpy as np
from numpy.typing import NDArray

from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.fold_change import Indices
from cchains_core.cohort.gene_ids import find_genes
from cchains_core.errors import InputError
from cchains_core.settings import Settings


def choose_genes(
    cohort: Cohort,
    settings: Settings,
    columns: Indices,
    tumour: NDArray[np.bool_],
    altered: NDArray[np.uint8],
    eligible: NDArray[np.bool_],
) -> NDArray[np.bool_]:
    """Return which genes are in the settings' subset.

    `altered` is genes by `columns`, as `np.packbits` gives it, and `tumour` marks the tumours among those
    columns. Of the `eligible` genes, the most *variable* have the largest variance of log expression, and the
    most *specific* the largest share of tumours altered less share of normals altered. Ties go by id, so the
    order of the rows does not matter.
    """
    if settings.subset == "all":
        return np.ones(len(cohort.genes), bool)
    if settings.subset == "list":
        best = [row for rows in find_genes(cohort, settings.genes).values() for row in rows]
        if not best:
            raise InputError("None of the listed genes is in the data; list ids or symbols that it has.")
    else:
        if settings.subset == "variable":
            score = _variance(cohort, columns, settings.offset)
        elif tumour.all() or not tumour.any():
            raise InputError("Tumour-specific genes need both normal and tumour samples; set the groups.")
        else:
            in_tumours, in_normals = (
                np.bitwise_count(altered & np.packbits(group)).sum(axis=1) / group.sum()
                for group in (tumour, ~tumour)
            )
            score = in_tumours - in_normals
        # Rounding keeps the order of summation, and so of the columns, from breaking ties.
        best = np.lexsort((np.array(cohort.genes), -score.round(10), ~eligible))[
            : settings.subset_size
        ].tolist()
    return np.isin(np.arange(len(cohort.genes)), best)


def _variance(cohort: Cohort, columns: Indices, offset: float) -> NDArray[np.float64]:
    blocks = np.array_split(cohort.values, 1 + cohort.values.size // 200_000)  # each fits the cache
    return np.concatenate([np.log2(block.take(columns, axis=1) + offset).var(axis=1) for block in blocks])
