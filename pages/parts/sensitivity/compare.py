"""The Compare tab: the network in force against that of other settings."""

from typing import Any

import pandas as pd
import streamlit as st
from streamlit.column_config import NumberColumn

from cchains_core.figures.graphs.elements import Edge
from cchains_core.figures.graphs.subgraph import draw_difference
from cchains_core.figures.theme import STAGE_NAMES
from cchains_core.method.discovery import discover
from cchains_core.method.network import Network
from cchains_core.sensitivity.sweeps.comparison import Comparison, compare
from cchains_core.settings import METRICS, PRESETS, STAGES, Settings
from pages.parts import ask
from pages.parts.background import background
from pages.parts.cache import Job
from pages.parts.columns import arc_columns, count_column, ids_last, vertex_columns
from pages.parts.data.alteration import DIRECTION_NAMES
from pages.parts.gene_picker import current_centre
from pages.parts.graph_view import drawing_downloads, show_drawing
from pages.parts.sensitivity.controls import ranking_choice
from pages.parts.state import inspect
from pages.parts.tables import LongTable, table


def show_other_settings(network: Network) -> None:
    st.markdown("What changes from the settings in force to these:")
    other = _other_settings(network)
    if other == network.settings:
        st.info("These are the settings in force. Change one to see a difference.")
        return

    def work(job: Job) -> Comparison:
        same_matrix = other.discretization == network.settings.discretization
        data = network.vertex_set if same_matrix else network.alterations.cohort
        return compare(network, discover(data, other, progress=job.progress))

    result = background("compare", (network, other), work, label="Building the other network").result
    if result is None:
        return
    lost, gained = len(result.lost[0]), len(result.gained[0])
    with st.container(horizontal=True):
        for label, count in {"Final arcs in both": result.shared, "Lost": lost, "Gained": gained}.items():
            st.metric(label, f"{count:,}", border=True)
    st.caption(
        "Many final arcs change even when the links behind them do not. An arc is lost when a longer route "
        "comes to explain it, and gained when such a route breaks."
    )
    # Other modules have the same names, so the Inspector would open the wrong ones.
    openable = not other.modules or other.discretization == network.settings.discretization
    _show_difference(result, openable)

    st.subheader("Rank changes", anchor=False)
    columns = {
        **vertex_columns(network),
        "label": "Gene",
        "first": count_column("Rank now"),
        "second": count_column("Rank with these"),
        "risen": NumberColumn("Places risen", format="%+d"),
    }
    ranks = result.ranks(ranking_choice(network, "compare"))
    table(
        ranks,
        "rank-changes",
        rule="the top 15 of either",
        opens=("vertex",) if openable else (),
        columns=columns,
    )

    st.subheader("Arcs lost and gained", anchor=False)
    headings = {"change": "Change", "value": NumberColumn("Metric", format="%.3f")}

    def first(count: int) -> pd.DataFrame:
        arcs = result.changes(count).sort_values("both_altered", ascending=False, kind="stable")
        return ids_last(arcs.head(count))

    table(
        LongTable(first, lost + gained, (network, other)),
        "arc-changes",
        rule="those seen in most samples first",
        opens=("cause", "effect") if openable else (),
        columns=arc_columns(network) | headings | {"directed": "Directed"},
    )


def _other_settings(network: Network) -> Settings:
    now, binary = network.settings, network.alterations.cohort.binary
    changes: dict[str, Any] = {}

    with st.container(horizontal=True):
        nearby = round(now.threshold + (0.2 if now.threshold < 0.7 else -0.2), 2)
        presets = {preset: preset.capitalize() for preset in PRESETS}
        preset = ask.select("Preset", presets, key="compare.preset", default=now.preset, width=140)
        if preset != now.preset:
            now, nearby = network.alterations.cohort.settle(now.replace(preset=preset)), now.threshold
        changes["threshold"] = ask.slider(
            "Threshold", 0.0, 0.99, 0.01, key="compare.threshold", default=nearby
        )
        changes["metric"] = ask.select("Metric", METRICS, key="compare.metric", default=now.metric, width=100)
        if not binary:
            changes["cutoff"] = ask.number(
                "Cut-off", 0.0, None, 0.25, key="compare.cutoff", default=now.cutoff, width=130
            )
            changes["direction"] = ask.select(
                "Direction", DIRECTION_NAMES, key="compare.direction", default=now.direction, width=190
            )
        stages = {stage: STAGE_NAMES[stage] for stage in STAGES[1:]}
        changes["skip"] = ask.several(
            "Stages off", stages, key="compare.skip", default=now.skip, placeholder="None"
        )
    return now.replace(**changes)


def _show_difference(result: Comparison, openable: bool) -> None:
    drawing = draw_difference(result.first, result.second, centre=current_centre(result.first))
    picked = show_drawing(drawing, key="difference")
    st.caption(drawing.caption)
    if picked and openable:
        genes = (picked.source, picked.target) if isinstance(picked, Edge) else (picked.id,)
        st.button(
            "Open the selection in the Inspector", on_click=inspect, args=genes, icon=":material/search:"
        )
    drawing_downloads(drawing, "difference")
