"""Searches against plain lists of every arc and every path."""

import numpy as np
import pytest
from random_matrices import arc_set, network_of, random_case

from cchains_core.analysis.arcs.browsing import ROLES, find_arcs, find_paths, removed_by
from cchains_core.analysis.arcs.reasons import example_arc
from cchains_core.method.explanation import explain
from cchains_core.method.fates import fates

SEEDS = range(80)


def case(seed):
    rows, options = random_case(seed, most_genes=110 if seed % 10 == 9 else 28)
    network = network_of(rows, **options)
    matrix, rule = network.vertex_set.matrix().astype(int), network.rule
    joint = (matrix @ matrix.T).tolist()

    def value(i, j):
        return rule.value(rule.exact(matrix.shape[1], joint[i][i], joint[j][j], joint[i][j]))

    rng = np.random.default_rng(seed)
    vertex = int(rng.integers(len(matrix))) if seed % 3 else None
    return (
        network,
        matrix,
        value,
        vertex,
        int(rng.choice([0, *network.vertex_set.counts[: len(matrix) // 2]])),
    )


def assert_first(network, found, everything, key, limit):
    ends = found[["cause", "effect"]] if "cause" in found else found[[f"{role}_id" for role in ROLES]]
    rows = list(map(tuple, network.vertex_set.numbers(ends).tolist()))
    assert found.attrs["total"] == len(everything)
    assert len(set(rows)) == len(rows) and set(rows) <= set(everything)
    assert [key(*row) for row in rows] == pytest.approx(
        sorted((key(*row) for row in everything), reverse=True)[:limit]
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_arcs_are_counted_filtered_and_sorted(seed):
    network, matrix, value, vertex, least = case(seed)
    low, high = [(-1, 1), (0.6, 1), (0, 0.75), (1, 1)][seed // 4 % 4]
    keys = {
        "metric": value,
        "both": lambda i, j: matrix[i] @ matrix[j],
        "cause": lambda i, j: matrix[i].sum(),
        "effect": lambda i, j: matrix[j].sum(),
    }
    for stage in ("spurious", "redundant", None):
        arcs = (
            arc_set(network.before(stage)) - arc_set(network.graphs[stage])
            if stage
            else arc_set(network.graph)
        )
        wanted = [
            (i, j)
            for i, j in arcs
            if (i < j or (j, i) not in arcs)
            and vertex in (None, i, j)
            and matrix[i].sum() >= least
            and low <= round(value(i, j), 12) <= high
        ]
        graph, sign = removed_by(network, stage) if stage else network.graph, -1 if seed % 5 == 0 else 1
        for order, key in keys.items():
            found = find_arcs(
                network,
                graph,
                gene=vertex,
                least_altered=least,
                between=(low, high),
                order=order,
                rising=sign < 0,
                limit=7,
            )
            assert_first(network, found, wanted, lambda i, j, key=key, sign=sign: sign * key(i, j), 7)


@pytest.mark.parametrize("seed", SEEDS)
def test_triangles_and_open_paths_are_counted_filtered_and_sorted(seed):
    network, matrix, value, vertex, least = case(seed)
    graph = network.graphs["build" if seed % 2 == 0 else "robustness"]
    arcs, built = arc_set(graph), arc_set(network.graphs["build"])
    roles = [ROLES, ROLES[:1], ROLES[1:2], ROLES[2:]][seed // 2 % 4]
    paths = [
        (i, j, k)
        for i, j in arcs
        if matrix[i].sum() >= least
        for k in graph.children(j).tolist()
        if k != i and (vertex is None or vertex in [(i, j, k)[ROLES.index(role)] for role in roles])
    ]
    keys = {
        "weaker leg": lambda i, j, k: min(value(i, j), value(j, k)),
        "all three": lambda i, j, k: matrix[[i, j, k]].all(axis=0).sum(),
        "direct": lambda i, j, k: value(i, k),
    }
    for closed in (True, False):
        wanted = [path for path in paths if (path[::2] in arcs if closed else path[::2] not in built)]
        for order, key in keys.items():
            found = find_paths(
                network,
                graph,
                closed=closed,
                gene=vertex,
                roles=roles,
                least_altered=least,
                order=order,
                limit=5,
            )
            assert_first(network, found, wanted, key, 5)


def test_the_thesis_example_of_a_non_transitive_path():
    samples = np.arange(1, 23)
    network = network_of(
        {"i": samples <= 6, "j": (samples >= 3) & (samples <= 9), "k": (samples >= 5) & (samples <= 12)}
    )
    assert find_paths(network, closed=False)[list(ROLES)].to_numpy().tolist() == [
        list(network.vertex_set.labels)
    ]
    assert find_paths(network, network.graph, closed=True).empty


@pytest.mark.parametrize("seed", range(20))
def test_fates_agree_with_explanations(seed):
    network = case(seed)[0]
    pairs = [example_arc(network), *np.ndindex((min(len(network.vertex_set), 8),) * 2)]
    assert fates(network, *np.transpose(pairs)).tolist() == [explain(network, *pair).fate for pair in pairs]
