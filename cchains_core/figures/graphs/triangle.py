"""An arc, alone or with the common parent or witness that was tried against it."""

from dataclasses import replace

from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.elements import Edge, Key
from cchains_core.figures.graphs.layout import on_grid
from cchains_core.figures.graphs.network import ARC, arc_edges, gene_node
from cchains_core.figures.theme import NEUTRAL, STAGE_COLOURS
from cchains_core.method.fates import FATE_NAMES, FINAL_FATES, REMOVED_BY, fates
from cchains_core.method.network import Network


def draw_triangle(network: Network, cause: int, effect: int, third: int | None = None) -> Drawing:
    """Draw a pair of vertices, by number, with a third above them. Each arc shows its metric and fate."""
    places = {cause: (0, 1.3), effect: (2, 1.3)} | ({} if third is None else {third: (1, 0)})
    nodes = on_grid([gene_node(network, vertex) for vertex in places], list(places.values()))
    pairs = [(cause, effect)]
    if third is not None:
        pairs += [_way(network, cause, third), _way(network, third, effect)]
    edges, keys = zip(*(_side(network, *pair) for pair in pairs), strict=True)
    return Drawing(nodes, [replace(edges[0], width=2.6), *edges[1:]], list(dict.fromkeys(keys)))


def _way(network: Network, i: int, j: int) -> tuple[int, int]:
    """Return the two vertices in the direction that lasted longer, or else rarer first."""
    lead = network.stages_passed(i, j) - network.stages_passed(j, i)
    counts = network.vertex_set.counts
    return (i, j) if (lead, counts[j]) >= (0, counts[i]) else (j, i)


def _side(network: Network, i: int, j: int) -> tuple[Edge, Key]:
    fate, metric = fates(network, i, j), network.settings.metric
    (edge,) = arc_edges(network, [i], [j])
    edge = replace(edge, label=f"{metric} {edge.data[metric]:.2f}")
    if fate in FINAL_FATES:
        return replace(edge, colour=ARC), Key("kept", ARC)
    colour = STAGE_COLOURS[REMOVED_BY[fate]] if fate in REMOVED_BY else NEUTRAL
    key = Key(FATE_NAMES[fate].lower(), colour, "dashes")
    return replace(edge, colour=colour, dashes=True, target_mark="arrow"), key
