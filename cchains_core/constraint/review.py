"""A second opinion on arcs that another method found: which of them could be due to a hidden cause?"""

from collections.abc import Iterable, Mapping
from typing import Literal

import pandas as pd

from cchains_core.constraint.findings import Findings, Status
from cchains_core.constraint.marks import MarkedGraph
from cchains_core.constraint.model import Edge
from cchains_core.constraint.sets import members, pair

Opinion = Literal[
    "hidden cause",
    "could be a hidden cause",
    "direct",
    "reversed",
    "no hidden cause",
    "not confirmed",
    "not tested",
]


def review_arcs(arcs: Iterable[tuple[str, str]], findings: Findings, pc: MarkedGraph) -> pd.DataFrame:
    """Return `source`, `target`, `verdict`, `why`, and the edge that PC and FCI give each arc."""
    statuses, fci = findings.statuses(), findings.observed
    number = {name: index for index, name in enumerate(fci.names)}
    rows: list[tuple[str, ...]] = []
    for source, target in arcs:
        if source not in number or target not in number:
            rows.append((source, target, "not tested", "one end is constant or a duplicate", "", ""))
            continue
        x, y = number[source], number[target]
        if (given := fci.separators.get(pair(x, y))) is None:
            verdict, why = _opinion(source, target, statuses)
        else:
            others = ", ".join(fci.names[z] for z in members(given))
            verdict, why = "not confirmed", "no dependence found" + f" given {others}" * bool(given)
        if (min(source, target), max(source, target)) in findings.conflicts:
            why += "; but the tests on this pair conflict"
        edges = (graph.describe(x, y) if graph.adjacent[x] >> y & 1 else "" for graph in (pc, fci))
        rows.append((source, target, verdict, why, *edges))
    return pd.DataFrame(rows, columns=["source", "target", "verdict", "why", "PC", "FCI"])


def _opinion(source: str, target: str, statuses: Mapping[Edge, Status]) -> tuple[Opinion, str]:
    forward = statuses.get(Edge(source, target, "directed"), "absent")
    hidden = statuses.get(Edge(min(source, target), max(source, target), "confounded"), "absent")
    arc = {"present": "is there too", "unknown": "is possible too", "absent": "is ruled out"}[forward]
    if hidden == "present":
        return "hidden cause", f"they share a hidden cause, and the arc {arc}"
    if hidden == "unknown":
        return "could be a hidden cause", f"nothing rules a hidden cause out, and the arc {arc}"
    if forward == "present":
        return "direct", "the arc is needed, and a hidden cause is ruled out"
    if forward == "absent":
        return "reversed", "the tests point the other way"
    return "no hidden cause", "a hidden cause is ruled out, and the arc is possible"
