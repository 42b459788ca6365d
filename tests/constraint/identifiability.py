"""What any procedure could learn, found by listing every graph that gives the same answers."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from itertools import combinations, permutations

from cchains_core.constraint.model import CausalEdge, CausalModel
from cchains_core.constraint.oracle import Oracle
from cchains_core.constraint.sets import members, reach, set_of
from cchains_core.constraint.study import intervene
from tests.constraint.known_graphs import LETTERS, acyclic, all_projections, model_of, subsets

MOST_UNKNOWN = 12
Projection = frozenset[CausalEdge]


def census(size: int) -> dict[str, int]:
    """Count the projections on `size` variables that each kind of evidence singles out.

    Also count those on which the sound procedure says exactly what all soft interventions together imply.
    """
    names = LETTERS[:size]
    oracles = {edges: Oracle(model_of(edges, names)) for edges in all_projections(size)}
    seen = {edges: _observations(oracle) for edges, oracle in oracles.items()}
    soft = {edges: (seen[edges], _probes(oracle)) for edges, oracle in oracles.items()}
    hard = {edges: (soft[edges], *(seen[_cut(edges, name)] for name in names)) for edges in oracles}

    alike = defaultdict(list)
    for edges, answers in soft.items():
        alike[answers].append(edges)
    complete = 0
    for group in alike.values():
        certain, possible = frozenset.intersection(*group), frozenset.union(*group)
        for edges in group:
            findings = intervene(oracles[edges])
            complete += findings.having("present") == certain and findings.statuses().keys() == possible
    return {
        "projections": len(oracles),
        "identified by observation": _unique(seen.values()),
        "identified with all soft interventions": _unique(soft.values()),
        "identified with all single hard interventions too": _unique(hard.values()),
        "sound procedure says all that soft interventions can": complete,
    }


def unknowns_are_undecidable(model: CausalModel) -> bool | None:
    """Return whether each unknown edge differs between two graphs that no soft intervention tells apart.

    Return None if there are too many unknown edges to list the graphs.
    """
    truth = model.projection()
    unknown = intervene(Oracle(model)).having("unknown")
    if len(unknown) > MOST_UNKNOWN:
        return None
    wanted = _soft_signature(truth, model.observed)
    undecided: set[CausalEdge] = set()
    for flipped in subsets(sorted(unknown)):
        rival = truth ^ flipped
        if flipped - undecided and acyclic(rival) and _soft_signature(rival, model.observed) == wanted:
            undecided |= flipped
    return undecided == unknown


def _soft_signature(edges: Projection, names: tuple[str, ...]) -> Hashable:
    """Return the ancestry and the inseparable pairs, which between them fix every independence."""
    oracle = Oracle(model_of(edges, names))
    parents = [set_of(names.index(x) for x, y, kind in edges if (y, kind) == (n, "directed")) for n in names]
    ancestors = [reach(parents, 1 << y) for y in range(len(names))]
    answers: list[object] = [*ancestors]
    for x, y in permutations(range(len(names)), 2):
        answers.append(oracle.response_p_value(1 << x, y, ancestors[y] ^ 1 << y))
        if x < y:
            given = (ancestors[x] | ancestors[y]) & ~(1 << x | 1 << y)
            answers.append(oracle.independent(names[x], names[y], oracle.named(given)))
    return tuple(answers)


def _observations(oracle: Oracle) -> bytes:
    names = oracle.names
    return bytes(
        oracle.independent(names[x], names[y], [names[z] for z in members(given)])
        for x, y in combinations(range(len(names)), 2)
        for given in range(1 << len(names))
        if not given & (1 << x | 1 << y)
    )


def _probes(oracle: Oracle) -> bytes:
    size = len(oracle.names)
    tests = ((x, y, given) for x, y in permutations(range(size), 2) for given in range(1 << size))
    return bytes(
        int(oracle.response_p_value(1 << x, y, given)) for x, y, given in tests if not given >> y & 1
    )


def _cut(edges: Projection, name: str) -> Projection:
    return frozenset(e for e in edges if e.target != name and (e.source, e.kind) != (name, "confounded"))


def _unique(answers: Iterable[Hashable]) -> int:
    return sum(count == 1 for count in Counter(answers).values())
