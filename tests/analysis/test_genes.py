"""The gene list, the subgraph's strongest links, and the gene that a user asked for."""

import numpy as np
import pytest
from scipy.stats import false_discovery_control, fisher_exact

import cchains_core as cc
from cchains_core.figures.charts.strips import sample_strips

MARKERS = ["ENSG00000084207:down", "ENSG00000138356:down", "ENSG00000242110:up", "ENSG00000105707:up"]
"""GSTP1, AOX1, AMACR and HPN."""


@pytest.fixture(scope="module")
def bladder():
    return cc.discover(cc.load_example())


@pytest.fixture(scope="module")
def merged():
    """EZR and NONO change in the same samples, in opposite ways. HBB has two probes."""
    up = np.array(
        [[0, 0, 1, 1, 0, 0, 0], [0, 0, 1, 1, 0, 0, 0], [0, 0, 1, 1, 1, 0, 0], [0, 0, 1, 1, 1, 1, 0]]
    )
    values = 50 * np.array([[8], [1 / 8], [8], [8]]) ** up
    groups, symbols = ["normal"] * 2 + ["tumour"] * 5, ["EZR", "NONO", "HBB", "HBB"]
    cohort = cc.Cohort.from_array(values, genes=["p1", "p2", "p3", "p4"], symbols=symbols, groups=groups)
    return cc.discover(cohort, preset="thesis")


def test_each_column_is_what_the_values_give(cohort):
    network = cc.discover(cohort, min_share=0, min_altered=0)
    table, tumour = cc.gene_table(network), cohort.in_group("tumour")
    logs = np.log2(cohort.values + 0.1)
    changes = dict(zip(cohort.genes, logs - logs[:, ~tumour].mean(axis=1, keepdims=True), strict=True))
    assert table["rank"].tolist() == list(range(1, 181))
    assert table["difference"].round(12).is_monotonic_decreasing
    assert table["fdr"].to_numpy() == pytest.approx(false_discovery_control(table["p"]))
    drivers = cc.ranking_table(network).set_index("vertex")["rank"]
    for row in table.iloc[::7].itertuples():
        altered = changes[row.gene] * {"up": 1, "down": -1}[row.direction] > 1
        cells = [[(altered & group).sum(), (~altered & group).sum()] for group in (tumour, ~tumour)]
        assert (row.tumour_share, row.normal_share) == (altered[tumour].mean(), altered[~tumour].mean())
        assert row.log2_fold_change == pytest.approx(changes[row.gene][tumour].mean())
        assert row.p == pytest.approx(fisher_exact(cells, "greater").pvalue)
        assert row.into_cancer == cc.explain(network, f"{row.gene}:{row.direction}", "Cancer").fate
        assert row.driver_rank == drivers[row.vertex]


def test_genes_outside_every_module_are_listed_too(bladder):
    table = cc.gene_table(cc.discover(cc.load_example(), preset="modules"))
    assert table["gene"].tolist() == cc.gene_table(bladder)["gene"].tolist()
    assert table["vertex"].str.startswith("M").any()
    assert table["driver_rank"].isna().tolist() == (table["into_cancer"] == "left_out").tolist()


def test_without_normal_samples_genes_rank_by_their_share():
    table = cc.gene_table(cc.discover(cc.Cohort.from_array([[1, 0, 0], [1, 1, 0]], genes="AB", binary=True)))
    assert table[["gene", "tumour_share"]].to_numpy().tolist() == [["B", 2 / 3], ["A", 1 / 3]]
    assert table[["normal_share", "log2_fold_change", "p"]].isna().all(axis=None)


def test_the_subgraph_draws_the_best_genes_first(bladder):
    found, best = cc.subgraph(bladder), cc.gene_table(bladder).query("into_cancer == 'kept'")
    assert len(found.capped()) - 1 >= 15
    assert {node.id for node in cc.draw_subgraph(found, 4).nodes} == {"Cancer", *best["vertex"].head(4)}


def test_known_markers_of_prostate_cancer_lead_the_list_and_are_drawn(prostate):
    network = cc.discover(prostate(1))
    markers = {network.vertex_set.names[network.vertex_set.find(gene)] for gene in MARKERS}
    assert markers <= set(cc.gene_table(network)["vertex"].head(35))
    assert markers <= {node.id for node in cc.draw_subgraph(cc.subgraph(network)).nodes}


def test_a_list_is_drawn_whole_with_its_paths_and_says_what_is_missing():
    network = cc.discover(cc.load_example("simulated"))
    names = network.vertex_set.names
    alone = names[int(np.flatnonzero(cc.distances(network.graph, "Cancer") < 0)[0])]
    drawing = cc.draw_subgraph(cc.subgraph(network, draw=["sima3", alone, "TP53"], limit=1))
    solid = {node.id for node in drawing.nodes if not node.dashed}
    assert solid == {"Cancer", alone, names[network.vertex_set.find("simA3")]}
    assert [node.label for node in drawing.nodes if node.dashed] == ["simA5 up", "simA4 down"]
    assert "The data has no TP53." in drawing.caption


def test_a_merged_gene_is_shown_as_itself(merged):
    assert merged.vertex_set.merged_with("nono") == (
        "NONO is altered in exactly the same samples as 'EZR', so they are one vertex."
    )
    assert not merged.vertex_set.merged_with("p3")
    story = cc.explain(merged, "NONO", "p4")
    assert "NONO → HBB (p3) → HBB (p4)" in story.reason and "EZR" not in story.reason
    assert "under-expressed" in [trace.name for trace in sample_strips(story.network, [story.cause]).data]
    assert cc.draw_subgraph(cc.subgraph(merged, "NONO")).nodes[0].label == "NONO +1"
    assert cc.find_chains(merged, start="NONO", min_carriers=1).table["labels"][0].startswith("NONO")
    assert merged.vertex_set.labels[0] == "EZR"


def test_a_sample_has_a_module_when_it_has_half_of_its_genes():
    network = cc.discover(cc.load_example(), preset="modules")
    vertices, matrix = network.vertex_set, network.alterations.matrix
    for column in (10, 20, 30):
        has = [2 * matrix[rows, column].sum() >= len(rows) for rows in vertices.members]
        trace = cc.trace_sample(network, network.alterations.samples[column])
        assert (trace["state"] != "not altered").tolist() == has


@pytest.mark.parametrize("preset", ["replicable", "modules"])
def test_a_mutation_is_a_vertex_like_any_other(preset, tmp_path):
    cohort = cc.load_example("simulated")
    alterations = cc.discretize(cohort)
    tumours = np.array(alterations.samples)[alterations.tumour]
    carriers = np.array(alterations.samples)[alterations.matrix[alterations.search("simA1:down")[0]]][:45]
    rows = [("TTN", sample, "Silent") for sample in tumours]
    rows += [("SPOP", sample, "Missense_Mutation") for sample in carriers]
    heading = "Hugo_Symbol", "Tumor_Sample_Barcode", "Variant_Classification"
    (maf := tmp_path / "m.maf").write_text("\n".join(map("\t".join, [heading, *rows])))
    network = cc.discover(cc.read_cohort(cohort, mutations=maf), preset=preset)

    (row,) = cc.gene_table(network).query("symbol == 'SPOP'").itertuples()
    assert (row.direction, row.vertex, row.tumour_share) == ("mut", "SPOP:mut", 45 / len(tumours))
    assert np.isnan(row.log2_fold_change)
    assert cc.trace_sample(network, carriers[0]).set_index("vertex")["state"]["SPOP:mut"] != "not altered"
    assert cc.draw_subgraph(cc.subgraph(network, "SPOP", side="effects")).nodes[0].label == "SPOP mut ★"
    if preset == "replicable":
        assert cc.find_chains(network, start="SPOP").labels[0].startswith("SPOP mut → simA1 down")
        assert "simA5 up" in cc.read_targets(network, "SPOP:mut").to_frame()["label"].tolist()
