import numpy as np
import pytest
from driving import labelled, open_page, shown_text, state

from cchains_core.cohort.alterations import discretize
from cchains_core.cohort.cohort import Cohort
from cchains_core.figures.teaching import draw_run, draw_step
from cchains_core.method.discovery import discover
from cchains_core.method.replay import replay
from cchains_core.settings import METRICS, Settings
from cchains_core.simulation.cases import LETTERS, run_matrix
from cchains_core.simulation.narration import narrate
from pages.parts.playground.board import STARTS


def solid_arcs(drawing):
    edges = [edge for edge in drawing.edges if not edge.dashes]
    return {(e.source, e.target) for e in edges} | {
        (e.target, e.source) for e in edges if e.target_mark != "arrow"
    }


def test_the_last_step_equals_discover_on_random_matrices():
    rng, outcomes = np.random.default_rng(0), set()
    for case in range(100):
        n_genes, n_samples = rng.integers(2, 9), rng.integers(4, 25)
        matrix = rng.random(n_samples) + rng.normal(0, 0.2, (n_genes, n_samples)) > rng.uniform(
            0.3, 0.8, (n_genes, 1)
        )
        genes, settings = (
            LETTERS[:n_genes],
            Settings(metric=METRICS[case % 4], threshold=rng.choice([0.1, 0.3, 0.5])),
        )
        expected = set(
            discover(discretize(Cohort.from_array(matrix, genes=genes, binary=True), settings))
            .to_networkx()
            .edges
        )

        network = run_matrix(matrix, genes, settings)
        steps = replay(network)
        for step in steps:
            story = narrate(step)
            assert story.reason and story.third not in (step.cause, step.effect)
            outcomes.add((step.stage, step.outcome))
        for drawing in [draw_step(network, step) for step in (*steps[-1:], None)] + [draw_run(network)]:
            assert solid_arcs(drawing) == expected
    assert {("spurious", "removed"), ("redundant", "removed"), ("robustness", "oriented")} <= outcomes


def test_stepping_forward_and_back():
    at = open_page("playground")
    labelled(at.selectbox, "Start from").set_value("Thesis table 2.3").run()
    assert "Final graph:** i → j, j → k." in shown_text(at)
    for button, verdict in [
        ("First", "Build: i → j is built"),
        ("Forward", "Build: i → k is built"),
        ("Next removal", "Redundant: i → k is removed.** The path i → j → k meets Mokken's inequalities"),
        ("Back", "Spurious: j → k stays"),
        ("Finish", "Final graph"),
    ]:
        labelled(at.button, button).click().run()
        assert verdict in shown_text(at) and not at.exception


def test_every_step_of_the_first_matrix_is_drawn_and_explained():
    at, verdicts = open_page("playground"), []
    labelled(at.button, "First").click().run()
    while not labelled(at.button, "Forward").disabled:
        verdicts.append(shown_text(at))
        assert not labelled(at.button, "Forward").click().run().exception
    assert len(set(verdicts)) == len(verdicts) > 15
    assert all(
        f"**{stage}:" in "".join(verdicts) for stage in ("Build", "Spurious", "Redundant", "Robustness")
    )


def test_the_sidebar_threshold_applies():
    at = open_page("playground", settings=Settings(threshold=0.52))
    labelled(at.selectbox, "Start from").set_value("Thesis table 2.2").run()
    assert "Final graph:** j → k." in shown_text(at)


def test_resizing_clearing_and_resetting():
    at = open_page("playground")
    start = state(at).choices["playground.board"].matrix
    labelled(at.number_input, "Genes").set_value(7).run()
    labelled(at.number_input, "Samples").set_value(12).run()
    board = state(at).choices["playground.board"]
    assert board.genes == list("ABCDEFG")
    assert np.array_equal(board.matrix[:5], start[:, :12]) and not board.matrix[5:].any()
    labelled(at.button, "Shuffle").click().run()
    assert board.matrix.sum(axis=1)[:5].tolist() == start[:, :12].sum(axis=1).tolist()
    assert "no arcs" in shown_text(labelled(at.button, "Clear").click().run())
    labelled(at.button, "Reset").click().run()
    assert np.array_equal(board.matrix, start) and labelled(at.number_input, "Genes").value == 5


@pytest.mark.parametrize("start", STARTS)
def test_every_start_can_be_drawn(start):
    cohort = STARTS[start]()
    network = run_matrix(cohort.values, cohort.genes)
    assert len(draw_step(network, None).scene["edges"]) == len(network.arcs) > 0
