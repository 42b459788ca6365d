"""The vertices of a network: their samples, their names, and finding a gene among them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from cchains_core.bits import Words, pack, together, unpack
from cchains_core.cohort.alterations import CANCER, Alterations
from cchains_core.cohort.left_out import why_left_out
from cchains_core.errors import InputError
from cchains_core.genes.pathways import Pathways
from cchains_core.method.module_names import name_modules
from cchains_core.parallel import kernel
from cchains_core.wording import counted, quoted

Numbers = NDArray[np.int64]

_CLEAR_LEAD = 3  # a bare gene means its commoner direction if that is this many times the other


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class VertexSet:
    """The distinct rows of a 0/1 matrix, numbered by (count of 1s, name). Every tie goes by this number.

    Attributes
    ----------
    rows, counts
        Each vertex's samples as a bit set, and how many they are.
    names, naming_rows
        Each vertex's smallest member id, and that member's row in `alterations`. Modules are called ``M1``,
        ``M2`` and so on, and have the row of their hub.
    of_row
        The vertex of each row of `alterations`.
    alterations, all_alterations
        The rows that are in a vertex, and the whole matrix. They differ by the rows that are in no module.
    """

    alterations: Alterations
    all_alterations: Alterations
    rows: Words
    counts: Numbers
    names: tuple[str, ...]
    naming_rows: Numbers
    of_row: Numbers

    def __post_init__(self) -> None:
        for array in (self.counts, self.naming_rows, self.of_row):
            read_only(array)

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
    def without_cancer(self) -> Numbers:
        """The numbers of all the vertices but the cancer vertex."""
        return read_only(np.flatnonzero(np.arange(len(self)) != self.cancer))

    @property
    def tumour_rows(self) -> Words:
        """The `rows` without the normal samples."""
        return self.rows & pack(self.alterations.counts_as_tumour[None])

    @cached_property
    def tumour_counts(self) -> Numbers:
        """The number of tumours that have each vertex."""
        return count_bits(self.tumour_rows)

    @cached_property
    def is_module(self) -> NDArray[np.bool_]:
        """Which vertices are modules."""
        return (self.sizes > 1) & self.alterations.settings.modules

    @cached_property
    def modules(self) -> list[int]:
        """The vertices that are modules, from M1 on."""
        return sorted(np.flatnonzero(self.is_module).tolist(), key=lambda vertex: int(self.names[vertex][1:]))

    @cached_property
    def is_mutation(self) -> NDArray[np.bool_]:
        """Which vertices hold a mutation."""
        return np.bincount(self.of_row, self.alterations.directions == "mut") > 0

    @cached_property
    def sizes(self) -> Numbers:
        """The number of rows merged into each vertex."""
        return read_only(np.bincount(self.of_row))

    @cached_property
    def members(self) -> list[list[int]]:
        """Each vertex's rows in `alterations`, by id."""
        members: list[list[int]] = [[] for _ in self.names]
        vertices = self.of_row.tolist()
        for row in rows_by_id(self.alterations).tolist():
            members[vertices[row]].append(row)
        return members

    @cached_property
    def labels(self) -> list[str]:
        """What to call each vertex. Where two have one short label, as probes may, the id follows."""
        uses, labels, ids = Counter(self.short_labels), list(self.short_labels), self.alterations.ids
        for vertex, label in enumerate(labels):
            if uses[label] > 1 and vertex != self.cancer:
                row = self.naming_rows[vertex]
                labels[vertex] += f" ({ids[row].removesuffix(f':{self.alterations.directions[row]}')})"
        return labels

    @cached_property
    def short_labels(self) -> list[str]:
        """The symbol and the direction of each vertex's naming gene."""
        rows = self.alterations.labels
        labels = [rows[row] for row in self.naming_rows.tolist()]
        if self.modules:
            for vertex, name, direction in self.module_names[["name", "direction"]].itertuples():
                labels[vertex] = f"{self.names[vertex]} {name} {direction}".rstrip()
        if self.cancer is not None:
            labels[self.cancer] = CANCER
        return labels

    @cached_property
    def module_names(self) -> pd.DataFrame:
        """`name_modules` with the cohort's pathways."""
        return self.name_modules(None)

    def name_modules(self, pathways: Pathways | None) -> pd.DataFrame:
        """Return the name, leading genes and pathway of each module, by vertex number, from M1 on."""
        found = self.modules
        named = name_modules(self.alterations, [self.members[v] for v in found], self.matrix(found), pathways)
        return named.set_axis(np.array(found, np.int64))

    @cached_property
    def of_id(self) -> dict[str, int]:
        """The vertex of each row id, and of each module's name."""
        rows = dict(zip(self.alterations.ids, self.of_row.tolist(), strict=True))
        return rows | {self.names[vertex]: vertex for vertex in self.modules}

    def called(self, text: str) -> int | None:
        """Return the vertex of a row's id, or of a module's name or label."""
        if (vertex := self.of_id.get(text)) is not None:
            return vertex
        vertex = self.of_id.get(text.partition(" ")[0])  # a module's label starts with its name
        is_label = vertex is not None and self.is_module[vertex] and self.labels[vertex] == text.strip()
        return vertex if is_label else None

    def search(self, gene: str) -> list[int]:
        """Return the vertices that hold a gene: an id, a symbol or a label, perhaps with a direction."""
        if (vertex := self.called(gene)) is not None:
            return [vertex]
        return np.unique(self.of_row[self.alterations.search(gene)]).tolist()

    def find(self, gene: str | int) -> int:
        """Return the one vertex that a gene means. A vertex number is checked and given back.

        Without a direction, a gene means the only one that it has, or one that is far the commoner.
        """
        if not isinstance(gene, str):
            if not (isinstance(gene, int | np.integer) and 0 <= gene < len(self)):
                raise InputError(f"{gene!r} is no gene, and vertex numbers run from 0 to {len(self) - 1}.")
            return int(gene)
        if (vertex := self.called(gene)) is not None:
            return vertex
        alterations = self.alterations
        rows = alterations.search(gene)
        if not len(rows):
            raise InputError(self.why_missing(gene) or f"There is no gene called {gene!r} in the data.")
        counts = np.count_nonzero(alterations.matrix[rows], axis=1)
        ways = alterations.directions[rows]
        rows = rows[(ways == ways[counts.argmax()]) | (_CLEAR_LEAD * counts > counts.max())]
        if len(found := np.unique(self.of_row[rows]).tolist()) > 1:
            found = [vertex for vertex in found if self.labels[vertex] == gene] or found
        if len(found) > 1:
            ids = quoted([alterations.ids[row] for row in rows])
            raise InputError(f"{gene!r} is in {len(found)} vertices, as {ids}; give one of those.")
        return found[0]

    def numbers(self, genes: ArrayLike) -> Numbers:
        """Return `find` of each gene or vertex number, as an array of the same shape."""
        given = np.asarray(genes)
        if given.dtype.kind not in "iu":
            items = np.asarray(genes, object).ravel().tolist()
            return np.array([self.find(gene) for gene in items], np.int64).reshape(given.shape)
        for extreme in (given.min(), given.max()) if given.size else ():
            self.find(int(extreme))
        return given

    def find_all(self, genes: str | int | Iterable[str | int]) -> list[int]:
        """Return the distinct vertices that one gene or several mean, in the order given."""
        return list(
            dict.fromkeys(map(self.find, [genes] if isinstance(genes, str | int | np.integer) else genes))
        )

    def named_after(self, genes: Iterable[str | int | None]) -> Self:
        """Return these vertices with each of `genes` giving its vertex the label and the direction.

        A user who asks for a gene should see that gene, and not another that it was merged with.
        """
        naming, alterations = self.naming_rows.copy(), self.alterations
        for gene in reversed([gene for gene in genes if isinstance(gene, str)]):
            if (self.sizes[self.search(gene)] > 1).any():
                rows = alterations.search(gene)
                naming[self.of_row[rows]] = rows
        return self if np.array_equal(naming, self.naming_rows) else replace(self, naming_rows=naming)

    def merged_with(self, gene: str) -> str:
        """Return a sentence on the other genes in this gene's vertex, or the empty text if it has none."""
        found, labels = self.search(gene), self.alterations.labels
        if (
            len(found) != 1
            or self.sizes[vertex := found[0]] == 1
            or not len(own := self.alterations.search(gene))
        ):
            return ""
        row = next(row for row in self.members[vertex] if row in own)
        if self.is_module[vertex]:
            others = counted(self.sizes[vertex] - 1, "other gene")
            return f"{labels[row]} is in the module {self.names[vertex]} with {others}."
        others = quoted([labels[other] for other in self.members[vertex] if other != row])
        return f"{labels[row]} is altered in exactly the same samples as {others}, so they are one vertex."

    def why_missing(self, gene: str) -> str | None:
        """Return why a gene that is in no vertex was left out, or None if the data has no such gene."""
        if len(self.all_alterations.search(gene)):
            return f"{gene} is in no module: too few other genes change with it."
        return why_left_out(self.all_alterations, gene)

    def matrix(self, vertices: Any = slice(None)) -> NDArray[np.bool_]:
        """Return the 0/1 rows of some vertices, or of all."""
        return unpack(self.rows[vertices], self.n_samples)

    def joint(self, first: ArrayLike, second: ArrayLike, third: ArrayLike | None = None) -> Numbers:
        """Return the number of samples that have both vertices, or all three. The arguments broadcast."""
        ends = first, second, second if third is None else third
        chosen = np.broadcast_arrays(*map(self.numbers, ends))
        i, j, k = (np.array(vertices, np.int32).ravel() for vertices in chosen)
        joint = np.empty(len(i), np.int64)
        _count_joint(self.rows, i, j, k, joint)
        return joint.reshape(chosen[0].shape)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Lock an array that results are worked out from, and return it."""
    array.flags.writeable = False
    return array


def count_bits(rows: Words) -> Numbers:
    """Return the number of members of each bit set."""
    return np.bitwise_count(rows.view(np.uint64)).sum(axis=-1, dtype=np.int64)


def rows_by_id(alterations: Alterations) -> Numbers:
    """Return the rows in order of id: text by code point, and row numbers by value, before the cancer row."""
    ids = alterations.ids
    return np.array(
        range(len(ids)) if alterations.cohort.numbered else sorted(range(len(ids)), key=ids.__getitem__)
    )


@kernel
def _count_joint(rows: Words, i: Any, j: Any, k: Any, joint: Numbers) -> None:
    for place in range(len(joint)):
        joint[place] = together(rows, i[place], j[place], k[place])
