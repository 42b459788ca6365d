"""The search for the pairs that no set of other variables makes independent."""

from cchains_core.constraint.marks import MarkedGraph
from cchains_core.constraint.sets import Pair, members, reach, set_of
from cchains_core.constraint.source import Effort, Pools, Source


def search_everything(graph: MarkedGraph, source: Source, depth: int, effort: Effort) -> None:
    """Try every subset of the other variables, as SGS and IC do."""
    pools = {(x, y): [graph.adjacent[x] ^ 1 << y] for x, y in graph.pairs()}
    graph.separate(source.separators(pools, range(depth + 1), effort, {}))


def search_neighbours(graph: MarkedGraph, source: Source, depth: int, effort: Effort) -> None:
    """Try ever larger subsets of each end's neighbours, as PC does.

    Edges go only when all sets of a size have been tried, so the order of the variables does not matter
    (Colombo and Maathuis 2014).
    """
    for size in range(min(depth, len(graph.names)) + 1):
        pools = {
            pair: large
            for pair, choices in _neighbours(graph).items()
            if (large := [pool for pool in choices if pool.bit_count() >= size])
        }
        if not pools:
            break
        graph.separate(source.separators(pools, range(size, size + 1), effort, {}))


def search_possible_d_sep(graph: MarkedGraph, source: Source, depth: int, effort: Effort) -> None:
    """Try the further variables that a hidden cause can make necessary, as FCI does.

    The colliders must be oriented. Only variables on a cycle with the edge can be needed (Colombo and others
    2012), which spares most of the tests.
    """
    tried = _neighbours(graph)
    beyond = [_possible_d_sep(graph, x) for x in graph.variables]
    core = _without_trees(graph)
    pools: dict[Pair, list[int]] = {}
    for (x, y), neighbours in tried.items():
        block = _around(graph, x, y, core)
        wider = [pool for end in (x, y) if all((pool := beyond[end] & block) & ~old for old in neighbours)]
        if wider:
            pools[x, y] = wider
    graph.separate(source.separators(pools, range(1, depth + 1), effort, tried))


def _neighbours(graph: MarkedGraph) -> Pools:
    return {(x, y): [graph.adjacent[x] ^ 1 << y, graph.adjacent[y] ^ 1 << x] for x, y in graph.pairs()}


def _possible_d_sep(graph: MarkedGraph, x: int) -> int:
    """Return what `x` reaches through colliders, and through triangles, which may conceal one."""
    steps = [(x, y) for y in members(graph.adjacent[x])]
    taken = [0] * len(graph.names)
    found = 0
    for before, here in steps:
        found |= 1 << here
        onward = graph.adjacent[here] & graph.adjacent[before]
        if graph.arrows[here] >> before & 1:
            onward |= graph.arrows[here]
        onward &= ~(1 << x | 1 << before | taken[here])
        taken[here] |= onward
        steps.extend((here, after) for after in members(onward))
    return found


def _without_trees(graph: MarkedGraph) -> int:
    """Return the variables left when dead ends are cut back, which include all that are on cycles."""
    core = set_of(graph.variables)
    while ends := set_of(x for x in members(core) if (graph.adjacent[x] & core).bit_count() < 2):
        core ^= ends
    return core


def _around(graph: MarkedGraph, x: int, y: int, core: int) -> int:
    """Return the variables of `core` that are joined to both `x` and `y` by paths that avoid the other."""
    others = core & ~(1 << x | 1 << y)
    return reach(graph.adjacent, 1 << x, others) & reach(graph.adjacent, 1 << y, others)
