"""An explanation in full, for any network: the verdict, the triangle, the strips and each stage's tests."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from cchains_core.figures.charts.strips import sample_strips
from cchains_core.figures.graphs.triangle import draw_triangle
from cchains_core.method.evidence import ParentTest, WitnessTest
from cchains_core.method.explanation import Explanation
from cchains_core.method.fates import FINAL_FATES
from cchains_core.method.network import Network
from pages.parts import ask
from pages.parts.graph_view import show_drawing
from pages.parts.inspector.cards import show_mokken, show_pair_tables, show_retests, witnessed_arc
from pages.parts.tables import table
from pages.parts.widgets import chart, plain

_COLOURS = {"spurious": "orange", "redundant": "violet", "not_robust": "green"} | dict.fromkeys(
    FINAL_FATES, "blue"
)
_MOST_ROWS = 200


def show_verdict(explanation: Explanation) -> None:
    """Show an arc's fate, and the reason in a sentence."""
    overlap = explanation.overlap
    excludes = overlap is not None and overlap.excludes
    colour = "red" if excludes else _COLOURS.get(explanation.fate, "gray")
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"#### :{colour}[{explanation.verdict}]", anchors=False)
        if not excludes:
            st.markdown(plain(explanation.reason))
        if overlap:
            st.markdown(plain(overlap.words))


def show_strips(network: Network, vertices: Sequence[int], *, key: str) -> None:
    """Show a few vertices, by number, as strips across the samples."""
    chart(
        sample_strips(network, vertices), key=key, alt="The samples in which each of these genes is altered"
    )


def show_triangle(network: Network, cause: int, effect: int, third: int | None, *, key: str) -> None:
    """Show a pair and a third vertex as a triangle, with their strips beside it."""
    left, right = st.columns([1.1, 1], vertical_alignment="center")
    with left:
        show_drawing(draw_triangle(network, cause, effect, third), key=f"{key}.triangle", height=200)
    with right:
        shown = [vertex for vertex in (third, cause, effect) if vertex is not None]
        show_strips(network, sorted(shown, key=network.vertex_set.counts.__getitem__), key=f"{key}.strips")


def show_evidence(network: Network, explanation: Explanation, *, key: str) -> None:
    """Show the tests of whichever stage the user picks: at first, the one that decided."""
    i, j = explanation.cause, explanation.effect
    if i is None or j is None or i == j:
        return
    views = {}
    if explanation.parents:
        views["spurious"] = f"Common parents ({len(explanation.parents):,})"
    if explanation.witnesses:
        views["redundant"] = f"Witnesses ({len(explanation.witnesses):,})"
    if explanation.retests:
        views["robustness"] = "Retests"
    views["build"] = "The pair alone"
    turned = explanation.stage == "redundant" and explanation.fate != "redundant"
    decided = "build" if turned else explanation.stage
    view = decided if decided in views else next(iter(views))
    pair = f"{i}-{j}"  # another pair starts afresh
    if len(views) > 1:
        view = ask.buttons(
            "Evidence",
            views,
            key=f"{key}.view.{pair}.{explanation.fate}",
            default=view,
            label_visibility="collapsed",
        )
    if view == "spurious":
        _common_parents(explanation, i, j, key, f"{key}-common-parents-{pair}")
    elif view == "redundant":
        _witnesses(explanation, key, f"{key}-witnesses-{pair}")
    else:
        first, third, last = explanation.triangle if turned and explanation.triangle else (i, None, j)
        show_triangle(network, first, last, third, key=key)
        (show_retests if view == "robustness" else show_pair_tables)(explanation)


def _common_parents(explanation: Explanation, i: int, j: int, key: str, table_key: str) -> None:
    network, tests = explanation.network, explanation.parents
    vertices, metric = network.vertex_set, network.settings.metric
    above = st.container()
    rows = [
        (
            vertices.labels[t.parent],
            t.with_parent.n,
            t.with_parent.value,
            t.without_parent.value,
            _parent_outcome(t),
            vertices.names[t.parent],
        )
        for t in tests
    ]
    values = [f"{metric} with it", f"{metric} without it"]
    picked = table(
        pd.DataFrame(rows, columns=["Common parent", "Samples altered", *values, "Outcome", "Id"]),
        table_key,
        limit=_MOST_ROWS,
        rule="any that account for the link first, then the commonest",
        picks=["Id"],
        columns=dict.fromkeys(values, st.column_config.NumberColumn(format="%.3f")),
        alt="The common parents that were tried",
    )
    test = tests[picked.name]
    with above:
        show_triangle(network, i, j, test.parent, key=key)
        show_pair_tables(explanation, test)
        st.caption(
            f"{plain(vertices.labels[test.parent])}: {_parent_outcome(test)}. "
            "A common parent removes a link when the pair holds neither with it nor without it. "
            "The shaded cell counts the errors: the cause without the effect."
        )


def _parent_outcome(test: ParentTest) -> str:
    if test.screens:
        return (
            "accounts for the link"
            if test.standing
            else "would account for it, but had lost one of its own arcs by then"
        )
    holding = [
        way for way, part in (("with", test.with_parent), ("without", test.without_parent)) if part.holds
    ]
    return f"the pair still holds {' and '.join(holding)} it"


def _witnesses(explanation: Explanation, key: str, table_key: str) -> None:
    network, tests, vertices = explanation.network, explanation.witnesses, explanation.network.vertex_set
    above = st.container()
    rows = [
        (
            vertices.labels[t.witness],
            vertices.counts[t.witness],
            _chain(t.both, t.checks[:2], "≤", ">"),
            _chain(t.neither, t.checks[2:], "≥", "<"),
            _witness_outcome(t),
            vertices.names[t.witness],
        )
        for t in tests
    ]
    picked = table(
        pd.DataFrame(
            rows, columns=["Witness", "Samples altered", "With both", "With neither", "Outcome", "Id"]
        ),
        table_key,
        limit=_MOST_ROWS,
        rule="the nearest to passing first",
        picks=["Id"],
        alt="The witnesses that were tried",
    )
    test = tests[picked.name]
    with above:
        show_triangle(network, *witnessed_arc(explanation), test.witness, key=key)
        show_mokken(explanation, test)
        st.caption(
            f"{plain(vertices.labels[test.witness])}: {_witness_outcome(test)}. A witness on a two-arc path "
            "makes the direct arc redundant when it lies between the two, as the four comparisons above test."
        )


def _chain(counts: Sequence[int], checks: Sequence[bool], met: str, broken: str) -> str:
    first, second = (met if check else broken for check in checks)
    return f"{counts[0]:,} {first} {counts[1]:,} {second} {counts[2]:,}"


def _witness_outcome(test: WitnessTest) -> str:
    if test.passes:
        return (
            "meets all four" if test.standing else "meets all four, but had lost one of its own arcs by then"
        )
    return f"fails {test.checks.count(False)} of the four"
