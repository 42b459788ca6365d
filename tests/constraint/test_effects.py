from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from cchains_core.constraint.effects import adjustment_set, effect_size
from cchains_core.constraint.estimators import stratified_difference
from cchains_core.constraint.model import CausalModel
from cchains_core.constraint.oracle import Oracle
from cchains_core.constraint.sampling import Simulation, sample, sample_experiments, with_binary_tables
from cchains_core.constraint.study import intervene
from cchains_core.errors import InputError
from tests.constraint.known_graphs import dag_of, named_model, random_models
from tests.constraint.lab_tables import knockdown_table, lab_table

CONFOUNDED = {("A", "X"): 1, ("W", "X"): 1, ("W", "Y"): 1, ("X", "Y"): 0.5}


@pytest.mark.parametrize(
    ("make", "ends", "truth", "how"),
    [
        (knockdown_table, ("MYC", "E2F1"), 0.65 * 0.8, ("experiment", "")),
        (
            lambda seed: lab_table(CONFOUNDED, {"A": -2}, seed, controls=300, treated=200),
            "XY",
            0.5,
            ("adjustment", "W"),
        ),
    ],
    ids=["experiment", "adjustment"],
)
def test_intervals_cover_the_true_effect(make, ends, truth, how):
    found = pd.concat(effect_size(intervene(make(seed)), *ends) for seed in range(100)).dropna(subset="low")
    assert len(found) >= 85
    assert ((found.method == how[0]) & (found.adjusted_for == how[1])).mean() >= 0.95
    assert found["size"].median() == pytest.approx(truth, abs=0.02)
    assert 0.89 <= ((found.low <= truth) & (truth <= found.high)).mean() < 1


def test_an_experiment_gives_its_own_shift_too():
    table = knockdown_table(0)
    means = table.groupby("intervention").mean()
    row = effect_size(intervene(table), "MYC", "CCND1").iloc[0]
    assert [row.cause_shift, row.effect_shift] == pytest.approx(
        (means.loc["MYC"] - means.loc[""])[["MYC", "CCND1"]].tolist()
    )
    assert row.effect_shift_low < 0.65 * -4 < row.effect_shift_high


def test_what_cannot_be_known_names_the_experiment():
    findings = intervene(lab_table({("L", "X"): 1, ("L", "Y"): 1}, {}, 0))
    row = effect_size(findings, "X", "Y").iloc[0]
    assert row.method == "unknown" and np.isnan(row["size"])
    assert row.sentence.endswith("An experiment that perturbs X and measures Y would tell.")
    assert effect_size(intervene(knockdown_table(0)), "E2F1", "CCND1").method[0] == "no path"


def test_a_link_that_the_graph_has_lost_is_not_taken_for_an_effect():
    copies = {("L", name): 1 for name in "ABCDEF"}
    findings = intervene(lab_table(copies, {}, 0, noise={"L": 2}, controls=25))
    found = pd.concat(effect_size(findings, *ends) for ends in permutations("ABCDEF", 2))
    assert found.sentence.str.contains("they go together, yet").any()
    assert not (found.low > 0).any()


def test_every_adjustment_set_is_valid_in_the_true_network():
    adjusted = 0
    for model in random_models(each=6, seed=9):
        findings, dag = intervene(Oracle(model), forbid=model.observed[::2]), dag_of(model)
        for x, y in permutations(range(len(model.observed)), 2):
            cause, effect = model.observed[x], model.observed[y]
            fixed, reaches = adjustment_set(findings, x, y)
            assert reaches or not nx.has_path(dag, cause, effect)
            if fixed is not None:
                names = set(findings.source.named(fixed))
                back_doors = nx.restricted_view(dag, [], list(dag.out_edges(cause)))
                assert nx.is_d_separator(back_doors, cause, effect, names)
                assert not names & nx.descendants(dag, cause)
                adjusted += bool(names) and reaches
    assert adjusted > 50


def test_exact_effects_agree_with_a_clamp():
    model = named_model("ALARM")
    rows = sample(model, 100_000, clamp=["LVFAILURE"])
    seen = pd.crosstab(rows.LVFAILURE, rows.BP, normalize="index")
    np.testing.assert_allclose(model.chances_after("LVFAILURE", "BP"), seen, atol=0.01)


def test_effects_in_a_simulated_network_are_near_the_truth():
    findings = intervene(Simulation(named_model("Asia"), 50_000, alpha=1e-3), forbid=["bronc"])
    found = pd.concat(effect_size(findings, cause, "dysp") for cause in ("smoke", "bronc"))
    assert found.method.tolist() == ["experiment", "adjustment"]
    assert found["size"].tolist() == pytest.approx(found.true_size.tolist(), abs=0.015)


def test_an_experiment_in_a_table_of_0s_and_1s():
    model = with_binary_tables(CausalModel.from_edges("A->B A<->B"))
    row = effect_size(intervene(sample_experiments(model, 20_000, ["A"])), "A", "B").iloc[0]
    assert (row.change, row.outcome) == ("from 0 to 1", "the chance that B is 1")
    assert row.low < 0.4 < row.high < row.low + 0.06


def test_a_stratum_without_a_comparison_widens_the_interval():
    stratum, cause = np.repeat([0, 1], 500), np.resize([False, True], 1_000)
    cause &= stratum == 0
    _, low, high = stratified_difference(~cause, cause, cause, stratum[None])
    assert low <= 0.5 and high == 1


@pytest.mark.parametrize(
    ("ends", "message"), [("AA", "two different"), ("AZ", "no variable 'Z'"), ("AB", "no probabilities")]
)
def test_bad_questions(ends, message):
    with pytest.raises(InputError, match=message):
        effect_size(intervene(Oracle(CausalModel.from_edges("A->B"))), *ends)
