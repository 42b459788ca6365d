"""An arc, alone or with the common parent or witness that was tried against it."""

from dataclasses import replace

from cchains_core.analysis.arcs.fates import KEPT, NOT_BUILT, fates
from cchains_core.figures.graphs.drawing import Drawing, Edge, Key
from cchains_core.figures.graphs.network import ARC, arc_edges, gene_node
from cchains_core.figures.theme import NEUTRAL, STAGE_COLOURS
from cchains_core.method.network import Network

_LOOKS: dict[str, Key] = {
    KEPT: Key("kept", ARC),
    NOT_BUILT: Key("never built", NEUTRAL, "dashes"),
    **{
        str(stage): Key(f"removed: {stage} stage", colour, "dashes")
        for stage, colour in STAGE_COLOURS.items()
    },
}


def draw_triangle(network: Network, cause: int, effect: int, third: int | None = None) -> Drawing:
    """Draw a pair of vertices, by number, with a third above them. Each arc shows its metric and fate."""
    places = {cause: (0, 1.3), effect: (2, 1.3)} | ({} if third is None else {third: (1, 0)})
    nodes = [replace(gene_node(network, vertex), position=place) for vertex, place in places.items()]
    pairs = [(cause, effect)]
    if third is not None:
        pairs += [_way(network, cause, third), _way(network, third, effect)]
    edges, keys = zip(*(_side(network, *pair) for pair in pairs), strict=True)
    return Drawing(nodes, [replace(edges[0], width=2.6), *edges[1:]], list(dict.fromkeys(keys)))


def _way(network: Network, i: int, j: int) -> tuple[int, int]:
    """Return the two vertices in the direction that lasted longer, or else rarer first."""
    lead = sum(int(graph.has(i, j)) - int(graph.has(j, i)) for graph in network.graphs.values())
    counts = network.vertex_set.counts
    return (i, j) if (lead, counts[j]) >= (0, counts[i]) else (j, i)


def _side(network: Network, i: int, j: int) -> tuple[Edge, Key]:
    fate, metric = fates(network, i, j), network.settings.metric
    key, (edge,) = _LOOKS[fate], arc_edges(network, [i], [j])
    label = f"{metric} {edge.data[metric]:.2f}"
    mark = edge.target_mark if fate == KEPT else "arrow"
    return replace(edge, colour=key.colour, dashes=fate != KEPT, label=label, target_mark=mark), key
