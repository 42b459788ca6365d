"""A look at the data before any arc is built: fold changes, each sample's burden, and the 0/1 matrix."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cchains_core.cohort.alterations import Alterations, packed_changes
from cchains_core.cohort.bounds import Bounds
from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.fold_change import Indices, fold_changes, usable_samples
from cchains_core.method.vertices import VertexSet
from cchains_core.parallel import Progress, silent, slices, spread
from cchains_core.settings import DEFAULTS, Settings

BINS_PER_UNIT = 10
REACH = 12  # log2 fold changes beyond this fall in the outermost bins


def fold_change_histogram(
    cohort: Cohort, settings: Settings = DEFAULTS, *, progress: Progress = silent
) -> pd.DataFrame:
    """Count the log2 fold changes of all genes, by group. The index is the middle of each bin."""
    columns, half = usable_samples(cohort, settings), REACH * BINS_PER_UNIT
    n_bins = 2 * half + 1
    shift = half + n_bins * cohort.in_group("tumour")[columns]

    def count(span: tuple[int, int]) -> Indices:
        changes = fold_changes(cohort, settings, slice(*span)).take(columns, axis=1)
        bins = np.rint(changes * BINS_PER_UNIT).clip(-half, half).astype(np.intp) + shift
        return np.bincount(bins.ravel(), minlength=2 * n_bins)

    blocks = slices(len(cohort.genes), 1 + 400_000 // len(cohort.samples))
    normal, tumour = np.sum(spread(count, blocks, progress=progress), axis=0).reshape(2, n_bins)
    middles = pd.Index(np.arange(-half, half + 1) / BINS_PER_UNIT, name="log2_fold_change")
    return pd.DataFrame({"normal": normal, "tumour": tumour}, middles)


def gene_profile(cohort: Cohort, settings: Settings, row: int) -> pd.DataFrame:
    """Return a gene's ``expression``, ``log2_fold_change`` and whether it is ``altered``, by sample."""
    columns = usable_samples(cohort, settings)
    up, down = (way[0, columns] for way in _ways(cohort, settings, np.array([row])))
    table = {
        "sample": np.array(cohort.samples)[columns],
        "group": np.array(cohort.groups)[columns],
        "expression": cohort.excluding(settings.excluded).values[row, columns],
        "log2_fold_change": fold_changes(cohort, settings, slice(row, row + 1))[0, columns],
        "altered": up | down,
    }
    return pd.DataFrame(table)


def sample_burden(alterations: Alterations) -> pd.DataFrame:
    """Return each sample's number of ``altered`` genes, highest first, and of genes altered in it ``alone``.

    All the cohort's genes count, whatever the subset and the filters: those would hide a wild sample.
    An ``outlier`` is above its group's upper fence, 1.5 interquartile ranges past the third quartile, on a
    log scale: burdens are skewed, and a linear fence would flag ordinary samples.

    >>> from cchains_core import discretize
    >>> sample_burden(discretize(Cohort.from_array([[1, 1], [0, 1]], binary=True)))
      sample group  altered  alone  outlier
    0      1              2      1    False
    1      0              1      0    False
    """
    cohort, settings = alterations.cohort, alterations.settings
    columns = np.union1d(usable_samples(cohort, settings), alterations.columns)  # the normals too
    up, down, _ = packed_changes(cohort, settings, columns)
    genes = np.unpackbits(up | down, axis=1).view(bool)[:, np.searchsorted(columns, alterations.columns)]
    table = pd.DataFrame(
        {
            "sample": alterations.samples,
            "group": np.array(alterations.cohort.groups)[alterations.columns],
            "altered": np.count_nonzero(genes, axis=0),
            "alone": np.count_nonzero(genes[np.count_nonzero(genes, axis=1) == 1], axis=0),
        }
    )
    logs = pd.Series(np.log1p(table["altered"]))
    low, high = (logs.groupby(table["group"]).transform("quantile", share) for share in (0.25, 0.75))
    table["outlier"] = logs > high + 1.5 * (high - low)
    return table.sort_values(["altered", "sample"], ascending=[False, True], ignore_index=True)


def matrix_excerpt(vertices: VertexSet, most_rows: int = 150, most_columns: int = 600) -> pd.DataFrame:
    """Return evenly spaced vertices, commonest first, in evenly spaced samples, by group and then by burden.

    A cell is 0 if unaltered, -1 if the vertex's naming gene is under-expressed, and otherwise 1. The index
    holds vertex numbers, and the columns are places among the samples of the 0/1 matrix.
    """
    alterations, cohort = vertices.alterations, vertices.alterations.cohort
    rows = _evenly(np.arange(len(vertices))[::-1], most_rows)
    burden = np.count_nonzero(alterations.matrix, axis=0)
    columns = _evenly(np.lexsort((burden, alterations.tumour)), most_columns)
    cells = vertices.matrix(rows)[:, columns].astype(np.int8)
    if not cohort.binary:
        genes = alterations.gene_rows[vertices.naming_rows[rows]]
        down = _ways(cohort, alterations.settings, genes)[1][:, alterations.columns[columns]]
        cells[down & (genes >= 0)[:, None]] *= -1
    return pd.DataFrame(cells, rows, columns)


def _ways(cohort: Cohort, settings: Settings, rows: Indices) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    columns = usable_samples(cohort, settings)
    values = cohort.excluding(settings.excluded).values[rows]
    return Bounds.fit(values, columns[cohort.in_group("normal")[columns]], settings).apply(values)


def _evenly(items: Indices, most: int) -> Indices:
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(np.intp)]
