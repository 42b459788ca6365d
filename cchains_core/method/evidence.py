"""The triangles behind one decision, retested with the stages' predicates on the graph as it stood then."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cchains_core.method import redundant, screening, spurious
from cchains_core.method.adjacency import Ends
from cchains_core.method.build import least_with_cancer
from cchains_core.method.graph import Graph
from cchains_core.method.metrics import PairTable
from cchains_core.method.mutation_arcs import Scope, sureness_scopes
from cchains_core.method.network import Network
from cchains_core.method.vertices import Numbers


@dataclass(frozen=True)
class SurenessTest:
    """A pair's table in all samples, the tumours or those not hypermutated, and whether it is sure there.

    Attributes
    ----------
    assured
        The metric with the cause's error rate at its upper bound. None at the cancer vertex, where the
        test is whether tumours and normals differ beyond chance.
    needed
        The least number of samples with both that would be sure. It is more than the cause's if none would.
    """

    among: Scope
    table: PairTable
    assured: float | None
    needed: int
    confidence: float

    @property
    def passes(self) -> bool:
        return self.table.a <= self.table.b and self.table.ab >= self.needed


@dataclass(frozen=True)
class ParentTest:
    """A common parent tried against a link.

    Attributes
    ----------
    with_parent, without_parent
        The pair's table in the samples that have the parent, and in the others.
    mirrored
        The tables have cause and effect swapped: the link was undirected, and that is the way it is screened.
    standing
        Both of the parent's arcs were still there when the link was visited.
    """

    parent: int
    with_parent: PairTable
    without_parent: PairTable
    mirrored: bool
    standing: bool

    @property
    def screens(self) -> bool:
        """Whether the pair holds in neither table."""
        return not (self.with_parent.holds or self.without_parent.holds)


@dataclass(frozen=True)
class WitnessTest:
    """A vertex j with arcs i→j and j→k, tried against the arc i→k.

    Attributes
    ----------
    both, neither
        The samples with both and with neither of (i, j), of (i, k) and of (j, k).
    checks
        Whether each inequality holds: the two that make `both` rise, then the two that make `neither` fall.
    standing
        Both of its arcs were still there when the arc was visited.
    slack
        The samples by which each inequality may miss, as sampling error.
    """

    witness: int
    both: tuple[int, int, int]
    neither: tuple[int, int, int]
    checks: tuple[bool, bool, bool, bool]
    standing: bool
    slack: int

    @property
    def passes(self) -> bool:
        return all(self.checks)


def sureness_tests(network: Network, i: int, j: int) -> Iterator[SurenessTest]:
    """Test a pair in all samples and then, if it is of two genes, among the tumours."""
    vertices, rule = network.vertex_set, network.rule
    mutation = bool(vertices.is_mutation[[i, j]].any())
    scopes = [*sureness_scopes(vertices, mutation=mutation).items()]
    if vertices.cancer in (i, j):
        del scopes[1:]
    elif mutation:
        rule = rule.for_mutations
    for among, samples in scopes:
        cause, effect = vertices.matrix([i, j])[:, samples]
        counts = n, a, b, _ = len(cause), cause.sum(), effect.sum(), np.sum(cause & effect)
        if vertices.cancer in (i, j):
            assured, needed = None, least_with_cancer(vertices, rule)[j if i == vertices.cancer else i]
        else:
            assured, needed = rule.assured(*counts), rule.least_joints(n, [a], b)[0]
        yield SurenessTest(among, rule.table(*counts), assured, int(needed), rule.confidence)


def parent_tests(network: Network, i: int, j: int) -> Iterator[ParentTest]:
    """Try each common parent of a built link: those still standing first, and the most frequent first."""
    vertices, rule, before = network.vertex_set, network.rule, network.before("spurious")
    n, counts = vertices.n_samples, vertices.counts

    def key(u: int, v: int) -> tuple[int, ...]:
        return spurious.visit_key(vertices, *(sorted((u, v)) if before.has(v, u) else (u, v)))

    common = np.intersect1d(before.parents(i), before.parents(j), assume_unique=True)[::-1]
    standing = np.ones(len(common), bool)
    for end in (i, j):
        stood = network.graphs["spurious"].has(common, end)
        for place in np.flatnonzero(
            ~stood & (counts[common] == counts[i])
        ):  # rarer parents had had their turn
            stood[place] = key(common[place], end) > key(i, j)
        standing &= stood

    pair, undirected = (n, counts[i], counts[j], int(vertices.joint(i, j))), before.has(j, i)
    columns = (
        common,
        standing,
        vertices.joint(common, i),
        vertices.joint(common, j),
        vertices.joint(common, i, j),
    )
    for k, stood, ki, kj, kij in np.transpose(columns)[np.argsort(~standing, kind="stable")].tolist():
        tests = []
        for mirrored, (ka, kb) in enumerate([(ki, kj), (kj, ki)] if undirected else [(ki, kj)]):
            inside, outside = screening.split(*pair, counts[k], ka, kb, kij)
            tests.append(
                ParentTest(k, rule.table(*inside), rule.table(*outside), bool(mirrored), bool(stood))
            )
        yield max(tests, key=lambda test: test.screens)


def witness_tests(network: Network, i: int, k: int) -> Iterator[WitnessTest]:
    """Try each vertex on a two-arc path from `i` to `k`. The witness that removed the arc comes first."""
    vertices, before = network.vertex_set, network.before("redundant")
    n, counts = vertices.n_samples, vertices.counts
    between = np.intersect1d(before.children(i), before.parents(k), assume_unique=True)
    ci, cj, ck = counts[i], counts[between], counts[k]
    ij, ik, jk = np.broadcast_arrays(
        vertices.joint(i, between), vertices.joint(i, k), vertices.joint(between, k)
    )
    checks = np.transpose(redundant.inequalities(ci, cj, ck, ij, ik, jk, network.settings.tolerant))
    slack = redundant.sampling_slack(ci, cj, ij, ik, jk) * network.settings.tolerant
    both, neither = np.transpose([ij, ik, jk]), n + np.transpose([ij - ci - cj, ik - ci - ck, jk - cj - ck])

    decisive, standing = checks.all(axis=1) & (ci < cj) & (cj < ck), np.ones(len(between), bool)
    if not decisive.any():
        standing = _legs_standing(network.graphs["redundant"], i, between, k)
        decisive = checks.all(axis=1) & standing
    for place in np.lexsort((-checks.sum(axis=1), ~decisive)):
        in_both, in_neither, passed = (tuple(column[place].tolist()) for column in (both, neither, checks))
        yield WitnessTest(
            int(between[place]), in_both, in_neither, passed, bool(standing[place]), int(slack[place])
        )


def logged_drops(log: Ends) -> tuple[Numbers, Ends, Ends]:
    """Return the row, cause and effect of each arc that a graph's log dropped."""
    i, k, j, *flags = log.T
    dropped = np.concatenate([np.ones(len(log)), *flags]) > 0
    rows = np.tile(np.arange(len(log)), 4)
    return rows[dropped], np.concatenate([i, k, j, k])[dropped], np.concatenate([k, i, i, j])[dropped]


def _legs_standing(after: Graph, i: int, between: Numbers, k: int) -> NDArray[np.bool_]:
    """Return whether i→j and j→k were both there at the turn of i→k in the redundant stage's second step."""

    def key(arc: Ends | tuple[int, int]) -> tuple[int, ...]:
        return tuple(map(int, redundant.visit_key(after.vertices, arc[0], arc[1])))

    _, cause, effect = logged_drops(after.log[bisect_left(after.log, key((i, k)), key=key) :])
    first = after.has(i, between) | np.isin(between, effect[cause == i])
    return first & (after.has(between, k) | np.isin(between, cause[effect == k]))
