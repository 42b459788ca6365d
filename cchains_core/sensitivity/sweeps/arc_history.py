"""What each stage did with every arc of a network, small enough to keep for every run of a sweep.

The pairs that hold can be found again from the rows. The test of sureness and each stage after the build then
take one bit for each arc that entered them.
"""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np

from cchains_core.bits import Words, lowest, unpack
from cchains_core.method.build import build
from cchains_core.method.metrics import PairTable, Rule
from cchains_core.method.network import Network
from cchains_core.method.vertices import Numbers, count_bits
from cchains_core.parallel import kernel
from cchains_core.settings import STAGES


@dataclass(frozen=True, eq=False, repr=False)
class ArcHistory:
    """A network's decisions.

    Attributes
    ----------
    survived, starts
        For each of those steps, the bits of the arcs that entered it, by effect then cause, and the
        place of each effect's first.
    turned
        The arcs that the redundant stage dropped to orient an undirected edge.
    """

    rule: Rule
    n_samples: int
    rows: Words
    counts: Numbers
    starts: list[Numbers]
    survived: list[Words]
    turned: frozenset[tuple[int, int]]

    @classmethod
    def of(cls, network: Network) -> Self:
        """Record the decisions of a network."""
        vertices, graphs = network.vertex_set, list(network.graphs.values())
        plain = replace(network.rule, confidence=0.0)
        if network.rule.confidence:
            graphs.insert(0, build(vertices, plain, threads=1))
        starts, survived = [], []
        for before, after in pairwise(graphs):
            starts.append(np.append(0, before.in_degree.cumsum()))
            survived.append(np.zeros(starts[-1][-1] // 64 + 1, np.int64))
            _mark_survivors(before.words, after.words, survived[-1])
        return cls(
            plain, vertices.n_samples, vertices.rows, vertices.counts, starts, survived, network.turned
        )

    def table(self, cause: int, effect: int) -> PairTable:
        """Return the table of two vertices."""
        both = int(self._joints(slice(cause, cause + 1), effect)[0])
        return self.rule.table(self.n_samples, self.counts[cause], self.counts[effect], both)

    def stages_passed(self, cause: Any, effect: Any) -> Any:
        """Return how many stages each arc came through, as `Network.stages_passed` did."""
        return np.vectorize(self._stages_passed)(cause, effect)

    def _stages_passed(self, cause: int, effect: int) -> int:
        rarer = slice(np.searchsorted(self.counts, self.counts[effect], side="right"))
        least = self.rule.least_joints(self.n_samples, self.counts[rarer], self.counts[effect])
        parents = np.setdiff1d(np.flatnonzero(self._joints(rarer, effect) >= least), [effect], True)
        passed = int(cause in parents)
        for starts, survived in zip(self.starts, self.survived, strict=True):
            word, bit = divmod(starts[effect], 64)
            parents = parents[
                unpack(survived[word : word + len(parents) // 64 + 2])[bit : bit + len(parents)]
            ]
            passed += cause in parents
        return max(passed - (len(self.survived) + 1 - len(STAGES)), 0)  # sureness is part of the build

    def _joints(self, causes: slice, effect: int) -> Numbers:
        return count_bits(self.rows[causes] & self.rows[effect])


@kernel
def _mark_survivors(before: Words, after: Words, survived: Words) -> None:
    place = 0
    for word in range(len(before)):
        rest = before[word]
        while rest:
            survived[place >> 6] |= (after[word] >> lowest(rest) & 1) << (place & 63)
            rest &= rest - 1
            place += 1
