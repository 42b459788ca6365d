"""The difference between two networks, drawn on their cancer subgraphs."""

from dataclasses import replace

import numpy as np

from cchains_core.analysis.tracing.subgraph import subgraph
from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.elements import Key
from cchains_core.figures.graphs.network import arc_edges, gene_keys, gene_node
from cchains_core.figures.theme import ACCENT, CANCER, NEUTRAL
from cchains_core.method.network import Network
from cchains_core.sensitivity.matching import anchors, follow, present


def draw_difference(first: Network, second: Network, limit: int = 8, centre: str | None = None) -> Drawing:
    """Draw the `limit` vertices of highest contrast in each network, and the arcs lost and gained among them.

    `centre` is a gene's id, by default the cancer vertex.
    """
    networks = first, second
    genes: dict[str, Network] = {}
    sizes = []
    for network in networks:
        vertices = network.vertex_set
        if centre is None or centre in vertices.of_id:
            ids, drawn = anchors(vertices), follow(list(genes), vertices.of_id)
            around = subgraph(network, centre)
            shown = around.capped(limit).tolist()
            sizes.append(f"{len(shown) - 1} of {len(around) - 1:,}")
            for vertex in shown:
                if vertex not in drawn:
                    genes[ids[vertex]] = network

    names = list(genes)
    nodes = [replace(gene_node(own, own.vertex_set.of_id[gene]), id=gene) for gene, own in genes.items()]
    places = [follow(names, network.vertex_set.of_id) for network in networks]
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
