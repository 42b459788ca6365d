"""Merging identical rows, or modules of them, into vertices, and numbering them (thesis 3.2.1)."""

import numpy as np

from cchains_core.bits import pack
from cchains_core.cohort.alterations import Alterations
from cchains_core.errors import InputError
from cchains_core.method.modules import find_modules
from cchains_core.method.vertices import VertexSet, rows_by_id


def compress(alterations: Alterations, *, merge: bool = True) -> VertexSet:
    """Merge the rows that the data cannot tell apart into vertices. `discover` starts with this.

    Identical rows become one vertex. With the setting ``modules``, rows that nearly agree do, and the vertex
    is altered where at least half of them are. With ``merge=False`` each row is a vertex.

    Returns
    -------
    VertexSet
        To pass to `discover`, at as many thresholds as you like.

    Examples
    --------
    >>> from cchains_core import Cohort, discretize
    >>> compress(discretize(Cohort.from_array([[1, 0, 0], [1, 1, 0], [1, 1, 0]], binary=True)))
    <VertexSet: 2 vertices in 3 samples>
    """
    if alterations.settings.modules and merge:
        return _modules(alterations)
    by_id = rows_by_id(alterations)
    packed = np.packbits(alterations.matrix, axis=1)[by_id]
    patterns = packed.view(f"V{packed.shape[1]}").ravel() if merge else np.arange(len(by_id))
    _, first, pattern_of = np.unique(patterns, return_index=True, return_inverse=True)
    counts = np.bitwise_count(packed[first]).sum(axis=1, dtype=np.int64)
    order = np.lexsort((first, counts))
    naming_rows = by_id[first[order]]
    of_row = np.empty(len(by_id), np.int64)
    of_row[by_id] = np.argsort(order)[pattern_of]
    return VertexSet(
        alterations=alterations,
        all_alterations=alterations,
        rows=pack(alterations.matrix[naming_rows]),
        counts=counts[order],
        names=tuple(alterations.ids[row] for row in naming_rows.tolist()),
        naming_rows=naming_rows,
        of_row=of_row,
    )


def _modules(alterations: Alterations) -> VertexSet:
    """Make a vertex of each module. The cancer row and the mutations stay on their own."""
    by_id, ids = rows_by_id(alterations), alterations.ids
    apart = (alterations.directions == "mut")[by_id]
    apart |= alterations.has_cancer & (by_id == len(ids) - 1)
    found = find_modules(alterations, by_id[~apart])
    groups = [*found, *by_id[apart, None]]
    if not groups:
        raise InputError("No five genes change together, so there are no modules; choose another preset.")
    names = [*(f"M{number + 1}" for number in range(len(found))), *(ids[row] for row in by_id[apart])]
    matrix = np.array([2 * alterations.matrix[rows].sum(axis=0) >= len(rows) for rows in groups])
    counts = matrix.sum(axis=1, dtype=np.int64)
    order = np.lexsort((names, counts))
    of_row = np.full(len(ids), -1)
    for vertex, group in enumerate(order):
        of_row[groups[group]] = vertex
    kept = np.flatnonzero(of_row >= 0)
    return VertexSet(
        alterations=alterations.take(kept),
        all_alterations=alterations,
        rows=pack(matrix[order]),
        counts=counts[order],
        names=tuple(names[group] for group in order),
        naming_rows=np.searchsorted(kept, [groups[group][0] for group in order]),
        of_row=of_row[kept],
    )
