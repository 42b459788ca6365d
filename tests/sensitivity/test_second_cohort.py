from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cchains_core import Cohort, InputError, discover
from cchains_core.sensitivity.null_models.noise import noise
from cchains_core.sensitivity.replication.second_cohort import replicate_in


@pytest.fixture(scope="module")
def halves(modular):
    """A network of the even samples, and the odd ones in other units, order and ids, less some genes."""
    ours = modular.select(samples=modular.samples[::2])
    table = 1000 * modular.select(samples=modular.samples[1::2]).to_frame().iloc[:1:-1]
    probes = [f"probe{number}" for number in range(len(table))]
    other = Cohort.from_array(table, genes=probes, symbols=list(table.index), groups=modular.groups[1::2])
    return ours, other


def test_planted_modules_arcs_genes_and_the_panel_hold_beyond_chance(halves):
    result = replicate_in(discover(halves[0], preset="modules"), halves[1], top=10)
    table = result.table.set_index("measure")
    for measure in ("arcs", "cancer_arcs", "modules", "genes"):
        assert table["value"][measure] == 1 and table["chance"][measure] < 0.3
    assert table["value"]["genes_matched"] == 58 and table["value"]["modules_tested"] == 3
    assert result.modules[["genes", "genes_there"]].to_numpy().tolist() == [[12, 10], [10, 10], [8, 8]]
    scores = table.loc[["panel_sensitivity", "panel_specificity"]].sum()
    assert scores["value"] > 1.7 and scores["chance"] == pytest.approx(1, abs=0.1)
    assert "2 arcs between modules, 2 can be tested" in result.sentence


def test_each_arc_has_its_metric_there_or_the_reason_why_not(halves):
    ours, other = halves
    result = replicate_in(discover(ours), other)
    arcs = result.arcs.query("effect != 'Cancer'")
    lacking = arcs[["cause", "effect"]].isin(["G00:up", "G01:up"]).any(axis=1)
    assert lacking.any() and (arcs["status"].eq("not measured") == lacking).all()
    up = pd.DataFrame(other.values[:, 30:] > 64_000, [f"{symbol}:up" for symbol in other.symbols])
    for arc in arcs[~lacking].itertuples():
        a, b = up.loc[arc.cause], up.loc[arc.effect]
        assert arc.H_there == pytest.approx(1 - (a & ~b).mean() / (a.mean() * (1 - b.mean())))
        assert (arc.status == "holds") == (arc.H_there > 0.5 and a.sum() <= b.sum())
    assert len(result.modules) == 3


def test_nothing_that_links_genes_holds_in_noise(halves):
    ours, other = halves
    dealt = noise(other, np.arange(270), np.random.default_rng(0))
    table = replicate_in(discover(ours), dealt).table.set_index("measure")["value"]
    assert table["arcs"] < 0.05 and table["modules"] == 0 and table["arcs_tested"] > 10


def test_one_row_of_the_second_cohort_never_stands_for_both_ends_of_an_arc():
    ours = Cohort.from_array(
        [[1, 0, 0, 0], [1, 1, 0, 0]], genes=["p1", "p2"], symbols=["HBB", "HBB"], binary=True
    )
    result = replicate_in(
        discover(ours), Cohort.from_array([[1, 1, 0, 0]], genes=["ENSG00000244734.3"], binary=True)
    )
    assert result.arcs["status"].tolist() == ["not measured"] and "none can be tested" in result.sentence
    assert result.panel.empty and "No panel" in result.why_no_panel


def test_a_cohort_that_cannot_be_used_is_refused_with_the_reason(halves):
    network, other = discover(halves[0]), halves[1]
    for unusable, message in (
        (replace(other, symbols=("",) * 58), "share no gene"),
        (replace(other, groups=("tumour",) * 270), "In the second cohort: There are no normal"),
        (Cohort.from_array(other.values), "no names"),
        (network, "must be a Cohort"),
    ):
        with pytest.raises(InputError, match=message):
            replicate_in(network, unusable)
