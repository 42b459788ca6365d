from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pytest

from cchains_core.errors import InputError
from cchains_core.method.discovery import discover
from cchains_core.simulation.cascades import bridge, draw_graph
from cchains_core.simulation.scales import guttman, scalability
from cchains_core.simulation.scenario import MODELS, Scenario, simulate

MANY = 20_000


def assert_share(cells, expected):
    """Within four standard errors."""
    assert abs(cells.mean() - expected) <= 4 * np.sqrt(expected * (1 - expected) / cells.size)


@pytest.mark.parametrize(("genes", "samples"), [(2, 3), (5, 6), (12, 100), (70, 71), (200, 551)])
@pytest.mark.parametrize("threshold", [0, 0.5, 0.99])
def test_a_guttman_scale_gives_exactly_its_chain(genes, samples, threshold):
    simulated = simulate(Scenario("guttman", genes, samples))
    network = discover(simulated.vertices, threshold=threshold)
    assert network.graphs["build"].n_arcs == genes * (genes - 1) // 2
    assert list(zip(network.arcs.cause, network.arcs.effect, strict=True)) == list(
        pairwise(simulated.cohort.genes)
    )
    assert network.graph.n_undirected == 0


def test_a_guttman_scale_is_the_thesis_staircase():
    matrix = guttman(4, 10)
    assert matrix.sum(axis=1).tolist() == [2, 4, 6, 8]
    assert (matrix[:, 1:] <= matrix[:, :-1]).all()
    assert (matrix[:-1] <= matrix[1:]).all()


def test_perturbation_flips_ones_and_zeros_at_its_rate():
    clean, noisy = guttman(9, MANY), simulate(Scenario("perturbed", 9, MANY, noise=0.07)).cohort.values
    assert_share(~noisy[clean], 0.07)
    assert_share(noisy[~clean], 0.07)


@pytest.mark.parametrize("discrimination", [0.5, 2, 6])
def test_a_mokken_scale_has_its_frequencies_and_is_doubly_monotone(discrimination):
    matrix = simulate(Scenario("mokken", 4, MANY, noise=0, discrimination=discrimination)).cohort.values
    for row, frequency in zip(matrix, [0.2, 0.4, 0.6, 0.8], strict=True):
        assert_share(row, frequency)
    by_trait = matrix.reshape(4, 5, -1).mean(axis=2)
    assert (np.diff(by_trait, axis=1) <= 0).all()
    assert (np.diff(by_trait, axis=0) >= 0).all()


@pytest.mark.parametrize("model", ["chain", "tree", "forest", "dag"])
def test_a_cascade_follows_its_rates(model):
    simulated = simulate(Scenario(model, 12, MANY, noise=0, transmission=0.7, spontaneous=0.08, root=0.3))
    matrix = simulated.cohort.values
    for row, parents in zip(matrix, simulated.truth.T, strict=True):
        if not parents.any():
            assert_share(row, 0.3)
            continue
        altered = matrix[parents].sum(axis=0)
        for count, expected in [(0, 0.08), (1, 1 - 0.92 * 0.3), (2, 1 - 0.92 * 0.09)][: parents.sum() + 1]:
            assert_share(row[altered == count], expected)


def test_noise_changes_neither_the_graph_nor_the_cascade():
    clean, noisy = (simulate(Scenario("dag", 10, MANY, noise=noise)) for noise in (0, 0.1))
    assert clean.arcs.equals(noisy.arcs)
    assert_share(clean.cohort.values != noisy.cohort.values, 0.1)


def test_the_shapes_are_what_they_are_called():
    rng = np.random.default_rng(0)
    chain, tree, forest, dag = (
        nx.DiGraph(draw_graph(s, 200, rng)) for s in ("chain", "tree", "forest", "dag")
    )
    assert nx.dag_longest_path_length(chain) == chain.size() == 199
    assert nx.is_arborescence(tree)
    assert nx.is_branching(forest) and nx.number_weakly_connected_components(forest) == 40
    assert nx.is_directed_acyclic_graph(dag) and dag.size() == pytest.approx(240, abs=60)


def test_a_path_through_hidden_genes_is_an_arc_and_their_children_stay_unlinked():
    arcs = nx.to_numpy_array(nx.DiGraph([(0, 1), (1, 2), (2, 3), (2, 4)]), dtype=bool)
    seen = np.ix_([0, 3, 4], [0, 3, 4])
    for hidden in ([1, 2], [2, 1]):
        assert np.argwhere(bridge(arcs, hidden)[seen]).tolist() == [[0, 1], [0, 2]]


def test_hidden_genes_leave_the_rest_of_the_data_as_it_was():
    whole, part = (simulate(Scenario("chain", 8, noise=0, hidden=hidden)) for hidden in (0, 3))
    rows = [whole.cohort.genes.index(gene) for gene in part.cohort.genes]
    assert len(rows) == 5
    assert np.array_equal(part.cohort.values, whole.cohort.values[rows])
    assert np.array_equal(part.truth, np.eye(5, k=1))


@pytest.mark.parametrize("model", MODELS[1:])
def test_the_seed_decides_the_data(model):
    first, again, other = (simulate(Scenario(model, seed=seed)).cohort.digest for seed in (3, 3, 4))
    assert first == again != other


def test_scalability_of_a_worked_case():
    rows = [[1, 0, 1, 0, 0, 0], [1, 1, 0, 1, 0, 0], [1, 1, 1, 0, 1, 0]]
    # Counts 2, 3 and 4 of 6. Errors (the rarer without the commoner): 1 + 0 + 1 for AB, AC and BC.
    # Expected by chance: 2*3/6 + 2*2/6 + 3*2/6 = 8/3. So H = 1 - 2 / (8/3).
    assert scalability(rows) == pytest.approx(1 / 4)
    # Samples 111, 011, 101, 010, 001, 000. Errors: 1 each for (011, 101), (010, 101) and (010, 001).
    # Expected: 2/3 for those of counts (2, 2), 4 * 1/3 for (1, 2), and 2/3 for (1, 1): 8/3 again.
    assert scalability(np.transpose(rows)) == pytest.approx(1 - 3 / (8 / 3))


def test_scalability_is_covariance_over_its_greatest_possible_value():
    rng = np.random.default_rng(1)
    matrix = rng.random((9, 40)) < rng.random((9, 1))
    pairs = list(combinations(matrix, 2))
    actual = sum(np.cov(a, b)[0, 1] for a, b in pairs)
    greatest = sum(np.cov(np.sort(a), np.sort(b))[0, 1] for a, b in pairs)
    assert scalability(matrix) == pytest.approx(actual / greatest)
    assert np.isnan(scalability([[1, 1], [0, 1]]))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"model": "ring"}, "must be one of"),
        ({"genes": 10**6}, "genes must be a whole number from 2 to 2,000"),
        ({"noise": float("nan")}, "noise"),
        ({"genes": 5, "hidden": 4}, "hidden genes must be a whole number from 0 to 3"),
        ({"seed": -1}, "0 or more"),
        ({"model": "guttman", "genes": 9, "samples": 9}, "more samples than genes"),
    ],
)
def test_a_bad_scenario_is_refused(fields, message):
    with pytest.raises(InputError, match=message):
        Scenario(**fields)
