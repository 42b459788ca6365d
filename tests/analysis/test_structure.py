import networkx as nx
import numpy as np
import pytest

from cchains_core import Cohort, compress, discover, discretize
from cchains_core.analysis.arcs.structure import shape, stage_counts
from cchains_core.method.graph import Graph


def random_network(seed):
    random = np.random.default_rng(seed)
    rows = random.random((40, random.integers(6, 14))) < 0.45
    return discover(
        discretize(Cohort.from_array(rows, binary=True)), threshold=random.choice([0.2, 0.4, 0.8])
    )


def links(graph):
    pairs = set(zip(*(ends.tolist() for ends in graph.arcs()), strict=True))
    edges = {frozenset(pair) for pair in pairs if pair[::-1] in pairs}
    return {pair for pair in pairs if frozenset(pair) not in edges}, edges


def test_each_stage_accounts_for_every_link():
    totals = np.zeros(3, int)
    for seed in range(40):
        network = random_network(seed)
        for count in stage_counts(network)[1:]:
            (old_arcs, old_edges), (arcs, edges) = (
                links(network.before(count.stage)),
                links(network.graphs[count.stage]),
            )
            oriented = old_edges & set(map(frozenset, arcs))
            done = [len(old_arcs - arcs), len(old_edges - edges - oriented), len(oriented)]
            assert (count.arcs, count.undirected) == (len(arcs), len(edges))
            assert [count.arcs_removed, count.undirected_removed, count.oriented] == done
            totals += done
    assert totals.all()


@pytest.mark.parametrize("seed", range(12))
def test_shape_agrees_with_networkx(seed):
    network = random_network(seed)
    twin, found = network.to_networkx(), shape(network.graph)
    pieces = list(nx.weakly_connected_components(twin))
    assert found.orphans == sum(not degree for _, degree in twin.in_degree)
    assert found.childless == sum(not degree for _, degree in twin.out_degree)
    assert found.isolated == nx.number_of_isolates(twin)
    assert (found.components, found.largest_component) == (len(pieces), max(map(len, pieces)))
    assert found.acyclic


def test_a_cycle_is_found_and_an_undirected_edge_is_none():
    vertices = compress(discretize(Cohort.from_array(np.eye(3), binary=True)))
    assert not shape(Graph.from_arcs(vertices, [0, 1, 2], [1, 2, 0])).acyclic
    assert shape(Graph.from_arcs(vertices, [0, 1, 2, 0], [1, 2, 0, 2])).acyclic
