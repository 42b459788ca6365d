"""The sound procedure: with right answers from its source, it never makes a false statement."""

import math
from collections.abc import Collection
from itertools import combinations
from typing import NamedTuple

from cchains_core.constraint.deduction import Deduction
from cchains_core.constraint.marks import Orientation
from cchains_core.constraint.record import Experiment, NumberedEdge, StudyRecord, arc
from cchains_core.constraint.responses import Response, marks_of, measure_response, only_routes
from cchains_core.constraint.rules import ZHANG, apply_rules
from cchains_core.constraint.sets import Pair, members, pair, reach, set_of
from cchains_core.parallel import Progress

MAX_FIXED_SETS = 2_048
"""The most sets to try on one edge. Beyond that it stays unlabelled, which is safe."""


class Prospect(NamedTuple):
    """A variable worth an experiment, with its open questions on the pairs of interest and on all pairs."""

    variable: int
    of_interest: int
    questions: int


class SoundProcedure:
    """Experiments that settle the edges of an FCI graph, one variable at a time.

    Attributes
    ----------
    tried, failed
        The set of variables that have had an experiment, and of those whose experiment moved nothing.
    """

    def __init__(self, record: StudyRecord, pairs: Collection[Pair] | None, progress: Progress) -> None:
        self.record = record
        self.graph = record.graph
        self.source = record.source
        self.pairs = set(self.graph.pairs() if pairs is None else pairs)
        self.tried = self.failed = 0
        self.responses: list[Response] = []
        self.progress = progress
        self.deduction = Deduction(record)
        self.deduction.deduce()

    def prospects(self, allowed: int) -> list[Prospect]:
        """Return the variables of `allowed` that could settle something of interest, best first.

        An open question at X is a circle at X, or an edge ``X --> Y`` not known to be clean or tangled.
        """
        ends = set_of({end for edge in self.open_edges() for end in edge[:2]})
        useful = reach(self.record.parents, ends) & allowed
        found = []
        for x in self.source.precedence:
            if useful >> x & 1 and (
                questions := [*members(self.graph.circles(x)), *self.deduction.unlabelled(x)]
            ):
                found.append(Prospect(x, sum(pair(x, y) in self.pairs for y in questions), len(questions)))
        return sorted(found, key=lambda prospect: (-prospect.of_interest, -prospect.questions))

    def intervene(self, pushed: int) -> None:
        """Find what responds to a soft intervention on the set `pushed`, and what follows from that."""
        graph, single = self.graph, pushed.bit_count() == 1
        self.progress("Intervening", self.tried.bit_count() / len(graph.names))
        self.tried |= pushed if single else 0
        response = measure_response(self.source, pushed)
        if pushed in self.source.performed and not response.moved:
            self.failed |= pushed if single else 0
            return
        self.responses.append(response)
        experiment = self.record.begin(pushed)
        cause = " or ".join(self.source.named(pushed))
        for y, p_value in response.p_values.items():
            other = graph.names[y]
            says = f"{other} does not respond", f"{other} is downstream of {cause}"
            if pushed >> y & 1:
                says = says[0], f"{other} responds"
            self.record.log_test(experiment, y, 0, p_value, *says)
        reason = f"the experiment on {experiment.variable}"
        graph.orient(marks_of(response, graph, self.source), reason)
        if self.source.performed:
            graph.orient(only_routes(response, graph), reason)
        apply_rules(graph, ZHANG)
        if single:
            for y in self.deduction.unlabelled(x := pushed.bit_length() - 1):
                self._label(x, y, experiment)
            apply_rules(graph, ZHANG)
        graph.report_contradictions()
        self.deduction.deduce()

    def clamp(self, allowed: int) -> None:
        """Test each unknown edge of interest with the other routes between its ends cut. Arcs go first."""
        edges = self.open_edges()
        for done, edge in enumerate(edges):
            self.progress("Clamping", done / len(edges))
            if edge not in self.record.decisions:
                self._isolate(edge, allowed)

    def report_unexplained(self) -> None:
        """Report each variable that responds to an experiment, yet is not downstream of it."""
        for pushed, moved, _, _ in self.responses:
            targets = "+".join(self.source.named(pushed))
            for y in members(moved & ~reach(self.record.children, pushed)):
                how = f"{self.graph.names[y]} responds to {targets}, but no path leads to it"
                self.graph.conflict(next(members(pushed)), y, how)

    def open_edges(self) -> list[NumberedEdge]:
        """Return the unknown edges of interest, arcs first."""
        edges = [edge for edge in self.record.unknown() if pair(edge.x, edge.y) in self.pairs]
        return sorted(edges, key=lambda edge: edge.kind != "directed")

    def isolations(self, edge: NumberedEdge) -> list[tuple[int, int, int]]:
        """Return each way to test an edge alone: what to push, what to measure, and the set to clamp."""
        record = self.record
        if edge.kind == "directed":
            routes = [(edge.x, edge.y, record.parents[edge.y] & reach(record.children, 1 << edge.x))]
        else:
            ends = [(x, y) for x, y in (edge[:2], edge[1::-1]) if not record.possible(arc(y, x))]
            routes = [(x, y, record.parents[x] | record.parents[y]) for x, y in ends]
        return [(x, y, others & ~(1 << x | 1 << y)) for x, y, others in routes]

    def _label(self, x: int, y: int, experiment: Experiment) -> None:
        """Decide whether ``x --> y`` is clean: `y` stops responding once its causes are held fixed."""
        graph, name, other = self.graph, experiment.variable, self.graph.names[y]
        causes = graph.causes(y)
        undecided = [w for w in members(graph.adjacent[y]) if graph.circles(w) >> y & 1]
        says = f"{name} and {other} share no hidden cause", f"{other} still responds with these held fixed"
        answered, sets = True, 0
        for size in range(len(undecided) + 1):
            if (sets := sets + math.comb(len(undecided), size)) > MAX_FIXED_SETS:
                graph.notes += (
                    f"Too many sets would need testing to tell if {name} and {other} share a cause.",
                )
                return
            p_values = {}
            for extra in map(set_of, combinations(undecided, size)):
                self.progress("Intervening", self.tried.bit_count() / len(graph.names))
                p_value = self.source.response_p_value(1 << x, y, causes | extra)
                independent = self.record.log_test(experiment, y, causes | extra, p_value, *says)
                answered &= independent is not None
                if independent:
                    p_values[extra] = p_value
            if p_values:
                self.deduction.clean[y] |= 1 << x
                fixed = members(max(p_values, key=p_values.__getitem__))
                graph.orient([Orientation(w, y, causal=True) for w in fixed], f"the experiment on {name}")
                return
        if answered:
            self.deduction.tangled[y] |= 1 << x
            conclusion = f"{other} responds whatever is held fixed, so hidden causes link it to {name}"
            experiment.tests[-1] = experiment.tests[-1]._replace(conclusion=conclusion)

    def _isolate(self, edge: NumberedEdge, allowed: int) -> None:
        record = self.record
        for x, y, wanted in self.isolations(edge):
            if not allowed >> x & 1 or (clamped := self.source.clampable(x, y, wanted & allowed)) is None:
                continue
            given = 0 if edge.kind == "directed" else 1 << x
            whole = not wanted & ~clamped
            name = record.named(edge)
            says = f"{name} is absent", f"{name} is present" if whole else "another route may explain it"
            experiment = record.begin(1 << x, clamped, isolating=True)
            p_value = self.source.response_p_value(1 << x, y, given, clamped)
            independent = record.log_test(experiment, y, given, p_value, *says)
            if independent or (whole and independent is not None):
                record.settle(edge, not independent)
                self.deduction.deduce()
                return
