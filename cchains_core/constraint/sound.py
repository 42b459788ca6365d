"""The sound procedure: with right answers from its source, it never makes a false statement."""

import math
from collections.abc import Collection
from itertools import combinations
from typing import NamedTuple

from cchains_core.constraint.deduction import Deduction
from cchains_core.constraint.marks import Orientation
from cchains_core.constraint.record import Experiment, NumberedEdge, StudyRecord, arc
from cchains_core.constraint.rules import ZHANG, apply_rules
from cchains_core.constraint.sets import Pair, members, pair, reach, set_of
from cchains_core.parallel import Progress

MAX_SCREENS = 2_048
"""The most sets to try on one edge. Beyond that it stays unlabelled, which is safe."""


class Prospect(NamedTuple):
    """A variable worth an experiment, with its open questions on the pairs of interest and on all pairs."""

    variable: int
    of_interest: int
    questions: int


class SoundProcedure:
    """Experiments that settle the edges of an FCI graph, one variable at a time."""

    def __init__(self, record: StudyRecord, pairs: Collection[Pair] | None, progress: Progress) -> None:
        self.record = record
        self.graph = record.graph
        self.source = record.source
        self.pairs = set(self.graph.pairs() if pairs is None else pairs)
        self.used = 0
        self.progress = progress
        self.deduction = Deduction(record)
        self.deduction.deduce()

    def prospects(self, allowed: int) -> list[Prospect]:
        """Return the unused variables of `allowed` that could settle something of interest, best first.

        An open question at X is a circle at X, or an edge ``X --> Y`` not known to be clean or tangled.
        """
        ends = set_of({end for edge in self._open_edges() for end in edge[:2]})
        useful = reach(self.record.parents, ends) & allowed & ~self.used
        found = []
        for x in self.source.precedence:
            if useful >> x & 1 and (
                questions := [*members(self.graph.circles(x)), *self.deduction.unlabelled(x)]
            ):
                found.append(Prospect(x, sum(pair(x, y) in self.pairs for y in questions), len(questions)))
        return sorted(found, key=lambda prospect: (-prospect.of_interest, -prospect.questions))

    def intervene(self, x: int) -> None:
        """Find what responds to a soft intervention on `x`, and what follows from that."""
        self.progress("Intervening", self.used.bit_count() / len(self.graph.names))
        self.used |= 1 << x
        experiment = self.record.begin(x)
        self._orient_by_response(x, experiment)
        apply_rules(self.graph, ZHANG)
        for y in self.deduction.unlabelled(x):
            self._label(x, y, experiment)
        apply_rules(self.graph, ZHANG)
        self.graph.report_contradictions()
        self.deduction.deduce()

    def clamp(self, allowed: int) -> None:
        """Test each unknown edge of interest with the other routes between its ends cut. Arcs go first."""
        edges = sorted(self._open_edges(), key=lambda edge: edge.kind != "directed")
        for done, edge in enumerate(edges):
            self.progress("Clamping", done / len(edges))
            if edge not in self.record.decisions:
                self._isolate(edge, allowed)

    def _open_edges(self) -> list[NumberedEdge]:
        return [edge for edge in self.record.unknown() if pair(edge.x, edge.y) in self.pairs]

    def _orient_by_response(self, x: int, experiment: Experiment) -> None:
        graph, name = self.graph, experiment.variable
        moved, unmoved = 1 << x, 0
        for y, other in enumerate(graph.names):
            if y != x:
                says = f"{other} is not downstream of {name}", f"{other} is downstream of {name}"
                independent = self.record.log_test(
                    experiment, y, 0, self.source.response_p_value(x, y), *says
                )
                moved |= (independent is False) << y
                unmoved |= (independent is True) << y
        effects = [Orientation(x, y, causal=True) for y in members(graph.adjacent[x] & moved)]
        bounds = [Orientation(w, u) for u in members(moved) for w in members(graph.adjacent[u] & unmoved)]
        graph.orient([*effects, *bounds], f"the experiment on {name}")

    def _label(self, x: int, y: int, experiment: Experiment) -> None:
        """Decide whether ``x --> y`` is clean: whether causes of `y` screen it from the intervention."""
        graph, name, other = self.graph, experiment.variable, self.graph.names[y]
        causes = graph.causes(y)
        undecided = [w for w in members(graph.adjacent[y]) if graph.circles(w) >> y & 1]
        says = f"{name} and {other} share no hidden cause", "these do not screen the effect off"
        answered, sets = True, 0
        for size in range(len(undecided) + 1):
            if (sets := sets + math.comb(len(undecided), size)) > MAX_SCREENS:
                graph.notes += (
                    f"Too many sets would need testing to tell if {name} and {other} share a cause.",
                )
                return
            p_values = {}
            for extra in map(set_of, combinations(undecided, size)):
                self.progress("Intervening", self.used.bit_count() / len(graph.names))
                p_value = self.source.response_p_value(x, y, causes | extra)
                independent = self.record.log_test(experiment, y, causes | extra, p_value, *says)
                answered &= independent is not None
                if independent:
                    p_values[extra] = p_value
            if p_values:
                self.deduction.clean[y] |= 1 << x
                screen = members(max(p_values, key=p_values.__getitem__))
                graph.orient([Orientation(w, y, causal=True) for w in screen], f"the experiment on {name}")
                return
        if answered:
            self.deduction.tangled[y] |= 1 << x
            verdict = f"nothing screens the effect off, so hidden causes link {name} to {other}"
            experiment.tests[-1] = experiment.tests[-1]._replace(conclusion=verdict)

    def _isolate(self, edge: NumberedEdge, allowed: int) -> None:
        record = self.record
        if edge.kind == "directed":
            routes = [(edge.x, edge.y, 0, record.parents[edge.y] & reach(record.children, 1 << edge.x))]
        else:
            ends = [(x, y) for x, y in (edge[:2], edge[1::-1]) if not record.possible(arc(y, x))]
            routes = [(x, y, 1 << x, record.parents[x] | record.parents[y]) for x, y in ends]
        for x, y, given, others in routes:
            if not allowed >> x & 1:
                continue
            wanted = others & ~(1 << x | 1 << y)
            clamped = self.source.clampable(x, y, wanted & allowed)
            whole = not wanted & ~clamped
            name = record.named(edge)
            says = f"{name} is absent", f"{name} is present" if whole else "another route may explain it"
            experiment = record.begin(x, clamped, isolating=True)
            independent = record.log_test(
                experiment, y, given, self.source.response_p_value(x, y, given, clamped), *says
            )
            if independent or (whole and independent is not None):
                record.settle(edge, not independent)
                self.deduction.deduce()
                return
