"""A graph whose edges carry a mark at each end: what PC, IC and FCI return."""

from collections.abc import Iterable, Iterator
from copy import copy
from itertools import combinations
from typing import Literal, NamedTuple, Self

import pandas as pd

from cchains_core.constraint.sets import Pair, members, pair, reach

Mark = Literal["circle", "arrow", "tail"]
_LEFT = {"circle": "o", "arrow": "<", "tail": "-"}
_RIGHT = {"circle": "o", "arrow": ">", "tail": "-"}


class Orientation(NamedTuple):
    """An arrowhead at `head` on its edge from `other`, and a tail at `other` if `causal`."""

    other: int
    head: int
    causal: bool = False


class MarkedGraph:
    """Marks describe ancestry, not direct causation.

    On an edge between X and Y, a ``tail`` at X says that X is an ancestor of Y, an ``arrow`` at X that it is
    not, and a ``circle`` that the tests leave it open.

    Attributes
    ----------
    adjacent, arrows, tails
        For each variable, the set of its neighbours, and of those whose edge has that mark at the variable.
    separators
        The set that made each non-adjacent pair independent.
    sufficient
        Hidden causes are assumed away, as PC does, so that an arrowhead implies a tail opposite.
    ruled_out
        The orientations that experiments contradict, and that `orient` therefore refuses.
    conflicts
        Each pair on which the tests contradict each other, with a sentence that says how.
    notes
        What else limits the result.
    """

    def __init__(self, names: tuple[str, ...], *, sufficient: bool = False) -> None:
        self.names = names
        self.sufficient = sufficient
        self.variables = range(len(names))
        self.adjacent = [(1 << len(names)) - 1 ^ 1 << x for x in self.variables]
        self.separators: dict[Pair, int] = {}
        self.ruled_out: set[tuple[int, int, bool]] = set()
        self.notes: tuple[str, ...] = ()
        self.clear_marks()

    def clear_marks(self) -> None:
        """Make every mark a circle."""
        self.arrows = [0] * len(self.names)
        self.tails = [0] * len(self.names)
        self.conflicts: dict[Pair, str] = {}

    def copy(self) -> Self:
        """Return a graph with the same edges, whose marks can change on their own."""
        other = copy(self)
        other.arrows, other.tails, other.conflicts = self.arrows[:], self.tails[:], dict(self.conflicts)
        return other

    def separate(self, separators: dict[Pair, int]) -> None:
        """Remove the edge of each pair."""
        self.separators |= separators
        for x, y in separators:
            self.adjacent[x] &= ~(1 << y)
            self.adjacent[y] &= ~(1 << x)

    def join(self, x: int, y: int) -> None:
        """Put the edge of a pair back."""
        self.separators.pop(pair(x, y), None)
        self.adjacent[x] |= 1 << y
        self.adjacent[y] |= 1 << x

    def pairs(self) -> Iterator[Pair]:
        """Yield each adjacent pair once."""
        return ((x, y) for x in self.variables for y in members(self.adjacent[x] >> x << x))

    def circles(self, x: int) -> int:
        """Return the neighbours whose edge has a circle at `x`."""
        return self.adjacent[x] & ~(self.arrows[x] | self.tails[x])

    def causes(self, y: int) -> int:
        """Return the neighbours whose edge to `y` has a tail at their own end."""
        return sum(1 << x for x in members(self.arrows[y]) if self.tails[x] >> y & 1)

    def two_way(self, y: int) -> int:
        """Return the neighbours whose edge to `y` has two arrowheads."""
        return sum(1 << x for x in members(self.arrows[y]) if self.arrows[x] >> y & 1)

    def mark(self, at: int, other: int) -> Mark:
        """Return the mark at one end of an edge."""
        return (
            "arrow" if self.arrows[at] >> other & 1 else "tail" if self.tails[at] >> other & 1 else "circle"
        )

    def orient(self, orientations: Iterable[Orientation], reason: str) -> bool:
        """Apply the orientations all at once, and return whether any mark changed.

        One that contradicts a mark, or another of the batch, is reported and not applied. Their order
        therefore changes nothing.
        """
        wanted = {(x, y, causal or self.sufficient) for x, y, causal in orientations}
        heads = {(x, y) for x, y, _ in wanted}
        accepted = []
        for x, y, causal in sorted(wanted):
            denied = self.tails[y] >> x & 1 or (y, x, True) in wanted
            if (x, y, causal) in self.ruled_out:
                self.conflict(x, y, "an experiment overrules another test on which causes which")
            elif denied or (causal and (self.arrows[x] >> y & 1 or (y, x) in heads)):
                self.conflict(x, y, f"{reason} contradicts another test on which causes which")
            else:
                accepted.append((x, y, causal))
        before = self.arrows + self.tails
        for x, y, causal in accepted:
            self.arrows[y] |= 1 << x
            self.tails[x] |= causal << y
        return self.arrows + self.tails != before

    def conflict(self, x: int, y: int, how: str) -> None:
        """Report that the tests on a pair cannot all be right."""
        x, y = pair(x, y)
        self.conflicts.setdefault((x, y), f"{self.names[x]} and {self.names[y]}: {how}.")

    def report_contradictions(self) -> None:
        """Report marks that close a cycle, and colliders where the tests had found none."""
        for x in self.variables:
            for y in members(self.arrows[x] & reach(self.tails, 1 << x)):
                self.conflict(x, y, "the marks close a cycle of causes")
            for y, z in combinations(members(self.arrows[x]), 2):
                if self.separators.get((y, z), 0) >> x & 1:
                    for end in (y, z):
                        self.conflict(
                            x, end, f"the marks make {self.names[x]} a collider, which a test denies"
                        )

    def to_frame(self) -> pd.DataFrame:
        """Return one row for each edge: `source`, `target`, `source_mark`, `target_mark` and `conflict`.

        An edge with one arrowhead points at its target.
        """
        rows = [
            (self.names[x], self.names[y], self.mark(x, y), self.mark(y, x), pair(x, y) in self.conflicts)
            for x, y in self._pointing()
        ]
        return pd.DataFrame(rows, columns=["source", "target", "source_mark", "target_mark", "conflict"])

    def describe(self, x: int, y: int) -> str:
        """Return the edge from `x` to `y` as text, such as ``o->``."""
        return f"{_LEFT[self.mark(x, y)]}-{_RIGHT[self.mark(y, x)]}"

    def _pointing(self) -> list[Pair]:
        backward = {(x, y) for x, y in self.pairs() if self.mark(x, y) == "arrow" != self.mark(y, x)}
        return sorted((y, x) if (x, y) in backward else (x, y) for x, y in self.pairs())

    def __repr__(self) -> str:
        edges = (f"{self.names[x]} {self.describe(x, y)} {self.names[y]}" for x, y in self._pointing())
        return f"<MarkedGraph: {', '.join(edges) or 'no edges'}>"
