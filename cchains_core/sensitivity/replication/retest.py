"""Testing a network's findings in samples that had no say in them, and the noise to set beside that."""

from dataclasses import dataclass, replace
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
from cchains_core.method.vertices import Numbers
from cchains_core.parallel import kernel, slices
from cchains_core.sensitivity.matching import vertex_rows

Marks = NDArray[np.bool_]

_UNFILTERED = {"min_altered": 0, "min_share": 0, "min_expression": 0, "subset": "all", "modules": False}


@dataclass(frozen=True, eq=False, repr=False)
class Retest:
    """A network's rows and vertices in other samples, which have their own reference.

    Attributes
    ----------
    rows, measured
        Each row of the network's 0/1 matrix in those samples, and whether they have its gene at all.
    vertices
        Each vertex in those samples.
    tumour
        Which of the samples are tumours. Without groups, all count as such.
    """

    network: Network
    rows: Marks
    measured: Marks
    vertices: Marks
    tumour: Marks

    @classmethod
    def of(cls, network: Network, cohort: Cohort, columns: Indices) -> Self:
        """Find the alterations in some `columns` of a cohort whose genes have the network's ids."""
        there = discretize(cohort, network.settings.replace(**_UNFILTERED), columns=columns)
        row_of = dict(zip(there.ids, range(len(there.ids)), strict=True))
        places = np.array([row_of.get(row, -1) for row in network.alterations.ids])
        measured = places >= 0
        rows = there.matrix[places] & measured[:, None]
        tumour = there.tumour | ~there.tumour.any()
        return cls(network, rows, measured, vertex_rows(network.vertex_set, rows, measured), tumour)

    def holding(self, cause: ArrayLike, effect: ArrayLike) -> Marks:
        """Return which arcs hold: the metric is above the threshold, and the cause is not the commoner.

        An arc at the cancer vertex is judged on all samples, and any other on the tumours alone.
        """
        i, j = np.asarray(cause, np.int32), np.asarray(effect, np.int32)
        held, at_cancer = np.empty(len(i), bool), self.at_cancer(i, j)
        for arcs, rows in ((at_cancer, self.vertices), (~at_cancer, self.vertices[:, self.tumour])):
            held[arcs] = self._holding_in(rows, i[arcs], j[arcs])
        return held

    def agreement(self, module: int) -> float:
        """Return the mean correlation among the tumours of a module's members, or NaN if under two vary."""
        rows = self.rows[self.network.vertex_set.members[module]][:, self.tumour]
        rows = rows[rows.any(axis=1) & ~rows.all(axis=1)]
        if (size := len(rows)) < 2:
            return np.nan
        return float(
            ((rows / rows.std(axis=1, keepdims=True)).sum(axis=0).var() - size) / (size * (size - 1))
        )

    def module_holds(self, module: int) -> bool:
        """Return whether a module's `agreement` is above half of the likeness that made it."""
        return self.agreement(module) > self.network.settings.likeness / 2

    def at_cancer(self, cause: Ends, effect: Ends) -> Marks:
        """Return which arcs start or end at the cancer vertex."""
        cancer = self.network.vertex_set.cancer
        return np.zeros(len(cause), bool) if cancer is None else (cause == cancer) | (effect == cancer)

    def _holding_in(self, rows: Marks, cause: Ends, effect: Ends) -> Marks:
        held = np.empty(len(cause), bool)
        _judge(self.network.rule.test, pack(rows), rows.sum(axis=1), rows.shape[1], cause, effect, held)
        return held


def noise(cohort: Cohort, groups: list[Indices], random: np.random.Generator) -> Cohort:
    """Return the cohort with each gene's values dealt out again within each of the `groups` of columns.

    Genes and samples take their turns in order of name, so the order in a file does not matter.
    """
    values, genes = cohort.values.copy(), np.argsort(cohort.genes)
    for group in groups:
        columns = sorted(group, key=cohort.samples.__getitem__)
        for start, stop in slices(len(genes), 500):
            block = values[genes[start:stop]]
            block[:, columns] = random.permuted(block.take(columns, axis=1), axis=1)
            values[genes[start:stop]] = block
    return replace(cohort, values=values)


def by_group(cohort: Cohort, columns: Indices) -> list[Indices]:
    """Part some columns into the normal samples and the others, leaving out a part that is empty."""
    normal = cohort.in_group("normal")[columns]
    return [part for part in (columns[normal], columns[~normal]) if len(part)]


@kernel
def _judge(test: Test, rows: Words, counts: Numbers, n: int, cause: Ends, effect: Ends, held: Marks) -> None:
    for arc in range(len(held)):
        i, j = cause[arc], effect[arc]
        held[arc] = counts[i] <= counts[j] and holds(test, n, counts[i], counts[j], together(rows, i, j, j))
