"""Each lesson's stated outcome, and what its hint promises."""

from itertools import combinations

import pytest
from driving import labelled, open_page, shown_text, state

from cchains_core.method.explanation import explain
from cchains_core.simulation import cases
from pages.parts.learn import building, limits, pruning
from pages.parts.learn.course import LESSONS
from pages.parts.learn.lesson import table_of


def links(lesson, value=None):
    arcs = lesson.case(lesson.start if value is None else value).arcs
    return {f"{c} {'→' if directed else '–'} {e}" for c, e, directed in arcs.iloc[:, :3].to_numpy()}


def answer(lesson):
    return lesson.choices[lesson.right]


def test_errors():
    lesson = building.errors()
    assert answer(lesson) == "0.75" and "1 − 1/4 = 0.75" in lesson.answer
    assert links(lesson) == {"A → B"}
    assert (table_of(lesson.case(2)).value, links(lesson, 2)) == (0.5, set())
    assert table_of(lesson.case(4)).value == 0


def test_direction():
    lesson = building.direction()
    assert links(lesson) == {answer(lesson)} == {"A → B"}
    assert "H is 0.33" in lesson.answer
    assert links(lesson, 5) == {"B → A"}
    assert explain(lesson.case(6), "A", "B").fate == "merged"


def test_spurious():
    lesson = pruning.spurious()
    assert answer(lesson) == "No, it is removed" and "0/0, which **counts as 0**" in lesson.idea
    assert [explain(lesson.case(n), "A", "B").fate for n in range(4)] == ["spurious"] * 2 + ["kept"] * 2
    split = explain(lesson.case(0), "A", "B").parents[0]
    assert split.without_parent.ab == 0 and split.with_parent.b == split.with_parent.n
    assert links(lesson) == {"K → A", "K → B"}
    assert links(lesson, 2) == links(lesson, 3) == {"K → A", "A → B"}


def test_redundant():
    lesson = pruning.redundant()
    assert links(lesson) == set(answer(lesson).split(" and ")) == {"i → j", "j → k"}
    assert [table_of(lesson.case("2.3"), *pair).value for pair in ("ij", "jk", "ik")] == [1, 1, 1]
    assert "(6 ≤ 6 ≤ 7)" in lesson.answer and "(15 ≥ 14 ≥ 14)" in lesson.answer
    assert "i → k" in links(lesson, "2.4") and "share 6 samples, more than the 5" in lesson.hint
    assert explain(pruning.thesis_table("2.4"), "j", "k").fate == "spurious"


def test_not_transitive():
    lesson = pruning.not_transitive()
    assert answer(lesson) == "About 0" and table_of(lesson.case(0.5), "i", "k").value == pytest.approx(
        -1 / 21
    )
    assert links(lesson) == links(lesson, 0) == {"i → j", "j → k"}
    assert (links(lesson, 0.52), links(lesson, 0.56)) == ({"j → k"}, set())


def test_robustness():
    lesson = pruning.robustness()
    parents = {"P → A", "Q → B"}
    assert [links(lesson, n) - parents for n in (2, 1, 0)] == [{answer(lesson)}, {"A – B"}, {"B → A"}]
    assert explain(lesson.case(2), "A", "B").stage == "robustness"
    assert "shrinks to 6.7 and B's to 8.0" in lesson.answer


def test_order():
    lesson, chain = pruning.order(), {"AB", "BC", "CD"}
    left = {
        way: {e.source + e.target for e in lesson.drawing(way).edges if not e.dashes} for way in lesson.values
    }
    assert answer(lesson) == "The chain and A → D"
    assert left == {"Shortest first": chain | {"AD"}, "Longest first": chain}
    assert links(lesson) == {"A → B", "B → C", "C → D"}
    assert [
        visit.witness is None for visit in cases.remove_in_order(cases.staircase(), longest_first=False)
    ] == [0, 0, 1]


def test_expression():
    lesson, cascade = building.expression(), {"simE1 → simE2", "simE2 → simE3", "simE3 → Cancer"}
    assert answer(lesson) == "It falls apart" and len(links(lesson)) == 1
    assert cascade < links(lesson, 1)
    assert "simE3 → simE2" in links(lesson, 2)


def test_chance():
    lesson = limits.chance()
    assert answer(lesson) == "More than five" and len(links(lesson)) > 5
    assert links(lesson, 400) == set()


def test_hidden_cause():
    lesson = limits.hidden_cause()
    assert links(lesson) == {answer(lesson)} == {"A → B"}
    assert links(lesson, "Measured") == {"K → A", "K → B"}
    assert table_of(lesson.case("Measured")) == table_of(lesson.case("Not measured"))


def test_sureness():
    lesson = limits.sureness()
    assert links(lesson) == links(lesson, "95%") == {answer(lesson).removesuffix(" alone")} == {"P → Q"}
    assert {"A → F", "P → Q"} < links(lesson, "No test") and "draws 13 arcs" in lesson.question
    assert [table_of(lesson.case("No test"), *pair).value for pair in ("AF", "PQ")] == [1, 1]
    assert len(links(lesson, "80%")) > 1 and not links(lesson, "99%")
    assert f"at least {1 - (1 - 0.1 ** (1 / 14)) / 0.5:.2f}" in lesson.answer  # the lesson's own formula


def test_neighbours_on_the_circle_leave_room_for_an_arc():
    nodes = limits.sureness().drawing("90%").scene["nodes"]
    for one, other in combinations(nodes, 2):
        across = abs(one["x"] - other["x"]) - (one["width"] + other["width"]) / 2
        down = abs(one["y"] - other["y"]) - (one["height"] + other["height"]) / 2
        assert max(across, down) >= 12


def test_tumour_share():
    lesson = limits.tumour_share()
    assert links(lesson) == {answer(lesson)} == {"Cancer → G"}
    assert links(lesson, 200) == links(lesson, 50) == {"G → Cancer"}
    assert "90% of tumours and 20% of normals" in lesson.question


def test_mechanism():
    lesson = limits.mechanism()
    assert links(lesson) == {answer(lesson)} == {"B → A"}
    assert links(lesson, 4) == links(lesson, 8) == {"A → B"}


@pytest.mark.parametrize("title", LESSONS)
def test_the_page_asks_first_then_answers_and_follows_the_knob(title):
    lesson, at = LESSONS[title](), open_page("learn")
    labelled(at.selectbox, "Lesson").set_value(title).run()
    assert lesson.question in shown_text(at) and lesson.answer not in shown_text(at)
    assert at.latex
    next(button for button in at.button if button.label == answer(lesson)).click().run()
    assert lesson.answer in shown_text(at) and "1 of 1 predictions right" in shown_text(at)
    seen = set()
    for value in {lesson.values[0], lesson.values[-1], 6} & set(lesson.values):  # at 6, two genes merge
        state(at).choices[f"learn.knob.{title}"] = value
        assert not at.run().exception
        seen.add(at.get("bidi_component")[-1].proto.json)  # the graph
    assert len(seen) > 1


def test_a_wrong_prediction_is_kept_until_the_student_starts_again():
    at = open_page("learn")
    labelled(at.button, "0.25").click().run()
    labelled(at.button, "Next").click().run()
    assert "Which arc is drawn?" in shown_text(at)
    labelled(at.button, "Just show me").click().run()
    labelled(at.button, "Back").click().run()
    assert "0 of 1 predictions right" in shown_text(at) and "You said “0.25”" in shown_text(at)
    labelled(at.button, "Start again").click().run()
    assert "The answer" not in shown_text(at)
