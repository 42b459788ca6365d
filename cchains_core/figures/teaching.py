"""Pictures for the lessons and the playground, whose networks have a handful of vertices."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from cchains_core.cohort.alterations import Alterations
from cchains_core.cohort.fold_change import fold_changes
from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.elements import Edge, Key, Node
from cchains_core.figures.graphs.layout import on_circle, on_grid
from cchains_core.figures.graphs.network import ARC, arc_edges, gene_node
from cchains_core.figures.graphs.triangle import draw_triangle
from cchains_core.figures.theme import (
    ACCENT,
    GROUP_COLOURS,
    NEUTRAL,
    STAGE_COLOURS,
    escape,
    faded,
    styled,
)
from cchains_core.method.fates import FATE_NAMES, REMOVED_BY
from cchains_core.method.network import Network
from cchains_core.method.replay import Arc, Step
from cchains_core.settings import STAGES, Stage

_REMOVED = {stage: FATE_NAMES[fate].lower() for fate, stage in REMOVED_BY.items()}


def draw_run(network: Network, removed: Mapping[Arc, Stage] | None = None) -> Drawing:
    """Draw every built link with its metric, and dash those that a stage removed, or those in `removed`."""
    removed = _removals(network) if removed is None else removed
    links = [*removed, *(arc for arc in _built(network) if arc not in removed)]
    edges = []
    for arc in sorted(links):
        [edge] = arc_edges(network, [arc[0]], [arc[1]], "build" if arc in removed else "final")
        colour = STAGE_COLOURS[removed[arc]] if arc in removed else ARC
        edges.append(
            replace(
                edge,
                label=f"{edge.data[network.settings.metric]:.2f}",
                colour=colour,
                dashes=arc in removed,
                width=2,
            )
        )
    legend = [Key(f"kept, with its {network.settings.metric}", ARC)] if len(links) > len(removed) else []
    legend += [Key(_REMOVED[s], STAGE_COLOURS[s], "dashes") for s in STAGES if s in removed.values()]
    return Drawing(_nodes(network), edges, legend)


def draw_case(network: Network, cause: int, effect: int) -> Drawing:
    """Draw a lesson's network: as the inspector's triangle around a pair, if it has two or three vertices."""
    vertices = network.vertex_set
    others = set(range(len(vertices))) - {cause, effect}
    if len(others) > 1 or cause == effect:
        return draw_run(network)
    drawing = draw_triangle(network, cause, effect, *others)
    if others:
        return drawing
    # Each gene keeps its side, so that it is the arrow that turns round.
    rows = vertices.naming_rows[[cause, effect]].tolist()
    return replace(drawing, nodes=on_grid(drawing.nodes, [(2 * row, 0) for row in rows]))


def draw_step(network: Network, step: Step | None, third: int | None = None) -> Drawing:
    """Draw the graph after a `step`, or the final one, with the link under test and its `third` vertex lit.

    The genes stand on a circle in the order of their rows, so that an edit moves arcs and never a gene.
    """
    vertices = network.vertex_set
    arcs = step.arcs if step else set(map(tuple, np.transpose(network.graph.arcs()).tolist()))
    tested = {step.cause, step.effect} if step else set()
    colour = STAGE_COLOURS[step.stage] if step else ACCENT
    edges = []
    for i, j in sorted(arcs):
        if i < j or (j, i) not in arcs:
            edge = _edge(network, i, j, arcs)
            if {i, j} == tested:
                edge = replace(edge, colour=colour, width=3, highlight=True)
            elif {i, j} <= {*tested, third}:
                edge = replace(edge, colour=colour, width=2)
            edges.append(edge if step else replace(edge, colour=ACCENT, width=2))
    if step and step.outcome in ("not_built", "removed"):
        gone = _edge(network, step.cause, step.effect, arcs)
        edges.append(replace(gone, colour=colour, width=2, dashes=True, highlight=True))

    nodes = [
        replace(node, colour=colour, highlight=vertex in tested) if vertex in {*tested, third} else node
        for vertex, node in enumerate(_nodes(network))
    ]
    return Drawing(on_circle(nodes, vertices.naming_rows.tolist(), len(vertices.of_row)), edges)


def fold_change_strips(alterations: Alterations) -> go.Figure:
    """Plot each gene's log2 fold change in every sample, over the band in which it is not altered."""
    rows, settings = alterations.gene_rows[alterations.gene_rows >= 0], alterations.settings
    changes = fold_changes(alterations.cohort, settings, rows)[:, alterations.columns]
    jitter = np.random.default_rng(0).uniform(-0.14, 0.14, changes.shape)
    heights = np.arange(len(rows))[:, None] + jitter + np.where(alterations.tumour, 0.17, -0.17)
    figure = go.Figure()
    for group, chosen in (("normal", ~alterations.tumour), ("tumour", alterations.tumour)):
        figure.add_scatter(
            x=changes[:, chosen].ravel(),
            y=heights[:, chosen].ravel(),
            name=f"{chosen.sum()} {group}s",
            mode="markers",
            marker={"size": 4, "color": GROUP_COLOURS[group], "opacity": 0.7},
            hovertemplate="%{x:.2f}",
        )
    figure.add_vrect(
        -settings.cutoff, settings.cutoff, fillcolor=faded(NEUTRAL, 0.25), line_width=0, layer="below"
    )
    names = [escape(name) for name in alterations.ids[: len(rows)]]
    figure.update_yaxes(tickvals=np.arange(len(rows)), ticktext=names, autorange="reversed", zeroline=False)
    reach = 1.05 * max(abs(changes).max(), settings.cutoff)
    return styled(
        figure.update_xaxes(range=[-reach, reach]), height=240, x="log2 fold change from the reference"
    )


def _nodes(network: Network) -> list[Node]:
    """Return a box for each vertex, which names both genes of a merged pair."""
    nodes = []
    for vertex, rows in enumerate(network.vertex_set.members):
        node, genes = gene_node(network, vertex), [network.alterations.ids[row] for row in rows]
        nodes.append(replace(node, label=" = ".join(genes) if len(genes) == 2 else node.label, size=1.1))
    return nodes


def _edge(network: Network, i: int, j: int, arcs: Collection[Arc]) -> Edge:
    names = network.vertex_set.names
    return Edge(names[i], names[j], target_mark="none" if (j, i) in arcs else "arrow")


def _built(network: Network) -> list[Arc]:
    """Return each built link, turned the way that the final graph has it."""
    built = np.transpose(network.links("build")).tolist()
    return [(j, i) if network.graph.has(j, i) > network.graph.has(i, j) else (i, j) for i, j in built]


def _removals(network: Network) -> dict[Arc, Stage]:
    """Return the stage that removed each link that is gone."""
    passed = {arc: network.stages_passed(arc, arc[::-1]).max() for arc in _built(network)}
    return {arc: STAGES[count] for arc, count in passed.items() if count < len(STAGES)}
