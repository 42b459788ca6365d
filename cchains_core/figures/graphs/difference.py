"""The difference between two networks, drawn on their cancer subgraphs."""

from dataclasses import replace

import numpy as np

from cchains_core.analysis.tracing.subgraph import subgraph
from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.elements import Key
from cchains_core.figures.graphs.network import arc_edges, gene_keys, gene_node
from cchains_core.figures.theme import ACCENT, CANCER, NEUTRAL
from cchains_core.method.network import Network
from cchains_core.sensitivity.matching import match, present


def draw_difference(first: Network, second: Network, limit: int = 8, centre: str | None = None) -> Drawing:
    """Draw the `limit` vertices of highest contrast in each network, and the arcs lost and gained among them.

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
    caption = f"The vertices of highest contrast in each subgraph ({', and '.join(sizes)}), with their arcs."
    return Drawing(nodes, edges, legend, "Arcs lost and gained", caption)
