"""Choosing some of the genes: by their kind, or a few for quick tuning."""

import numpy as np
from numpy.typing import NDArray

from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.fold_change import Indices
from cchains_core.cohort.gene_search import find_listed
from cchains_core.errors import InputError
from cchains_core.genes.catalogue import PROTEIN_CODING, gene_facts
from cchains_core.settings import Settings


def wanted_kinds(genes: tuple[str, ...], symbols: tuple[str, ...], settings: Settings) -> NDArray[np.bool_]:
    """Return which genes pass the settings' filters on type and chromosome."""
    wanted = np.ones(len(genes), bool)
    if settings.protein_coding:
        wanted &= (gene_facts(genes, symbols).type == PROTEIN_CODING).to_numpy()
    if not settings.sex_chromosomes:
        wanted &= ~gene_facts(genes, symbols).chromosome.isin(["X", "Y"]).to_numpy()
    return wanted


def choose_genes(
    cohort: Cohort,
    settings: Settings,
    columns: Indices,
    tumour: NDArray[np.bool_],
    altered: NDArray[np.uint8],
    eligible: NDArray[np.bool_],
) -> NDArray[np.bool_]:
    """Return which genes are in the settings' subset, and of the kinds wanted.

    `altered` is genes by `columns`, as `np.packbits` gives it, and `tumour` marks the tumours among those
    columns. Of the `eligible` genes, the most *variable* have the largest variance of log expression, and the
    most *specific* the largest share of tumours altered less share of normals altered. Ties go by id, so the
    order of the rows does not matter.
    """
    wanted = wanted_kinds(cohort.genes, cohort.symbols, settings)
    if (settings.protein_coding or not settings.sex_chromosomes) and not (
        wanted.any() and (gene_facts(cohort.genes, cohort.symbols).entry >= 0).any()
    ):
        raise InputError(
            "The filters on protein-coding genes and sex chromosomes find no gene to keep or to judge; they "
            "need human Ensembl ids, Entrez ids or symbols."
        )
    if settings.subset == "all":
        return wanted
    if settings.subset == "list":
        best = [row for rows in find_listed(cohort, settings.genes).values() for row in rows]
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
        ranked = np.lexsort((np.array(cohort.genes), -score.round(10), ~(eligible & wanted)))
        best = ranked[: settings.subset_size].tolist()
    return wanted & np.isin(np.arange(len(cohort.genes)), best)


def _variance(cohort: Cohort, columns: Indices, offset: float) -> NDArray[np.float64]:
    blocks = np.array_split(cohort.values, 1 + cohort.values.size // 200_000)  # each fits the cache
    return np.concatenate([np.log2(block.take(columns, axis=1) + offset).var(axis=1) for block in blocks])
