"""The numbers behind one decision: 2x2 tables, Mokken's inequalities and retests. They suit any network."""

from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import streamlit as st

from cchains_core.method.evidence import ParentTest, WitnessTest
from cchains_core.method.explanation import Explanation
from cchains_core.settings import Stage
from pages.parts.tables import table

_HERE = Path(__file__).parent
_TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(_HERE), autoescape=True)
_TEMPLATES.filters["count"] = "{:,}".format
_CARDS: Any = _TEMPLATES.get_template("cards.html").module
_STYLE = (_HERE / "evidence.css").read_text("utf-8")


def show_stage_evidence(story: Explanation, stage: Stage, third: int | None) -> None:
    """Show what a stage looked at: the pair's table, its test against a `third` vertex, or its retests."""
    if stage == "robustness" and story.retests:
        show_retests(story)
    elif stage == "redundant" and (witnesses := [test for test in story.witnesses if test.witness == third]):
        show_mokken(story, witnesses[0])
    else:
        parents = [test for test in story.parents if stage == "spurious" and test.parent == third]
        show_pair_tables(story, *parents)


def show_pair_tables(explanation: Explanation, test: ParentTest | None = None) -> None:
    """Show a pair's 2x2 table against the threshold, with its sureness or a common parent's two."""
    network, whole = explanation.network, explanation.table
    assert whole and explanation.cause is not None and explanation.effect is not None
    labels, rule = network.vertex_set.labels, network.rule
    pair = labels[explanation.cause], labels[explanation.effect]
    if test and test.mirrored:
        pair, whole = pair[::-1], rule.table(whole.n, whole.b, whole.a, whole.ab)
    tables = {"All": whole}
    if test:
        tables |= {
            f"With {labels[test.parent]}": test.with_parent,
            f"Without {labels[test.parent]}": test.without_parent,
        }
    cards = [_CARDS.two_by_two(title, counts, *pair, rule) for title, counts in tables.items()]
    if not test:
        cards += [_CARDS.sureness(one, *pair, rule) for one in explanation.sureness]
    _show(cards)


def show_mokken(explanation: Explanation, test: WitnessTest) -> None:
    """Show Mokken's four inequalities in numbers, for one of an explanation's witnesses."""
    labels, (first, last) = explanation.network.vertex_set.labels, witnessed_arc(explanation)
    i, j, k = labels[first], labels[test.witness], labels[last]
    pairs = [(i, j), (i, k), (j, k)]
    _show(
        [
            _CARDS.inequalities(
                "Samples with both", "must not fall", "≤", ">", pairs, test.both, test.checks[:2], test.slack
            ),
            _CARDS.inequalities(
                "Samples with neither",
                "must not rise",
                "≥",
                "<",
                pairs,
                test.neither,
                test.checks[2:],
                test.slack,
            ),
        ]
    )


def witnessed_arc(explanation: Explanation) -> tuple[int, int]:
    """Return the arc that the witnesses were tried against: the explained one, or the mirror it went with."""
    assert explanation.cause is not None and explanation.effect is not None
    went = explanation.triangle if explanation.fate == "redundant" else None
    return (went[0], went[2]) if went else (explanation.cause, explanation.effect)


def show_retests(explanation: Explanation) -> None:
    """Show the robustness stage's tries at an undirected edge."""
    assert explanation.cause is not None and explanation.effect is not None
    labels, metric = explanation.network.vertex_set.labels, explanation.network.settings.metric
    i, j = labels[explanation.cause], labels[explanation.effect]
    outcomes = {
        "forward": f"{i} → {j}",
        "backward": f"{j} → {i}",
        "remove": "remove the edge",
        "open": "undecided",
    }
    rows = [
        {
            "Through": retest.through,
            "As the cause": name,
            "Closest": "none" if (relative := retest.relatives[side]) is None else labels[relative],
            "Retest count": retest.counts and retest.counts[side],
            f"{metric}, cause retested": retest.one_sided and retest.one_sided[side],
            f"{metric}, both retested": retest.two_sided and retest.two_sided[side],
            "Outcome": outcomes[retest.verdict],
        }
        for retest in explanation.retests
        for side, name in enumerate((i, j))
    ]
    table(pd.DataFrame(rows), "retests", alt="The retests of the undirected edge")


def _show(cards: list[str]) -> None:
    st.html(f'<style>{_STYLE}</style><div class="evidence">{"".join(cards)}</div>')
