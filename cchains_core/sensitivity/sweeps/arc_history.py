"""What each stage did with every arc of a network, small enough to keep for every point of a sweep.

The built arcs can be found again from the rows. Each later stage then takes one bit for each arc that entered
it.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cchains_core.bits import Words, lowest, unpack
from cchains_core.method.metrics import Rule, Table
from cchains_core.method.network import Network
from cchains_core.method.vertices import Numbers
from cchains_core.parallel import kernel
from cchains_core.settings import STAGES


@dataclass(frozen=True, eq=False, repr=False)
class ArcHistory:
    """A network's decisions.

    Attributes
    ----------
    survived, starts
        For each stage after the build, the bits of the arcs that entered it, by effect then cause, and the
        place of each effect's first.
    turned
        The arcs that the redundant stage dropped to orient an undirected edge.
    """

    rule: Rule
    n_samples: int
    rows: Words
    cancer: int | None
    starts: list[Numbers]
    survived: list[Words]
    turned: frozenset[tuple[int, int]]

    @classmethod
    def of(cls, network: Network) -> Self:
        """Record the decisions of a network."""
        starts, survived = [], []
        for stage in STAGES[1:]:
            before = network.before(stage)
            starts.append(np.append(0, before.in_degree.cumsum()))
            survived.append(np.zeros(starts[-1][-1] // 64 + 1, np.int64))
            _mark_survivors(before.words, network.graphs[stage].words, survived[-1])
        vertices = network.vertex_set
        rows, cancer = vertices.rows, vertices.cancer
        return cls(network.rule, vertices.n_samples, rows, cancer, starts, survived, network.turned)

    def table(self, cause: int, effect: int) -> Table:
        """Return the table of two vertices."""
        both = _ones(self.rows[cause] & self.rows[effect])
        return self.rule.table(self.n_samples, _ones(self.rows[cause]), _ones(self.rows[effect]), both)

    def stages_passed(self, cause: Any, effect: Any) -> Any:
        """Return how many stages each arc came through, as `Network.stages_passed` did."""
        return np.vectorize(self._stages_passed)(cause, effect)

    def _stages_passed(self, cause: int, effect: int) -> int:
        built = self._linked(self.rows, self.n_samples, effect)
        if self.rule.confidence and self.cancer is not None and effect != self.cancer:
            tumours = self.rows[self.cancer]
            among_tumours = self._linked(self.rows & tumours, _ones(tumours), effect)
            built &= among_tumours | (np.arange(len(built)) == self.cancer)
        parents = np.setdiff1d(np.flatnonzero(built), [effect], True)
        passed = int(cause in parents)
        for starts, survived in zip(self.starts, self.survived, strict=True):
            word, bit = divmod(starts[effect], 64)
            parents = parents[
                unpack(survived[word : word + len(parents) // 64 + 2])[bit : bit + len(parents)]
            ]
            passed += cause in parents
        return passed

    def _linked(self, rows: Words, n: int, effect: int) -> NDArray[np.bool_]:
        """Return which rows, of `n` samples, the rule takes for causes of the row `effect`."""
        a, b = _ones(rows), _ones(rows[effect])
        least = self.rule.least_joints(n, np.arange(b + 1), b)
        return (a <= b) & (_ones(rows & rows[effect]) >= least[np.minimum(a, b)])


def _ones(rows: Words) -> Any:
    return np.bitwise_count(rows.view(np.uint64)).sum(axis=-1, dtype=np.int64)


@kernel
def _mark_survivors(before: Words, after: Words, survived: Words) -> None:
    place = 0
    for word in range(len(before)):
        rest = before[word]
        while rest:
            survived[place >> 6] |= (after[word] >> lowest(rest) & 1) << (place & 63)
            rest &= rest - 1
            place += 1
