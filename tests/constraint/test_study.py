import numpy as np
import pandas as pd
import pytest

from cchains_core.analysis.second_opinion import review_arcs
from cchains_core.constraint.model import CausalModel
from cchains_core.constraint.oracle import Oracle
from cchains_core.constraint.search import observe
from cchains_core.constraint.study import intervene
from cchains_core.errors import InputError
from tests.constraint.identifiability import census, unknowns_are_undecidable
from tests.constraint.known_graphs import (
    NAMED,
    all_projections,
    false_statements,
    model_of,
    named_model,
    random_models,
    suite,
)


def oracle_of(edges):
    return Oracle(CausalModel.from_edges(edges))


def texts(edges):
    return ", ".join(sorted(map(str, edges)))


@pytest.mark.parametrize(
    ("edges", "invented", "unknown"),
    [
        ("A->B A->C B->C", "B ↔ C", ""),
        ("A->B C->B A<->C", "A ↔ B, B ↔ C", ""),
        ("A->B B->C A<->C", "A → C, B ↔ C", "A → C"),
        ("A->B B->C B<->C", "A → C", "A → C"),
        ("A->B A<->B A<->C", "B ↔ C", "B ↔ C"),
    ],
)
def test_counterexamples_to_the_thesis(edges, invented, unknown):
    oracle, truth = oracle_of(edges), CausalModel.from_edges(edges).projection()
    assert texts(intervene(oracle, "literal").having("present") - truth) == invented
    sound = intervene(oracle)
    assert (sound.having("present"), texts(sound.having("unknown"))) == (truth, unknown)
    assert intervene(oracle, clamp=True).statuses() == dict.fromkeys(truth, "present")


@pytest.mark.parametrize(("names", "graphs", "exact"), [("AB", 6, 6), ("ABC", 200, 116)])
def test_literal_is_exact_only_on_pairs(names, graphs, exact):
    truths = all_projections(len(names))
    found = [intervene(Oracle(model_of(edges, names)), "literal").having("present") for edges in truths]
    assert all(edges >= truth for edges, truth in zip(found, truths, strict=True))
    assert (len(truths), sum(edges == truth for edges, truth in zip(found, truths, strict=True))) == (
        graphs,
        exact,
    )


def test_two_thousand_random_graphs():
    table = suite()
    assert (table["sound false statements"] == 0).all()
    assert (table["literal omitted edges"] == 0).all()
    assert (table["clamp exact"] == 1).all()
    assert table["soft exact"][0] == 1
    overall = table.loc["all"]
    shares = overall[["literal exact", "soft exact", "soft confirmed"]]
    assert shares.tolist() == pytest.approx([0.252, 0.407, 0.83], abs=0.05)
    counts = overall[["literal experiments", "random experiments", "sound experiments"]]
    assert counts.tolist() == pytest.approx([4.92, 3.90, 3.69], abs=0.1)


# True edges, the literal procedure's false ones, and the sound one's unknown edges and experiments.
NAMED_FIGURES = [
    (4, 0, 0, 2), (5, 0, 0, 4), (8, 1, 0, 3), (9, 2, 0, 5), (17, 10, 0, 7), (25, 9, 0, 4), (52, 26, 0, 4),
    (46, 0, 0, 14), (49, 2, 7, 16),
]  # fmt: skip


@pytest.mark.parametrize(("network", "expected"), list(zip(NAMED, NAMED_FIGURES, strict=True)))
def test_named_networks(network, expected):
    model = named_model(network[0]).hide(network[1])
    oracle, truth = Oracle(model), model.projection()
    sound, invented = intervene(oracle), intervene(oracle, "literal").having("present") - truth
    assert (len(truth), len(invented), len(sound.having("unknown")), len(sound.experiments)) == expected
    assert intervene(oracle, clamp=True).statuses() == dict.fromkeys(truth, "present")


def test_limited_experiments_stay_sound_and_lose_nothing():
    random = np.random.default_rng(6)
    for model in random_models(each=25, seed=6):
        oracle, truth = Oracle(model), model.projection()
        names = random.permutation(model.observed).tolist()
        allowed, forbidden = names[: len(names) // 2], names[len(names) // 2 :]
        half, clamped = (intervene(oracle, forbid=forbidden, clamp=clamp) for clamp in (False, True))
        assert false_statements(half, truth) == false_statements(clamped, truth) == 0
        assert not any({done.variable, *done.clamped} & set(forbidden) for done in clamped.experiments)
        assert half.statuses() == intervene(oracle, choose=allowed).statuses()

        full, one = intervene(oracle), intervene(oracle, pairs=[(names[0], names[-1])])
        assert full.statuses() == intervene(oracle, choose=names).statuses()
        edges = [edge for edge in full.decisions if set(edge[:2]) == {names[0], names[-1]}]
        assert [one.statuses().get(edge) for edge in edges] == [full.statuses().get(edge) for edge in edges]


def test_hidden_nodes_with_parents_of_their_own():
    for model in random_models(each=15, seed=7):
        model = model.hide("AB" if len(model.observed) > 5 else "A")
        assert intervene(Oracle(model), clamp=True).statuses() == dict.fromkeys(model.projection(), "present")


def test_unknown_means_that_no_soft_intervention_can_tell():
    assert census(3)["sound procedure says all that soft interventions can"] == 200
    checked = [unknowns_are_undecidable(model) for model in random_models(each=5, seed=8)]
    assert False not in checked
    assert checked.count(True) > 90


def test_clamping_tells_an_arc_from_an_inducing_path():
    edges = "A->B B->C A<->C B<->C"
    with_arc, without = oracle_of(edges + " A->C"), oracle_of(edges)
    assert "A → C" in texts(intervene(without).having("unknown"))
    assert "A → C" in texts(intervene(with_arc, clamp=True).having("present"))
    assert "A → C" not in texts(intervene(without, clamp=True).statuses())


def test_an_edge_with_too_many_sets_to_try_stays_unknown():
    model = CausalModel.from_edges("X->Y L->X L->Y " + " ".join(f"L->W{i}" for i in range(16))).hide("L")
    findings = intervene(Oracle(model), choose=["X"])
    assert false_statements(findings, model.projection()) == 0
    assert "X ↔ Y" in texts(findings.having("unknown"))
    assert "Too many sets" in findings.notes[-1]


def test_each_step_can_be_replayed_and_the_next_is_recommended():
    oracle = Oracle(named_model("Asia").hide(["either"]))
    full = intervene(oracle)
    order = [experiment.variable for experiment in full.experiments]
    for step, variable in enumerate(order):
        partial = intervene(oracle, choose=order[:step])
        pd.testing.assert_frame_equal(partial.edge_table(), full.edge_table(step))
        assert next(iter(partial.prospects)) == variable
    assert not full.prospects
    assert full.experiment_table().tests.sum() == len(full.test_table())


@pytest.mark.parametrize(
    ("edges", "colliders", "flags"),
    [
        ("L->A L->B L->C", False, ["one hidden cause may act on A, B and C"]),
        ("A->L L->B L->C", False, ["A may act on B and C through one hidden node"]),
        ("A->L B->L L->C", False, []),
        ("A->L B->L L->C", True, ["A and B may act on C through one hidden node"]),
    ],
)
def test_triplets_that_may_share_one_hidden_node(edges, colliders, flags):
    findings = intervene(Oracle(CausalModel.from_edges(edges).hide("L")), clamp=True)
    assert findings.triplets(colliders=colliders).flag.tolist() == flags


def test_review_of_arcs_before_and_after_experiments():
    oracle = oracle_of("A->C B->C C->D B<->E")
    arcs = [("A", "C"), ("C", "D"), ("D", "C"), ("A", "D"), ("B", "E"), ("A", "Z")]
    before, after = (
        review_arcs(arcs, intervene(oracle, choose=c), observe(oracle, "pc")) for c in ([], "best")
    )
    could, rest = "could be a hidden cause", ["direct", "reversed", "not confirmed"]
    assert before.verdict.tolist() == [could, *rest, could, "not tested"]
    assert after.verdict.tolist() == ["direct", *rest, "hidden cause", "not tested"]
    assert (before.why[3], before.PC[0], before.FCI[0]) == ("no dependence found given C", "-->", "o->")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"procedure": "literal", "clamp": True}, "no clamping"),
        ({"forbid": ["Z"]}, "no variable 'Z'"),
        ({"pairs": [("A", "A")]}, "two different"),
        ({"forbid": ["A"], "choose": ["A"]}, "No experiment on 'A'"),
        ({"choose": "A"}, "list of variables"),
        ({"depth": -1}, "0 or more"),
        ({"seed": -1}, "0 or more"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        intervene(oracle_of("A->B"), **options)
