from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from random_matrices import arc_set, network_of, random_case, random_matrix

from cchains_core import Cohort, InputError, discover, discretize
from cchains_core.analysis.rankings.pagerank import pagerank, pageranks, ranking_table, ranks
from cchains_core.analysis.rankings.pca import compare_with_pca, principal_components
from cchains_core.analysis.tracing.reach import distances
from cchains_core.analysis.tracing.subgraph import subgraph
from cchains_core.method.graph import Graph

SEEDS = range(60)


def with_cancer(seed):
    """A random network with a cancer vertex, and often with undirected edges, and its networkx twin."""
    rng = np.random.default_rng(seed)
    matrix = random_matrix(rng, rng.integers(3, 150), rng.integers(6, 40))
    groups = np.where(matrix[0], "tumour", "normal").tolist()
    groups[:2] = "normal", "tumour"
    alterations = discretize(Cohort.from_array(matrix, groups=groups, binary=True))
    network = discover(alterations, **random_case(seed)[1])
    twin = nx.DiGraph(arc_set(network.graph))
    twin.add_nodes_from(range(len(network.vertex_set)))
    return network, twin


@pytest.mark.parametrize("seed", SEEDS)
def test_pagerank_and_reach_agree_with_networkx(seed):
    network, twin = with_cancer(seed)
    cancer = network.vertex_set.cancer
    upstream = twin.subgraph(nx.ancestors(twin, cancer) | {cancer})
    for ranking, graph in {
        "driver": twin.reverse(),
        "cancer_driver": upstream.reverse(),
        "indicator": twin,
    }.items():
        expected = nx.pagerank(graph, tol=1e-15, max_iter=2000)
        assert pageranks(network)[ranking].dropna().to_dict() == pytest.approx(expected, rel=1e-9)
    assert set(np.flatnonzero(distances(network.graph, cancer) > 0)) == nx.ancestors(twin, cancer)
    assert set(np.flatnonzero(distances(network.graph, 0, "effects") > 0)) == nx.descendants(twin, 0)
    near = nx.single_source_shortest_path_length(twin, 0, cutoff=2)
    assert {v: d for v, d in enumerate(distances(network.graph, 0, "effects", 2)) if d >= 0} == near


def test_scores_that_are_equal_share_a_rank_though_summed_differently():
    # Vertex 15 has the whole of one parent, and 16 a fourteenth of each of fourteen.
    vertices = network_of({f"g{k:02}": np.arange(30) <= k for k in range(30)}).vertex_set
    arcs = [(0, 15)] + [(i, j) for i in range(1, 15) for j in range(16, 30)]
    places = ranks(pagerank(Graph.from_arcs(vertices, *np.transpose(arcs)), "indicator"))
    assert places.tolist() == [16] * 15 + [1] * 15


def test_without_groups_only_the_drivers_of_cancer_are_missing():
    network = network_of({"A": [1, 0, 0, 0], "B": [1, 1, 0, 0], "C": [1, 1, 1, 0]})
    assert ranking_table(network, "driver").vertex.tolist() == ["A", "B", "C"]
    assert ranking_table(network, "indicator").vertex.tolist() == ["C", "B", "A"]
    assert ranking_table(network, "cancer_driver").empty
    assert subgraph(network, "C").ring_sizes == [1, 1, 1]
    assert subgraph(network).to_frame().vertex.tolist() == ["C", "B", "A"]  # around the top indicator
    with pytest.raises(InputError, match="ranking must be"):
        ranking_table(network, "drivers")
    with pytest.raises(InputError, match="contrast must be"):
        subgraph(network, "C", contrast=5)


@pytest.mark.parametrize("seed", SEEDS)
def test_both_readings_of_contrast_follow_their_definitions(seed):
    network, twin = with_cancer(seed)
    contrast, radius = [0, 0.05, 0.2, 0.25, 0.5][seed % 5], 1 + seed % 3
    side, graph = ("effects", twin.reverse()) if seed % 4 == 0 else ("causes", twin)
    centre = network.vertex_set.cancer if side == "causes" else 0

    def enough(vertex, counted):
        return len(counted & set(graph[vertex])) > Fraction(str(contrast)) * len(graph[vertex])

    rings = {centre: 0}
    for ring in range(1, radius + 1):
        rings |= {v: ring for v in graph if v not in rings and enough(v, set(rings))}
    near = nx.single_source_shortest_path_length(graph.reverse(), centre, cutoff=radius)
    upstream = nx.ancestors(graph, centre) | {centre}
    literal = {v: d for v, d in near.items() if v == centre or enough(v, upstream)}

    for reading, expected in {"rings": rings, "literal": literal}.items():
        found = subgraph(network, centre, contrast=contrast, radius=radius, reading=reading, side=side)
        assert found.to_frame().ring.to_dict() == expected
        assert found.to_frame().contrast.iloc[1:].is_monotonic_decreasing
        shown = found.capped(6).tolist()
        assert min(len(found), 7) <= len(set(shown)) == len(shown) <= 7
        assert set(found.vertices[:2]) <= set(shown)
        assert all(nx.has_path(graph.subgraph(shown), vertex, centre) for vertex in shown)


@pytest.mark.parametrize("shape", [(40, 12), (5, 30), (1, 6)])
def test_components_are_those_of_the_uncentred_fold_changes(shape):
    values = np.random.default_rng(1).lognormal(2, 2, shape)
    cohort = Cohort.from_array(values, groups=["normal"] * 3 + ["tumour"] * (shape[1] - 3))
    network = discover(discretize(cohort, preset="thesis", min_altered=0))
    found = principal_components(network.alterations)
    logs = np.log2(values + 0.1)
    left, singular, right = np.linalg.svd(logs - logs[:, :3].mean(axis=1, keepdims=True), full_matrices=False)
    sign = np.sign(right[0, 3:].sum())
    assert found.loadings.to_numpy() == pytest.approx(sign * left[:, 0])
    assert found.samples.PC1.to_numpy() == pytest.approx(sign * singular[0] * right[0])
    assert (found.samples.PC2**2).sum() == pytest.approx((singular[1:2] ** 2).sum())
    assert found.shares[0] == pytest.approx(singular[0] ** 2 / (singular**2).sum())
    assert compare_with_pca(network, found).index.tolist() == np.argsort(-abs(left[:, 0])).tolist()


def test_a_gene_that_goes_both_ways_is_compared_once_in_its_commoner_direction():
    values = [[9, 9, 80, 80, 1], [9, 9, 1, 1, 40]]
    cohort = Cohort.from_array(values, genes=["A", "B"], groups=["normal"] * 2 + ["tumour"] * 3)
    assert compare_with_pca(discover(cohort))["gene"].tolist() == ["A:up", "B:down"]
