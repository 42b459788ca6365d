"""What responds to an experiment, and a graph that agrees with all the experiments in a table."""

from collections.abc import Iterator
from itertools import combinations, compress
from typing import NamedTuple

import numpy as np

from cchains_core.constraint.marks import MarkedGraph, Orientation
from cchains_core.constraint.samples import Samples
from cchains_core.constraint.sets import Pair, members, pair, reach, set_of
from cchains_core.constraint.source import IndependenceSource, SearchBudget, SearchTooLarge
from cchains_core.multiple_testing import false_discovery_rates
from cchains_core.parallel import Progress
from cchains_core.wording import quoted

MAX_RESPONSE_TESTS = 300_000


class Response(NamedTuple):
    """What one experiment did to the variables.

    Attributes
    ----------
    pushed, moved, still
        The set of targets, and of the variables that did and did not respond.
    p_values
        The evidence on each variable, except a single target.
    """

    pushed: int
    moved: int
    still: int
    p_values: dict[int, float]


def measure_response(source: IndependenceSource, pushed: int) -> Response:
    """Test every variable against the experiment on the set `pushed`."""
    p_values = {y: source.response_p_value(pushed, y) for y in range(len(source.names)) if 1 << y != pushed}
    moved = set_of(y for y, p_value in p_values.items() if p_value <= source.alpha)
    still = set_of(y for y, p_value in p_values.items() if p_value > source.alpha)
    return Response(pushed, moved | source.moved_targets(pushed), still, p_values)


def marks_of(response: Response, graph: MarkedGraph, source: IndependenceSource) -> Iterator[Orientation]:
    """Yield the marks that follow: a target causes what responds, and what responds causes nothing still."""
    if response.pushed.bit_count() == 1:
        x = response.pushed.bit_length() - 1
        yield from (Orientation(x, y, causal=True) for y in members(graph.adjacent[x] & response.moved))
    for u in members(response.moved):
        for w in members(graph.adjacent[u] & response.still & ~graph.arrows[u]):
            if source.would_show(response.pushed, u, w):
                yield Orientation(w, u)


def only_routes(response: Response, graph: MarkedGraph) -> Iterator[Orientation]:
    """Yield a direction for each edge without which a response could not be reached from the targets."""
    onward = [graph.adjacent[x] & ~graph.arrows[x] for x in graph.variables]
    reached = reach(onward, response.pushed)
    for u in members(reached):
        for y in members(onward[u] & ~graph.tails[u]):
            onward[u] ^= 1 << y
            if reached & response.moved & ~reach(onward, response.pushed):
                yield Orientation(u, y, causal=True)
            onward[u] ^= 1 << y


def agree_with_experiments(graph: MarkedGraph, source: Samples, depth: int, progress: Progress) -> None:
    """Put back the edges that the responses need, and rule out the marks that they contradict.

    The search compares rows within each condition. It misses the effects of a variable that hardly varies
    there, however plain they are when the variable is pushed.
    """
    responses = [measure_response(source, pushed) for pushed in source.performed]
    singles = {
        r.pushed.bit_length() - 1: _clearest(r, source.alpha) for r in responses if r.pushed.bit_count() == 1
    }
    if sweeping := [
        source.names[x] for x, r in singles.items() if r.moved.bit_count() >= max(8, 0.8 * len(source.names))
    ]:
        graph.notes += (
            f"Nearly every variable responds to {quoted(sweeping)}. If those rows were measured in "
            "another batch than the controls, many of the edges may come from that.",
        )
    _restore_unexplained(graph, source, singles, depth, progress)
    for x, response in singles.items():
        _connect(graph, source, x, response)
    if not source.apart:  # between two data sets, a disagreement is a conflict to show
        _restore_cancelled(graph, source, _marked_by(responses, graph, source))
    _improve_separators(graph, source)
    marked = _marked_by(responses, graph, source)
    for x in graph.variables:
        graph.ruled_out |= {(x, y, True) for y in members(marked.arrows[x])}
        graph.ruled_out |= {(y, x, False) for y in members(marked.tails[x])}
    for x, y in combinations(sorted(singles), 2):
        if singles[x].moved >> y & singles[y].moved >> x & 1:
            graph.conflict(
                x, y, "each responds to the other, by feedback or through a reagent's side effects"
            )


def _clearest(response: Response, alpha: float) -> Response:
    """Keep the responses that stand out from chance among so many tests (Benjamini and Hochberg).

    Only these may add an edge. One of the others that no path explains is reported as a conflict.
    """
    tested = {y: p_value for y, p_value in response.p_values.items() if not np.isnan(p_value)}
    rates = false_discovery_rates(np.array([*tested.values()]), len(tested))
    clear = set_of(compress(tested, rates <= alpha))
    return response._replace(moved=response.moved & (clear | response.pushed))


def _marked_by(responses: list[Response], graph: MarkedGraph, source: Samples) -> MarkedGraph:
    """Return a copy of the graph with the marks that the experiments alone give it."""
    claims = [
        (response.p_values[mark.head] if mark.causal else 1, mark)
        for response in responses
        for mark in marks_of(response, graph, source)
    ]
    marked = graph.copy()
    for _, mark in sorted(claims):  # of two experiments that disagree, the clearer stands
        marked.orient([mark], "an experiment")
    for response in responses:
        marked.orient(only_routes(response, marked), "an experiment")
    return marked


def _restore_cancelled(graph: MarkedGraph, source: Samples, marked: MarkedGraph) -> None:
    """Put back each edge that went only because a common effect of its ends was held fixed.

    Holding a common effect fixed makes a dependence of its own, which can cancel a real one.
    """
    for ends, given in list(graph.separators.items()):
        effects = set_of(z for z in members(given) if not set_of(ends) & ~marked.arrows[z])
        if effects and _p_value(source, ends, given ^ effects) <= source.alpha:
            graph.join(*ends)


def _restore_unexplained(
    graph: MarkedGraph, source: Samples, singles: dict[int, Response], depth: int, progress: Progress
) -> None:
    """Join a target to each variable that responds, unless other variables account for the response."""
    before = graph.adjacent[:]
    doubted = [
        (x, y) for x, response in singles.items() for y in members(response.moved & ~before[x] & ~(1 << x))
    ]
    doubted = [
        (x, y)
        for x, y in doubted
        if _p_value(source, pair(x, y), graph.separators[pair(x, y)]) <= source.alpha
    ]
    for x, y in doubted:
        graph.join(x, y)
    budget = SearchBudget(min(source.test_limit, MAX_RESPONSE_TESTS), progress)
    for size in range(min(depth, len(graph.names)) + 1):
        pools: dict[Pair, list[int]] = {}
        for x, y in doubted:
            if graph.adjacent[x] >> y & 1:
                pools.setdefault(pair(x, y), []).extend([graph.adjacent[y] ^ 1 << x, before[x]])
        try:
            graph.separate(source.separators(pools, range(size, size + 1), budget, {}, responses=True))
        except SearchTooLarge:
            graph.notes += (
                f"So many variables respond that at most {size - 1} were held fixed to explain a response. "
                "Some edges from a target may be indirect.",
            )
            break


def _connect(graph: MarkedGraph, source: Samples, x: int, response: Response) -> None:
    """Join `x` to the clearest response that no path reaches, until all are reached.

    Two variables that follow each other closely can each seem to account for the other's response.
    """
    blocked = [mark for mark in marks_of(response, graph, source) if not mark.causal]
    while True:
        onward = graph.adjacent[:]
        for still, moved, _ in blocked:
            onward[moved] &= ~(1 << still)
        if not (unreached := response.moved & ~reach(onward, 1 << x)):
            return
        graph.join(x, min(members(unreached), key=response.p_values.__getitem__))


def _improve_separators(graph: MarkedGraph, source: Samples) -> None:
    """Add a common neighbour to a pair's separator if the pair is then more plainly independent.

    A weak link through the neighbour would otherwise be taken for two causes that meet in it.
    """
    better: dict[Pair, int] = {}
    for b in graph.variables:
        for ends in combinations(members(graph.adjacent[b]), 2):
            given = graph.separators.get(ends, 1 << b)
            if not given >> b & 1 and _p_value(source, ends, given | 1 << b) > _p_value(source, ends, given):
                better[ends] = better.get(ends, given) | 1 << b
    graph.separators |= better


def _p_value(source: Samples, ends: Pair, given: int) -> float:
    return float(source.p_values(np.array([[*ends, *members(given)]]), responses=True)[0])
