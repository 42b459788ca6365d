"""The record of a study: each candidate edge as present, absent or unknown, and the tests behind that."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from cchains_core.constraint.marks import MarkedGraph
from cchains_core.constraint.model import CausalEdge, Kind
from cchains_core.constraint.sets import pair
from cchains_core.constraint.source import IndependenceSource


class NumberedEdge(NamedTuple):
    """A `CausalEdge` whose ends are given by their numbers."""

    x: int
    y: int
    kind: Kind


def arc(x: int, y: int) -> NumberedEdge:
    """Return ``x → y``."""
    return NumberedEdge(x, y, "directed")


def confounding(x: int, y: int) -> NumberedEdge:
    """Return ``x ↔ y``."""
    return NumberedEdge(*pair(x, y), "confounded")


class ResponseTest(NamedTuple):
    """One test: is `outcome` independent of the intervention, `given` these? None means no answer."""

    outcome: str
    given: tuple[str, ...]
    p_value: float
    independent: bool | None
    conclusion: str


@dataclass(frozen=True)
class Experiment:
    """A push on `variable` (``A+B`` for two) while `clamped` is held fixed, and the tests run on it."""

    variable: str
    clamped: tuple[str, ...] = ()
    isolating: bool = False
    """It belongs to the clamping stage, though there may have been nothing to clamp."""
    tests: list[ResponseTest] = field(default_factory=list)


class EdgeDecision(NamedTuple):
    """Whether an edge is present, and the number of experiments that it took to tell."""

    present: bool
    step: int


class StudyRecord:
    """Each adjacent pair has three candidate edges, which start unknown. A verdict is never overwritten.

    Attributes
    ----------
    children, parents, spouses
        For each variable, the sets joined to it by the edges that are still possible (not absent).
    """

    def __init__(self, source: IndependenceSource, graph: MarkedGraph) -> None:
        self.source = source
        self.graph = graph
        self.candidates = [e for x, y in graph.pairs() for e in (arc(x, y), arc(y, x), confounding(x, y))]
        self.decisions: dict[NumberedEdge, EdgeDecision] = {}
        self.experiments: list[Experiment] = []
        self.children, self.parents, self.spouses = (graph.adjacent[:] for _ in range(3))

    def unknown(self) -> list[NumberedEdge]:
        """Return the edges without a verdict."""
        return [edge for edge in self.candidates if edge not in self.decisions]

    def possible(self, edge: NumberedEdge) -> bool:
        """Return whether an edge is present or unknown."""
        return bool((self.children if edge.kind == "directed" else self.spouses)[edge.x] >> edge.y & 1)

    def toggle(self, edge: NumberedEdge) -> None:
        """Take an edge out of the possible ones, or put it back."""
        out, back = (self.children, self.parents) if edge.kind == "directed" else (self.spouses,) * 2
        out[edge.x] ^= 1 << edge.y
        back[edge.y] ^= 1 << edge.x

    def settle(self, edge: NumberedEdge, present: bool, step: int | None = None) -> None:
        """Record a verdict, by default as the outcome of the latest experiment."""
        if edge not in self.decisions:
            self.decisions[edge] = EdgeDecision(present, len(self.experiments) if step is None else step)
            if not present:
                self.toggle(edge)
        elif self.decisions[edge].present != present:
            self.graph.conflict(edge.x, edge.y, f"the tests make {self.named(edge)} both present and absent")

    def named(self, edge: NumberedEdge) -> CausalEdge:
        """Return an edge with its variables' names."""
        return CausalEdge(self.source.names[edge.x], self.source.names[edge.y], edge.kind)

    def begin(self, pushed: int, clamped: int = 0, *, isolating: bool = False) -> Experiment:
        """Record a new experiment."""
        targets = "+".join(self.source.named(pushed))
        self.experiments.append(Experiment(targets, self.source.named(clamped), isolating))
        return self.experiments[-1]

    def log_test(
        self, experiment: Experiment, y: int, given: int, p_value: float, if_so: str, if_not: str
    ) -> bool | None:
        """Record a test with the conclusion that fits it, and return whether it found independence."""
        independent = None if math.isnan(p_value) else p_value > self.source.alpha
        conclusion = {True: if_so, False: if_not, None: "the data cannot tell"}[independent]
        outcome, fixed = self.source.names[y], self.source.named(given)
        experiment.tests.append(ResponseTest(outcome, fixed, p_value, independent, conclusion))
        return independent
