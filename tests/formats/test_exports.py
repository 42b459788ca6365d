import io

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

from cchains_core import Cancelled, Cohort, discover, discretize, gene_table, load_example, module_table
from cchains_core.analysis.rankings.pagerank import vertex_table
from cchains_core.figures.report.document import report_html
from cchains_core.formats.exports import arcs
from cchains_core.formats.exports.arcs import write_arcs
from cchains_core.formats.exports.graphml import graphml_of_tables, write_graphml
from cchains_core.formats.exports.tables import table_bytes
from cchains_core.sensitivity.null_models.significance import significance

AWKWARD = ["=A1", 'a "b"', "c,d", "<script>x</script>", "e&f", "g\th", "é", "{{ 7 * 7 }}"]


def random_network(seed, **settings):
    random = np.random.default_rng(seed)
    matrix = random.random((50, 14)) < random.random((50, 1))
    genes = [*AWKWARD, *(f"G{n}" for n in range(50 - len(AWKWARD)))]
    groups = ["normal"] * 4 + ["tumour"] * 10
    cohort = Cohort.from_array(matrix, genes=genes, groups=groups, binary=True, name="<img src=x>")
    return discover(discretize(cohort), **settings)


def written(write, *arguments, **options):
    write(arguments[0], file := io.BytesIO(), *arguments[1:], **options)
    return file.getvalue()


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(arcs, "ARCS_AT_ONCE", 60)


def graphml_bytes(network, **options):
    file = io.BytesIO()
    write_graphml(network, file, **options)
    return file.getvalue()


@pytest.mark.parametrize("seed", range(8))
def test_streamed_arcs_equal_the_whole_table(seed):
    skip = ["spurious", "redundant", "robustness"][: seed // 2]
    network = random_network(seed, metric=["H", "r", "pc1", "pc2"][seed % 4], threshold=0.2, skip=skip)
    for form in ("tsv", "csv"):
        assert written(write_arcs, network, form) == table_bytes(network.arcs, form)
    parquet = pd.read_parquet(io.BytesIO(written(write_arcs, network, "parquet")))
    assert parquet.equals(network.arcs.astype({"cause": "str", "effect": "str"}))


def test_arcs_with_p_and_q_and_a_filter():
    network = random_network(1, skip=["robustness", "redundant"])
    found = significance(network)
    whole = network.arcs.assign(**found.columns(*network.links()))
    assert not whole.directed.all()
    limit = whole.q.median()
    assert written(write_arcs, network, "tsv", columns=found.columns) == table_bytes(whole)
    options = {"columns": found.columns, "graph": found.passing(network.graph, limit)}
    assert written(write_arcs, network, "tsv", **options) == table_bytes(whole[whole.q <= limit])


def test_a_network_with_no_arcs():
    network = discover(discretize(Cohort.from_array([[1, 0], [0, 1]], binary=True)))
    assert written(write_arcs, network, "tsv") == table_bytes(network.arcs)
    assert pd.read_parquet(io.BytesIO(written(write_arcs, network, "parquet"))).shape == (0, 7)
    assert str(nx.parse_graphml(graphml_bytes(network))) == "DiGraph with 2 nodes and 0 edges"
    assert "0 arcs" in report_html(network)


def test_writing_can_be_cancelled():
    def cancel(step, done):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        written(write_arcs, random_network(0), "tsv", progress=cancel)


def test_networkx_and_igraph_open_the_graphml(tmp_path):
    network = random_network(1, skip=["redundant", "robustness"])
    expected, table = network.to_networkx(), vertex_table(network)
    assert network.graph.n_undirected
    write_graphml(network, path := tmp_path / "g.graphml", vertices=table)

    graph = nx.read_graphml(path)
    assert nx.to_dict_of_dicts(graph) == nx.to_dict_of_dicts(expected)
    for row in table.to_dict("records"):
        known = {name: value for name, value in row.items() if pd.notna(value) and name != "vertex"}
        assert known.items() <= graph.nodes[row["vertex"]].items()

    other = igraph.Graph.Read_GraphML(str(path))
    names = other.vs["name"]
    assert other.is_directed()
    assert {(names[e.source], names[e.target]): e["H"] for e in other.es} == nx.get_edge_attributes(
        expected, "H"
    )
    assert other.vs["driver"] == table.driver.tolist()
    assert other.es["directed"].count(False) == 2 * network.graph.n_undirected


def test_the_default_preset_streams_labels_and_order(cohort):
    network = discover(cohort)
    assert {"cause_label", "effect_label", "order_p", "order_sure"} < set(network.arcs)
    assert written(write_arcs, network, "csv") == table_bytes(network.arcs, "csv")


def test_graphml_has_the_evidence_and_nothing_that_gephi_takes_for_a_colour():
    network = discover(load_example(), metric="r", subset="specific", subset_size=100)
    graph, best = nx.parse_graphml(graphml_bytes(network)), gene_table(network).iloc[0]
    shown = ["symbol", "direction", "tumour_share", "log2_fold_change", "fdr", "driver_rank"]
    wanted = {**best[shown], "gene_rank": 1, "pearson_r": best["r"]}
    assert wanted.items() <= graph.nodes[best["vertex"]].items()
    assert {"pearson_r", "order_sure"} <= set(next(iter(graph.edges.values())))
    assert b'attr.name="r"' not in graphml_bytes(network)


def test_a_module_in_graphml_has_its_own_share_and_not_its_hubs():
    network = discover(load_example(), preset="modules")
    graph = nx.parse_graphml(graphml_bytes(network))
    for module in module_table(network).itertuples():
        node = graph.nodes[module.module]
        assert node["tumour_share"] == module.tumour_share
        assert node[node["direction"]] == node["altered"] and "fdr" not in node


def test_graphml_of_a_part():
    network = random_network(2)
    names = network.vertex_set.names[10:40]
    graph = nx.parse_graphml(graphml_bytes(network, among=range(10, 40)))
    assert tuple(graph) == names
    assert set(graph.edges) == set(network.to_networkx().subgraph(names).edges)


def test_graphml_of_tables():
    nodes = pd.DataFrame({"id": ["a&", "b\x01"], "size": [1.5, np.nan]})
    edges = pd.DataFrame({"source": ["a&"], "target": ["b\x01"], "mark": ["<"]})
    graph = nx.parse_graphml(graphml_of_tables(nodes, edges))
    assert dict(graph.nodes) == {"a&": {"size": 1.5}, "b\ufffd": {}}
    assert list(graph.edges(data="mark")) == [("a&", "b\ufffd", "<")]
