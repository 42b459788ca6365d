"""What observation alone can say: SGS, PC, IC, the thesis's modified PC, and FCI (Fell 2006, section 4)."""

from typing import Literal

import pandas as pd

from cchains_core.constraint import rules
from cchains_core.constraint.design import split_design
from cchains_core.constraint.marks import MarkedGraph
from cchains_core.constraint.responses import agree_with_experiments
from cchains_core.constraint.samples import Samples
from cchains_core.constraint.sets import Pair, members, reach, set_of
from cchains_core.constraint.source import IndependenceSource, Pools, SearchBudget
from cchains_core.errors import InputError
from cchains_core.parallel import Progress, silent
from cchains_core.settings import require_choice

Algorithm = Literal["sgs", "pc", "ic", "modified-pc", "fci"]
MAX_EDGES = 3_000


def observe(
    source: IndependenceSource | pd.DataFrame,
    algorithm: Algorithm = "fci",
    *,
    depth: int | None = None,
    progress: Progress = silent,
) -> MarkedGraph:
    """Find the edges and marks that independence tests imply, without any experiment.

    Two variables are joined unless holding some others fixed makes them independent. On an edge, a tail at X
    says that X is upstream of the other end, an arrowhead that it is not, and a circle that it is open.

    Parameters
    ----------
    source
        An `Oracle`, `Samples`, or a table with samples in rows. The rows of experiments are not read.
    algorithm
        ``sgs`` and ``pc`` assume that nothing is hidden, and leave two circles on an edge that may run
        either way. ``ic`` and ``modified-pc`` are the same two searches with the thesis's circle marks.
        ``fci`` allows hidden causes and finds every mark that observation can.
    depth
        The most variables to hold fixed in one test. A limit saves time, and may leave false edges.

    Returns
    -------
    MarkedGraph
        Its ``to_frame`` method gives one row for each edge, with the mark at each end.

    Examples
    --------
    >>> from cchains_core.constraint.model import CausalModel
    >>> from cchains_core.constraint.oracle import Oracle
    >>> source = Oracle(CausalModel.from_edges("A->C B->C C->D"))
    >>> observe(source, "pc")
    <MarkedGraph: A --> C, B --> C, C --> D>
    >>> observe(source, "fci")
    <MarkedGraph: A o-> C, B o-> C, C --> D>
    """
    require_choice("algorithm", algorithm, list(_RECIPES))
    if depth is not None and depth < 0:
        raise InputError(f"The depth must be 0 or more, not {depth}.")
    return find_marks(as_source(source).restricted(0), algorithm, depth, progress)


def as_source(source: IndependenceSource | pd.DataFrame) -> IndependenceSource:
    """Return a source as it is, and a table as `Samples` with the experiments that its columns mark."""
    if isinstance(source, pd.DataFrame):
        return Samples.from_design(split_design(source))
    if not isinstance(source, IndependenceSource):
        raise InputError(f"Give a table, Samples or an Oracle, not {type(source).__name__}.")
    return source


def find_marks(
    source: IndependenceSource, algorithm: Algorithm, depth: int | None, progress: Progress
) -> MarkedGraph:
    """Search for edges in all the rows of `source`, those of its experiments too, and orient them."""
    search, rule_set = _RECIPES[algorithm]
    graph = MarkedGraph(source.names, sufficient=rule_set is rules.MEEK)
    graph.notes = source.notes
    budget = SearchBudget(source.test_limit, progress)
    deepest = len(source.names) if depth is None else depth

    search(graph, source, deepest, budget)
    if (edges := sum(map(int.bit_count, graph.adjacent)) // 2) > MAX_EDGES:
        raise InputError(
            f"The tests leave {edges:,} edges, and at most {MAX_EDGES:,} can be oriented; "
            "use fewer variables, more rows or a greater depth."
        )
    rules.orient_colliders(graph)
    if algorithm == "fci":
        search_possible_d_sep(graph, source, deepest, budget)
        graph.clear_marks()
        if isinstance(source, Samples) and source.performed:
            agree_with_experiments(graph, source, deepest, progress)
        rules.orient_colliders(graph)
    rules.apply_rules(graph, rule_set)
    graph.report_contradictions()

    if budget.unanswered:
        graph.notes += (
            "Some tests had too few rows, or too little variation, to answer. They removed no edge.",
        )
    if depth is not None:
        graph.notes += (f"The depth was limited to {depth}, which may leave false edges.",)
    return graph


def search_everything(
    graph: MarkedGraph, source: IndependenceSource, depth: int, budget: SearchBudget
) -> None:
    """Try every subset of the other variables, as SGS and IC do."""
    pools = {(x, y): [graph.adjacent[x] ^ 1 << y] for x, y in graph.pairs()}
    graph.separate(source.separators(pools, range(depth + 1), budget, {}))


def search_neighbours(
    graph: MarkedGraph, source: IndependenceSource, depth: int, budget: SearchBudget
) -> None:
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
        graph.separate(source.separators(pools, range(size, size + 1), budget, {}))


def search_possible_d_sep(
    graph: MarkedGraph, source: IndependenceSource, depth: int, budget: SearchBudget
) -> None:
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
    graph.separate(source.separators(pools, range(1, depth + 1), budget, tried))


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


_RECIPES = {
    "sgs": (search_everything, rules.MEEK),
    "pc": (search_neighbours, rules.MEEK),
    "ic": (search_everything, rules.THESIS),
    "modified-pc": (search_neighbours, rules.THESIS),
    "fci": (search_neighbours, rules.ZHANG),
}
