"""The Compare tab: the network in force against that of other settings."""

from typing import Any

import streamlit as st
from streamlit.column_config import NumberColumn

from cchains_core.cohort.alterations import discretize
from cchains_core.figures.graphs.difference import draw_difference
from cchains_core.figures.graphs.elements import Edge
from cchains_core.figures.theme import STAGE_NAMES
from cchains_core.method.discovery import discover
from cchains_core.method.network import Network
from cchains_core.sensitivity.sweeps.comparison import Comparison, compare
from cchains_core.settings import DIRECTIONS, METRICS, STAGES, Settings
from pages.parts.background import background
from pages.parts.columns import arc_columns, count_column, vertex_columns
from pages.parts.graph_view import drawing_downloads, show_drawing
from pages.parts.jobs import Job
from pages.parts.sensitivity.controls import ranking_choice
from pages.parts.state import inspect, session
from pages.parts.tables import table

ROWS = 250


def show_comparison(network: Network) -> None:
    st.markdown("What changes from the settings in force to these:")
    other = _other_settings(network)
    if other == network.settings:
        st.info("These are the settings in force. Change one to see a difference.")
        return

    def work(job: Job) -> Comparison:
        same_matrix = other.discretization == network.settings.discretization
        data = network.vertex_set if same_matrix else discretize(network.alterations.cohort, other)
        return compare(network, discover(data, other, progress=job.progress))

    result = background("compare", (network, other), work, label="Building the other network").result
    if result is None:
        return
    lost, gained = len(result.lost[0]), len(result.gained[0])
    with st.container(horizontal=True):
        st.metric("Final arcs in both", f"{result.shared:,}", border=True)
        st.metric("Lost", f"{lost:,}", border=True)
        st.metric("Gained", f"{gained:,}", border=True)
    _show_difference(result)

    st.subheader("Rank changes", anchor=False)
    columns = {
        **vertex_columns(network),
        "vertex": None,
        "label": "Gene",
        "first": count_column("Rank now"),
        "second": count_column("Rank with these"),
        "risen": NumberColumn("Places risen", format="%+d"),
    }
    ranks = result.ranks(ranking_choice(network, "compare"))
    table(ranks, "rank-changes", rule="the top 15 of either", opens=("vertex",), column_config=columns)

    st.subheader("Arcs lost and gained", anchor=False)
    headings = {"change": "Change", "value": NumberColumn("Metric", format="%.3f")}
    arcs = result.changes(ROWS)
    table(
        arcs,
        "arc-changes",
        rule="those seen in most samples first",
        total=lost + gained,
        everything=result.changes,
        opens=("cause", "effect"),
        column_config=arc_columns(network, arcs) | headings,
    )


def _other_settings(network: Network) -> Settings:
    now = network.settings
    changes: dict[str, Any] = {}

    def held(name: str) -> dict[str, Any]:
        # The key holds the value in force, so a choice that the user has not changed follows it.
        return {"key": f"compare.{name}.{getattr(now, name)}", "persist_state": "session"}

    with st.container(horizontal=True):
        nearby = round(now.threshold + (0.2 if now.threshold < 0.7 else -0.2), 2)
        changes["threshold"] = st.slider("Threshold", 0.0, 0.99, nearby, 0.01, **held("threshold"))
        changes["metric"] = st.selectbox(
            "Metric", METRICS, METRICS.index(now.metric), width=100, **held("metric")
        )
        if not network.alterations.cohort.binary:
            changes["cutoff"] = st.number_input(
                "Cut-off", 0.0, None, now.cutoff, 0.25, width=130, **held("cutoff")
            )
            if now.direction != "separate":  # its rows have other ids, so no arc could be followed
                ways = [way for way in DIRECTIONS if way != "separate"]
                changes["direction"] = st.selectbox(
                    "Direction", ways, ways.index(now.direction), width=120, **held("direction")
                )
        changes["skip"] = st.multiselect(
            "Stages off",
            STAGES[1:],
            list(now.skip),
            STAGE_NAMES.__getitem__,
            placeholder="None",
            **held("skip"),
        )
    return now.replace(**changes)


def _show_difference(result: Comparison) -> None:
    vertices, centre = result.first.vertex_set, session().centre
    if centre not in vertices.of_id:
        centre = (
            vertices.names[int(result.first.graph.in_degree.argmax())] if vertices.cancer is None else None
        )
    drawing = draw_difference(result.first, result.second, centre=centre)
    picked = show_drawing(drawing, key="difference")
    st.caption(drawing.caption)
    if picked:
        genes = (picked.source, picked.target) if isinstance(picked, Edge) else (picked.id,)
        st.button(
            "Open the selection in the Inspector", on_click=inspect, args=genes, icon=":material/search:"
        )
    drawing_downloads(drawing, "difference")
