import numpy as np
import pandas as pd
import pytest
from driving import labelled, open_page, open_tab, shown_text, state

from cchains_core.analysis.second_opinion import review_genes, zero_one_table
from cchains_core.cohort.alterations import discretize
from cchains_core.cohort.cohort import Cohort
from cchains_core.constraint.design import split_design
from cchains_core.constraint.effects import effect_size
from cchains_core.constraint.model import CausalModel
from cchains_core.constraint.oracle import Oracle
from cchains_core.constraint.sampling import sample, sample_experiments, with_binary_tables
from cchains_core.constraint.study import intervene
from cchains_core.figures.graphs.causal import WRONG, draw_findings, draw_marks, model_nodes
from cchains_core.formats.causal.causal_models import example_model
from cchains_core.method.discovery import discover
from cchains_core.settings import Settings
from pages.parts.state import Upload
from tests.constraint.lab_tables import knockdown_table, lab_table

# X causes **Y**, which causes cancer. A hidden cause joins Z to Y.
GENES = with_binary_tables(CausalModel.from_edges("X->**Y** **Y**->Cancer **Y**<->Z"))


@pytest.fixture(scope="module")
def cohort():
    rows = sample(GENES, 4_000).astype(int)
    groups = np.where(rows.pop("Cancer"), "tumour", "normal").tolist()
    return Cohort.from_array(rows.T, genes=list(rows), groups=groups, binary=True)


def opened(cohort, tab="A known network"):
    return open_tab(open_page("hidden_causes", cohort, Settings(threshold=0.2)), "hidden_causes", tab)


def choose(at, key, value):
    state(at).choices[key] = value
    assert not at.run().exception
    return shown_text(at)


def frame_with(at, column):
    return next(table.value for table in at.dataframe if column in table.value)


def upload(at, key, table):
    return choose(at, f"{key}.file", Upload("lab.csv", table.to_csv(index=False).encode(), key))


def test_stepping_through_a_known_network(cohort):
    at = opened(cohort)
    assert "7 found, 0 unknown, 0 wrong" in shown_text(at)
    labelled(at.slider, "Experiments done").set_value(0).run()
    assert "Before any experiment" in shown_text(at)
    assert "unknown" in set(frame_with(at, "status").status)
    labelled(at.slider, "Experiments done").set_value(1).run()
    assert "Experiment 1: intervene on tub" in shown_text(at)
    assert "either is downstream of tub" in at.dataframe[0].value.conclusion.tolist()


def test_choosing_the_experiments(cohort):
    at = opened(cohort)
    labelled(at.toggle, "Choose them myself").set_value(True).run()
    labelled(at.toggle, "Clamp").set_value(True).run()
    assert "Best next: tub" in shown_text(at)
    assert "After 0 experiments" in shown_text(at)
    labelled(at.multiselect, "Intervene on").set_value(["bronc", "lung"]).run()
    assert "Experiment 2: intervene on lung" in shown_text(at)
    assert "bronc ↔ lung" in shown_text(at)


def test_the_thesis_invents_edges_and_samples_are_called_simulated(cohort):
    at = opened(cohort)
    labelled(at.multiselect, "Hidden nodes").set_value(["either"]).run()
    assert "9 found, 0 unknown, 2 wrong" in choose(at, "known.procedure", "literal")
    assert "The data is simulated" in choose(at, "known.evidence", "Samples")


def test_clamping_settles_alarm(cohort):
    at = opened(cohort)
    labelled(at.selectbox, "Network").set_value("ALARM").run()
    labelled(at.multiselect, "Hidden nodes").set_value(["INTUBATION", "KINKEDTUBE"]).run()
    assert "7 unknown, 0 wrong" in shown_text(at)
    assert "Only clamping can settle" in shown_text(at)
    labelled(at.toggle, "Clamp").set_value(True).run()
    assert "49 found, 0 unknown, 0 wrong" in shown_text(at)


def test_table_1_is_live(cohort):
    at = opened(cohort, "Two variables")
    assert [metric.value for metric in at.metric] == ["no", "yes", "no", "yes"]
    labelled(at.selectbox, "The truth").set_value("i").run()
    assert [metric.value for metric in at.metric] == ["yes", "yes", "no", "yes"]
    assert len(at.dataframe[0].value) == 10


def test_genes_of_the_subgraph(cohort):
    at = opened(cohort, "Your genes")
    assert "could be a hidden cause (" in shown_text(at)
    assert any(r"Perturb \*\*Y\*\* next" in message.value for message in at.success)
    assert set(frame_with(at, "open_questions").variable) == {"X", "**Y**"}
    assert labelled(at.selectbox, "Change").value != "Cancer"
    labelled(at.slider, "Genes from").set_value(1).run()
    assert "1 of the 2 vertices" in shown_text(at)


def test_the_example_table(cohort):
    at = opened(cohort, "Your table")
    edges = next(table.value for table in at.dataframe if "status" in table.value)
    assert ["A", "B", "directed", "present"] in edges.values.tolist()
    assert "simulated rows" in shown_text(at)


def test_the_effect_of_an_intervention_in_a_known_network(cohort):
    at = opened(cohort)
    labelled(at.selectbox, "Change").set_value("tub").run()
    labelled(at.selectbox, "And watch").set_value("xray").run()
    assert "Taking tub from no to yes moves the chance that xray is yes by +0.879" in shown_text(at)


def test_a_drug_is_asked_about_and_the_answer_outlasts_other_tabs(cohort):
    at = opened(cohort, "Your table")
    text = upload(at, "table", knockdown_table(0).replace({"intervention": {"": "DMSO", "MYC": "JQ1"}}))
    assert "What does each act on?" in text and "--" not in text and not at.dataframe
    labelled(at.selectbox, "JQ1").set_value("MYC").run()
    choose(at, "hidden_causes", "Two variables")
    assert "2 present, 0 unknown" in choose(at, "hidden_causes", "Your table")
    labelled(at.selectbox, "Change").set_value("MYC").run()
    labelled(at.selectbox, "And watch").set_value("CCND1").run()
    (row,) = frame_with(at, "size").itertuples()
    assert (row.experiment, row.low < 0.65 < row.high) == ("JQ1", True)


def test_your_genes_does_not_recommend_an_experiment_that_is_done(cohort):
    at = opened(cohort, "Your genes")
    upload(at, "genes", sample_experiments(GENES, 1_000, ["**Y**"], seed=1).drop(columns="Cancer"))
    choose(at, "hidden_causes", "Your table")
    text = choose(at, "hidden_causes", "Your genes")
    assert "Experiment 1: intervene on **Y**" in text
    assert "Perturb **Y**" not in text


def test_experiments_on_genes_reach_vertices_with_a_direction_and_modules():
    random = np.random.default_rng(0)
    first = np.arange(400) >= 220
    second = first | (np.arange(400) >= 130)
    logs = np.array([*[3 * first] * 5, *[-3 * second] * 5, 3 * first - 3 * (second & ~first)])
    logs = logs + random.normal(0, 0.1, (11, 400))
    genes = [*(f"A{n}" for n in range(5)), *(f"B{n}" for n in range(5)), "BOTH"]
    made = Cohort.from_array(2 ** (logs + 8), genes=genes, groups=["normal"] * 100 + ["tumour"] * 300)
    table = lab_table({("A0", "B0"): -1, ("A0", "B1"): -1}, {"A0": -3, "BOTH": -3}, 0, noise={"BOTH": 0.5})
    for preset, table_used in (("replicable", table), ("modules", table.query("intervention != 'BOTH'"))):
        network = discover(made, preset=preset)
        vertex_set = network.vertex_set
        cause, effect = (vertex_set.labels[vertex_set.find(gene)] for gene in ("A0", "B0"))
        findings = review_genes(
            network, range(len(vertex_set)), experiments=split_design(table_used)
        ).findings
        assert findings.experiments[0].variable == cause
        assert not any(name == cause or "BOTH" in name for name in findings.prospects)
        assert effect_size(findings, cause, effect)["size"].iloc[0] > 0  # more of A, and B is further down


def test_experiments_settle_the_arcs_among_genes(cohort):
    network = discover(discretize(cohort), threshold=0.2)
    vertices = range(len(network.vertex_set))
    assert set(zero_one_table(network, vertices)) == set(GENES.observed)

    def verdicts(**options):
        arcs = review_genes(network, vertices, **options).arcs
        return {frozenset(ends): verdict for *ends, verdict in arcs[["source", "target", "verdict"]].values}

    assert verdicts()[frozenset(["**Y**", "Z"])] == "could be a hidden cause"
    rows = sample_experiments(GENES, 2_000, ["Z", "X"], seed=1).drop(columns="Cancer")
    rows = rows.rename(columns={"Z": "z"}).replace({"intervention": {"Z": "z"}})  # symbols match in any case
    assert verdicts(experiments=split_design(rows))[frozenset(["**Y**", "Z"])] == "hidden cause"


def test_marks_and_mistakes_are_drawn():
    model = CausalModel.from_edges("A->B B->C B<->C")
    nodes, sound = model_nodes(model), intervene(Oracle(model))
    assert {(e.source_mark, e.target_mark) for e in draw_marks(sound.observed, nodes).edges} == {
        ("circle",) * 2
    }
    assert [(e.source, e.target, e.target_mark) for e in draw_findings(sound, nodes).edges if e.dashes] == [
        ("A", "C", "arrow")
    ]
    literal = draw_findings(intervene(Oracle(model), "literal"), nodes, truth=model.projection())
    assert [(edge.source, edge.target) for edge in literal.edges if edge.colour == WRONG] == [("A", "C")]


@pytest.mark.parametrize("name", ["Cancer", "Asia"])
def test_small_networks_stand_upright_without_overlap(name):
    model = example_model(name)
    places = pd.DataFrame({node.id: node.position for node in model_nodes(model)}, ["x", "y"]).T
    assert not places.duplicated().any()
    assert all(places.y[parent] < places.y[node] for node in model.parents for parent in model.parents[node])
