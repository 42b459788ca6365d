"""A known causal network, some of whose nodes may be hidden, and what can be learnt of it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cchains_core.errors import InputError

Kind = Literal["directed", "confounded"]
Factor = tuple[tuple[str, ...], NDArray[np.float64]]
MAX_JOINT_STATES = 50_000_000
ROUNDING = 0.02
"""How far from 1 a row of printed probabilities may sum."""


class CausalEdge(NamedTuple):
    """`source` causes `target` directly, or the two share a hidden cause and stand in name order."""

    source: str
    target: str
    kind: Kind

    def __str__(self) -> str:
        return f"{self.source} {'→' if self.kind == 'directed' else '↔'} {self.target}"


@dataclass(frozen=True, eq=False, repr=False)
class CausalModel:
    """A Bayesian network read causally.

    Attributes
    ----------
    parents
        Each node's direct causes.
    states, tables
        Each node's states, and its probabilities: one axis for each parent, then one for the node. Only
        sampling needs them.
    hidden
        The nodes that cannot be measured.
    """

    parents: Mapping[str, tuple[str, ...]]
    states: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    tables: Mapping[str, NDArray[np.float64]] = field(default_factory=dict)
    hidden: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        for node, parents in self.parents.items():
            if unknown := set(parents) - self.parents.keys():
                raise InputError(f"Node {node!r} has the parent {min(unknown)!r}, which is not a node.")
            if len(set(parents)) < len(parents):
                raise InputError(f"Node {node!r} lists a parent twice; list each once.")
        require_variables(self.hidden, sorted(self.parents), "hide")
        if len(self.observed) < 2:
            raise InputError("A network needs at least two nodes that are not hidden.")
        for node in self.order:
            if node in self.tables:
                table = self.tables[node]
                if not ((table >= 0).all() and (abs(table.sum(axis=-1) - 1) <= ROUNDING).all()):
                    raise InputError(f"Each row of the probabilities of node {node!r} must sum to 1.")

    @classmethod
    def from_edges(cls, edges: str, nodes: Iterable[str] = ()) -> Self:
        """Make a model without probabilities. Each ``A<->B`` becomes a hidden parent of both.

        >>> model = CausalModel.from_edges("A->L L->B B<->C").hide(["L"])
        >>> [str(edge) for edge in sorted(model.projection())]
        ['A → B', 'B ↔ C']
        """
        parents: dict[str, tuple[str, ...]] = dict.fromkeys(nodes, ())
        for edge in edges.split():
            source, _, target = edge.partition("->")
            if not source.removesuffix("<") or not target:
                raise InputError(f"Write each edge as A->B or A<->B, without spaces; not {edge!r}.")
            arcs = [(edge, source[:-1]), (edge, target)] if source.endswith("<") else [(source, target)]
            for parent, child in arcs:
                parents.setdefault(parent, ())
                parents[child] = (*parents.get(child, ()), parent)
        return cls(parents, hidden=frozenset(node for node in parents if "<->" in node))

    def hide(self, nodes: Iterable[str]) -> Self:
        """Return this model with these nodes hidden too."""
        return replace(self, hidden=self.hidden.union(nodes))

    @cached_property
    def observed(self) -> tuple[str, ...]:
        """The nodes that can be measured, in name order."""
        return tuple(sorted(self.parents.keys() - self.hidden))

    @property
    def precedence(self) -> list[int]:
        """The place in `observed` of each observed node, in the order in which the network lists them."""
        return [self.observed.index(node) for node in self.parents if node not in self.hidden]

    @cached_property
    def order(self) -> tuple[str, ...]:
        """Every node, causes first."""
        try:
            return tuple(TopologicalSorter(dict(sorted(self.parents.items()))).static_order())
        except CycleError as error:
            cycle = " → ".join(error.args[1])
            raise InputError(f"The network has a cycle, {cycle}; remove one of those arcs.") from error

    def projection(self) -> frozenset[CausalEdge]:
        """Return the latent projection: the true edges among the observed nodes.

        ``X → Y`` is a directed path whose inner nodes are all hidden. ``X ↔ Y`` means that a hidden node has
        such a path to both. A pair may have both.
        """
        causes: dict[str, set[str]] = {}
        for node in self.order:
            parents = self.parents[node]
            causes[node] = set(parents).union(*(causes[parent] for parent in self.hidden & set(parents)))
        arcs = [CausalEdge(x, y, "directed") for y in self.observed for x in causes[y] - self.hidden]
        shared = [(x, y) for x, y in combinations(self.observed, 2) if causes[x] & causes[y] & self.hidden]
        return frozenset([*arcs, *(CausalEdge(x, y, "confounded") for x, y in shared)])

    def require_tables(self) -> None:
        """Refuse a network that is only a structure."""
        if lacking := self.parents.keys() - self.tables.keys():
            raise InputError(f"Node {min(lacking)!r} has no probabilities, which samples and effects need.")

    def chances_after(self, cause: str, effect: str) -> NDArray[np.float64]:
        """Return the exact chance of each state of `effect` (columns) when `cause` is set to each of its own.

        The ancestors of the effect are summed out one by one, the cheapest first.
        """
        self.require_tables()
        sizes = {node: len(states) for node, states in self.states.items()}
        factors: list[Factor] = [((cause,), np.ones(sizes[cause]))]
        needed = {effect}
        for node in reversed(self.order):
            if node in needed and node != cause:
                needed.update(self.parents[node])
                factors.append(((*self.parents[node], node), self.tables[node]))

        def joined(node: str) -> set[str]:
            return {other for axes, _ in factors if node in axes for other in axes}

        def multiply(parts: Sequence[Factor], kept: tuple[str, ...]) -> NDArray[np.float64]:
            number = {node: place for place, node in enumerate({node for axes, _ in parts for node in axes})}
            if math.prod(sizes[node] for node in number) > MAX_JOINT_STATES:
                raise InputError("The network is too densely linked for an exact effect to be worked out.")
            operands: list[Any] = [
                x for axes, table in parts for x in (table, [number[node] for node in axes])
            ]
            return np.einsum(*operands, [number[node] for node in kept])

        left = sorted(needed - {cause, effect})
        while left:
            left.remove(node := min(left, key=lambda node: math.prod(sizes[other] for other in joined(node))))
            kept = tuple(sorted(joined(node) - {node}))
            summed = multiply([factor for factor in factors if node in factor[0]], kept)
            factors = [*(factor for factor in factors if node not in factor[0]), (kept, summed)]
        chances = multiply(factors, (cause, effect))
        return chances / chances.sum(axis=1, keepdims=True)

    def __repr__(self) -> str:
        arcs = sum(map(len, self.parents.values()))
        return f"<CausalModel: {len(self.parents)} nodes ({len(self.hidden)} hidden), {arcs} arcs>"


def require_model(model: CausalModel) -> CausalModel:
    """Return `model`, and refuse anything that is not a known network."""
    if not isinstance(model, CausalModel):
        raise InputError(f"Give a known network, as read_model returns it, not {type(model).__name__}.")
    return model


def require_variables(wanted: Iterable[str], names: Sequence[str], purpose: str) -> None:
    """Refuse any of `wanted` that is not among `names`."""
    if unknown := set(wanted) - set(names):
        culprit = min(unknown)
        choices = [name for name in names if name.lower() == culprit.lower()] or names
        listed = ", ".join([*choices[:12], "…"] if len(choices) > 12 else choices)
        raise InputError(f"There is no variable {culprit!r} to {purpose}; choose from {listed}.")
