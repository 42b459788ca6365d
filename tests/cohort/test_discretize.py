import numpy as np
import pytest

from cchains_core import Cohort, InputError, discretize
from cchains_core.settings import THESIS

GROUPS = ["normal", "normal", "tumour", "tumour", "tumour"]
GENES = {
    "up": [1, 1, 9, 9, 1],
    "both": [4, 4, 0, 20, 4],
    "flat": [3, 3, 3, 3, 3],
    "edge": [0, 0, 0.1, 0.1000001, 0],
}


def cohort_of(genes=GENES, groups=GROUPS, **options):
    return Cohort.from_array(list(genes.values()), genes=list(genes), groups=groups, **options)


def rows(cohort=None, **options):
    frame = discretize(cohort or cohort_of(), THESIS, **options).to_frame()
    return {gene: "".join(map(str, row)) for gene, row in zip(frame.index, frame.to_numpy(), strict=True)}


def test_the_thesis_rule_and_a_value_on_the_cutoff_is_not_altered():
    assert rows() == {"up": "00110", "both": "00110", "edge": "00010", "Cancer": "00111"}


def test_it_matches_the_definition_on_random_expression():
    rng = np.random.default_rng(0)
    values = rng.lognormal(0, 1, (200, 30)).round(1)
    level = np.log2(values + 0.5)
    change = level - level[:, :9].mean(axis=1, keepdims=True)
    cohort = Cohort.from_array(values, groups=["normal"] * 9 + ["tumour"] * 21)
    alterations = discretize(cohort, THESIS, offset=0.5, cutoff=0.7, min_altered=0)
    assert np.array_equal(alterations.matrix[:-1], abs(change) > 0.7 + 1e-9)
    assert np.array_equal(alterations.down[:-1], (change < -0.7 - 1e-9).sum(axis=1))


def test_directions():
    assert rows(direction="up")["both"] == "00010"
    assert rows(direction="down") == {"both": "00100", "Cancer": "00111"}
    assert list(rows(direction="separate")) == ["up:up", "both:up", "both:down", "edge:up", "Cancer"]


def test_samples_can_be_left_out():
    assert rows(tumours_only=True) == {"up": "110", "both": "110", "edge": "010"}
    assert rows(excluded=["3"]) == rows(cohort_of().with_groups({"3": ""}))
    assert rows(excluded=["3"]) == {"up": "0010", "both": "0010", "Cancer": "0011"}


def test_genes_can_be_left_out():
    assert list(rows(min_altered=2)) == ["up", "both", "Cancer"]
    assert list(rows(subset="variable", subset_size=1)) == ["both", "Cancer"]
    assert list(rows(subset="specific", subset_size=2)) == ["up", "both", "Cancer"]
    assert list(rows(subset="list", genes=["EDGE", "unknown"])) == ["edge", "Cancer"]


def test_a_gene_called_cancer_is_not_the_cancer_row():
    assert rows(cohort_of({"Cancer": GENES["up"]})) == {"Cancer (gene)": "00110", "Cancer": "00111"}


def test_a_matrix_gets_a_cancer_row_only_if_it_has_groups():
    matrix = {"A": [0, 1, 1, 0, 1]}
    assert rows(cohort_of(matrix, None, binary=True)) == {"A": "01101"}
    assert rows(cohort_of(matrix, binary=True)) == {"A": "01101", "Cancer": "00111"}


@pytest.mark.parametrize(
    ("groups", "options", "message"),
    [
        (["tumour"] * 5, {}, "no normal samples"),
        (None, {}, "no normal samples"),
        (["normal"] * 5, {}, "no tumour samples"),
        (GROUPS, {"cutoff": 30}, "No gene is altered"),
        (GROUPS, {"excluded": ["S9"]}, "'S9'"),
        (GROUPS, {"subset": "list", "genes": ["unknown"]}, "None of the listed genes"),
    ],
)
def test_too_little_data_is_named(groups, options, message):
    with pytest.raises(InputError, match=message):
        discretize(cohort_of(groups=groups), THESIS, **options)


def test_one_cell_changes_the_digest():
    assert cohort_of().digest == cohort_of().digest != cohort_of({**GENES, "flat": [3, 3, 3, 3, 3.01]}).digest
