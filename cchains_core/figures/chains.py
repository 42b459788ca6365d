"""Pictures of chains, of targets, and of one sample on the network."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cchains_core.analysis.chains.finding import Chains
from cchains_core.analysis.tracing.one_sample import State
from cchains_core.analysis.tracing.targets import Targets
from cchains_core.figures.charts.strips import sample_strips
from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.elements import Key
from cchains_core.figures.graphs.network import (
    ARC,
    SIDE_ARC,
    arc_edges,
    arc_keys,
    draw_vertices,
    gene_keys,
    gene_node,
)
from cchains_core.figures.theme import ACCENT, NEUTRAL, SERIES
from cchains_core.method.network import Network

CUT_OFF = ALONE = SERIES[1]
DOWNSTREAM = SERIES[2]
STATE_COLOURS: dict[State, str] = {"arose alone": ALONE, "altered parent": ACCENT, "not altered": NEUTRAL}


def staircase(network: Network, path: Sequence[int]) -> go.Figure:
    """Chart a chain's vertices across the samples, with its carriers framed. Errors are gaps under a step."""
    carriers = int(network.vertex_set.matrix(list(path)).all(axis=0).sum())
    frame = {"x0": -0.5, "x1": carriers - 0.5, "y0": -0.47, "y1": len(path) - 0.56}
    figure = sample_strips(network, path)
    figure.add_shape(
        line={"color": DOWNSTREAM, "width": 2.5}, name=f"{carriers:,} carriers", showlegend=True, **frame
    )
    return figure


def draw_chains(chains: Chains, picked: int = 0, limit: int = 18) -> Drawing:
    """Draw the chain at place `picked`, and as many of the best as fit in `limit` vertices."""
    network, paths = chains.network, [chains.paths[picked]]
    vertices = set(paths[0])
    for path in (*chains.paths[:picked], *chains.paths[picked + 1 :]):
        if len(vertices.union(path)) > limit:
            break
        vertices.update(path)
        paths.append(path)
    arcs, marked = sorted({arc for path in paths for arc in pairwise(path)}), set(pairwise(paths[0]))
    edges = [
        replace(edge, colour=DOWNSTREAM, width=3) if arc in marked else edge
        for arc, edge in zip(arcs, arc_edges(network, *np.transpose(arcs)), strict=True)
    ]
    nodes = [gene_node(network, vertex) for vertex in sorted(vertices)]
    legend = [*gene_keys(network, nodes), Key(f"chain {picked + 1}", DOWNSTREAM), Key("other chains", ARC)]
    legend += [key for key in arc_keys(edges) if key.target_mark != "arrow"]
    caption = (
        f"{len(paths):,} of {len(chains):,} chains shown: chain {picked + 1}, and the best that fit with it."
    )
    return Drawing(nodes, edges, legend, "Causal chains", caption)


def draw_targets(targets: Targets, limit: int = 8) -> Drawing:
    """Draw the targets, up to `limit` vertices within two arcs on each side, and a path on to cancer."""
    network, after = targets.network, targets.after
    cancer, onward = network.vertex_set.cancer, []
    if (vertex := cancer) is not None:
        while after[vertex] > 0:
            onward.append(vertex)
            parents = network.graph.parents(vertex)
            vertex = int(parents[after[parents] == after[vertex] - 1][-1])
    cut_off = [v for v in targets.cut_off[:limit].tolist() if targets.before[v] <= 2]
    downstream = {v for v in targets.downstream[:limit].tolist() if after[v] <= 2}.union(onward)
    colours = dict.fromkeys(sorted(downstream), DOWNSTREAM) | dict.fromkeys(cut_off, CUT_OFF)
    colours |= dict.fromkeys(targets.chosen.tolist(), ACCENT)
    drawing = draw_vertices(network, list(colours))
    nodes = [
        node if vertex == cancer else replace(node, colour=colour, solid=colour == ACCENT, bars=())
        for (vertex, colour), node in zip(colours.items(), drawing.nodes, strict=True)
    ]
    steps = {
        node.id: -targets.before[v] if v in cut_off else after[v]
        for v, node in zip(colours, nodes, strict=True)
    }
    edges = [
        edge if steps[edge.target] - steps[edge.source] == 1 else replace(edge, colour=SIDE_ARC, width=1)
        for edge in drawing.edges
    ]
    legend = [
        Key("target", ACCENT, "solid"),
        Key("cut off from cancer without it", CUT_OFF, "box"),
        Key("downstream", DOWNSTREAM, "box"),
        Key("number: samples altered", kind="words"),
    ]
    caption = (
        f"Shown: {len(cut_off)} of {len(targets.cut_off):,} cut off and {len(downstream)} of "
        f"{len(targets.downstream):,} downstream; the nearest, within two arcs"
        f"{', with a shortest path to cancer' if onward else ''}."
    )
    return Drawing(
        nodes, edges, legend, "Targets: a reading of the graph, not a prediction of therapy", caption
    )


def colour_by_sample(drawing: Drawing, sample: str, trace: pd.DataFrame) -> Drawing:
    """Colour a drawing of a network by a sample's `trace_sample`. Arcs with both ends altered stand out."""
    rows, nodes, altered = trace.set_index("vertex"), [], set()
    for node in drawing.nodes:
        row: Any = rows.loc[node.id]
        has = row["state"] != "not altered"
        parents = f"{row['altered_parents']:,} of its {row['parents']:,} parents altered"
        tooltip = f"{node.tooltip}\nIn {sample}: {'altered' if has else 'not altered'}; {parents}"
        colour = node.colour if has and node.data["cancer"] else STATE_COLOURS[row["state"]]
        data = {**node.data, "state": row["state"]}
        nodes.append(
            replace(node, colour=colour, solid=has, dashed=False, bars=(), tooltip=tooltip, data=data)
        )
        altered |= {node.id} if has else set()
    edges = [
        replace(edge, colour=ACCENT, width=2)
        if {edge.source, edge.target} <= altered
        else replace(edge, colour=SIDE_ARC, width=1)
        for edge in drawing.edges
    ]
    legend = [
        Key("altered, and so is a parent (drawn or not)", ACCENT, "solid"),
        Key("arose alone", ALONE, "solid"),
        Key("not altered", NEUTRAL, "box"),
        Key("both ends altered", ACCENT),
        Key("number: samples altered in the whole cohort", kind="words"),
    ]
    return Drawing(nodes, edges, legend, f"{sample} on the network", drawing.caption)
