import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from random_matrices import arc_set, network_of, random_case, random_matrix
from slow_twin import Twin

from cchains_core.method import spurious
from cchains_core.method.discovery import SIMPLIFIERS
from cchains_core.method.graph import Graph
from cchains_core.method.metrics import Rule


def assert_matches_twin(rows, options):
    network, twin = network_of(rows, **options), Twin(rows, options["metric"], options["threshold"])
    assert list(network.vertex_set.names) == twin.names
    for stage, arcs in twin.run(options.get("skip", ())).items():
        graph, directed = network.graphs[stage], [(i, j) for i, j in arcs if (j, i) not in arcs]
        assert arc_set(graph) == arcs, stage
        assert (graph.n_arcs, 2 * graph.n_undirected) == (len(directed), len(arcs) - len(directed))
        assert nx.is_directed_acyclic_graph(nx.DiGraph(directed))
    return twin


@pytest.mark.parametrize("batch", range(10))
def test_every_stage_matches_the_twin(batch, monkeypatch):
    for seed in range(60 * batch, 60 * batch + 60):
        monkeypatch.setattr(spurious, "_SPARSEST", seed % 2 * 10**9)  # each sieve in turn
        assert_matches_twin(*random_case(seed))


def test_the_cycle_guard_acts_as_in_the_twin():
    guarded = 0
    for seed in range(12):
        rng = np.random.default_rng(seed)
        rows = {f"g{i}": rng.permutation(8) < rng.integers(3, 5) for i in range(40)}
        guarded += assert_matches_twin(rows, {"metric": "H", "threshold": 0.2, "skip": ["spurious"]}).guarded
    assert guarded > 0


@pytest.mark.parametrize(("metric", "threshold"), [("H", 0.6), ("r", 0.55), ("pc1", 0.45), ("pc2", 0.55)])
def test_many_vertices_in_small_bands_match_the_twin(metric, threshold, monkeypatch):
    monkeypatch.setattr(spurious, "_BAND", 40)
    monkeypatch.setattr(spurious, "_SPAN", 512)
    rng = np.random.default_rng(len(metric) + int(100 * threshold))
    rows = {f"g{i}": row for i, row in enumerate(rng.random((600, 24)) < rng.uniform(0.05, 0.6, (600, 1)))}
    assert len(assert_matches_twin(rows, {"metric": metric, "threshold": threshold}).names) > 512


@pytest.mark.parametrize(
    ("metric", "threshold"), [("H", 0.1), ("H", 0.5), ("r", 0.3), ("pc1", 0.2), ("pc2", 0.3)]
)
@pytest.mark.parametrize("samples", [70, 600])
def test_both_sieves_leave_what_the_exact_test_alone_leaves(metric, threshold, samples, monkeypatch):
    rng = np.random.default_rng(samples)
    rows = {
        f"g{i}": row for i, row in enumerate(np.vstack([random_matrix(rng, 150, samples) for _ in range(8)]))
    }
    built = network_of(rows, metric=metric, threshold=threshold, skip=list(SIMPLIFIERS)).graph
    monkeypatch.setattr(spurious, "_BAND", 100)
    found = []
    for sparsest in (0, 10**9):
        monkeypatch.setattr(spurious, "_SPARSEST", sparsest)
        found.append(spurious.remove_spurious(built, built.rule))
    # The sieve in place is still chosen, and with no bounds it lets everything through.
    monkeypatch.setattr(spurious, "error_bounds", lambda rule, n, all_hold: np.zeros((n + 1, 2)))
    exact = spurious.remove_spurious(built, built.rule)
    assert 0 < exact.n_arcs < built.n_arcs
    assert all(np.array_equal(graph.words, exact.words) for graph in found)


def test_stages_match_the_twin_in_any_order_on_a_graph_built_at_another_threshold():
    for seed in range(60):
        rows, options = random_case(seed)
        start = network_of(rows, threshold=0.05).graphs["build"]
        rule, twin = (
            Rule(options["metric"], options["threshold"]),
            Twin(rows, options["metric"], options["threshold"]),
        )
        graph, arcs = Graph.from_arcs(start.vertices, *start.arcs()), arc_set(start)
        for stage in list(permutations(SIMPLIFIERS))[seed % 6]:
            graph, arcs = SIMPLIFIERS[stage](graph, rule), getattr(twin, stage)(arcs)
            assert arc_set(graph) == arcs


def test_the_order_of_rows_and_columns_changes_nothing():
    for seed in range(60):
        (rows, options), rng = random_case(seed), np.random.default_rng(seed)
        columns = rng.permutation(len(rows["g0"]))
        shuffled = {name: rows[name][columns] for name in rng.permutation(list(rows))}
        first, second = network_of(rows, **options), network_of(shuffled, **options)
        assert first.arcs.equals(second.arcs)
        assert first.vertices.equals(second.vertices)


def test_threads_and_simultaneous_callers_change_nothing():
    rng = np.random.default_rng(1)
    rows = {f"g{i}": row for i, row in enumerate(np.vstack([random_matrix(rng, 300, 70) for _ in range(10)]))}
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(lambda threads: network_of(rows, threads=threads), [1, 2, 3, 8])
    assert len(first.vertex_set) > 2000
    for other in others:
        assert all(
            np.array_equal(graph.words, other.graphs[stage].words) for stage, graph in first.graphs.items()
        )


@pytest.mark.parametrize("switch", ["NUMBA_DISABLE_JIT", "NUMBA_BOUNDSCHECK"])
def test_the_kernels_match_the_twin_uncompiled_and_with_bounds_checked(switch, tmp_path):
    test = f"{__file__}::test_every_stage_matches_the_twin[0]"
    environment = {**os.environ, switch: "1", "NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_OPT": "1"}
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", test], env=environment, capture_output=True
    )
    assert result.returncode == 0, result.stdout.decode()
