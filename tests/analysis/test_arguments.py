"""Each call gives the right answer, or an `InputError` that names what is wrong."""

import io

import numpy as np
import pytest

import cchains_core as cc
from cchains_core import InputError


@pytest.fixture(scope="module")
def strangers(cohort):
    """The graphs of networks on fewer genes, and on the same genes at another cut-off."""
    fewer = cc.discover(cohort.select(genes=cohort.genes[:9]), preset="thesis")
    as_many = cc.discover(cohort, preset="thesis", cutoff=1.1)
    return fewer.graph, as_many.graph


@pytest.mark.parametrize(
    "call",
    [
        cc.find_arcs,
        cc.find_paths,
        lambda network, graph: cc.write_arcs(network, io.BytesIO(), "tsv", graph=graph),
        lambda network, graph: cc.write_graphml(network, io.BytesIO(), graph=graph),
    ],
)
def test_a_graph_of_another_network_is_refused(call, network, strangers):
    for graph in strangers:
        with pytest.raises(InputError, match="another network"):
            call(network, graph)


def test_only_final_arcs_can_be_written(network):
    with pytest.raises(InputError, match="earlier stage"):
        cc.write_arcs(network, io.BytesIO(), "tsv", graph=network.after("build"))


@pytest.mark.parametrize("wrong", [-2, 10**6, 1.5, "nobody"])
@pytest.mark.parametrize(
    "call",
    [
        lambda network, gene: network.graph.parents(gene),
        lambda network, gene: network.graph.children(gene),
        lambda network, gene: network.graph.children_among([gene]),
        lambda network, gene: network.graph.among([gene]),
        lambda network, gene: network.graph.has(gene, 3),
        lambda network, gene: network.describe([3], [gene]),
        lambda network, gene: network.causes(gene),
        lambda network, gene: cc.explain(network, gene, 3),
        lambda network, gene: cc.write_graphml(network, io.BytesIO(), among=[gene]),
        lambda network, gene: cc.distances(network.graph, gene),
        lambda network, gene: cc.distances(network, 3, without=[gene]),
        lambda network, gene: cc.find_arcs(network, gene=gene),
        lambda network, gene: cc.find_paths(network, gene=gene),
        lambda network, gene: cc.find_chains(network, end=gene),
        lambda network, gene: cc.read_targets(network, [gene]),
        cc.subgraph,
    ],
)
def test_what_is_no_vertex_is_refused(call, wrong, network):
    with pytest.raises(InputError, match=str(wrong)):
        call(network, wrong)


@pytest.mark.parametrize(
    ("call", "keywords"),
    [
        (cc.distances, {"genes": "Cancer", "side": "upstream"}),
        (cc.distances, {"genes": "Cancer", "limit": -1}),
        (cc.subgraph, {"side": "upstream"}),
        (cc.subgraph, {"radius": 1.5}),
        (cc.subgraph, {"limit": 0}),
        (lambda network, **more: cc.draw_subgraph(cc.subgraph(network), **more), {"overlay": ["build"]}),
        (cc.removed_by, {"stage": "build"}),
        (cc.find_arcs, {"graph": "last"}),
        (cc.find_arcs, {"order": "H"}),
        (cc.find_arcs, {"limit": 0}),
        (cc.find_paths, {"gene": "Cancer", "roles": ["end"]}),
        (cc.find_chains, {"top": 2.5}),
        (cc.influence_table, {"by": "size"}),
        (cc.write_arcs, {"target": io.BytesIO(), "form": "xlsx"}),
    ],
)
def test_a_wrong_choice_is_refused(call, keywords, network):
    with pytest.raises(InputError, match="must be"):
        call(network, **keywords)


@pytest.mark.parametrize(
    "call",
    [cc.gene_table, cc.ranking_table, cc.influence_table, cc.subgraph, cc.find_chains, cc.find_arcs],
)
def test_a_cohort_in_place_of_a_network_is_told_the_next_step(call, cohort):
    with pytest.raises(InputError, match="`discover` makes one"):
        call(cohort)


def test_genes_work_wherever_vertex_numbers_do(network):
    graph, cancer = network.graph, network.vertex_set.cancer
    steps = cc.distances(graph, "Cancer")
    assert steps.tolist() == cc.distances(graph, cancer).tolist() and steps.max() > 1
    reached = cc.distances(network, "cancer")
    assert reached["steps"].to_dict() == {v: step for v, step in enumerate(steps) if step >= 0}
    assert graph.parents("Cancer").tolist() == graph.parents(cancer).tolist()
    into = network.arcs.query("effect == 'Cancer'").reset_index(drop=True)
    assert len(into) and network.causes("Cancer")[into.columns].equals(into)
    gene = into["cause"][0]
    assert "Cancer" in network.effects(gene.lower())["effect"].tolist()
    assert network.describe(gene, "Cancer").equals(into.head(1))


def test_the_counts_behind_the_tables_cannot_be_edited(network):
    graph, vertices = network.graph, network.vertex_set
    for array in (graph.in_degree, graph.out_degree, *graph.undirected, vertices.counts, vertices.sizes):
        with pytest.raises(ValueError, match="read-only"):
            np.add(array, 1, out=array)
    table = cc.gene_table(network)
    table.loc[:, "rank"] = 0
    assert cc.gene_table(network)["rank"].min() == 1
