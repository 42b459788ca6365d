"""A small run as a list of single decisions, for stepping through."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from cchains_core.errors import InputError
from cchains_core.method import redundant, spurious
from cchains_core.method.evidence import logged_drops
from cchains_core.method.explanation import Explanation, explain
from cchains_core.method.graph import Graph
from cchains_core.method.network import Network
from cchains_core.method.robustness import edges_in_order
from cchains_core.settings import Stage

MAX_VERTICES = 60

Arc = tuple[int, int]
Outcome = Literal["built", "not_built", "kept", "removed", "oriented"]


@dataclass(frozen=True, eq=False)
class Step:
    """One decision about the link from `cause` to `effect`, and the `arcs` that stand after it.

    An undirected edge is both arcs. A removal in the redundant stage may also orient the witness's two edges.
    """

    network: Network
    stage: Stage
    cause: int
    effect: int
    outcome: Outcome
    arcs: frozenset[Arc]

    @property
    def explanation(self) -> Explanation:
        """The link's whole story. Its table, parents, witnesses or retests are this step's evidence."""
        return explain(self.network, self.cause, self.effect)


def replay(network: Network) -> list[Step]:
    """Return every decision of the run, in the order that the method takes them."""
    if len(network.vertex_set) > MAX_VERTICES:
        raise InputError(f"Stepping through a run takes at most {MAX_VERTICES} vertices; use fewer genes.")
    steps: list[Step] = []
    arcs: frozenset[Arc] = frozenset()
    built = _arcs(network.graphs["build"])
    for i, j in combinations(range(len(network.vertex_set)), 2):
        arcs |= built & {(i, j), (j, i)}
        steps.append(Step(network, "build", i, j, "built" if (i, j) in built else "not_built", arcs))

    for stage, visits in _VISITS.items():
        for (i, j), dropped in () if stage in network.settings.skip else visits(network):
            if (i, j) in arcs:
                link = arcs & {(i, j), (j, i)}
                outcome: Outcome = "removed" if link <= dropped else "oriented" if link & dropped else "kept"
                arcs -= dropped
                steps.append(Step(network, stage, i, j, outcome, arcs))
    return steps


def _arcs(graph: Graph) -> frozenset[Arc]:
    return frozenset(map(tuple, np.transpose(graph.arcs()).tolist()))


def _spurious_visits(network: Network) -> Iterator[tuple[Arc, set[Arc]]]:
    links, after = np.transpose(network.links("build")).tolist(), _arcs(network.graphs["spurious"])
    for i, j in sorted(links, key=lambda link: spurious.visit_key(network.vertex_set, *link)):
        yield (i, j), {(i, j), (j, i)} - after


def _redundant_visits(network: Network) -> Iterator[tuple[Arc, set[Arc]]]:
    before, after = network.before("redundant"), network.graphs["redundant"]
    arcs = sorted(_arcs(before), key=lambda arc: redundant.visit_key(network.vertex_set, *arc))
    drops: dict[Arc, set[Arc]] = {arc: set() for arc in arcs}
    for row, cause, effect in np.transpose(logged_drops(after.log)).tolist():
        drops[tuple(after.log[row, :2].tolist())].add((cause, effect))
    at_once = _arcs(before.without(after)).difference(*drops.values())
    yield from ((arc, {arc}) for arc in arcs if arc in at_once)
    yield from drops.items()


def _robustness_visits(network: Network) -> Iterator[tuple[Arc, set[Arc]]]:
    after = _arcs(network.graph)
    for i, j in np.transpose(edges_in_order(network.before("robustness"))).tolist():
        yield (i, j), {(i, j), (j, i)} - after


_VISITS: dict[Stage, Callable[[Network], Iterator[tuple[Arc, set[Arc]]]]] = {
    "spurious": _spurious_visits,
    "redundant": _redundant_visits,
    "robustness": _robustness_visits,
}
