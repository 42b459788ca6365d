"""Exact independence answers, read from a known network by d-separation (Fell 2006, section 4.1)."""

from itertools import combinations

from cchains_core.constraint.model import CausalModel, require_model
from cchains_core.constraint.sets import Pair, members, reach, set_of, union
from cchains_core.constraint.source import IndependenceSource, Pools, SearchBudget


class Paths:
    """D-separation in a graph that is given as the set of each node's parents."""

    def __init__(self, parents: list[int]) -> None:
        self.parents = parents
        self.children = [0] * len(parents)
        for child, causes in enumerate(parents):
            for parent in members(causes):
                self.children[parent] |= 1 << child
        self.ancestors = [reach(parents, 1 << node) for node in range(len(parents))]

    def separated(self, x: int, y: int, given: int) -> bool:
        """Return whether `given` blocks every path between the two."""
        return not self.connected(1 << x, 0, y, given, 0)

    def connected(self, rising: int, falling: int, y: int, given: int, clamped: int) -> bool:
        """Return whether an open path leads to `y` from nodes entered against, or along, an arc."""
        relevant = (self.ancestors[y] | union(self.ancestors, given)) & ~clamped
        risen, fallen = rising, falling
        while rising or falling:
            if (rising | falling) >> y & 1:
                return True
            rising, falling = (
                union(self.parents, rising & ~given | falling & given) & ~clamped & ~risen,
                union(self.children, (rising | falling) & ~given) & relevant & ~fallen,
            )
            risen |= rising
            fallen |= falling
        return False


class Oracle(IndependenceSource):
    """What endless data from a known network would say, for any experiment. Its p-values are 0 and 1.

    Give it to `observe` or `intervene` in place of samples, to see what they can find when no test errs.

    Examples
    --------
    >>> collider = Oracle(CausalModel.from_edges("A->C B->C"))
    >>> collider.independent("A", "B"), collider.independent("A", "B", given=["C"])
    (True, False)
    """

    test_limit = 500_000

    def __init__(self, model: CausalModel) -> None:
        super().__init__(require_model(model).observed)
        self.model = model
        self.intervenable = (1 << len(self.names)) - 1
        self.precedence = model.precedence
        number = {node: index for index, node in enumerate((*self.names, *model.hidden))}
        self._paths = Paths([set_of(number[parent] for parent in model.parents[node]) for node in number])

    def independent(self, x: str, y: str, given: list[str] | tuple[str, ...] = ()) -> bool:
        """Return whether `given` d-separates the two observed variables."""
        first, second = self.numbered([x, y], "test")
        return self._paths.separated(first, second, self.set_named(given, "hold fixed"))

    def separators(self, pools: Pools, sizes: range, budget: SearchBudget, tried: Pools) -> dict[Pair, int]:
        found = {}
        for done, ((x, y), choices) in enumerate(pools.items()):
            budget.progress("Testing", done / len(pools))
            ancestors = self._paths.ancestors[x] | self._paths.ancestors[y]
            for pool in {pool & ancestors for pool in choices}:
                if (separator := self._separator(x, y, pool, sizes, budget)) is not None:
                    found[x, y] = separator
                    break
        return found

    def response_p_value(self, pushed: int, y: int, given: int = 0, clamped: int = 0) -> float:
        return float(not self._paths.connected(0, pushed, y, given, clamped))

    def _separator(self, x: int, y: int, ancestors: int, sizes: range, budget: SearchBudget) -> int | None:
        # If any subset of a pool separates a pair, the pair's ancestors in that pool do (Tian, Paz and Pearl
        # 1998). One test therefore stands for the search through every subset of an inseparable pair's pool.
        budget.spend(1, max(sizes.start, 1))
        if not self._paths.separated(x, y, ancestors):
            return None
        if ancestors.bit_count() < sizes.stop:
            return ancestors
        for size in sizes:
            for given in map(set_of, combinations(members(ancestors), size)):
                budget.spend(1, size)
                if self._paths.separated(x, y, given):
                    return given
        return None
