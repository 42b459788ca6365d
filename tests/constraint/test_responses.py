import numpy as np
import pandas as pd
import pytest
import scipy

from cchains_core.constraint.model import CausalModel
from cchains_core.constraint.oracle import Oracle
from cchains_core.constraint.statistics import FisherZ, GSquared
from cchains_core.constraint.study import intervene
from tests.constraint.lab_tables import KNOCKDOWN, knockdown_table, lab_table, random_slopes, unaccounted


def present(findings):
    return sorted(map(str, findings.having("present")))


def test_a_knockdown_finds_the_arc_that_the_controls_hide():
    runs = [present(intervene(knockdown_table(seed))) for seed in range(100)]
    assert sum("MYC → CCND1" in run for run in runs) >= 95
    assert sum(run == ["CCND1 → E2F1", "MYC → CCND1"] for run in runs) >= 90


@pytest.mark.parametrize(
    ("slopes", "expected"),
    [
        (KNOCKDOWN | {("MYC", "E2F1"): 2}, ["CCND1 → E2F1", "MYC → CCND1", "MYC → E2F1"]),
        ({("L", "MYC"): 1, ("L", "CCND1"): 1}, ["CCND1 ↔ MYC"]),
        ({("CCND1", "E2F1"): 0.8}, ["CCND1 → E2F1"]),
    ],
    ids=["a second route", "a hidden cause", "no effect"],
)
def test_other_truths_of_the_knockdown_design(slopes, expected):
    assert sum(present(intervene(knockdown_table(seed, slopes))) == expected for seed in range(20)) >= 17


def test_whatever_responds_is_downstream_or_in_conflict():
    for seed in range(25):
        table = lab_table(
            random_slopes(seed),
            dict.fromkeys(["X0", "X2", "X5"], -2),
            seed,
            noise=dict.fromkeys(["X0", "X2", "X5"], 0.2),
        )
        assert unaccounted(intervene(table)) == []


def test_two_variables_that_follow_each_other_closely_both_stay_downstream():
    table = lab_table(KNOCKDOWN, {"MYC": -4}, 0, noise={"MYC": 0.15, "E2F1": 0.02})
    findings = intervene(table)
    assert (unaccounted(findings), findings.conflicts) == ([], {})


def test_chance_responses_among_many_variables_seldom_add_an_edge():
    noise = {f"G{number}": 1 for number in range(40)}
    findings = intervene(lab_table({}, dict.fromkeys(list(noise)[:20], -3), 0, noise=noise))
    assert sum(edge.kind == "directed" for edge in findings.having("present")) <= 2
    assert unaccounted(findings) == []


def test_a_shift_of_the_whole_batch_is_pointed_out():
    table = lab_table({}, {"G0": -3}, 0, noise={f"G{number}": 0.5 for number in range(9)})
    table.iloc[60:, :9] += 2
    assert any("another batch" in note for note in intervene(table).notes)


def test_feedback_is_shown_as_a_conflict():
    table = lab_table({("A", "B"): 1}, {"A": -3, "B": -3}, 0)
    table.loc[table.intervention == "B", "A"] -= 1
    assert "each responds to the other" in intervene(table).conflicts["A", "B"]


def test_the_rows_of_experiments_are_evidence_for_other_edges():
    table = lab_table({("B", "C"): 0.3}, {"A": -3}, 0, noise={"A": 1}, controls=8, treated=400)
    findings = intervene(table)
    assert findings.observed.to_frame().empty
    assert {frozenset(edge[:2]) for edge in findings.statuses()} == {frozenset("BC")}


def test_groups_with_different_means_make_no_edge():
    a, b = np.random.default_rng(0).normal(size=(2, 2, 200))
    assert FisherZ(a, b + 5).p_values(np.array([[0, 1]])) > 0.01


def test_a_knockout_that_is_constant_in_the_controls_is_read():
    knocked = np.arange(200) >= 100
    effect = np.random.default_rng(0).random(200) < 0.2 + 0.6 * knocked
    table = pd.DataFrame({"APC": knocked, "MYC": effect, "condition": np.where(knocked, "APC_KO", "WT")})
    assert present(intervene(table)) == ["APC → MYC"]


def test_a_push_too_weak_to_show_an_effect_does_not_rule_it_out():
    tables = [lab_table({("A", "B"): 0.25}, {"A": -0.4}, seed, controls=300) for seed in range(20)]
    runs = [intervene(table, forbid=["B"]) for table in tables]
    assert sum(("A", "B", "directed") in run.statuses() for run in runs) >= 19
    assert any("too weak" in run.advice for run in runs)


def test_a_knockdown_that_did_not_take_is_to_be_repeated():
    findings = intervene(knockdown_table(0, myc_shift=0))
    assert [experiment.variable for experiment in findings.experiments] == ["CCND1"]
    assert findings.advice == "Repeat the experiment on MYC, which did not take."
    assert findings.tables()["next"].action.tolist() == ["repeat"]


def test_a_double_perturbation_gives_directions():
    table = lab_table(
        {("A", "B"): 1, ("B", "C"): 1, ("D", "E"): 1}, {"A+D": -3}, 0, controls=200, treated=100
    )
    findings = intervene(table)
    assert present(findings) == ["A → B", "B → C", "D → E"]
    assert [experiment.variable for experiment in findings.experiments] == ["A+D"]


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({}, "Only clamping can settle what is left: to test A → C, perturb A with B held fixed."),
        ({"clamp": True}, "No edge is left unknown."),
        ({"forbid": ["B"]}, "What is left needs an experiment on a variable that is ruled out (B)."),
        ({"pairs": [("A", "B")]}, "The pairs of interest are settled."),
        ({"choose": []}, "Perturb A next: it has the most open questions."),
    ],
)
def test_advice(options, advice):
    assert intervene(Oracle(CausalModel.from_edges("A->B B->C B<->C")), **options).advice == advice


def test_with_nothing_chosen_nothing_is_clamped_and_step_0_has_no_later_result():
    oracle = Oracle(CausalModel.from_edges("A->B B->C B<->C"))
    assert intervene(oracle, choose=[], clamp=True).experiments == ()
    tables = intervene(oracle).tables(0)
    assert set(tables["edges"].status) == {"unknown"}
    assert tables["experiments"].empty and tables["tests"].empty


def test_cannot_tell_does_not_depend_on_what_scipy_makes_of_nan(monkeypatch):
    real = scipy.special.chdtrc
    monkeypatch.setattr(scipy.special, "chdtrc", lambda v, x: np.where(x == 0, 1, real(v, x)))  # as in 1.14
    assert np.isnan(GSquared(np.array([[0, 1] * 50, [0] * 100])).p_values(np.array([[0, 1]])))


@pytest.mark.parametrize(
    ("name", "arcs", "advice"),
    [
        ("knock", "CCND1 → E2F1, MYC → CCND1", "No edge is left unknown"),
        ("failed", "CCND1 ↔ MYC, ERK → MYC, KRAS → MEK, MEK → ERK", "Repeat the experiment on TP53 or p21"),
        ("double", "ERK → MYC, KRAS → MEK, MEK → ERK", "Perturb"),
        ("bin_ko", "APC → KRAS, KRAS → TP53", "No edge is left unknown"),
        ("si", "ERK → MYC, KRAS → MEK, MEK → ERK, TP53 → p21", "Perturb CCND1"),
        ("wt", "ERK → MYC, KRAS → MEK, MEK → ERK, TP53 → p21", "Perturb CCND1"),
    ],
)
def test_laboratory_files(shared, name, arcs, advice):
    findings = intervene(pd.read_csv(shared / f"faults/experiments/{name}.csv"))
    assert ", ".join(present(findings)) == arcs
    assert findings.advice.startswith(advice)
