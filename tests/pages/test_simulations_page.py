import numpy as np
import pytest
from driving import labelled, open_page, open_tab, shown_text, state

from cchains_core.figures.simulation import draw_truth_and_result
from cchains_core.simulation.comparison import compare
from cchains_core.simulation.rivals import cchains
from cchains_core.simulation.scenario import MODELS, Scenario, simulate


@pytest.mark.parametrize("model", MODELS)
def test_each_model_is_scored_after_each_stage(model):
    at = open_page("simulations")
    labelled(at.selectbox, "Model").set_value(model).run()
    scores = at.dataframe[0].value
    assert len(scores) == 4 and scores["found"].is_monotonic_decreasing
    assert model != "guttman" or "True arcs recovered 100%" in shown_text(at)


def test_the_comparison_and_the_curves_show_the_core_numbers():
    at = open_page("simulations")
    labelled(at.number_input, "Genes").set_value(5).run()
    open_tab(at, "simulations", "Against other methods")
    assert np.allclose(at.dataframe[0].value["arc_f1"], compare(Scenario(genes=5))["arc_f1"])
    open_tab(at, "simulations", "Curves")
    assert at.dataframe[0].value["threshold"].nunique() == 19


def test_an_impossible_scenario_gives_a_message():
    at = open_page("simulations")
    labelled(at.number_input, "Genes").set_value(3).run()
    labelled(at.slider, "Hidden genes").set_value(4).run()
    assert "hidden genes must be a whole number from 0 to 1" in shown_text(at)


def test_the_simulated_cohort_can_be_opened():
    at = open_tab(open_page("simulations"), "simulations", "Simulated cohort")
    labelled(at.button, "Use it").click().run()
    assert "simA1" in state(at).cohort.genes and "imulated" in state(at).cohort.name


@pytest.mark.parametrize(
    "scenario", [Scenario("dag", 10), Scenario("chain"), Scenario("tree", 25, root=0.7, transmission=0.6)]
)
def test_each_gene_has_the_same_place_in_the_truth_and_in_the_result(scenario):
    simulated = simulate(scenario)
    truth, result = draw_truth_and_result(simulated, cchains(simulated, 0.3))
    places = [[(node["x"], node["y"]) for node in drawing.scene["nodes"]] for drawing in (truth, result)]
    assert np.array_equal(*places)
    assert {(e.source, e.target) for e in truth.edges} == set(map(tuple, simulated.arcs.to_numpy()))


def test_a_crowded_result_is_cut_and_says_so():
    simulated = simulate(Scenario("guttman", 30))
    _, result = draw_truth_and_result(simulated, np.triu(np.ones((30, 30), bool), 1))
    assert len(result.edges) == 200 and result.caption.startswith("200 of 435 links shown")


def test_no_method_wins_on_an_empty_matrix():
    empty = {f"simulations.{name}": 0.0 for name in ("root", "spontaneous", "noise")}
    at = open_page("simulations", choices=empty | {"simulations": "Against other methods"})
    assert shown_text(at).count("no method finds a true one") == 2
    assert not at.dataframe[0].value["found"].any()
