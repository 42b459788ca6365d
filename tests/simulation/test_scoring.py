import numpy as np
import pytest

from cchains_core.cohort.alterations import discretize
from cchains_core.cohort.cohort import Cohort
from cchains_core.errors import Cancelled, InputError
from cchains_core.formats.examples import load_example
from cchains_core.method.discovery import discover
from cchains_core.simulation import comparison, rivals
from cchains_core.simulation.magnitudes import check_scales, magnitudes
from cchains_core.simulation.planted import planted_arcs, planted_cohort
from cchains_core.simulation.scenario import Scenario, Simulated, simulate
from cchains_core.simulation.scoring import gene_arcs, score, score_stages, verdicts

SMALL = Scenario("tree", genes=6, samples=200)


def graph(arcs, size=5):
    matrix = np.zeros((size, size), bool)
    for cause, effect in arcs.split():
        matrix["ABCDE".index(cause), "ABCDE".index(effect)] = True
    return matrix


def test_a_worked_score():
    truth, found = graph("AB BC CD DE"), graph("AB CB CD DC AE AC CA")
    assert score(found, truth) == pytest.approx((5, 3 / 5, 3 / 4, 6 / 9, 1.5 / 5, 1.5 / 4, 3 / 9))
    assert verdicts(found, truth, tuple("ABCDE")).to_numpy().tolist() == [
        ["A", "B", True, "right"],
        ["C", "D", False, "undirected"],
        ["C", "B", True, "reversed"],
        ["A", "E", True, "shortcut"],
        ["A", "C", False, "false"],
        ["D", "E", True, "missed"],
    ]


def test_finding_nothing_has_no_precision_and_scores_zero():
    nothing = score(graph(""), graph("AB"))
    assert np.isnan(nothing.link_precision)
    assert (nothing.link_recall, nothing.link_f1, nothing.arc_f1) == (0, 0, 0)


def test_merged_genes_share_arcs_and_are_linked_without_direction():
    cohort = Cohort.from_array([[1, 1, 0, 0], [1, 0, 0, 0], [1, 1, 0, 0]], binary=True)
    assert np.array_equal(gene_arcs(discover(discretize(cohort)).graph), graph("BA BC AC CA", 3))


def test_precision_rises_at_the_redundant_stage_of_a_guttman_scale():
    simulated = simulate(Scenario("guttman", 5, 30))
    scores = score_stages(discover(simulated.vertices), simulated.truth)
    assert scores["arc_precision"].tolist() == [0.4, 0.4, 1, 1]
    assert scores["arc_recall"].tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize(("table", "removed"), [("table-2.3", 1), ("table-2.4", 0), ("table-2.2", np.nan)])
def test_the_share_of_redundant_arcs_removed(table, removed):
    simulated = Simulated(load_example(table), graph("AB BC", 3))
    measured = magnitudes(simulated, discover(simulated.vertices))
    assert measured["redundant_removed"] == pytest.approx(removed, nan_ok=True)


def test_the_thesis_test_is_perfect_without_perturbation_and_not_with_it():
    clean, noisy = (check_scales(8, 200, noise, 3).set_index(["matrix", "case"]) for noise in (0, 0.1))
    assert (clean.loc["perturbed"] == 1).all(axis=None)
    assert (noisy.loc["perturbed"].mean() < 1).all()
    assert clean.loc["mokken"].equals(noisy.loc["mokken"])
    assert clean.loc["mokken", "scalability"].nunique() == 3


def test_pc_orients_a_collider_and_leaves_a_chain_undirected():
    rng = np.random.default_rng(0)
    a, b = rng.random((2, 2000)) < 0.4
    flip = rng.random((3, 2000)) < 0.1
    for rows, expected in [
        ([a, b, (a | b) ^ flip[0]], "AC BC"),
        ([a, a ^ flip[1], a ^ flip[1] ^ flip[2]], "AB BA BC CB"),
    ]:
        simulated = Simulated(Cohort.from_array(rows, genes="ZYX", binary=True), graph("", 3))
        assert np.array_equal(rivals.pc(simulated, 0.01), graph(expected, 3))


def test_coexpression_is_thresholded_correlation():
    simulated = simulate(SMALL)
    expected = (np.corrcoef(simulated.cohort.values) > 0.55) & ~np.eye(6, dtype=bool)
    assert expected.any()
    assert np.array_equal(rivals.coexpression(simulated, 0.55), expected)


def test_constant_data_gives_empty_graphs_to_the_rivals():
    simulated = simulate(SMALL.replace(root=0, spontaneous=0, noise=0))
    assert not rivals.pc(simulated, 0.01).any()
    assert not rivals.coexpression(simulated, 0.5).any()


def test_tuning_never_sees_the_data_that_is_judged(monkeypatch):
    seeds = []
    monkeypatch.setattr(comparison, "simulate", lambda each: seeds.append(each.seed) or simulate(each))
    table = comparison.compare(SMALL.replace(seed=10), repeats=2)
    assert seeds == [12, 13, 10, 11]
    usual = table.set_index(["method", "setting"]).loc["CChains", "usual"]
    judged = [simulate(SMALL.replace(seed=seed)) for seed in (10, 11)]
    by_hand = [score(gene_arcs(discover(each.vertices).graph), each.truth).arc_f1 for each in judged]
    assert usual["arc_f1"] == pytest.approx(np.mean(by_hand))


def test_cchains_reverses_causes_that_are_commoner_than_their_effects():
    scenario = comparison.BENCHMARKS["Tree, causes commoner than effects"].replace(genes=8)
    table = comparison.compare(scenario, 2).query("setting == 'tuned'").set_index("method")
    assert table.loc["CChains", "link_f1"] > 0.6
    assert table.loc["CChains", "arc_f1"] < 0.1 < 0.4 < table.loc["PC", "arc_f1"]


@pytest.mark.parametrize(("axis", "points"), [("threshold", 19), ("noise", 6), ("samples", 6)])
def test_a_curve_has_every_method_at_every_point(axis, points):
    table = comparison.curve(Scenario("guttman", 5, 60), axis, repeats=1)
    wide = table.pivot(index=axis, columns="method", values="arc_f1")
    assert wide.shape == (points, 3) and wide.notna().all(axis=None)
    assert wide["CChains"].iloc[0] == 1
    assert (wide["CChains"].iloc[-1] < 1) == (axis == "noise")


def test_a_comparison_can_be_cancelled_and_refuses_a_large_one():
    def cancel(step, done):
        raise Cancelled

    with pytest.raises(Cancelled):
        comparison.compare(SMALL, progress=cancel)
    with pytest.raises(InputError, match="at most 100 genes"):
        comparison.compare(Scenario(genes=101))
    with pytest.raises(InputError, match="compare on fewer genes"):
        rivals.pc(simulate(Scenario("guttman", 100)), 0.4)


def test_the_simulated_cohort_shows_every_planted_arc():
    cohort = planted_cohort()
    assert (cohort.groups.count("normal"), cohort.groups.count("tumour"), len(cohort.genes)) == (52, 499, 436)
    network = discover(discretize(cohort))
    find = network.vertex_set.find
    assert all(network.graph.has(find(arc.cause), find(arc.effect)) for arc in planted_arcs().itertuples())


def test_the_example_is_the_simulated_cohort():
    example, made = load_example("simulated"), planted_cohort()
    assert (example.genes, example.groups) == (made.genes, made.groups)
    assert np.array_equal(example.values, made.values)
