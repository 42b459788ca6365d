"""The test of sureness, the tolerant redundant stage and the filters of the replicable preset."""

from dataclasses import replace

import numpy as np
import pytest
from random_matrices import arc_set, random_matrix
from slow_twin import SureTwin

from cchains_core import Cohort, InputError, discover, discretize, explain, load_example
from cchains_core.method.build import count_unsure
from cchains_core.simulation.planted import planted_arcs


def random_network(seed):
    rng = np.random.default_rng(seed)
    n = [16, 40, 64, 90, 150][seed % 5]
    matrix = random_matrix(rng, 17, n)
    rows = {f"g{number:02}": row for number, row in enumerate(matrix[1:])}
    grouped = seed % 3 and not matrix[0].all()
    groups = np.where(matrix[0], "tumour", "normal").tolist() if grouped else None
    options = {
        "metric": ["H", "r", "pc1", "pc2"][seed % 4],
        "threshold": rng.choice([0, 0.1, 0.3, 0.5]),
        "confidence": rng.choice([0.5, 0.9, 0.9375, 0.99]),
    }
    cohort = Cohort.from_array(matrix[1:], genes=list(rows), groups=groups, binary=True)
    twin = SureTwin(rows | ({"Cancer": matrix[0]} if grouped else {}), **options)
    return discover(cohort, tolerant=True, **options), twin


def test_every_stage_matches_the_twin():
    final = unsure = 0
    for seed in range(120):
        network, twin = random_network(seed)
        for stage, arcs in twin.run().items():
            assert arc_set(network.graphs[stage]) == arcs, (seed, stage)
        final, unsure = final + network.graph.n_arcs, unsure + count_unsure(network.graphs["build"])
    assert final > 500
    assert unsure > 500


def test_the_explanation_agrees_with_the_build_on_every_pair():
    for seed in range(20):
        network, _ = random_network(seed)
        for i, j in np.ndindex(len(network.vertex_set), len(network.vertex_set)):
            story = explain(network, i, j)
            sure = bool(story.sureness) and all(test.passes for test in story.sureness)
            assert sure == network.graphs["build"].has(i, j)
            assert story.fate != "redundant" or story.witnesses[0].passes


def test_an_unsure_arc_is_explained_with_its_numbers():
    samples = np.arange(100)
    cohort = Cohort.from_array([samples < 10, (samples > 0) & (samples < 30)], genes="AB", binary=True)
    story = explain(discover(cohort, preset="replicable"), "A", "B")
    assert story.fate == "not_built"
    assert "B is altered in 9 of the 10 samples with A, so with 99% confidence" in story.reason
    assert story.sureness[0].assured == pytest.approx(1 - 0.5044 / 0.71, abs=1e-3)


def test_two_markers_of_cancer_are_not_linked():
    rng, tumour = np.random.default_rng(0), np.arange(400) < 200
    rows = tumour & (rng.random((2, 400)) < [[0.8], [0.9]])
    groups = np.where(tumour, "tumour", "normal").tolist()
    network = discover(Cohort.from_array(rows, genes="AB", groups=groups, binary=True), preset="replicable")
    assert network.arcs[["cause", "effect"]].to_numpy().tolist() == [["A", "Cancer"], ["B", "Cancer"]]
    assert "among the tumours alone" in explain(network, "A", "B").reason


def test_the_simulated_cohort_gives_the_planted_arcs():
    arcs = discover(load_example("simulated")).arcs
    found = {tuple(name.split(":")[0] for name in arc) for arc in arcs[["cause", "effect"]].to_numpy()}
    planted = set(map(tuple, planted_arcs()[["cause", "effect"]].to_numpy()))
    assert planted <= found
    assert len(planted) / len(found) >= 0.95
    assert {effect for _, effect in found - planted} <= {"Cancer"}


def test_noise_gives_the_bladder_example_few_arcs():
    cohort, rng = load_example(), np.random.default_rng(0)
    values = cohort.values.copy()
    for group in map(cohort.in_group, ("normal", "tumour")):
        values[:, group] = rng.permuted(values[:, group], axis=1)
    real, noise = (
        len(discover(data).arcs.query("effect != 'Cancer'"))
        for data in (cohort, replace(cohort, values=values))
    )
    assert noise < 0.05 * real


@pytest.fixture(scope="module")
def filtered():
    tumours = np.arange(40)
    genes = {
        "rises": np.where(tumours < 20, 40, np.where(tumours < 23, 1, 8)),
        "either": np.where(tumours < 10, 40, np.where(tumours < 22, 1, 8)),
        "rare": np.where(tumours < 1, 40, 8),
        "silenced": np.zeros(40),
        "faint": np.where(tumours < 20, 0.4, 0),
    }
    normals = np.repeat([[8], [8], [8], [8], [0]], 4, axis=1)
    values = np.hstack([normals, list(genes.values())])
    return Cohort.from_array(values, genes=list(genes), groups=["normal"] * 4 + ["tumour"] * 40)


def test_rare_rows_and_faint_genes_are_left_out_and_say_why(filtered):
    network = discover(filtered)
    kept = "rises:up", "rises:down", "either:up", "either:down", "silenced:down", "Cancer"
    assert discretize(filtered).ids == kept
    assert "1 of the 40 tumours" in explain(network, "rare", "Cancer").reason
    assert "barely expressed" in explain(network, "faint", "Cancer").reason
    assert "not altered in any sample" in explain(network, "silenced:up", "Cancer").reason


def test_a_bare_gene_works_where_one_direction_is_clearly_meant(filtered):
    vertices = discover(filtered).vertex_set
    assert vertices.find("RISES") == vertices.find("rises up") == vertices.of_id["rises:up"]
    assert vertices.find("Rises:down") == vertices.of_id["rises:down"]
    with pytest.raises(InputError, match="'either:up', 'either:down'"):
        vertices.find("either")
