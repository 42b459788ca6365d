"""Targets, their rankings and one sample's trace, against networkx."""

import networkx as nx
import numpy as np
import pytest

from cchains_core import Cohort, InputError, discover, discretize
from cchains_core.analysis.rankings.influence import influence_table
from cchains_core.analysis.tracing.one_sample import trace_sample
from cchains_core.analysis.tracing.targets import read_targets
from cchains_core.simulation.planted import planted_cohort


def random_network(seed):
    """Few samples make many equal counts, and without the last stages their edges stay undirected."""
    rng = np.random.default_rng(seed)
    n, genes = int(rng.choice([10, 16, 40])), 700 if seed == 0 else int(rng.choice([25, 90]))
    rows = rng.random((genes, 40 if seed == 0 else n)) < rng.uniform(0.1, 0.7, (genes, 1))
    groups = ["normal" if column % 3 == 0 else "tumour" for column in range(rows.shape[1])]
    skip = ("redundant", "robustness") * (seed % 2)
    cohort = Cohort.from_array(rows, groups=groups, binary=True)
    network = discover(discretize(cohort), threshold=rng.choice([0.3, 0.5, 0.7]), skip=skip)
    return network, network.to_networkx()


def lost(graph, cancer, removed):
    return (
        nx.ancestors(graph, cancer) - removed - nx.ancestors(nx.restricted_view(graph, removed, []), cancer)
    )


def test_targets_match_brute_force():
    total = 0
    for seed in range(1, 60):
        network, graph = random_network(seed)
        names, rng = np.array(network.vertex_set.names), np.random.default_rng(seed)
        cancer = names[network.vertex_set.cancer]
        for size in (1, 2, 5):
            genes = set(rng.choice(sorted({*graph.pred[cancer], *names[:5]} - {cancer}), size).tolist())
            targets = read_targets(network, sorted(genes))
            assert set(names[targets.cut_off]) == lost(graph, cancer, genes)
            assert targets.n_ancestors == len(nx.ancestors(graph, cancer) - genes)
            steps = nx.multi_source_dijkstra_path_length(graph, genes)
            found = targets.to_frame().query("role == 'downstream'").set_index("vertex")["steps"]
            assert found.to_dict() == {vertex: n for vertex, n in steps.items() if n}
            assert found.is_monotonic_increasing
            total += len(targets.cut_off)
    assert total > 50


def test_the_rankings_match_brute_force():
    total = 0
    for seed in range(16):
        network, graph = random_network(seed)
        cancer = network.vertex_set.names[network.vertex_set.cancer]
        table = influence_table(network, "reach")
        assert table["rank"].tolist() == [1 + (table["reach"] > reach).sum() for reach in table["reach"]]
        for row in table.iloc[:: 20 if seed == 0 else 1].itertuples():
            assert row.out_degree == graph.out_degree[row.vertex]
            assert row.reach == len(nx.descendants(graph, row.vertex))
            assert row.cuts_off == (0 if row.vertex == cancer else len(lost(graph, cancer, {row.vertex})))
            total += row.cuts_off
    assert total > 50


def test_a_sample_is_traced_through_the_whole_graph():
    network, graph = random_network(3)
    states = set()
    for sample, column in network.alterations.to_frame().items():
        for row in trace_sample(network, sample).itertuples():
            parents = sum(column[parent] for parent in graph.pred[row.vertex])
            state = (
                "not altered" if not column[row.vertex] else "altered parent" if parents else "arose alone"
            )
            assert (row.state, row.altered_parents) == (state, parents)
            states.add(state)
    assert len(states) == 3


def test_without_a_cancer_vertex_nothing_is_cut_off():
    network = discover(discretize(Cohort.from_array(np.tri(3, 4), genes="ABC", binary=True)))
    assert read_targets(network, "B").to_frame()[["vertex", "role"]].to_numpy().tolist() == [
        ["C", "downstream"]
    ]
    assert influence_table(network)[["reach", "cuts_off"]].to_numpy().tolist() == [[2, 0], [1, 0], [0, 0]]


def test_bad_names_are_refused():
    network = discover(discretize(planted_cohort()))
    for ask, message in [
        (lambda: read_targets(network, []), "at least one"),
        (lambda: read_targets(network, ["simA1", "cancer"]), "cannot be a target"),
        (lambda: read_targets(network, "TP53"), "TP53"),
        (lambda: trace_sample(network, "nobody"), "nobody"),
        (lambda: influence_table(network, "fame"), "out_degree"),
    ]:
        with pytest.raises(InputError, match=message):
            ask()
