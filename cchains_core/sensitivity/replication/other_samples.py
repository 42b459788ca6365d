"""Testing a network's findings in samples that had no say in them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cchains_core.bits import Words, pack, together
from cchains_core.cohort.alterations import discretize
from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.fold_change import Indices
from cchains_core.method.adjacency import Ends
from cchains_core.method.metrics import Test, holds
from cchains_core.method.network import Network
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import kernel
from cchains_core.sensitivity.matching import vertex_rows

Marks = NDArray[np.bool_]

_UNFILTERED = {
    "min_mutated": 0,
    "min_altered": 0,
    "min_share": 0,
    "min_expression": 0,
    "subset": "all",
    "modules": False,
}


@dataclass(frozen=True, eq=False, repr=False)
class OtherSamples:
    """A network's rows and vertices in other samples, which have their own reference.

    Attributes
    ----------
    rows, measured
        Each row of the network's whole 0/1 matrix in those samples, and whether they have its gene.
    tumour
        Which of the samples are tumours. Without groups, all count as such.
    """

    network: Network
    rows: Marks
    measured: Marks
    tumour: Marks

    @classmethod
    def of(cls, network: Network, cohort: Cohort, columns: Indices) -> Self:
        """Find the alterations in some `columns` of a cohort whose genes have the network's ids."""
        there = discretize(cohort, network.settings.replace(**_UNFILTERED), columns=columns)
        row_of = dict(zip(there.ids, range(len(there.ids)), strict=True))
        places = np.array([row_of.get(row, -1) for row in network.vertex_set.all_alterations.ids])
        measured = places >= 0
        rows = there.matrix[places] & measured[:, None]
        return cls(network, rows, measured, there.counts_as_tumour)

    @cached_property
    def vertices(self) -> Marks:
        """Each vertex in these samples."""
        own = _places(self.network.vertex_set)
        return vertex_rows(self.network.vertex_set, self.rows[own], self.measured[own])

    @property
    def measured_vertices(self) -> Marks:
        """Whether these samples have each vertex's naming gene, or any gene of each module."""
        vertices = self.network.vertex_set
        own = self.measured[_places(vertices)]
        return np.where(vertices.is_module, np.bincount(vertices.of_row, own) > 0, own[vertices.naming_rows])

    def holding(self, cause: ArrayLike, effect: ArrayLike) -> Marks:
        """Return which arcs hold: the metric is above the threshold, and the cause is not the commoner.

        An arc at the cancer vertex is judged on all samples, and any other on the tumours alone.
        """
        i, j = np.asarray(cause, np.int32), np.asarray(effect, np.int32)
        held, at_cancer = np.empty(len(i), bool), self.at_cancer(i, j)
        for arcs, rows in ((at_cancer, self.vertices), (~at_cancer, self.vertices[:, self.tumour])):
            held[arcs] = self._holding_in(rows, i[arcs], j[arcs])
        return held

    def tables(self, cause: Ends, effect: Ends) -> tuple[int, Numbers, Numbers, Numbers]:
        """Return the number of tumours, and of those with each cause, with each effect and with both."""
        rows = self.vertices[:, self.tumour]
        counts, there = rows.sum(axis=1), replace(self.network.vertex_set, rows=pack(rows))
        return rows.shape[1], counts[cause], counts[effect], there.joint(cause, effect)

    def on_all_samples(self) -> Self:
        """Return the same with every sample counted as a tumour."""
        return replace(self, tumour=np.ones_like(self.tumour))

    def excluding(self, first: ArrayLike, second: ArrayLike) -> Marks:
        """Return which exclusions hold, as arcs from `first` to the absence of `second` among tumours."""
        rows = self.vertices[:, self.tumour]
        i, j = np.asarray(first, np.int32), np.asarray(second, np.int32) + np.int32(len(rows))
        return self._holding_in(np.vstack([rows, ~rows]), i, j)

    def agreement(self, members: Indices) -> float:
        """Return the mean correlation of some rows among the tumours, or NaN if under three of them vary."""
        rows = self.rows[members][:, self.tumour]
        rows = rows[rows.any(axis=1) & ~rows.all(axis=1)]
        if (size := len(rows)) < 3:
            return np.nan
        total = (rows / rows.std(axis=1, keepdims=True)).sum(axis=0)
        return float((total.var() - size) / (size * (size - 1)))

    def modules_holding(self, modules: Iterable[Indices]) -> Marks:
        """Return which lists of rows have an `agreement` above half of the likeness that makes a module."""
        return np.array([self.agreement(rows) for rows in modules]) > self.network.settings.likeness / 2

    def as_noise(self, random: np.random.Generator) -> Self:
        """Return the same samples as noise: each row shuffled within the tumours and the normals."""
        rows, order = self.rows.copy(), np.argsort(self.network.vertex_set.all_alterations.ids)
        order = order[self.measured[order]]
        for group in (self.tumour, ~self.tumour):
            cells = order[:, None], np.flatnonzero(group)
            rows[cells] = random.permuted(rows[cells], axis=1)
        return replace(self, rows=rows)

    def at_cancer(self, cause: Ends, effect: Ends) -> Marks:
        """Return which arcs start or end at the cancer vertex."""
        cancer = self.network.vertex_set.cancer
        return np.zeros(len(cause), bool) if cancer is None else (cause == cancer) | (effect == cancer)

    def _holding_in(self, rows: Marks, cause: Ends, effect: Ends) -> Marks:
        held = np.empty(len(cause), bool)
        _judge(self.network.rule.test, pack(rows), rows.sum(axis=1), rows.shape[1], cause, effect, held)
        return held


def module_rows(vertices: VertexSet) -> list[Indices]:
    """Return the members of each module, from M1 on, as rows of the whole 0/1 matrix."""
    places = _places(vertices)
    return [places[vertices.members[module]] for module in vertices.modules]


def with_rows(cohort: Cohort, rows: Indices) -> Cohort:
    """Return some rows of a cohort's values, in the order given, with all its mutations."""
    genes, symbols = (tuple(np.array(names, object)[rows]) for names in (cohort.genes, cohort.symbols))
    values = cohort.values[rows]
    return replace(cohort, values=values, genes=genes, symbols=symbols, depths=(), normalised_on=())


def _places(vertices: VertexSet) -> Indices:
    """Return the places in the whole 0/1 matrix of the rows that are in a vertex."""
    if vertices.alterations is vertices.all_alterations:
        return np.arange(len(vertices.of_row))
    used = set(vertices.alterations.ids)
    return np.flatnonzero([row in used for row in vertices.all_alterations.ids])


@kernel
def _judge(test: Test, rows: Words, counts: Numbers, n: int, cause: Ends, effect: Ends, held: Marks) -> None:
    for arc in range(len(held)):
        i, j = cause[arc], effect[arc]
        held[arc] = counts[i] <= counts[j] and holds(test, n, counts[i], counts[j], together(rows, i, j, j))
