"""Which genes are mutated in which samples."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cchains_core.genes.catalogue import identify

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
    sequenced, burden
        Whether each sample's mutations are known, and its number of mutated genes before any was cut.
    alone
        The cohort has no other data. Its values are these mutations, as 0/1.
    """

    genes: tuple[str, ...]
    kinds: NDArray[np.uint8]
    sequenced: NDArray[np.bool_]
    burden: NDArray[np.intp]
    alone: bool = False

    def __post_init__(self) -> None:
        self.kinds.flags.writeable = self.sequenced.flags.writeable = False

    @cached_property
    def hypermutated(self) -> NDArray[np.bool_]:
        """Which samples have over five times the median number of mutated genes, and at least 15."""
        usual = np.median(self.burden[self.sequenced]) if self.sequenced.any() else 0
        return (self.burden > HYPERMUTATED_FOLD * usual) & (self.burden >= HYPERMUTATED_GENES)

    def find(self, genes: Iterable[str]) -> list[int]:
        """Return the rows of some genes: each by its symbol in any case, or else by an id or old symbol."""
        names = {gene.strip().upper() for gene in genes}
        rows = {self._rows[name] for name in names if name in self._rows}
        if others := sorted(names - self._rows.keys()):
            entries = identify(others)
            rows.update(np.flatnonzero(np.isin(self._entries, entries[entries >= 0])).tolist())
        return sorted(rows)

    def of_samples(self, kept: NDArray[np.bool_]) -> Self:
        """Return the mutations of some samples."""
        kinds = self.kinds.compress(kept, axis=1)
        return replace(self, kinds=kinds, sequenced=self.sequenced[kept], burden=self.burden[kept])

    def of_genes(self, rows: list[int]) -> Self:
        """Return the mutations of some genes."""
        return replace(self, genes=tuple(self.genes[row] for row in rows), kinds=self.kinds[rows])

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {gene.upper(): row for row, gene in enumerate(self.genes)}

    @cached_property
    def _entries(self) -> NDArray[np.int64]:
        return identify(self.genes)
