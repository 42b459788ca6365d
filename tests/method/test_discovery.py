from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from random_matrices import network_of, random_case

from cchains_core import Cancelled, Cohort, InputError, discover, discretize
from cchains_core.method.metrics import Rule

TIE = {"A": [1, 1, 1, 0, 0, 0, 0, 0, 0], "B": [1, 1, 0, 1, 0, 0, 0, 0, 0]}  # H, r and pc2 are exactly 1/2


@pytest.mark.parametrize("metric", ["H", "r", "pc2"])
def test_a_value_at_the_threshold_does_not_hold(metric):
    edges = [
        network_of(TIE, metric=metric, threshold=threshold).graph.n_undirected
        for threshold in (np.nextafter(0.5, 0), 0.5, np.nextafter(0.5, 1))
    ]
    assert edges == [1, 0, 0]


def test_the_threshold_is_the_decimal_and_not_its_binary_neighbour():
    assert Rule("pc1", 0.3).table(10, 5, 5, 4).value == 0.3
    assert not Rule("pc1", 0.3).table(10, 5, 5, 4).holds  # the float 0.3 is a little under 3/10
    assert Rule("pc1", 1e-300).table(10, 5, 5, 3).holds


def test_pearson_does_not_overflow_at_the_sample_limit():
    samples = np.arange(20_000)
    rows = {"A": samples < 10_000, "B": (samples >= 2_500) & (samples < 12_500)}
    edges = [network_of(rows, metric="r", threshold=t).graph.n_undirected for t in (0.4999999999999, 0.5)]
    assert edges == [1, 0]


def test_an_undirected_edge_is_one_row_and_two_networkx_arcs():
    network = network_of(TIE, threshold=0.4)
    assert network.arcs.to_numpy().tolist() == [["A", "B", False, 0.5, 3, 3, 2]]
    assert set(network.to_networkx().edges) == {("A", "B"), ("B", "A")}


def test_a_merged_vertex_is_named_by_its_smallest_id():
    rows = np.eye(12, dtype=int)
    rows[10] = rows[2]
    numbered = discover(discretize(Cohort.from_array(rows, binary=True))).vertices
    assert numbered.query("genes == 2")[["vertex", "members"]].to_numpy().tolist() == [["2", "2;10"]]
    assert network_of({"b": [1, 0], "Z": [1, 0], "é": [1, 0]}).vertices["members"].tolist() == ["Z;b;é"]


def test_progress_rises_within_each_stage_and_can_cancel():
    rows, told = random_case(8)[0], []
    network_of(rows, progress=lambda step, done: told.append((step, done)))
    for stage in ("build", "spurious", "redundant"):
        shares = [done for step, done in told if step == stage]
        assert shares == sorted(shares)
        assert shares[-1] == 1

    def cancel(step, done):
        if step == "spurious":
            raise Cancelled

    finished = []
    with pytest.raises(Cancelled):
        network_of(rows, progress=cancel, on_stage=lambda stage, graph: finished.append(stage))
    assert finished == ["build"]


def test_a_run_that_would_not_fit_in_memory_is_refused(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=100))
    with pytest.raises(InputError, match="GB of memory"):
        network_of(TIE)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": 1}, "below 1"),
        ({"threshold": float("nan")}, "below 1"),
        ({"metric": "h"}, "one of H, r"),
        ({"skip": ["build"]}, "stage to skip"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(InputError, match=message):
        network_of(TIE, **options)
