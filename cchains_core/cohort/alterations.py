"""The 0/1 matrix that the method runs on, and how a cohort becomes one (thesis 4.0.3 and 4.0.4)."""

from dataclasses import dataclass
from typing import Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.fold_change import Indices, beyond_cutoff, usable_samples
from cchains_core.cohort.subsets import choose_genes
from cchains_core.errors import InputError
from cchains_core.settings import DEFAULTS, MatrixOptions, Settings

CANCER = "Cancer"


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Alterations:
    """Which gene is altered in which sample.

    Attributes
    ----------
    matrix
        Read-only, rows by samples. Rows are in the cohort's order, and the cancer row, if any, is last.
    ids
        A distinct id for each row.
    gene_rows
        Each row's row in the cohort, or -1 for the cancer row.
    up, down
        The number of samples in which each row is over- and under-expressed. Both are 0 for 0/1 data.
    gene_counts
        For each gene of the cohort, dropped or not, the count of its fullest row; -1 if outside the subset.
    columns, tumour
        Each sample's column in the cohort, and whether it is a tumour.
    """

    cohort: Cohort
    settings: Settings
    matrix: NDArray[np.bool_]
    ids: tuple[str, ...]
    gene_rows: Indices
    up: Indices
    down: Indices
    gene_counts: Indices
    columns: Indices
    tumour: NDArray[np.bool_]

    def __post_init__(self) -> None:
        for array in (self.matrix, self.gene_rows, self.up, self.down, self.columns, self.tumour):
            array.flags.writeable = False

    @property
    def has_cancer(self) -> bool:
        """Whether the last row is the cancer row."""
        return bool(self.gene_rows[-1] < 0)

    @property
    def samples(self) -> list[str]:
        """The name of each column."""
        return [self.cohort.samples[column] for column in self.columns]

    @property
    def symbols(self) -> list[str]:
        """The symbol of each row, or the empty text."""
        return [self.cohort.symbols[row] if row >= 0 else "" for row in self.gene_rows.tolist()]

    def to_frame(self) -> pd.DataFrame:
        """Return the matrix as a table of 0s and 1s."""
        return pd.DataFrame(self.matrix.astype(np.uint8), pd.Index(self.ids, name="gene"), self.samples)

    def __repr__(self) -> str:
        rows = f"{len(self.ids) - self.has_cancer:,} genes" + (" and the cancer row" * self.has_cancer)
        return f"<Alterations: {rows} in {len(self.columns):,} samples>"


def discretize(
    cohort: Cohort,
    settings: Settings = DEFAULTS,
    *,
    columns: Indices | None = None,
    **options: Unpack[MatrixOptions],
) -> Alterations:
    """Mark where each gene is altered, drop the genes that never are, and add the cancer row.

    Parameters
    ----------
    cohort
        Expression with normal and tumour samples, or a 0/1 matrix with or without groups.
    settings, **options
        See `Settings`. Keywords change single settings.
    columns
        The cohort's columns to use, for resampling: they may repeat. By default, all usable samples.

    Examples
    --------
    >>> cohort = Cohort.from_array(
    ...     [[1, 1, 9, 1], [5, 5, 5, 5]], genes=["A", "B"], groups=["normal", "normal", "tumour", "tumour"]
    ... )
    >>> discretize(cohort, cutoff=2).to_frame()  # doctest: +NORMALIZE_WHITESPACE
            0  1  2  3
    gene
    A       0  0  1  0
    Cancer  0  0  1  1
    """
    settings = settings.replace(**options)
    columns = usable_samples(cohort, settings) if columns is None else np.array(columns)
    tumour = cohort.in_group("tumour")[columns]
    up, down = _changes(cohort, settings, columns)
    grouped = any(cohort.groups)
    if not tumour.any() and (grouped or settings.tumours_only):
        raise InputError("There are no tumour samples; give a sample sheet or choose groups that mark some.")
    if not len(columns):
        raise InputError("Every sample is excluded; keep at least one.")

    genes = np.flatnonzero(choose_genes(cohort, settings, columns, tumour, up | down))
    if settings.tumours_only:
        up, down, columns, tumour = up[:, tumour], down[:, tumour], columns[tumour], tumour[tumour]
    if len(genes) < len(up):
        up, down = up[genes], down[genes]
    ids = [cohort.genes[gene] for gene in genes.tolist()]
    if settings.direction == "separate":
        ids = [f"{gene}:{way}" for gene in ids for way in ("up", "down")]
        genes, up, down = genes.repeat(2), up.repeat(2, axis=0), down.repeat(2, axis=0)
        up[1::2] = down[::2] = False

    n_up, n_down = (
        np.bitwise_count(np.packbits(rows, axis=1)).sum(axis=1, dtype=np.intp) for rows in (up, down)
    )
    gene_counts = np.full(len(cohort.genes), -1)
    np.maximum.at(gene_counts, genes, n_up + n_down)
    kept = np.flatnonzero(n_up + n_down >= settings.min_altered)
    if not len(kept):
        raise InputError(_nothing_altered(settings))
    ids = [ids[row] for row in kept.tolist()]
    matrix, genes, n_up, n_down = (up | down)[kept], genes[kept], n_up[kept], n_down[kept]
    if cohort.binary:
        n_up = n_down
    if grouped and not settings.tumours_only:
        ids = [*_clear_of_cancer(ids), CANCER]
        matrix = np.vstack([matrix, tumour])
        genes, n_up, n_down = np.append(genes, -1), np.append(n_up, 0), np.append(n_down, 0)
    return Alterations(
        cohort=cohort,
        settings=settings,
        matrix=matrix,
        ids=tuple(ids),
        gene_rows=genes,
        up=n_up,
        down=n_down,
        gene_counts=gene_counts,
        columns=columns,
        tumour=tumour,
    )


def _changes(
    cohort: Cohort, settings: Settings, columns: Indices
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Return the over- and under-expressions that count, genes by `columns`. 0/1 data is all in the first."""
    normals = columns[cohort.in_group("normal")[columns]]
    none = np.zeros((len(cohort.genes), len(columns)), bool)
    if cohort.binary:
        if settings.direction != "either":
            raise InputError("A 0/1 matrix does not say up from down; leave the direction at 'either'.")
        if any(cohort.groups) and not len(normals) and not settings.tumours_only:
            raise InputError("There are no normal samples; mark some, or ask for a tumours-only network.")
        return _take(cohort.values, columns), none
    up, down = beyond_cutoff(cohort.values, normals, settings)
    return (
        none if settings.direction == "down" else _take(up, columns),
        none if settings.direction == "up" else _take(down, columns),
    )


def _take(matrix: NDArray[np.bool_], columns: Indices) -> NDArray[np.bool_]:
    return matrix if np.array_equal(columns, range(matrix.shape[1])) else matrix.take(columns, axis=1)


def _nothing_altered(settings: Settings) -> str:
    if settings.min_altered > 1:
        return (
            f"No gene is altered in {settings.min_altered} samples or more; lower that number or the cut-off."
        )
    return "No gene is altered in any sample; check the scale and the groups, or lower the cut-off."


def _clear_of_cancer(ids: list[str]) -> list[str]:
    """Rename a gene that is called like the cancer row."""
    name = CANCER
    while name in ids:
        name += " (gene)"
    return [name if gene == CANCER else gene for gene in ids]
