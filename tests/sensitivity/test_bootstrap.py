import tracemalloc
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cchains_core import Cancelled, Cohort, InputError, discover, discretize, load_example
from cchains_core.analysis.rankings.pagerank import ranking_table
from cchains_core.parallel import silent
from cchains_core.sensitivity.null_models.shuffled_cohort import shuffle_cohort
from cchains_core.sensitivity.null_models.significance import significance
from cchains_core.sensitivity.resampling.bootstrap import bootstrap
from cchains_core.sensitivity.resampling.patients import resample, strata
from cchains_core.sensitivity.running.tasks import run_tasks
from cchains_core.settings import THESIS


def test_a_resample_keeps_the_groups_and_each_patient_whole(cohort):
    kinds = strata(cohort, THESIS.replace(excluded=["S59"]))
    drawn = Counter(resample(kinds, 0, 0).tolist())
    assert drawn.total() == 59 and sum(drawn[normal] for normal in range(12)) == 12 and 59 not in drawn
    assert all(drawn[normal] == drawn[normal + 12] for normal in range(12)) and max(drawn.values()) > 1


@pytest.mark.parametrize(
    "change",
    [{}, {"direction": "separate"}, {"tumours_only": True, "skip": ["redundant"]}, {"preset": "replicable"}],
)
def test_support_and_ranks_are_those_of_separate_runs(cohort, change):
    settings = THESIS.replace(**change)
    network = discover(discretize(cohort, settings))
    result = bootstrap(network, 5, seed=7, top=4)
    runs = [
        discover(discretize(cohort, settings, columns=resample(strata(cohort, settings), 7, number)))
        for number in range(5)
    ]

    def has(run, stage, arc):
        i, j = (run.vertex_set.of_id.get(gene) for gene in (arc.cause, arc.effect))
        graph = run.graphs[stage]
        return None not in (i, j) and bool(graph.has(i, j) or (not arc.directed and graph.has(j, i)))

    assert len(result.support) == len(network.arcs)
    for arc in result.support.itertuples():
        assert arc.support_built == sum(has(run, "build", arc) for run in runs) / 5
        assert arc.support_kept == sum(has(run, "robustness", arc) for run in runs) / 5
    tables = [(ranking_table(run).query("out_degree > 0")["rank"], run.vertex_set.of_id) for run in runs]
    for gene in result.ranks.query("ranking == 'driver'").itertuples():
        seen = sorted(rank.get(of.get(gene.vertex), np.inf) for rank, of in tables)
        assert [gene.rank_low, gene.rank_median, gene.rank_high] == seen[::2]
        assert gene.in_top == sum(rank <= 4 for rank in seen) / 5
    np.testing.assert_array_equal(result.kept_support(*network.links()), result.support["support_kept"])
    assert np.isnan(result.kept_support([0], [0])).all()


def test_the_seed_alone_decides_the_result(cohort, network):
    backwards = replace(
        cohort,
        values=cohort.values[::-1, ::-1].copy(),
        genes=cohort.genes[::-1],
        **{name: getattr(cohort, name)[::-1] for name in ("samples", "groups", "patients")},
    )
    turned = discover(discretize(backwards, THESIS))
    first, second = bootstrap(network, 8, seed=1, threads=1), bootstrap(turned, 8, seed=1, threads=3)
    for table in ("support", "ranks", "summary"):
        pd.testing.assert_frame_equal(getattr(first, table), getattr(second, table))
    assert not first.support.equals(bootstrap(network, 8, seed=2).support)
    assert (significance(network).shuffled == significance(turned, threads=1).shuffled).all()


@pytest.mark.parametrize(
    "change", [{}, {"direction": "separate"}, {"direction": "down"}, {"tumours_only": True}]
)
def test_the_shuffle_feels_the_reference_as_the_data_does(cohort, change):
    settings = THESIS.replace(**change)
    vertices = discover(discretize(cohort, settings)).vertex_set
    twin, used = shuffle_cohort(vertices), vertices.alterations.columns
    assert (twin.against(np.arange(60)).values == twin.cohort.values)[:, used].all()
    columns = np.r_[0, 1, 12:60]
    moved = discretize(cohort, settings, columns=columns, min_altered=0).to_frame()
    if settings.tumours_only:
        assert (
            twin.against(columns).values[:, used].sum(1) == moved.loc[list(twin.cohort.genes)].sum(axis=1)
        ).all()
    assert (twin.against(columns).values != twin.cohort.values)[:, used].any()


@pytest.mark.parametrize("preset", ["replicable", "modules"])
def test_the_shuffle_is_judged_by_the_same_rule_and_planted_modules_come_back(modular, preset):
    network = discover(modular, preset=preset)
    result = bootstrap(network, 6)
    assert result.shuffled.network.rule == network.rule
    assert len(result.shuffled.network.vertex_set) == pytest.approx(len(network.vertex_set), abs=2)
    shuffle = shuffle_cohort(network.vertex_set)
    assert (shuffle.against(np.arange(len(modular.samples))).values == shuffle.cohort.values).all()
    if preset == "modules":
        assert result.support["support_kept"].min() > 0.8


def test_the_gene_filters_do_not_thin_the_shuffle_again():
    network = discover(
        load_example(), preset="modules", protein_coding=True, subset="variable", subset_size=300
    )
    assert len(bootstrap(network, 1).shuffled.network.vertex_set) == len(network.vertex_set)


def test_shuffled_data_has_high_support_too(prad25):
    summary = bootstrap(prad25, 20).summary.set_index("measure")
    assert summary.loc["arcs: median support, built", "shuffled"] == pytest.approx(0.7, abs=0.06)


def test_partial_results_come_and_the_work_can_be_cancelled(network):
    seen = []

    def progress(step, done):
        if len(seen) >= 4:
            raise Cancelled

    with pytest.raises(Cancelled):
        bootstrap(network, 5000, on_update=seen.append, progress=progress, threads=2)
    assert [part.data.replicates + part.shuffled.replicates for part in seen[:4]] == [1, 2, 3, 4]
    assert len(seen) < 10 and seen[0].summary["measure"][0] == "replicates"


def test_memory_does_not_grow_with_the_tasks():
    options = {"step": "", "memory": 0, "scheduler": None, "progress": silent, "threads": 2}
    tracemalloc.start()
    run_tasks(lambda *given: bytearray(1_000_000), None, range(200), lambda *result: None, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


def test_a_resample_with_nothing_altered_supports_nothing():
    network = discover(discretize(Cohort.from_array([[1, 0, 0, 0], [1, 1, 0, 0]], binary=True)))
    assert 0 < bootstrap(network, 60).support["support_kept"].item() < 1


def test_a_network_without_arcs_has_no_support():
    result = bootstrap(discover(discretize(Cohort.from_array(np.eye(3), binary=True))), 2)
    assert result.support.empty and len(result.summary) > 2


@pytest.mark.parametrize("options", [{"replicates": 0}, {"replicates": 10**6}, {"seed": -1}, {"top": 0}])
def test_bad_options_are_refused(network, options):
    with pytest.raises(InputError):
        bootstrap(network, **options)
