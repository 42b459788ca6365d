"""Whatever CChains calls a gene or a vertex can be typed back."""

import pytest

from cchains_core import Cohort, compress, discover, discretize, enrich, explain, load_example
from cchains_core.cohort.gene_search import genes_and_direction


@pytest.fixture(scope="module")
def bladder():
    return load_example()


@pytest.mark.parametrize("preset", ["replicable", "thesis", "modules"])
def test_every_label_finds_its_vertex(bladder, preset):
    vertices = compress(discretize(bladder, preset=preset))
    assert any("(" in label for label in vertices.labels) or vertices.is_module.any()
    for vertex, label in enumerate(vertices.labels):
        assert vertices.find(label) == vertex
        assert vertex in vertices.search(label)


def test_labels_serve_in_the_public_calls(bladder):
    network = discover(bladder)
    label, id_ = "VCAN up (221731_x_at)", "221731_x_at:up"
    assert explain(network, label, "Cancer").reason == explain(network, id_, "Cancer").reason
    assert enrich(network, [label, "COL1A2"]).equals(enrich(network, [id_, "COL1A2"]))
    assert discretize(bladder, subset="list", genes=[label]).ids == (id_, "221731_x_at:down", "Cancer")
    modules = discover(bladder, preset="modules")
    label = modules.vertex_set.labels[modules.vertex_set.find("M1")]
    assert enrich(modules, [label]).equals(enrich(modules, ["M1"]))


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("A down (A (2))", ([1], "down")),
        ("A (2) up", ([1], "up")),
        ("a up · A (1):up", ([0], "up")),
        ("B (3)", ([2], "")),
        ("A (3)", ([], "")),
    ],
)
def test_both_parts_of_a_label_must_agree(text, found):
    cohort = Cohort.from_array([[1], [2], [3]], genes=["A (1)", "A (2)", "3"], symbols=["A", "A", "B"])
    assert genes_and_direction(cohort, text) == found
