"""The orientation rules that PC, IC, FCI and the intervention loop share.

The rules are numbered as by Zhang (2008). R5 to R7 concern selection bias, which is assumed away. If hidden
causes are assumed away too, R1 to R3 are Meek's rules. In the docstrings ``*`` is any mark.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

from cchains_core.constraint.marks import MarkedGraph, Orientation
from cchains_core.constraint.sets import members, pair, reach, set_of, union

OrientationRule = Callable[[MarkedGraph], Iterator[Orientation]]


def orient_colliders(graph: MarkedGraph) -> None:
    """Put arrowheads at B in each ``A *-* B *-* C`` whose ends were separated without B."""
    graph.orient(
        (
            Orientation(end, b)
            for b in graph.variables
            for a, c in combinations(members(graph.adjacent[b]), 2)
            if (a, c) in graph.separators and not graph.separators[a, c] >> b & 1
            for end in (a, c)
        ),
        "a collider",
    )


def apply_rules(graph: MarkedGraph, rules: Sequence[OrientationRule]) -> None:
    """Orient until no rule adds a mark. Pairs in conflict are left as they are."""
    while any(
        graph.orient((new for new in rule(graph) if pair(*new[:2]) not in graph.conflicts), "a deduced mark")
        for rule in rules
    ):
        pass


def _no_new_collider(graph: MarkedGraph) -> Iterator[Orientation]:
    """R1: ``A *-> B o-* C``, with A and C apart, gives ``B --> C``."""
    for b in graph.variables:
        for c in members(graph.circles(b)):
            if graph.arrows[b] & ~graph.adjacent[c]:
                yield Orientation(b, c, causal=True)


def _no_short_cycle(graph: MarkedGraph) -> Iterator[Orientation]:
    """R2: ``A --> B *-> C`` or ``A *-> B --> C`` gives ``A *-> C``."""
    for c in graph.variables:
        for a in members(graph.circles(c)):
            if graph.tails[a] & graph.arrows[c] or union(graph.arrows, graph.causes(c)) >> a & 1:
                yield Orientation(a, c)


def _no_cycle(graph: MarkedGraph) -> Iterator[Orientation]:
    """The thesis's rule: a directed path from A to its neighbour B gives ``A *-> B``."""
    for a in graph.variables:
        for b in members(reach(graph.tails, 1 << a) & graph.adjacent[a]):
            if graph.circles(b) >> a & 1:
                yield Orientation(a, b)


def _between_colliders(graph: MarkedGraph) -> Iterator[Orientation]:
    """R3: ``A *-> B <-* C`` and ``A *-o D o-* C``, with A and C apart, give ``D *-> B``."""
    for b in graph.variables:
        for d in members(graph.circles(b)):
            ends = graph.arrows[b] & graph.circles(d)
            if any(ends & ~graph.adjacent[a] & ~(1 << a) for a in members(ends)):
                yield Orientation(d, b)


def _discriminating_path(graph: MarkedGraph) -> Iterator[Orientation]:
    """R4: on a path ``D *-> ... <-> A <-* B o-* C`` whose inner colliders all cause C, with D and C apart,
    B is a collider unless it helped to separate D from C."""
    two_way = [graph.two_way(x) for x in graph.variables]
    for b in graph.variables:
        for c in members(graph.circles(b)):
            causes = graph.causes(c) & ~(1 << b)
            for a in members(causes & graph.adjacent[b]):
                if not graph.arrows[a] >> b & 1:
                    continue
                colliders = reach(two_way, 1 << a, causes)
                for d in members(union(graph.arrows, colliders) & ~graph.adjacent[c] & ~(1 << c)):
                    if graph.separators[pair(c, d)] >> b & 1:
                        yield Orientation(b, c, causal=True)
                    else:
                        yield from (Orientation(a, b), Orientation(c, b), Orientation(b, c))


def _half_open(graph: MarkedGraph) -> Iterator[tuple[int, int]]:
    """Yield each ``A o-> C``."""
    return ((a, c) for a in graph.variables for c in members(graph.circles(a)) if graph.arrows[c] >> a & 1)


def _ancestor_of_ancestor(graph: MarkedGraph) -> Iterator[Orientation]:
    """R8: ``A --> B --> C`` turns ``A o-> C`` into ``A --> C``."""
    for a, c in _half_open(graph):
        if graph.tails[a] & graph.causes(c):
            yield Orientation(a, c, causal=True)


def _forced_path(graph: MarkedGraph) -> Iterator[Orientation]:
    """R9 and R10: ``A o-> C`` becomes ``A --> C`` if A must start one of two paths that both end in C.

    A is no collider between two neighbours that are apart, so it causes one of them. R9 is the case in
    which one of the two is C itself.
    """
    for a, c in _half_open(graph):
        goal = graph.causes(c) | 1 << c
        starts = set_of(b for b in members(graph.adjacent[a] & ~graph.arrows[a]) if _leads(graph, a, b, goal))
        if any(starts & ~graph.adjacent[b] & ~(1 << b) for b in members(starts)):
            yield Orientation(a, c, causal=True)


def _leads(graph: MarkedGraph, a: int, b: int, goal: int) -> bool:
    """Return whether ``A --> B`` would force a directed path into `goal`, by R1 at each step."""
    steps, seen = [(a, b)], {(a, b)}
    for before, here in steps:
        if goal >> here & 1:
            return True
        onward = (
            graph.adjacent[here] & ~graph.arrows[here] & ~graph.adjacent[before] & ~(1 << before | 1 << a)
        )
        fresh = {(here, after) for after in members(onward)} - seen
        seen |= fresh
        steps.extend(fresh)
    return False


MEEK: tuple[OrientationRule, ...] = (_no_new_collider, _no_short_cycle, _between_colliders)
THESIS: tuple[OrientationRule, ...] = (_no_new_collider, _no_cycle)
ZHANG: tuple[OrientationRule, ...] = (*MEEK, _discriminating_path, _ancestor_of_ancestor, _forced_path)
