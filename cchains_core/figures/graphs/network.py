"""The boxes, arrows and legend of a network's vertices and arcs.

A node's id is its vertex's name.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.elements import Edge, Key, Node
from cchains_core.figures.theme import CANCER, DOWN, MUTATED, NEUTRAL, UP
from cchains_core.method.network import LABELS, GraphName, Network
from cchains_core.wording import counted

ARC = "#737d8c"
SIDE_ARC = "#949ba6"

_WAYS = {"up": UP, "down": DOWN, "mut": MUTATED}
_STAR = "★"
_ENDS = [
    Key("cause to effect", ARC),
    Key("the order is unsure", ARC, target_mark="hollow"),
    Key("undirected edge", ARC, target_mark="tail"),
]


def vertex_label(network: Network, vertex: int) -> str:
    """Return a vertex's label, with the number of other genes that are merged into it."""
    vertices = network.vertex_set
    label, others = vertices.labels[vertex], vertices.sizes[vertex] - 1
    return f"{label} +{others:,}" if others and not vertices.is_module[vertex] else label


def gene_node(network: Network, vertex: int) -> Node:
    """Return a vertex's box: its label, the samples in which it is altered, and which way."""
    vertices, alterations = network.vertex_set, network.alterations
    name, label, row = vertices.names[vertex], vertices.labels[vertex], vertices.naming_rows[vertex]
    n, count, genes = vertices.n_samples, int(vertices.counts[vertex]), int(vertices.sizes[vertex])
    up, down, way = int(alterations.up[row]), int(alterations.down[row]), str(alterations.directions[row])
    data = {"genes": genes, "altered": count, "up": up, "down": down, "cancer": vertex == vertices.cancer}
    shown_id = name if vertices.is_module[vertex] or vertex == vertices.cancer else alterations.ids[row]
    lines = [label if shown_id.removesuffix(f":{way}") in label else f"{label} ({shown_id})"]
    if vertices.is_module[vertex]:
        lines.append(f"A module of {genes:,} genes that change together")
    elif genes > 1:
        lines.append(f"{genes:,} genes are altered in the same samples, and merged here")
    node = Node(name, vertex_label(network, vertex), data={**data, "direction": way})
    if vertex == vertices.cancer:
        tooltip = "\n".join([*lines, f"The {count:,} tumours among {n:,} samples"])
        return replace(node, colour=CANCER, size=1.3, solid=True, note=f"{count:,} tumours", tooltip=tooltip)
    role = alterations.facts.cancer_gene.iat[row]
    if role and not vertices.is_module[vertex]:
        node = replace(node, label=f"{node.label} {_STAR}", data={**node.data, "cancer_gene": str(role)})
        lines.append(f"A known cancer gene ({role!s})")
    lines.append(f"Altered in {count:,} of {n:,} samples")
    sign, colour = "", _WAYS.get(way, NEUTRAL)
    bars: Sequence[tuple[float, str]] = [(count / n, colour)]
    if not way and up + down:
        lines[-1] += f": {up:,} up, {down:,} down"
        sign, colour = ("▲ ", UP) if up > 2 * down else ("▼ ", DOWN) if down > 2 * up else ("", NEUTRAL)
        if not vertices.is_module[vertex]:
            bars = [(up / n, UP), (down / n, DOWN)]
    return replace(node, colour=colour, note=f"{sign}{count:,}", bars=bars, tooltip="\n".join(lines))


def arc_edges(
    network: Network, cause: ArrayLike, effect: ArrayLike, stage: GraphName = "final"
) -> list[Edge]:
    """Return an edge for each pair of vertex numbers. One that is undirected after `stage` has no arrow.

    An arrowhead is hollow where the order is unsure.
    """
    labels, metric, edges = network.vertex_set.labels, network.settings.metric, []
    rows = network.describe(cause, effect, stage).to_dict("records")
    for i, j, row in zip(np.asarray(cause).tolist(), np.asarray(effect).tolist(), rows, strict=True):
        source, target = row.pop("cause"), row.pop("effect")
        tooltip = (
            f"{labels[i]} {'→' if row['directed'] else '—'} {labels[j]}\n{metric} = {row[metric]:.2f}\n"
            f"Of the {counted(row['cause_altered'], 'sample')} with {labels[i]}, {row['both_altered']:,} "
            f"{'has' if row['both_altered'] == 1 else 'have'} {labels[j]}"
        )
        data = {str(name): row[name] for name in row if name not in LABELS}
        edge = Edge(source, target, ARC, tooltip=tooltip, data=data)
        if not row["directed"]:
            edge = replace(edge, target_mark="tail")
        elif not row.get("order_sure", True):
            edge = replace(edge, target_mark="hollow", tooltip=f"{tooltip}\nIt is unsure which is the rarer")
        edges.append(edge)
    return edges


def gene_keys(network: Network, nodes: Sequence[Node]) -> list[Key]:
    """Return the legend for those kinds of `gene_node` that are among `nodes`."""
    kinds = {UP: "over-expressed", DOWN: "under-expressed", MUTATED: "mutated"}
    if network.settings.direction == "either" and not network.alterations.cohort.binary:
        kinds |= {UP: "▲ mostly over-expressed", DOWN: "▼ mostly under-expressed", NEUTRAL: "either way"}
    colours = {node.colour for node in nodes}
    keys = [Key(words, colour, "box") for colour, words in kinds.items() if colour in colours]
    keys.append(Key(f"number and bar: samples altered, of {network.vertex_set.n_samples:,}", NEUTRAL, "bar"))
    if any("cancer_gene" in node.data for node in nodes):
        keys.append(Key(f"{_STAR} known cancer gene", kind="words"))
    if not network.settings.modules and any(node.data["genes"] != 1 for node in nodes):
        keys.append(Key("+n: genes merged in", kind="words"))
    return keys


def arc_keys(edges: Sequence[Edge]) -> list[Key]:
    """Return the legend for those kinds of `arc_edges` that are among `edges`."""
    return [key for key in _ENDS if any(edge.target_mark == key.target_mark for edge in edges)]


def draw_vertices(network: Network, vertices: ArrayLike) -> Drawing:
    """Draw some vertices, by number, and the final arcs among them."""
    chosen = np.asarray(vertices, np.int64)
    nodes = [gene_node(network, vertex) for vertex in chosen.tolist()]
    edges = arc_edges(network, *links_among(network, chosen, "final"))
    return Drawing(nodes, edges, [*gene_keys(network, nodes), *arc_keys(edges)])


def edge_ends(network: Network, drawing: Drawing) -> tuple[list[int], list[int]]:
    """Return the vertex numbers of each edge's source and target."""
    number = network.vertex_set.of_id
    return [number[edge.source] for edge in drawing.edges], [number[edge.target] for edge in drawing.edges]


def weighted(drawing: Drawing, name: str, shares: Sequence[float]) -> Drawing:
    """Make each edge's width show a share, such as its stability. NaN leaves an edge as it is."""
    edges = [
        edge
        if np.isnan(share)
        else replace(
            edge,
            width=_width(share),
            tooltip=f"{edge.tooltip}\n{name.capitalize()} {share:.0%}",
            data={**edge.data, name: float(share)},
        )
        for edge, share in zip(drawing.edges, shares, strict=True)
    ]
    scale = [Key(f"{share:.0%}", ARC, target_mark="none", width=_width(share)) for share in (0, 0.5, 1)]
    return replace(drawing, edges=edges, legend=[*drawing.legend, Key(f"{name}:", kind="words"), *scale])


def _width(share: float) -> float:
    return round(0.6 + 3.4 * share, 1)


def links_among(network: Network, vertices: np.ndarray, stage: GraphName) -> tuple[np.ndarray, np.ndarray]:
    """Return the causes and effects among some vertices after `stage`, each undirected edge once."""
    graph, i, j = network.after(stage), vertices[:, None], vertices
    rows, columns = np.nonzero(graph.has(i, j) & ((i < j) | ~graph.has(j, i)))
    return vertices[rows], vertices[columns]
