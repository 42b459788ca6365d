import numpy as np
import pandas as pd
import pytest
from driving import labelled, open_page, open_tab, shown_text, state

from cchains_core.analysis.second_opinion import gene_table, review_genes
from cchains_core.cohort.alterations import discretize
from cchains_core.cohort.cohort import Cohort
from cchains_core.constraint.design import split_design
from cchains_core.constraint.model import CausalModel
from cchains_core.constraint.oracle import Oracle
from cchains_core.constraint.sampling import sample, sample_experiments, with_binary_tables
from cchains_core.constraint.study import intervene
from cchains_core.figures.graphs.causal import WRONG, draw_findings, draw_marks, model_nodes
from cchains_core.formats.causal.causal_models import example_model
from cchains_core.method.discovery import discover
from cchains_core.settings import Settings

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


def test_stepping_through_a_known_network(cohort):
    at = opened(cohort)
    assert "7 found, 0 unknown, 0 wrong" in shown_text(at)
    labelled(at.slider, "Experiments done").set_value(0).run()
    assert "Before any experiment" in shown_text(at)
    labelled(at.slider, "Experiments done").set_value(1).run()
    assert "Experiment 1: intervene on tub" in shown_text(at)
    assert "either is downstream of tub" in at.dataframe[0].value.conclusion.tolist()


def test_choosing_the_experiments(cohort):
    at = opened(cohort)
    labelled(at.toggle, "Choose them myself").set_value(True).run()
    assert "Best next: tub" in shown_text(at)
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
    assert "may have a hidden cause" in shown_text(at)
    assert any(r"Perturb **\*\*Y\*\*** next" in message.value for message in at.success)
    assert set(at.dataframe[2].value.variable) == {"X", "**Y**"}
    labelled(at.slider, "Genes from").set_value(1).run()
    assert "1 of the 2 vertices" in shown_text(at)


def test_the_example_table(cohort):
    at = opened(cohort, "Your table")
    edges = next(table.value for table in at.dataframe if "status" in table.value)
    assert ["A", "B", "directed", "present"] in edges.values.tolist()
    assert "simulated rows" in shown_text(at)


def test_experiments_settle_the_arcs_among_genes(cohort):
    network = discover(discretize(cohort), threshold=0.2)
    vertices = range(len(network.vertex_set))
    assert set(gene_table(network, vertices)) == set(GENES.observed)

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
