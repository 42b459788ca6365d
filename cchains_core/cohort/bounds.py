"""What counts as altered: bounds around each gene's level in the normal samples (thesis 4.0.3)."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cchains_core.cohort.fold_change import Indices, log_reference
from cchains_core.settings import Discretization

# A gene that is silent in every normal and reads exactly 0.1 in a tumour sits on the default cut-off.
# The margin keeps rounding from deciding such cases.
_MARGIN = 1e-9


@dataclass(frozen=True, eq=False)
class Bounds:
    """The linear levels below which each gene is down and above which it is up, each as a column.

    A direction that does not count has an infinite bound.

    >>> values = np.array([[0.9, 0.9, 2.5, 0.2]])
    >>> Bounds.fit(values, np.array([0, 1]), Discretization()).apply(values)
    (array([[False, False,  True, False]]), array([[False, False, False,  True]]))
    """

    low: NDArray[np.float64]
    high: NDArray[np.float64]

    @classmethod
    def fit(cls, values: NDArray[Any], normals: Indices, settings: Discretization) -> Self:
        """Return the bounds of the genes in the rows of `values`, from its columns `normals`."""
        if values.dtype == bool:  # already alterations: a 1 is above its bound
            return cls(np.full((len(values), 1), -np.inf), np.zeros((len(values), 1)))
        # Moving the cut-offs to the linear scale spares a logarithm of every cell.
        reference, reach = log_reference(values, normals, settings.offset), settings.cutoff + _MARGIN
        with np.errstate(over="ignore"):
            low, high = (np.exp2(reference + step) - settings.offset for step in (-reach, reach))
        return cls(
            np.full_like(low, -np.inf) if settings.direction == "up" else low,
            np.full_like(high, np.inf) if settings.direction == "down" else high,
        )

    def apply(self, values: NDArray[Any]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Return where the same genes are up and where they are down, in any samples."""
        return values > self.high, values < self.low

    @staticmethod
    def describe(settings: Discretization) -> str:
        """Return the words that finish "A gene is altered when its expression is".

        >>> Bounds.describe(Discretization(direction="up"))
        'more than 2-fold above its geometric mean in the normal samples, after adding 0.1'
        """
        way = {"up": "above", "down": "below"}.get(settings.direction, "above or below")
        return (
            f"more than {2 ** min(settings.cutoff, 1000):.3g}-fold {way} its geometric mean in the normal "
            f"samples, after adding {settings.offset:g}"
        )
