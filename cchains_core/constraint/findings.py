"""What a study found, as tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

import pandas as pd

from cchains_core.constraint.marks import MarkedGraph
from cchains_core.constraint.model import CausalEdge
from cchains_core.constraint.record import EdgeDecision, Experiment
from cchains_core.constraint.source import IndependenceSource

Status = Literal["present", "unknown"]


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Findings:
    """The outcome of `intervene`. Where a method takes `step`, it answers as of that many experiments.

    Attributes
    ----------
    source
        What answered the tests.
    observed, marks
        The marks from observation alone, and those after all the experiments.
    clean
        For each Y, the set of X whose edge ``X --> Y`` has no hidden cause behind it. Empty after the literal
        procedure, which does not ask.
    decisions
        Each edge of a pair that the search left adjacent, with its decision or None. All others are absent.
    experiments
        The experiments in order, each with its tests.
    prospects
        The variables still worth an experiment, best first, each with its number of open questions.
    failed
        The variables whose experiment moved nothing, not even its target. They are among the prospects.
    advice
        What to do next, or why no single experiment would help.
    conflicts
        Each pair on which the tests contradict each other, with a sentence. A table's experiments overrule
        its observations; otherwise the earlier answer stands.
    """

    source: IndependenceSource
    observed: MarkedGraph
    marks: MarkedGraph
    clean: tuple[int, ...] = ()
    decisions: Mapping[CausalEdge, EdgeDecision | None]
    experiments: tuple[Experiment, ...]
    prospects: Mapping[str, int] = field(default_factory=dict)
    failed: tuple[str, ...] = ()
    advice: str = ""
    conflicts: Mapping[tuple[str, str], str]
    notes: tuple[str, ...]

    def statuses(self, step: int | None = None) -> dict[CausalEdge, Status]:
        """Return the status of each edge that is not absent."""
        found: dict[CausalEdge, Status] = {}
        for edge, decision in sorted(self.decisions.items()):
            if decision is None or (step is not None and decision.step > step):
                found[edge] = "unknown"
            elif decision.present:
                found[edge] = "present"
        return found

    def having(self, status: Status, step: int | None = None) -> set[CausalEdge]:
        """Return the edges with one status."""
        return {edge for edge, found in self.statuses(step).items() if found == status}

    def settled(self, step: int, *, present: bool) -> list[CausalEdge]:
        """Return the edges that one experiment, or observation at step 0, found present or absent."""
        return sorted(edge for edge, decision in self.decisions.items() if decision == (present, step))

    def mistakes(
        self, truth: frozenset[CausalEdge], step: int | None = None
    ) -> tuple[set[CausalEdge], set[CausalEdge]]:
        """Return the edges wrongly called present, and those wrongly called absent."""
        return self.having("present", step) - truth, set(truth) - self.statuses(step).keys()

    def tables(self, step: int | None = None, *, colliders: bool = False) -> dict[str, pd.DataFrame]:
        """Return every table by the name of its file. See `triplets` for `colliders`."""
        conflicts = [(*ends, how) for ends, how in self.conflicts.items()]
        prospects = [(x, n, "repeat" if x in self.failed else "perturb") for x, n in self.prospects.items()]
        tests = self.test_table()
        return {
            "edges": self.edge_table(step),
            "experiments": self.experiment_table().iloc[:step],
            "tests": tests if step is None else tests[tests.step <= step],
            "observed": self.observed.to_frame(),
            "next": pd.DataFrame(prospects, columns=["variable", "open_questions", "action"]),
            "triplets": self.triplets(step, colliders=colliders),
            "conflicts": pd.DataFrame(conflicts, columns=["first", "second", "conflict"]),
        }

    def edge_table(self, step: int | None = None) -> pd.DataFrame:
        """Return `source`, `target`, `kind` and `status` for each edge that is not absent."""
        rows = [(*edge, status) for edge, status in self.statuses(step).items()]
        return pd.DataFrame(rows, columns=["source", "target", "kind", "status"])

    def experiment_table(self) -> pd.DataFrame:
        """Return one row for each experiment, with the edges that it settled."""
        rows = [
            (
                step,
                experiment.variable,
                "clamp" if experiment.isolating else "soft",
                ", ".join(experiment.clamped),
                len(experiment.tests),
                *(", ".join(map(str, self.settled(step, present=present))) for present in (True, False)),
            )
            for step, experiment in enumerate(self.experiments, 1)
        ]
        return pd.DataFrame(
            rows, columns=["step", "variable", "stage", "clamped", "tests", "present", "absent"]
        )

    def test_table(self) -> pd.DataFrame:
        """Return one row for each test of an intervention against an outcome."""
        answers = {True: "independent", False: "dependent", None: "no answer"}
        rows = [
            (step, experiment.variable, outcome, ", ".join(given), p_value, answers[independent], conclusion)
            for step, experiment in enumerate(self.experiments, 1)
            for outcome, given, p_value, independent, conclusion in experiment.tests
        ]
        columns = ["step", "variable", "outcome", "given", "p_value", "answer", "conclusion"]
        return pd.DataFrame(rows, columns=columns)

    def triplets(self, step: int | None = None, *, colliders: bool = False) -> pd.DataFrame:
        """Return the triplets that may share one hidden node, which no experiment can tell (thesis Table 2).

        Any two causes of one effect may act through a hidden node. They are listed only with `colliders`.
        """
        present = self.having("present", step)
        shared = {edge[:2] for edge in present if edge.kind == "confounded"}
        arcs = {edge[:2] for edge in present if edge.kind == "directed"}
        names = self.observed.names
        rows = []
        for b, c in sorted(shared):
            for a in names:
                if {(a, b), (a, c)} <= shared:
                    rows.append((a, b, c, f"one hidden cause may act on {a}, {b} and {c}"))
                if {(a, b), (a, c)} <= arcs:
                    rows.append((a, b, c, f"{a} may act on {b} and {c} through one hidden node"))
        for c in names if colliders else ():
            for a, b in combinations([name for name in names if (name, c) in arcs], 2):
                rows.append((a, b, c, f"{a} and {b} may act on {c} through one hidden node"))
        return pd.DataFrame(rows, columns=["first", "second", "third", "flag"])

    def __repr__(self) -> str:
        return (
            f"<Findings: {len(self.having('present'))} edges present and {len(self.having('unknown'))} "
            f"unknown after {len(self.experiments)} experiments>"
        )
