import numpy as np
import pytest

from cchains_core import Cohort, compress, discretize
from cchains_core.analysis.data_summary import (
    fold_change_histogram,
    gene_profile,
    matrix_excerpt,
    sample_burden,
)
from cchains_core.settings import Settings

GROUPS = ["normal"] * 6 + ["tumour"] * 23 + [""]


@pytest.fixture(scope="module")
def cohort():
    random = np.random.default_rng(1)
    logs = random.normal(5, 0.8, (300, 30))
    logs[:, 10] += random.normal(0, 4, 300)
    return Cohort.from_array(2**logs, groups=GROUPS)


def changes_of(cohort):
    logs = np.log2(cohort.values + 0.1)
    return logs - logs[:, :6].mean(axis=1, keepdims=True)


def test_histogram_counts_each_usable_value_once(cohort):
    histogram = fold_change_histogram(cohort, Settings(excluded=["28"]))
    assert histogram.sum().to_dict() == {"normal": 300 * 6, "tumour": 300 * 22}
    assert histogram["tumour"][histogram.index > 1.01].sum() == (changes_of(cohort)[:, 6:28] > 1.05).sum()


@pytest.mark.parametrize("direction", ["either", "up", "down"])
def test_profile_marks_what_the_matrix_does(cohort, direction):
    alterations = discretize(cohort, direction=direction)
    for row in range(0, 200, 20):
        profile = gene_profile(cohort, alterations.settings, alterations.gene_rows[row])
        assert profile["altered"].tolist() == alterations.matrix[row].tolist()


@pytest.mark.parametrize(
    "options", [{}, {"preset": "thesis"}, {"subset": "specific", "subset_size": 3}, {"tumours_only": True}]
)
def test_the_wild_sample_is_the_outlier_among_all_genes(cohort, options):
    burden = sample_burden(discretize(cohort, **options))
    assert burden.loc[burden["outlier"] & (burden["group"] == "tumour"), "sample"].tolist() == ["10"]
    assert burden["altered"][0] == (abs(changes_of(cohort)[:, 10]) > 1).sum()


@pytest.mark.parametrize("options", [{}, {"tumours_only": True}, {"direction": "separate"}])
def test_excerpt_gives_each_alteration_its_sign(cohort, options):
    vertices = compress(discretize(cohort, **options))
    excerpt, alterations = matrix_excerpt(vertices, 50, 20), vertices.alterations
    genes = alterations.gene_rows[vertices.naming_rows[excerpt.index]]
    signs = np.sign(changes_of(cohort)[np.ix_(genes, alterations.columns[excerpt.columns])])
    signs[genes < 0] = 1
    assert excerpt.shape == (50, 20)
    assert (excerpt.to_numpy() == signs * vertices.matrix(excerpt.index)[:, excerpt.columns]).all()
