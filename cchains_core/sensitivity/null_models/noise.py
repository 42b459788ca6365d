"""Noise: a cohort in which each gene keeps its values within each group, and has no link to any other."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.fold_change import Indices
from cchains_core.parallel import kernel


def noise(
    cohort: Cohort, columns: Indices, random: np.random.Generator, all_genes: tuple[str, ...] = ()
) -> Cohort:
    """Return the cohort with each gene shuffled within the normal samples of `columns`, and within the rest.

    Genes and samples take their turns in order of name, so the order in a file does not matter. If the cohort
    was cut from one with `all_genes`, its genes get the noise that they would have had there.
    """
    columns = np.array(sorted(columns, key=cohort.samples.__getitem__))
    normal = cohort.in_group("normal")[columns]
    groups = [columns[normal], columns[~normal]]
    if mutations := cohort.mutations:
        many = mutations.hypermutated  # such tumours stay so, and are shuffled among themselves
        parts = [part for group in groups for part in (group[many[group]], group[~many[group]])]
        mutations = replace(mutations, kinds=_shuffled(mutations.kinds, mutations.genes, (), parts, random))
        if mutations.alone:
            return replace(cohort, values=mutations.kinds > 0, mutations=mutations)
    values = _shuffled(cohort.values, cohort.genes, all_genes, groups, random)
    return replace(cohort, values=values, mutations=mutations)


def _shuffled(
    given: NDArray[Any],
    genes: tuple[str, ...],
    all_genes: tuple[str, ...],
    groups: list[Indices],
    random: np.random.Generator,
) -> NDArray[Any]:
    values, row_of = given.copy(), {gene: row for row, gene in enumerate(genes)}
    rows = np.array([row_of.get(gene, -1) for gene in sorted(all_genes or genes)], np.intp)
    for columns in groups:
        if len(columns) > 1:
            _shuffle_rows(values, rows, columns, random)
    return values


@kernel
def _shuffle_rows(values: NDArray[Any], rows: Indices, columns: Indices, random: Any) -> None:
    """Shuffle these columns of each row as `Generator.permuted` does, but with no branch to mispredict.

    A row of -1 only uses up its draws.
    """
    for row in rows:
        order, last = columns.copy(), len(columns) - 1
        mask = (2 << int(math.log2(last))) - 1
        while last:
            for draw in random.integers(0, 0xFFFFFFFF, last, np.uint32, True):
                place: Any = np.int64(draw) & mask  # beyond `last` it swaps nothing, and is drawn again
                i, j = np.uint64(min(place, last)), np.uint64(last)
                order[i], order[j] = order[j], order[i]
                last -= place <= last
                mask >>= last <= mask >> 1
        if row >= 0:
            values[row][columns] = values[row][order]
