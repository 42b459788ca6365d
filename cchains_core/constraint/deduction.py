"""From marks, which describe ancestry, to verdicts on direct edges.

An edge ``X --> Y`` says only that X is an ancestor of Y and that nothing separates them. It is *tangled* if a
chain of hidden causes joins X to Y through ancestors of Y, and *clean* if none does.
"""

from collections.abc import Callable, Iterator
from functools import partial

from cchains_core.constraint.record import NumberedEdge, StudyRecord, arc, confounding
from cchains_core.constraint.sets import members, reach

Requirement = tuple[NumberedEdge, Callable[[], object]]
"""The edge that would explain an adjacency by itself, and a check that the possible edges explain it."""


class Deduction:
    """The labels found so far, and the rules that turn them and the marks into verdicts.

    Attributes
    ----------
    clean, tangled
        For each Y, the set of X whose edge ``X --> Y`` has that label.
    """

    def __init__(self, record: StudyRecord) -> None:
        self.record = record
        self.graph = record.graph
        self.clean = [0] * len(self.graph.names)
        self.tangled = [0] * len(self.graph.names)

    def unlabelled(self, x: int) -> list[int]:
        """Return each Y whose edge ``x --> Y`` is not yet known to be clean or tangled."""
        return [y for y in members(self.graph.tails[x]) if not (self.clean[y] | self.tangled[y]) >> x & 1]

    def deduce(self) -> None:
        """Settle every edge that the marks and labels decide."""
        self._rule_out()
        for direct, met in self._requirements():
            self._rule_in(direct, met)

    def _rule_out(self) -> None:
        graph, settle = self.graph, self.record.settle
        for x in graph.variables:
            for y in members(graph.arrows[x] & self.record.children[x]):
                settle(arc(x, y), False)
            # Were X --> Y tangled, an arrowhead into X would open a path to Y that nothing could block.
            for y in members(graph.tails[x]):
                if graph.arrows[x] & ~graph.adjacent[y]:
                    if self.tangled[y] >> x & 1:
                        graph.conflict(x, y, "the tests both find and rule out a hidden cause")
                    else:
                        self.clean[y] |= 1 << x
        for y in graph.variables:
            for x in members(self.clean[y] & self.record.spouses[y]):
                settle(confounding(x, y), False)
            for x in members(self.tangled[y]):
                for z in members(self.record.spouses[x] & (~graph.adjacent[y] | self.clean[y]) & ~(1 << y)):
                    settle(confounding(x, z), False)

    def _requirements(self) -> Iterator[Requirement]:
        for y in self.graph.variables:
            for x in members(self.graph.causes(y)):
                yield arc(x, y), partial(self._is_ancestor, x, y)
                if self.clean[y] >> x & 1:
                    yield arc(x, y), partial(self._enters_district, x, y)
                elif self.tangled[y] >> x & 1:
                    yield confounding(x, y), partial(self._in_district, x, y)
                    if not self._in_district(x, y):  # tests conflict, and only an arc can still join the two
                        yield arc(x, y), partial(self._enters_district, x, y)
            for x in members(self.graph.two_way(y) >> y << y):
                yield confounding(x, y), partial(self._chained, x, y)

    def _rule_in(self, direct: NumberedEdge, met: Callable[[], object]) -> None:
        """Make each unknown edge present if the requirement cannot do without it."""
        record = self.record
        if record.possible(direct):  # it suffices by itself, so no other edge can be needed
            suspects = [] if direct in record.decisions else [direct]
        elif met():
            suspects = record.unknown()
        else:
            self.graph.conflict(direct.x, direct.y, "they are dependent, yet every explanation is ruled out")
            return
        for edge in suspects:
            record.toggle(edge)
            needed = not met()
            record.toggle(edge)
            if needed:
                record.settle(edge, True)

    def _district(self, y: int) -> int:
        """Return `y` and the neighbours that may be tangled with it."""
        doubtful = sum(1 << w for w in members(self.graph.adjacent[y]) if not self.graph.arrows[w] >> y & 1)
        return reach(self.record.spouses, 1 << y, doubtful & ~self.clean[y])

    def _is_ancestor(self, x: int, y: int) -> int:
        return reach(self.record.parents, 1 << y) >> x & 1

    def _enters_district(self, x: int, y: int) -> int:
        return self.record.children[x] & self._district(y)

    def _in_district(self, x: int, y: int) -> int:
        return self._district(y) >> x & 1

    def _chained(self, x: int, y: int) -> int:
        return reach(self.record.spouses, 1 << x, reach(self.record.parents, 1 << x | 1 << y)) >> y & 1
