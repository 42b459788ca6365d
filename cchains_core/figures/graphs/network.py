"""Drawings of part of a network: any few vertices, and the cancer subgraph (thesis figures 4.2 and 4.3).

A node's id is its vertex's name.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from cchains_core.analysis.arcs.reasons import removal_reasons
from cchains_core.analysis.tracing.subgraph import Subgraph
from cchains_core.errors import InputError
from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.elements import Edge, Key, Node
from cchains_core.figures.theme import ACCENT, CANCER, DOWN, MUTATED, NEUTRAL, STAGE_COLOURS, STAGE_NAMES, UP
from cchains_core.method.explanation import explain
from cchains_core.method.fates import FATE_NAMES, FINAL_FATES, REMOVED_BY, fates
from cchains_core.method.metrics import metric_values
from cchains_core.method.network import LABELS, GraphName, Network
from cchains_core.settings import STAGES, Stage, require_choice
from cchains_core.wording import counted

ARC = "#737d8c"
SIDE_ARC = "#949ba6"

_WAYS = {"up": UP, "down": DOWN, "mut": MUTATED}
_STAR = "★"
_BLAME_GONE = Key("from that parent, and itself removed", SIDE_ARC, "dashes")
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


def draw_vertices(network: Network, vertices: ArrayLike, stage: GraphName = "final") -> Drawing:
    """Draw some vertices, by number, and the arcs among them after `stage`."""
    chosen = np.asarray(vertices, np.int64)
    nodes = [gene_node(network, vertex) for vertex in chosen.tolist()]
    edges = arc_edges(network, *_links_among(network, chosen, stage), stage)
    return Drawing(nodes, edges, [*gene_keys(network, nodes), *arc_keys(edges)])


def draw_subgraph(
    subgraph: Subgraph,
    limit: int | None = None,
    overlay: Sequence[Stage] = (),
    *,
    most_removed: int = 4,
    side_arcs: bool = True,
) -> Drawing:
    """Draw the centre's strongest links, each with its path to the centre. The caption says what is cut.

    Parameters
    ----------
    limit
        The most vertices to draw, apart from the centre and the common parents that the overlay adds.
        By default, the `limit` that `subgraph` was given.
    overlay, most_removed
        The stages whose removed arcs to show among these vertices, and the most for each: the strongest.
    side_arcs
        Also draw, as thin lines, the arcs that do not lead one ring nearer to the centre.

    Returns
    -------
    Drawing
        A notebook shows it as it is. `write_picture`, `to_svg` and `to_html` make files of it.

    Examples
    --------
    >>> from cchains_core import discover, load_example, subgraph
    >>> draw_subgraph(subgraph(discover(load_example("simulated"))), limit=10).title
    'What leads to Cancer'
    """
    if not isinstance(subgraph, Subgraph):
        raise InputError(f"This needs a Subgraph, not a {type(subgraph).__name__}; `subgraph` makes one.")
    for stage in overlay:
        require_choice("stage to overlay", stage, STAGES[1:])
    network, shown, ring = subgraph.network, subgraph.capped(limit), subgraph.ring
    drawing, number = draw_vertices(network, shown), network.vertex_set.of_id
    nodes = [
        _with_contrast(subgraph, vertex, node) for vertex, node in zip(shown, drawing.nodes, strict=True)
    ]

    def is_step(edge: Edge) -> bool:
        if subgraph.options.draw:
            return True
        nearer = ring[number[edge.source]] - ring[number[edge.target]]
        return (
            bool(nearer)
            if edge.target_mark == "tail"
            else nearer == (1 if subgraph.options.side == "causes" else -1)
        )

    edges = [edge for edge in drawing.edges if is_step(edge)]
    others = [replace(edge, colour=SIDE_ARC, width=0.7) for edge in drawing.edges if not is_step(edge)]
    legend, caption = list(drawing.legend), _caption(subgraph, shown)
    if others and side_arcs:
        edges += others
        legend.append(Key("other arcs among them", SIDE_ARC, width=1))
    elif others:
        caption += f" Not drawn: {counted(len(others), 'more arc')} among them."
    centre = network.vertex_set.labels[subgraph.centre]
    title = f"What leads to {centre}" if subgraph.options.side == "causes" else f"What follows from {centre}"
    title = f"Your genes and {centre}" if subgraph.options.draw else title
    drawing = Drawing(nodes, edges, legend, title, caption)
    for stage in overlay:
        drawing = _with_removed(drawing, network, shown, stage, most_removed)
    return drawing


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


def _links_among(network: Network, vertices: np.ndarray, stage: GraphName) -> tuple[np.ndarray, np.ndarray]:
    graph, i, j = network.after(stage), vertices[:, None], vertices
    rows, columns = np.nonzero(graph.has(i, j) & ((i < j) | ~graph.has(j, i)))
    return vertices[rows], vertices[columns]


def _with_contrast(subgraph: Subgraph, vertex: int, node: Node) -> Node:
    ring, inward, links = (int(column[vertex]) for column in (subgraph.ring, subgraph.inward, subgraph.links))
    if not ring:
        node = replace(node, data={**node.data, "ring": 0})
        return node if node.solid else replace(node, colour=ACCENT, size=1.2, solid=True, bars=())
    if subgraph.options.draw:
        return replace(node, dashed=vertex not in subgraph.vertices)
    relatives = "children" if subgraph.options.side == "causes" else "parents"
    return replace(
        node,
        tooltip=f"{node.tooltip}\nRing {ring}; contrast {inward / links:.0%} "
        f"({inward:,} of {links:,} {relatives})",
        dashed=vertex not in subgraph.vertices,
        data={**node.data, "ring": ring, "contrast": inward / links},
    )


def _caption(subgraph: Subgraph, shown: np.ndarray) -> str:
    settings, members = subgraph.network.settings, int(np.isin(shown[1:], subgraph.vertices).sum())
    total, passing = len(subgraph) - 1, len(shown) - 1 - members
    if subgraph.options.draw:
        between = ["Dashed boxes are not on the list, and only carry a path."] if passing else []
        more = (
            [f"{counted(len(subgraph.missing) - 3, 'more gene')} cannot be drawn."]
            if subgraph.missing[3:]
            else []
        )
        listed = f"Your genes are in {total:,} {'vertex' if total == 1 else 'vertices'}."
        return " ".join([listed, *between, *subgraph.missing[:3], *more])
    if members < total:
        count = f"{members:,} of {total:,} vertices shown: "
        first = "the strongest links" if subgraph.by_strength else "highest contrast"
        count += f"{first} first, each with its path to the centre."
    else:
        count = f"{total:,} {'vertex' if total == 1 else 'vertices'} around the centre, all shown."
    if passing:
        count += f" Dashed boxes ({passing:,}) have less contrast, and only carry a path."
    reading = "by rings" if subgraph.options.reading == "rings" else "read literally"
    return (
        f"{count} Contrast above {100 * subgraph.options.contrast:g}% {reading}, "
        f"radius {subgraph.options.radius}, {settings.metric} > {settings.threshold:g}."
    )


def _with_removed(drawing: Drawing, network: Network, shown: np.ndarray, stage: Stage, most: int) -> Drawing:
    """Add the strongest links that a stage removed among `shown`, and the common parents to blame."""
    vertices, colour, before = network.vertex_set, STAGE_COLOURS[stage], STAGES[STAGES.index(stage) - 1]
    i, j = _links_among(network, shown, before)
    gone = ~(network.graphs[stage].has(i, j) | network.graphs[stage].has(j, i))
    i, j = i[gone], j[gone]
    both = vertices.joint(i, j)
    value = metric_values(
        network.settings.metric, vertices.n_samples, vertices.counts[i], vertices.counts[j], both
    )
    strongest = np.lexsort((-both, -value))[:most]
    cause, effect = i[strongest].tolist(), j[strongest].tolist()
    name = STAGE_NAMES[stage].lower()
    count = (
        f"{len(cause)} of {len(i):,} shown, strongest first" if len(cause) < len(i) else f"{len(i) or 'none'}"
    )
    caption = f"{drawing.caption} Arcs among them removed by the {name} stage: {count}."

    nodes, edges = {node.id: node for node in drawing.nodes}, {(e.source, e.target): e for e in drawing.edges}
    for edge, why in zip(
        arc_edges(network, cause, effect, before), removal_reasons(network, cause, effect), strict=True
    ):
        tooltip, data = f"{edge.tooltip}\nRemoved: {why}", {**edge.data, "removed_by": stage}
        edges[edge.source, edge.target] = replace(
            edge, colour=colour, dashes=True, width=2, tooltip=tooltip, data=data
        )
    legend = (
        [*drawing.legend, Key(f"removed: {name} stage", colour, "dashes")] if cause else [*drawing.legend]
    )
    if stage == "spurious" and cause:
        legend.append(Key("from the common parent to blame", colour))
        for ends in zip(cause, effect, strict=True):
            parent = explain(network, *ends).culprit
            assert parent is not None
            node = nodes.get(vertices.names[parent]) or gene_node(network, parent)
            nodes[node.id] = replace(node, highlight=colour)
            lost = fates(network, parent, ends)
            for edge, fate in zip(arc_edges(network, [parent] * 2, ends, "build"), lost, strict=True):
                if fate not in FINAL_FATES:
                    tooltip = f"{edge.tooltip}\nLater {FATE_NAMES[fate].lower()}"
                    data = {**edge.data, "removed_by": REMOVED_BY.get(fate, fate)}
                    edge = replace(edge, colour=_BLAME_GONE.colour, dashes=True, tooltip=tooltip, data=data)
                drawn = edges.get((edge.source, edge.target)) or edges.get((edge.target, edge.source)) or edge
                edges[drawn.source, drawn.target] = drawn if drawn.dashes else replace(drawn, colour=colour)
        if any(edge.dashes and edge.colour == _BLAME_GONE.colour for edge in edges.values()):
            legend.append(_BLAME_GONE)
    return replace(
        drawing, nodes=list(nodes.values()), edges=list(edges.values()), legend=legend, caption=caption
    )
