"""Merging identical rows into vertices, and numbering them (thesis 3.2.1)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cchains_core.bits import Words, pack, together, unpack
from cchains_core.cohort.alterations import CANCER, Alterations
from cchains_core.cohort.gene_ids import find_genes
from cchains_core.errors import InputError
from cchains_core.parallel import kernel

Numbers = NDArray[np.int64]


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class VertexSet:
    """The distinct rows of a 0/1 matrix, numbered by (count of 1s, name). Every tie goes by this number.

    Attributes
    ----------
    rows, counts
        Each vertex's samples as a bit set, and how many they are.
    names, naming_rows
        Each vertex's smallest member id, and that member's row in `alterations`.
    of_row
        The vertex of each row of `alterations`.
    """

    alterations: Alterations
    rows: Words
    counts: Numbers
    names: tuple[str, ...]
    naming_rows: Numbers
    of_row: Numbers

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<VertexSet: {len(self):,} vertices in {self.n_samples:,} samples>"

    @property
    def n_samples(self) -> int:
        return len(self.alterations.columns)

    @property
    def cancer(self) -> int | None:
        """The vertex that holds the cancer row, if there is one."""
        return int(self.of_row[-1]) if self.alterations.has_cancer else None

    @cached_property
    def first_with(self) -> Numbers:
        """The vertices of count ``c`` are ``range(first_with[c], first_with[c + 1])``."""
        return np.searchsorted(self.counts, np.arange(self.n_samples + 2))

    @cached_property
    def sizes(self) -> Numbers:
        """The number of rows merged into each vertex."""
        return np.bincount(self.of_row)

    @cached_property
    def members(self) -> list[list[int]]:
        """Each vertex's rows in `alterations`, by id."""
        members: list[list[int]] = [[] for _ in self.names]
        vertices = self.of_row.tolist()
        for row in _by_id(self.alterations).tolist():
            members[vertices[row]].append(row)
        return members

    @cached_property
    def labels(self) -> list[str]:
        """What to call each vertex in a picture: its naming gene's symbol, or its name. They may repeat."""
        symbols = self.alterations.symbols
        labels = [
            symbols[row] or name for row, name in zip(self.naming_rows.tolist(), self.names, strict=True)
        ]
        if self.cancer is not None:
            labels[self.cancer] = CANCER
        return labels

    @cached_property
    def of_id(self) -> dict[str, int]:
        """The vertex of each row id."""
        return dict(zip(self.alterations.ids, self.of_row.tolist(), strict=True))

    def search(self, gene: str) -> list[int]:
        """Return the vertices that hold a gene with this id or symbol."""
        if gene in self.of_id:
            return [self.of_id[gene]]
        rows = np.isin(self.alterations.gene_rows, find_genes(self.alterations.cohort, [gene])[gene])
        rows[-1] |= self.alterations.has_cancer and gene.strip().casefold() == CANCER.casefold()
        return np.unique(self.of_row[rows]).tolist()

    def find(self, gene: str) -> int:
        """Return the one vertex that holds the gene with this id or symbol."""
        found = self.search(gene)
        if len(found) > 1:
            names = ", ".join(self.names[vertex] for vertex in found[:3])
            raise InputError(f"{gene!r} is in {len(found)} vertices, among them {names}; give one id.")
        if not found:
            raise InputError(f"{gene!r} is not in the network: it is unknown, filtered out or never altered.")
        return found[0]

    def matrix(self, vertices: Any = slice(None)) -> NDArray[np.bool_]:
        """Return the 0/1 rows of some vertices, or of all."""
        return unpack(self.rows[vertices], self.n_samples)

    def joint(self, first: ArrayLike, second: ArrayLike, third: ArrayLike | None = None) -> Numbers:
        """Return the number of samples that have both vertices, or all three. The arguments broadcast."""
        chosen = np.broadcast_arrays(first, second, second if third is None else third)
        i, j, k = (np.array(vertices, np.int32).ravel() for vertices in chosen)
        if len(i) and not all(x.min() >= 0 and x.max() < len(self) for x in (i, j, k)):
            raise IndexError(f"Vertex numbers run from 0 to {len(self) - 1}.")
        joint = np.empty(len(i), np.int64)
        _count_joint(self.rows, i, j, k, joint)
        return joint.reshape(chosen[0].shape)


def compress(alterations: Alterations, *, merge: bool = True) -> VertexSet:
    """Merge the identical rows into vertices, or with ``merge=False`` make each row a vertex."""
    by_id = _by_id(alterations)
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
        rows=pack(alterations.matrix[naming_rows]),
        counts=counts[order],
        names=tuple(alterations.ids[row] for row in naming_rows.tolist()),
        naming_rows=naming_rows,
        of_row=of_row,
    )


def _by_id(alterations: Alterations) -> Numbers:
    """Return the rows in order of id: text by code point, and row numbers by value, before the cancer row."""
    ids = alterations.ids
    return np.array(
        range(len(ids)) if alterations.cohort.numbered else sorted(range(len(ids)), key=ids.__getitem__)
    )


@kernel
def _count_joint(rows: Words, i: Any, j: Any, k: Any, joint: Numbers) -> None:
    for place in range(len(joint)):
        joint[place] = together(rows, i[place], j[place], k[place])
