"""Estimates of an effect from samples, each with its 95% interval."""

import math
from typing import NamedTuple

import numpy as np
import scipy

from cchains_core.constraint.statistics import Floats

_UPPER = 0.975


class Estimate(NamedTuple):
    """A size, and the ends of its 95% interval."""

    size: float = math.nan
    low: float = math.nan
    high: float = math.nan


def ratio_of_shifts(control: Floats, treated: Floats, *, chance: bool) -> Estimate:
    """Return how far an experiment moved row 1, for each unit that it moved row 0 (Fieller's interval).

    With `chance`, row 1 holds 0s and 1s, and each group gains one of each when its spread is measured, so
    that a group without events is not taken as exact.
    """
    cause, effect = treated.mean(axis=1) - control.mean(axis=1)
    groups = [np.hstack([g, [[g[0].mean()] * 2, [0, 1]]]) if chance else g for g in (control, treated)]
    covariances = [np.cov(group) / group.shape[1] for group in groups]
    (xx, xy), (_, yy) = np.sum(covariances, axis=0)
    if not cause:
        return Estimate()
    residual = np.array([-effect / cause, 1])
    parts = np.array([residual @ covariance @ residual for covariance in covariances]).clip(1e-100)
    degrees = parts.sum() ** 2 / (parts**2 / [group.shape[1] - 1 for group in groups]).sum()  # Welch's
    t2 = scipy.special.stdtrit(degrees, _UPPER) ** 2
    a, b, c = cause**2 - t2 * xx, cause * effect - t2 * xy, effect**2 - t2 * yy
    if a <= 0:
        return Estimate()
    half = math.sqrt(max(b * b - a * c, 0))
    return Estimate(effect / cause, (b - half) / a, (b + half) / a)


def shift(control: Floats, treated: Floats, *, chance: bool) -> Estimate:
    """Return the difference of two means, with Welch's interval."""
    groups = [
        np.array([np.full(len(values), side), values]) for side, values in enumerate((control, treated))
    ]
    return ratio_of_shifts(*groups, chance=chance)


def regression_slope(cause: Floats, effect: Floats, fixed: Floats) -> Estimate:
    """Return the slope of `effect` on `cause` with the rows of `fixed` held fixed, and its HC3 interval."""
    design = np.column_stack([cause, np.ones(len(cause)), *fixed])
    rank = np.linalg.matrix_rank(design)
    if rank == np.linalg.matrix_rank(design[:, 1:]) or len(cause) <= rank:
        return Estimate()
    weights = np.linalg.pinv(design)
    leverages = np.einsum("ij,ji->i", design, weights)
    residuals = (effect - design @ (weights @ effect)) / np.maximum(1 - leverages, 1e-9)
    half = scipy.special.stdtrit(len(cause) - rank, _UPPER) * float(np.linalg.norm(weights[0] * residuals))
    size = float(weights[0] @ effect)
    return Estimate(size, size - half, size + half)


def stratified_difference(before: Floats, after: Floats, event: Floats, fixed: Floats) -> Estimate:
    """Return how much likelier `event` is in the rows `after` than `before`, averaged over strata of `fixed`.

    The interval also covers what one more event and non-event in each group would give (Agresti and Caffo).
    A stratum that lacks one of the two kinds of row could have any chance there, which widens the interval.
    """
    if not (before.any() and after.any()):
        return Estimate()
    strata = (
        np.unique(fixed, axis=1, return_inverse=True)[1].ravel() if len(fixed) else np.zeros(len(event), int)
    )
    shares = np.bincount(strata) / len(event)
    rows = np.array([np.bincount(strata, side) for side in (before, after)])
    events = np.array([np.bincount(strata, side * event) for side in (before, after)])
    chances = np.where(rows > 0, events / np.maximum(rows, 1), 0.5)
    differences = chances[1] - chances[0]
    size = float(shares @ differences)
    padded = (events + 1) / (rows + 2)
    variance = (shares**2 * (rows > 0) * padded * (1 - padded) / (rows + 1)).sum()
    variance += shares @ (differences - size) ** 2 / len(event)
    half = scipy.special.ndtri(_UPPER) * math.sqrt(variance) + (shares * (rows == 0)).sum() / 2
    centres = size, float(shares @ (padded[1] - padded[0]))
    return Estimate(size, max(min(centres) - half, -1), min(max(centres) + half, 1))
