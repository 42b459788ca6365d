"""Panels against brute force, and their cross-validation against leaks."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from cchains_core import Cohort, InputError, Settings, discretize
from cchains_core.analysis.panels import search as panel_search
from cchains_core.analysis.panels.applying import apply_panel
from cchains_core.analysis.panels.fitting import hold_out
from cchains_core.analysis.panels.search import Split, smallest
from cchains_core.analysis.panels.validation import find_panels
from cchains_core.bits import pack
from cchains_core.settings import THESIS
from cchains_core.simulation.planted import CASCADES, planted_cohort


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    """Enough work to prove a small input, so that a large one gives up soon."""
    monkeypatch.setattr(panel_search, "WORK", panel_search.WORK // 10)


def random_matrix(seed):
    rng = np.random.default_rng(seed)
    tumour = np.arange(int(rng.choice([12, 20, 70]))) % 3 > 0
    rates = np.where(tumour, rng.uniform(0.3, 0.8, (9, 1)), rng.choice([0, 0.1, 0.3], (9, 1)))
    return rng.random(rates.shape) < rates, tumour


def errors(matrix, tumour, rows, k):
    calls = matrix[list(rows)].sum(axis=0) >= k
    return (tumour & ~calls).sum(), (calls & ~tumour).sum()


def least_size(matrix, tumour, ks, missed, false):
    for size in range(1, len(matrix) + 1):
        for rows in combinations(range(len(matrix)), size):
            if any(np.less_equal(errors(matrix, tumour, rows, k), (missed, false)).all() for k in ks):
                return size
    return None


def expression(seed, genes=40, patients=24):
    """Return a cohort in which every other patient has a normal sample too."""
    rng = np.random.default_rng(seed)
    owners = [*range(patients), *range(0, patients, 2)]
    tumour = np.arange(len(owners)) < patients
    shifts = rng.choice([-1.5, 0, 1.5], (genes, 1)) * tumour
    values = 2 ** (3 + shifts + rng.normal(0, 0.9, (genes, len(owners))))
    names = {"genes": [f"g{row}" for row in range(genes)], "samples": [f"s{n}" for n in range(len(owners))]}
    cohort = Cohort.from_array(values, groups=np.where(tumour, "tumour", "normal").tolist(), **names)
    return replace(cohort, patients=tuple(f"p{owner}" for owner in owners))


def test_the_exact_search_matches_brute_force():
    sizes = set()
    for seed in range(30):
        matrix, tumour = random_matrix(seed)
        for ks, missed, false in [((1,), 0, 0), ((2,), 0, 0), ((1, 2, 3), 1, 0), ((3,), 2, 1), ((1,), 3, 2)]:
            vote, proved = smallest(pack(matrix), Split(tumour, ~tumour), ks, 9, missed, false)
            assert proved
            assert (vote and len(vote.rows)) == least_size(matrix, tumour, ks, missed, false)
            if vote:
                assert np.less_equal(errors(matrix, tumour, *vote), (missed, false)).all()
                sizes.add(len(vote.rows))
    assert sizes >= {2, 3, 4, 5}


@pytest.mark.parametrize("seed", range(10))
def test_small_panels_are_the_smallest(seed):
    matrix, tumour = random_matrix(seed)
    groups = np.where(tumour, "tumour", "normal").tolist()
    panels = find_panels(Cohort.from_array(matrix, groups=groups, binary=True), folds=3)
    for kind, ks in {"recommended": range(1, 10), "any": [1], "at least k": range(2, 10)}.items():
        genes = panels.genes[panels.genes["panel"] == kind]
        made = errors(matrix, tumour, genes["gene"].astype(int), genes["k"].iloc[0])
        assert genes["proved_smallest"].all()
        assert len(genes) == least_size(matrix, tumour, ks, *made)
        if kind != "recommended" and least_size(matrix, tumour, ks, 0, 0):
            assert made == (0, 0)


def test_the_smallest_cover_beats_the_greedy_one():
    rows = [[1, 1, 0, 1, 1, 0], [1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]]
    groups = ["tumour"] * 6 + ["normal"] * 3
    panels = find_panels(
        Cohort.from_array(np.pad(rows, ((0, 0), (0, 3))), genes="ABC", groups=groups, binary=True)
    )
    assert sorted(panels.labels("any")) == ["B", "C"]
    assert panels.summary("any").endswith("any of 2 genes")
    assert panels.fits["any"].proved


def test_a_panel_that_is_not_proved_smallest_says_so(monkeypatch):
    monkeypatch.setattr(panel_search, "WORK", 0)
    panels = find_panels(expression(0), folds=3)
    assert not panels.validation["proved_smallest"].iloc[2]


def test_folds_keep_patients_whole_and_have_both_groups():
    samples = find_panels(expression(1), Settings(excluded=["s3"]), folds=5).samples
    assert "s3" not in set(samples["sample"])
    assert (samples.groupby("patient")["fold"].nunique() == 1).all()
    assert samples.groupby("fold")["group"].nunique().to_dict() == dict.fromkeys(range(1, 6), 2)


SETTINGS = [
    Settings(),
    THESIS,
    Settings(direction="separate", subset="specific", subset_size=8),
    Settings(direction="down", subset="variable", subset_size=20, min_altered=5, cutoff=0.8),
    Settings(direction="up", genes=[f"g{row}" for row in range(15)], subset="list"),
]


@pytest.mark.parametrize("settings", SETTINGS)
def test_a_fold_is_fitted_as_if_its_patients_did_not_exist(settings):
    cohort = expression(2)
    panels = find_panels(cohort, settings, folds=3)
    held = panels.fold == 1
    without = find_panels(cohort, settings.replace(excluded=np.array(cohort.samples)[held]), folds=3)
    garbled = replace(cohort, values=np.where(held, 1e4 * cohort.values[::-1], cohort.values))
    blind = replace(panels.fitter, cohort=garbled).fit(hold_out(panels.split, held))
    matrix = discretize(cohort, settings, columns=np.flatnonzero(~held)).to_frame()
    for kind, fit in panels.fold_fits[1].items():
        assert recipe(fit) == recipe(without.fits[kind]) == recipe(blind[kind])
        if not fit.own_cutoffs:
            rows = [label.replace(" ", ":") for label in without.labels(kind)]
            rows = rows if settings.direction == "separate" else [row.split(":")[0] for row in rows]
            assert (matrix.loc[rows].to_numpy() == fit.matrix[:, ~held]).all()
        assert (panels.held_out_calls(kind)[held] == fit.calls[held]).all()


def recipe(fit):
    return fit.genes.tolist(), fit.k, fit.bounds.low.tolist(), fit.bounds.high.tolist()


def test_the_recommended_panel_does_not_depend_on_the_outer_folds():
    few, many = (find_panels(expression(3), folds=folds) for folds in (3, 8))
    assert few.validation["panel"].iloc[0] == "recommended"
    assert recipe(few.fits["recommended"]) == recipe(many.fits["recommended"])


def test_the_best_genes_each_way_are_cut_midway_and_half_must_vote():
    cohort = expression(6)
    logs = np.log2(cohort.to_frame() + 0.1)
    tumours, normals = logs.iloc[:, :24], logs.iloc[:, 24:]
    spread = np.sqrt((tumours.var(axis=1, ddof=0) + normals.var(axis=1, ddof=0)) / 2)
    score = (tumours.mean(axis=1) - normals.mean(axis=1)) / (spread + 0.5)
    midway = 2 ** ((tumours.mean(axis=1) + normals.mean(axis=1)) / 2) - 0.1
    genes = find_panels(cohort, folds=3).genes.query("panel == 'recommended'").set_index("gene")
    for way, best, cutoff in (("up", score.nlargest(3), "above"), ("down", score.nsmallest(3), "below")):
        found = genes.loc[genes["direction"] == way, f"cutoff_{cutoff}"]
        assert found.to_dict() == pytest.approx(midway[best.index].to_dict())
    assert set(genes["k"]) == {3}


def test_weak_genes_do_not_fill_a_panel():
    cohort = expression(7)
    values = np.random.default_rng(7).lognormal(3, 0.5, cohort.values.shape)
    values[:2, :24] *= 16
    assert sorted(find_panels(replace(cohort, values=values), folds=3).labels("recommended")) == [
        "g0 up",
        "g1 up",
    ]


def test_the_thesis_preset_keeps_one_fold_change_for_all_genes():
    fixed, own = (find_panels(expression(6), THESIS, folds=3, own_cutoffs=own).genes for own in (None, True))
    assert (fixed["cutoff_above"] + 0.1).tolist() == pytest.approx((2 * fixed["reference"]).tolist())
    assert set(fixed["direction"]) == {"either"}
    assert set(own.query("panel == 'recommended'")["direction"]) == {"up", "down"}


@pytest.mark.parametrize("settings", [Settings(), THESIS])
def test_each_panels_table_gives_its_calls_and_follows_a_change_of_unit(settings):
    cohort = expression(4)
    panels = find_panels(cohort, settings, folds=3)
    renamed = replace(cohort, genes=tuple(f"probe {gene}" for gene in cohort.genes), symbols=cohort.genes)
    scaled = replace(renamed, values=(cohort.values + 0.1) * 50 - 0.1)
    for kind, table in panels.genes.groupby("panel"):
        for calls in (apply_panel(table, cohort), apply_panel(table, scaled, rescale=True)):
            assert calls["votes"].tolist() == panels.fits[kind].matrix.sum(axis=0).tolist()
            assert (calls["call"] == "tumour").tolist() == panels.fits[kind].calls.tolist()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda genes: genes.assign(gene="absent"), "lacks 'absent'"),
        (lambda genes: genes.drop(columns="k"), "not a panel"),
        (lambda genes: genes.assign(k=7), "one value of k"),
        (lambda genes: genes.assign(cutoff_above="high"), "text where a number belongs"),
        (lambda genes: genes.assign(cutoff_above=np.nan), "needs a cut-off"),
        (lambda genes: genes.assign(direction="altered"), "0/1 matrix"),
    ],
)
def test_a_panel_that_does_not_fit_is_refused(spoil, message):
    cohort = expression(6, genes=12)
    with pytest.raises(InputError, match=message):
        apply_panel(spoil(find_panels(cohort, folds=3).genes), cohort)


def test_every_table_from_shuffled_labels_is_marked():
    cohort = expression(6, genes=12)
    for shuffled in (False, True):
        panels = find_panels(cohort, folds=3, shuffle_labels=shuffled)
        for table in (panels.validation, panels.genes, panels.samples, apply_panel(panels.genes, cohort)):
            assert ("shuffled_labels" in table) == shuffled


def test_the_tables_agree_with_the_calls_and_the_reference():
    cohort = expression(4)
    panels = find_panels(cohort, THESIS, folds=4)
    for row in panels.validation.to_dict("records"):
        for measure, group in (("sensitivity", "tumour"), ("specificity", "normal")):
            right = panels.samples.query("group == @group")[row["panel"]] == group
            interval = binomtest(right.sum(), len(right)).proportion_ci()
            assert [row[measure + end] for end in ("", "_low", "_high")] == pytest.approx(
                [right.mean(), *interval]
            )
    for gene in panels.genes.itertuples():
        altered = abs(np.log2((cohort.values[cohort.genes.index(gene.gene)] + 0.1) / gene.reference)) > 1
        assert (gene.tumours, gene.normals) == (altered[:24].sum(), altered[24:].sum())


def test_repeated_samples_of_a_patient_do_not_narrow_the_intervals():
    groups = ["tumour"] * 12 + ["normal"] * 12
    cohort = Cohort.from_array([[1] * 12 + [0] * 12], groups=groups, binary=True)
    panels = find_panels(replace(cohort, patients=tuple(str(n // 3) for n in range(24))))
    assert panels.validation["sensitivity_low"][0] == pytest.approx(binomtest(4, 4).proportion_ci().low)
    assert panels.rule("at least k") == "no panel found"


def test_order_and_threads_do_not_matter():
    cohort = expression(5)
    flipped = {name: getattr(cohort, name)[::-1] for name in ("genes", "samples", "groups", "patients")}
    other = find_panels(replace(cohort, values=cohort.values[::-1, ::-1], **flipped), folds=3, threads=1)
    panels = find_panels(cohort, folds=3)
    pd.testing.assert_frame_equal(panels.validation, other.validation)
    pd.testing.assert_frame_equal(panels.genes, other.genes)


def test_the_simulated_panel_is_the_last_gene_of_each_cascade():
    panels = find_panels(planted_cohort(), folds=5)
    assert {label.split()[0] for label in panels.labels("recommended")} == {genes[-1] for genes in CASCADES}
    assert (panels.validation.loc[0, ["sensitivity", "specificity"]] > 0.9).all()


def test_shuffled_prostate_labels_score_at_chance(prostate):
    cohort = prostate(25)
    real = find_panels(cohort, folds=5).validation
    control = pd.concat(
        find_panels(cohort, folds=5, seed=n, shuffle_labels=True).validation for n in range(3)
    )
    assert real["sensitivity_low"][0] + real["specificity_low"][0] > 1.3
    assert (control["sensitivity"] + control["specificity"]).mean() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("settings", "options", "message"),
    [
        (Settings(), {"max_genes": 31}, "1 to 30 genes"),
        (Settings(), {"folds": 1}, "folds"),
        (Settings(), {"seed": -1}, "seed"),
        (Settings(cutoff=50), {}, "No gene is altered"),
        (Settings(excluded=[f"s{n}" for n in range(26, 36)]), {}, "come from 24 and 2"),
    ],
)
def test_what_cannot_be_validated_is_refused(settings, options, message):
    with pytest.raises(InputError, match=message):
        find_panels(expression(0), settings, **options)
