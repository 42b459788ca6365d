"""The thesis's worked examples, and the exact results on real data."""

import hashlib

import numpy as np
import pandas as pd
import pytest
from random_matrices import arc_set, network_of

from cchains_core import discover, explain, read_cohort


def in_22_samples(**samples):
    return {name: np.isin(np.arange(1, 23), list(ones)) for name, ones in samples.items()}


def named_arcs(network, stage="robustness"):
    names = network.vertex_set.names
    return {names[i] + names[j] for i, j in arc_set(network.graphs[stage])}


def test_table_2_2_is_a_path_that_is_not_transitive():
    network = network_of(in_22_samples(i=range(1, 7), j=range(3, 10), k=range(5, 13)))
    assert named_arcs(network, "build") == named_arcs(network) == {"ij", "jk"}
    values = [explain(network, *pair).table.value for pair in ("ij", "jk", "ik")]
    assert values == pytest.approx([0.51, 0.55, -0.047], abs=0.002)


def test_table_2_3_has_a_redundant_arc():
    network = network_of(in_22_samples(i=range(1, 7), j=range(1, 8), k=range(1, 9)))
    assert named_arcs(network, "spurious") == {"ij", "jk", "ik"}
    assert named_arcs(network) == {"ij", "jk"}


def test_table_2_4_keeps_its_long_arc():
    network = network_of(in_22_samples(i=range(1, 7), j=[1, 2, 3, 4, 5, 7, 8], k=[1, 2, 3, 4, 5, 6, 9, 10]))
    assert network.describe([0, 1, 0], [1, 2, 2])["H"].tolist() == pytest.approx([0.755, 0.551, 1], abs=0.001)
    assert named_arcs(network, "build") == {"ij", "jk", "ik"}
    assert "ik" in named_arcs(network)
    assert network.to_networkx().edges["i", "k"]["both_altered"] == 6


def test_section_3_2_builds_the_printed_graph():
    rows = ["01100000", "01111111", "00011111", "01011111", "00010110", "11111110"]
    network = network_of({str(number): list(map(int, row)) for number, row in enumerate(rows)})
    assert named_arcs(network, "build") == {"01", "05", "21", "23", "31", "41", "42", "43", "45"}


@pytest.mark.parametrize("row", range(10))
def test_the_expected_counts_and_digest(row, shared, prostate, request):
    table = pd.read_csv(shared / "expected.tsv", sep="\t")
    assert len(table) == 10
    expected = table.iloc[row]
    data, rule = expected["data"], expected[["metric", "threshold"]].to_dict()
    if data == "prad/1":
        network = request.getfixturevalue("published")
    elif data == "gdn":
        network = discover(read_cohort(shared / "gdn" / "sample.txt"), preset="thesis", **rule)
    else:
        network = discover(prostate(int(data.removeprefix("prad/"))), preset="thesis", **rule)

    assert (network.settings.metric, network.settings.threshold) == tuple(rule.values())
    assert len(network.vertices) == expected["vertices"]
    for stage, arcs, undirected in network.stages.itertuples(index=False):
        assert (arcs, undirected) == (expected[f"{stage}_arcs"], expected[f"{stage}_undirected"])
    names, digest = np.array(network.vertex_set.names, object), hashlib.sha256()
    endings = names + "\n"
    places = np.argsort(np.argsort(endings))
    for cause in np.argsort(names + "\t"):
        effects = network.graph.sparse.indices[slice(*network.graph.sparse.indptr[cause : cause + 2])]
        in_order = endings[effects[np.argsort(places[effects])]]
        digest.update(f"{names[cause]}\t".join(["", *in_order]).encode())
    assert digest.hexdigest()[:16] == expected["digest"]
