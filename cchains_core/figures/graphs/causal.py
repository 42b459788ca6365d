"""Pictures of a true network, of the marks from observation, and of what experiments found."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from cchains_core.analysis.second_opinion import SecondOpinion
from cchains_core.cohort.alterations import CANCER
from cchains_core.constraint.findings import Findings
from cchains_core.constraint.marks import MarkedGraph
from cchains_core.constraint.model import CausalEdge, CausalModel
from cchains_core.figures import theme
from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.elements import Edge, Key, Mark, Node
from cchains_core.figures.graphs.layout import pinned

GREY, DIRECT, HIDDEN, WRONG = theme.NEUTRAL, theme.ACCENT, "#9A6FD0", "#E0455E"

_ARC = Key("direct cause", DIRECT)
_SHARED = Key("hidden common cause", HIDDEN, source_mark="arrow")
_UNKNOWN = Key("unknown", GREY, "dashes", "circle", "circle")
_FALSE = Key("false edge", WRONG, target_mark="none")
_LOST = Key("true edge ruled out", WRONG, "dashes", target_mark="none")
_CONFLICT = Key("tests conflict", WRONG, "dashes", target_mark="none")
_MARKS: dict[tuple[Mark, Mark], Key] = {
    ("tail", "arrow"): Key("a cause, direct or not", DIRECT),
    ("arrow", "arrow"): Key("neither causes the other", HIDDEN, source_mark="arrow"),
    ("circle", "arrow"): Key("a cause, or a hidden one", GREY, source_mark="circle"),
    ("circle", "circle"): Key("either way, or hidden", GREY, "line", "circle", "circle"),
}
_PC_MARKS: dict[tuple[Mark, Mark], Key] = {
    ("tail", "arrow"): _ARC,
    ("circle", "circle"): Key("either way", GREY, target_mark="none"),
}
_VERDICTS = {
    "direct": Key("direct", DIRECT),
    "no hidden cause": Key("no hidden cause", DIRECT, "dashes"),
    "hidden cause": Key("hidden cause", HIDDEN),
    "could be a hidden cause": Key("could be a hidden cause", HIDDEN, "dashes"),
    "reversed": Key("reversed", WRONG),
    "not confirmed": Key("not confirmed", GREY),
    "not tested": Key("not tested", GREY, "dashes"),
}


def model_nodes(model: CausalModel) -> list[Node]:
    """Return every node of a network, placed for the network and for what may be found of it."""
    nodes = [
        Node(name, colour=HIDDEN, dashed=True, tooltip="Hidden") if name in model.hidden else Node(name)
        for name in model.parents
    ]
    arcs = [(parent, name) for name, parents in model.parents.items() for parent in parents]
    return _placed(nodes, arcs)


def opinion_nodes(opinion: SecondOpinion) -> list[Node]:
    """Return the variables, placed so that the CChains arcs, or else the arcs found, run one way."""
    found = opinion.findings.marks.to_frame()
    leading = found[found.target_mark == "arrow"] if opinion.arcs is None else opinion.arcs
    arcs = list(zip(leading.source, leading.target, strict=True))
    names = sorted({*opinion.pc.names, *leading.source, *leading.target})
    nodes = [Node(name, colour=theme.CANCER, solid=True) if name == CANCER else Node(name) for name in names]
    return _placed(nodes, arcs or list(zip(found.source, found.target, strict=True)))


def draw_model(model: CausalModel, nodes: Sequence[Node]) -> Drawing:
    """Draw the true network, with its hidden nodes."""
    unseen = Key("from or to a hidden node", HIDDEN, "dashes")
    lines = [
        (parent, name, unseen if {parent, name} & model.hidden else _ARC, "", False)
        for name, parents in model.parents.items()
        for parent in parents
    ]
    return _drawing("The truth", nodes, lines)


def draw_marks(graph: MarkedGraph, nodes: Sequence[Node], title: str = "Observation alone") -> Drawing:
    """Draw a graph with its circles, arrowheads and tails."""
    keys = _PC_MARKS if graph.sufficient else _MARKS
    lines = []
    for source, target, near, far, conflict in graph.to_frame().itertuples(index=False):
        key = keys[near, far]
        if conflict:
            key = Key(_CONFLICT.text, WRONG, "dashes", key.source_mark, key.target_mark)
        lines.append((source, target, key, f"{source}, {target}: {key.text}", False))
    return _drawing(title, [node for node in nodes if node.id in graph.names], lines)


def draw_findings(
    findings: Findings,
    nodes: Sequence[Node],
    step: int | None = None,
    truth: frozenset[CausalEdge] | None = None,
) -> Drawing:
    """Draw the edges as of some experiment, whose own variable and new edges glow. `truth` marks mistakes."""
    invented, lost = (set(), set()) if truth is None else findings.mistakes(truth, step)
    fresh = findings.settled(step, present=True) if step else []
    lines, unknown = [], defaultdict(list)
    for edge, status in [*findings.statuses(step).items(), *((edge, "lost") for edge in sorted(lost))]:
        key = _ARC if edge.kind == "directed" else _SHARED
        if status == "unknown":
            unknown[min(edge[:2]), max(edge[:2])].append(edge)
            continue
        if edge in invented or edge in lost:
            wrong = _LOST if edge in lost else _FALSE
            key = Key(wrong.text, WRONG, wrong.kind, key.source_mark)
        elif truth is None and (min(edge[:2]), max(edge[:2])) in findings.conflicts:
            key = Key(_CONFLICT.text, WRONG, "dashes", key.source_mark)
        lines.append((edge.source, edge.target, key, f"{edge}: {key.text}", edge in fresh))
    for ends, edges in unknown.items():
        near, far = (_common_mark(end, edges) for end in ends)
        key = Key(_UNKNOWN.text, GREY, "dashes", near, far)
        lines.append((*ends, key, f"Unknown: {', '.join(map(str, edges))}", False))
    acted = findings.experiments[step - 1].variable if step else None
    seen = [node for node in nodes if node.id in findings.observed.names]
    seen = [replace(node, colour=DIRECT, highlight=True) if node.id == acted else node for node in seen]
    return _drawing("After the experiments", seen, lines)


def draw_review(arcs: pd.DataFrame, nodes: Sequence[Node]) -> Drawing:
    """Draw the CChains arcs, each in the style of its verdict."""
    rows = arcs[["source", "target", "verdict", "why"]].itertuples(index=False)
    return _drawing(
        "CChains",
        nodes,
        [(x, y, _VERDICTS[verdict], f"{x} → {y}: {why}", False) for x, y, verdict, why in rows],
    )


def _placed(nodes: Sequence[Node], arcs: Sequence[tuple[str, str]]) -> list[Node]:
    """Pin the nodes. A small graph is made narrow enough for three to stand side by side."""
    return pinned(nodes, arcs, abreast=3 if len(nodes) <= 9 else 1)


def _common_mark(end: str, edges: Sequence[CausalEdge]) -> Mark:
    """Return the mark that all these edges have at one end, or a circle if they differ."""
    tails = {edge.kind == "directed" and edge.source == end for edge in edges}
    return "circle" if len(tails) > 1 else "tail" if tails.pop() else "arrow"


def _drawing(title: str, nodes: Sequence[Node], lines: Sequence[tuple[str, str, Key, str, bool]]) -> Drawing:
    """Draw lines given as (source, target, style, tooltip, glow), with a legend of the styles in use."""
    edges = [
        Edge(
            source,
            target,
            key.colour,
            dashes=key.kind == "dashes",
            width=1.4 if key.colour == GREY else 2,
            highlight=glow,
            source_mark=key.source_mark,
            target_mark=key.target_mark,
            tooltip=tooltip,
        )
        for source, target, key, tooltip, glow in lines
    ]
    legend = {key.text: key for _, _, key, _, _ in lines}
    legend |= {key.text: key for key in (_UNKNOWN, _FALSE, _LOST, _CONFLICT) if key.text in legend}
    return Drawing(nodes, edges, sorted(legend.values(), key=lambda key: (key.colour, key.text)), title)
