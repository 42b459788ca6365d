"""Drawings of the cancer subgraph (thesis figures 4.2 and 4.3), and of how two networks differ there."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cchains_core.analysis.arcs.reasons import removal_reasons
from cchains_core.analysis.tracing.subgraph import Subgraph, subgraph
from cchains_core.errors import InputError
from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.elements import Edge, Key, Node
from cchains_core.figures.graphs.network import (
    SIDE_ARC,
    arc_edges,
    draw_vertices,
    gene_keys,
    gene_node,
    links_among,
)
from cchains_core.figures.theme import ACCENT, CANCER, NEUTRAL, STAGE_COLOURS, STAGE_NAMES
from cchains_core.method.explanation import explain
from cchains_core.method.fates import FATE_NAMES, FINAL_FATES, REMOVED_BY, fates
from cchains_core.method.network import Network
from cchains_core.sensitivity.matching import match, present
from cchains_core.settings import STAGES, Stage, require_choice
from cchains_core.wording import counted

_BLAME_GONE = Key("from that parent, and itself removed", SIDE_ARC, "dashes")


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


def draw_difference(first: Network, second: Network, limit: int = 8, centre: str | None = None) -> Drawing:
    """Draw the `limit` strongest vertices of each subgraph, and the arcs lost and gained among them.

    `centre` is a gene's id, by default the cancer vertex.
    """
    networks = first, second
    shown, sizes = [], []
    for network in networks:
        if centre is None or centre in network.vertex_set.of_id:
            around = subgraph(network, centre)
            shown.append(around.capped(limit))
            sizes.append(f"{len(shown[-1]) - 1} of {len(around) - 1:,}")
        else:
            shown.append(np.empty(0, int))
    forth = match(first.vertex_set, second.vertex_set)[shown[0]]
    back = match(second.vertex_set, first.vertex_set)[shown[1]]
    new = ~np.isin(shown[1], forth) & ~np.isin(back, shown[0])
    places = np.append(shown[0], back[new]), np.append(forth, shown[1][new])

    nodes = [gene_node(first, vertex) for vertex in shown[0].tolist()]
    for vertex in shown[1][new].tolist():  # the two networks may give one name to different modules
        node = gene_node(second, vertex)
        nodes.append(replace(node, id=f"{node.id} (second)") if second.vertex_set.is_module[vertex] else node)
    names = [node.id for node in nodes]
    cause, effect = np.indices((len(names),) * 2)
    before, after = (present(n.graph, at, cause, effect) for n, at in zip(networks, places, strict=True))
    edges, legend = [], gene_keys(first, nodes)
    for words, chosen, side, colour, width, dashes in (
        ("in both", before & after, 0, NEUTRAL, 1.2, False),
        ("lost", before & ~after, 0, CANCER, 2, True),
        ("gained", after & ~before, 1, ACCENT, 2, False),
    ):
        i, j = np.nonzero(chosen & ~np.tril(chosen.T))  # an undirected edge is drawn once
        plain = arc_edges(networks[side], places[side][i], places[side][j])
        for edge, source, target in zip(plain, i, j, strict=True):
            ends = {"source": names[source], "target": names[target]}
            style = {"colour": colour, "width": width, "dashes": dashes}
            said = {
                "tooltip": f"{edge.tooltip}\n{words.capitalize()}",
                "data": {**edge.data, "change": words},
            }
            edges.append(replace(edge, **ends, **style, **said))  # type: ignore[arg-type]
        legend.append(Key(f"{words} ({len(i):,})", colour, "dashes" if dashes else "line"))
    caption = f"The strongest vertices of each subgraph ({', and '.join(sizes)}), with their arcs."
    return Drawing(nodes, edges, legend, "Arcs lost and gained", caption)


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
        listed = f"Your genes are in {counted(total, 'vertex')}."
        return " ".join([listed, *between, *subgraph.missing[:3], *more])
    if members < total:
        count = f"{members:,} of {total:,} vertices shown: "
        first = "the strongest links" if subgraph.by_strength else "highest contrast"
        count += f"{first} first, each with its path to the centre."
    else:
        count = f"{counted(total, 'vertex')} around the centre, all shown."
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
    i, j = links_among(network, shown, before)
    gone = ~(network.graphs[stage].has(i, j) | network.graphs[stage].has(j, i))
    i, j = i[gone], j[gone]
    table = network.describe(i, j)
    strongest = np.lexsort((-table["both_altered"], -table[network.settings.metric]))[:most]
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
