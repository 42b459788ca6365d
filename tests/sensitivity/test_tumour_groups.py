from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cchains_core import Cohort, InputError, compare, discover
from cchains_core.sensitivity.resampling.grouping import random_split
from cchains_core.sensitivity.resampling.tumour_groups import compare_groups


@pytest.fixture(scope="module")
def staged():
    """Ten pairs of a cause and its effect. In late tumours five come apart, and gene 20 is commoner."""
    random, late = np.random.default_rng(0), np.arange(400) >= 200
    rows = random.random((21, 400)) < 0.25
    rows[1::2] |= rows[:20:2] & ~(late & (np.arange(10) < 5)[:, None])
    rows[20] |= late & (random.random(400) < 0.4)
    cohort = Cohort.from_array(rows, binary=True)
    return discover(cohort, preset="replicable", threshold=0.15), pd.Series(
        1 + late, cohort.samples, name="stage"
    )


def test_what_was_planted_differs_beyond_random_groups(staged):
    network, stage = staged
    result = compare_groups(network, stage)
    assert result.names == ("stage 1", "stage 2") and result.sizes == (200, 200)
    cohort = network.alterations.cohort
    own = [discover(cohort.select(samples=stage == value), network.settings) for value in (1, 2)]
    found, table = compare(*own), result.table.set_index("measure")
    assert table["value"].tolist() == [10, 5, 1 - found.shared / (len(found.changes()) + found.shared)]
    assert set(result.arcs.query("q <= 0.05")["cause"]) == {"0", "2", "4", "6", "8"}
    assert result.arcs.query("q <= 0.05")["H_first"].eq(1).all()
    assert "20" in set(result.vertices.query("q <= 0.05")["vertex"]) <= {"1", "3", "5", "7", "9", "20"}


def test_groups_that_mean_nothing_seldom_differ(network):
    samples = network.alterations.cohort.samples
    labels = [pd.Series(np.random.default_rng(seed).random(60), samples) for seed in range(8)]
    results = [compare_groups(network, by, splits=9) for by in labels]
    assert all(result.table["value"].iloc[-1] > 0.5 for result in results)
    assert np.mean([result.table["p"].iloc[-1] for result in results]) > 0.3
    assert (
        sum((result.vertices["q"] <= 0.05).any() or (result.arcs["q"] <= 0.05).any() for result in results)
        <= 1
    )


@pytest.mark.parametrize(
    ("values", "options", "names", "sizes"),
    [
        ([6, 7, 7, 9], {}, ("value ≤ 7", "value > 7"), (300, 100)),
        ([6, 7, 9, 9, 9], {}, ("value ≤ 7", "value > 7"), (160, 240)),
        ([6, 7, 7, 9], {"cut": 6.5}, ("value ≤ 6.5", "value > 6.5"), (100, 300)),
        ([6, 7, None, 9], {"first": ["6"], "second": 9}, ("value 6", "value 9"), (100, 100)),
        (["T2", "T3", "T4", None], {"first": "T2"}, ("value T2", "value T3/T4"), (100, 200)),
    ],
)
def test_groups_are_made_from_numbers_and_from_texts(staged, values, options, names, sizes):
    by = dict(zip(staged[1].index, values * 100, strict=False))
    result = compare_groups(staged[0], by, **options, splits=1)
    assert (result.names, result.sizes) == (names, sizes)


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ("abc", {}, "Say which values"),
        ("a", {}, "makes no groups"),
        ("ab", {"first": "c"}, "No tumour has value 'c'"),
        ("ab", {"first": "a", "second": "a"}, "both groups"),
        ("ab", {"cut": 1}, "variable of numbers"),
        ("a" * 99 + "b", {}, "at least 5 tumours, and value b has 4"),
        ("ab", {"splits": 0}, "splits"),
    ],
)
def test_groups_that_cannot_be_compared_are_refused(staged, values, options, message):
    with pytest.raises(InputError, match=message):
        compare_groups(staged[0], dict(zip(staged[1].index, values * 400, strict=False)), **options)


def test_a_patients_tumours_stay_together_in_a_random_split(cohort):
    paired = replace(cohort, patients=tuple(f"P{sample // 2}" for sample in range(60)))
    first, second = random_split(paired, (np.arange(12, 22), np.arange(22, 60)), np.random.default_rng(0))
    assert len(first) == 10 and first.max() > 21 and set(first // 2).isdisjoint(second // 2)
