"""The thesis's own procedure (Fell 2006, section 5.3), kept to compare and to teach.

It reads each pair as if the two were alone, as in its Table 1. With a third variable it invents edges.
"""

import numpy as np

from cchains_core.constraint.record import NumberedEdge, StudyRecord, arc, confounding
from cchains_core.parallel import Progress


class _Unanswered(Exception):
    """A pair needs an experiment that cannot be done, or a test that the data cannot answer."""


class LiteralProcedure:
    """Experiments that settle the edges of an IC graph, one pair at a time."""

    def __init__(self, record: StudyRecord, allowed: int, seed: int) -> None:
        self.record = record
        self.allowed = allowed
        self.random = np.random.default_rng(seed)
        self._steps: dict[int, int] = {}
        self._latest = 0

    def run(self, progress: Progress) -> None:
        """Take the pairs in the thesis's order: ``-->``, then ``o->``, ``<->`` and ``o-o``."""
        graph = self.record.graph
        both_ways = [ends for x, y in graph.pairs() for ends in ((x, y), (y, x))]
        shapes = ("-->", "o->", "<->", "o-o")
        for done, shape in enumerate(shapes):
            for a, b in both_ways:
                if graph.describe(a, b) == shape and (a < b or shape in shapes[:2]):
                    progress("Intervening", done / len(shapes))
                    self._latest = 0
                    try:
                        found = self._resolve(a, b, shape)
                    except _Unanswered:
                        continue
                    for edge in (arc(a, b), arc(b, a), confounding(a, b)):
                        self.record.settle(edge, edge in found, self._latest)

    def _resolve(self, a: int, b: int, shape: str) -> list[NumberedEdge]:
        if shape == "o-o" and (self.random.random() < 0.5 or not self.allowed >> a & 1):
            a, b = (b, a) if self.allowed >> b & 1 else (a, b)
        if shape == "-->" or (shape != "<->" and self._screened(a, b)):
            return [arc(a, b)]
        hidden = [] if shape == "o-o" and self._screened(b, a) else [confounding(a, b)]
        if self._responds(a, b):
            return [*hidden, arc(a, b)]
        return [*hidden, arc(b, a)] if self._responds(b, a) else hidden

    def _screened(self, a: int, b: int) -> bool:
        name = self.record.named(arc(a, b))
        return self._ask(a, b, 1 << a, f"taken as {name} alone", f"taken as not {name} alone")

    def _responds(self, a: int, b: int) -> bool:
        name = self.record.named(arc(a, b))
        return not self._ask(a, b, 0, f"taken as no {name}", f"taken as {name}")

    def _ask(self, a: int, b: int, given: int, if_so: str, if_not: str) -> bool:
        """Test on the one experiment on `a`, and return whether `b` is independent of it."""
        record = self.record
        if not self.allowed >> a & 1:
            raise _Unanswered
        if a not in self._steps:
            record.begin(1 << a)
            self._steps[a] = len(record.experiments)
        self._latest = max(self._latest, self._steps[a])
        experiment = record.experiments[self._steps[a] - 1]
        independent = record.log_test(
            experiment, b, given, record.source.response_p_value(1 << a, b, given), if_so, if_not
        )
        if independent is None:
            raise _Unanswered
        return independent
