"""Which genes are mutated in which samples."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

KINDS = ("", "mutated", "missense", "in-frame", "splice", "truncating")
"""What a cell of `Mutations.kinds` means. A gene with several mutations has the last that applies."""

HYPERMUTATED_FOLD = 5
HYPERMUTATED_GENES = 15


@dataclass(frozen=True, eq=False)
class Mutations:
    """The non-silent mutations in a cohort's samples.

    Attributes
    ----------
    genes
        A distinct symbol for each row.
    kinds
        Read-only, genes by the cohort's samples: a place in `KINDS`, with 0 for no mutation.
    sequenced
        Whether each sample's mutations are known.
    """

    genes: tuple[str, ...]
    kinds: NDArray[np.uint8]
    sequenced: NDArray[np.bool_]

    def __post_init__(self) -> None:
        self.kinds.flags.writeable = self.sequenced.flags.writeable = False

    def of_samples(self, kept: NDArray[np.bool_]) -> Self:
        """Return the mutations of some samples."""
        return type(self)(self.genes, self.kinds.compress(kept, axis=1), self.sequenced[kept])
