"""The thesis's three scales, whose true graph is one chain, and Mokken's measure of a scale (thesis 3.4)."""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

Matrix = NDArray[np.bool_]
"""Genes by samples; or, for a graph, causes by effects."""


def steps(n_genes: int) -> NDArray[np.float64]:
    """Return the frequency of each gene of a scale: even steps between 0 and 1."""
    return np.arange(1, n_genes + 1) / (n_genes + 1)


def guttman(n_genes: int, n_samples: int) -> Matrix:
    """Return a staircase: a sample that has one gene has every later gene.

    >>> guttman(3, 4).astype(int).tolist()
    [[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0]]
    """
    return np.arange(n_samples) < np.rint(steps(n_genes) * n_samples)[:, None]


def mokken(n_genes: int, n_samples: int, discrimination: float, rng: np.random.Generator) -> Matrix:
    """Return a double-monotone scale, with the samples from the most to the least advanced.

    Each sample has a hidden trait. Each gene's chance rises with it along a normal ogive of slope
    `discrimination`. The curves are shifted copies, so they never cross.
    """
    trait = np.sort(rng.standard_normal(n_samples))[::-1]
    reading = NormalDist(0, float(np.hypot(discrimination, 1)))
    bars = np.array([reading.inv_cdf(1 - frequency) for frequency in steps(n_genes)])
    return discrimination * trait + rng.standard_normal((n_genes, n_samples)) > bars[:, None]


def perturb(matrix: Matrix, noise: float, rng: np.random.Generator) -> Matrix:
    """Return `matrix` with each cell flipped with probability `noise`."""
    return matrix ^ (rng.random(matrix.shape) < noise)


def scalability(matrix: ArrayLike) -> float:
    """Return Mokken's coefficient of the rows: 1 for a Guttman scale, and about 0 for unrelated rows.

    It is Loevinger's H with the errors, and those expected by chance, summed over all pairs of rows.
    It is NaN if fewer than two rows vary.

    >>> scalability(guttman(5, 12))
    1.0
    """
    cells = np.asarray(matrix, bool)
    n, counts, totals = cells.shape[1], np.sort(cells.sum(axis=1)), cells.sum(axis=0)
    rarer = counts.cumsum() - counts  # for each row, the 1s in all rarer rows
    errors = rarer.sum() - (totals * (totals - 1) // 2).sum()
    expected = (rarer * (n - counts)).sum() / n
    return float(1 - errors / expected) if expected else np.nan
