"""The Threshold page: the arcs after each stage, against chance."""

import pandas as pd
import streamlit as st

from cchains_core.analysis.arcs.structure import stage_counts
from cchains_core.figures.charts.sweep import arc_curve_chart
from pages.parts import ask
from pages.parts.network import current_vertices
from pages.parts.state import session
from pages.parts.tables import table
from pages.parts.threshold.controls import method_controls
from pages.parts.threshold.funnel import CHANCES
from pages.parts.threshold.live import live_counts
from pages.parts.threshold.structure import show_structure
from pages.parts.widgets import chart, header

header(
    "Threshold",
    "How many arcs pass the threshold, how many each stage then prunes, and how many chance would give.",
)
vertices = current_vertices()

slider, controls = st.container(border=True).columns([1, 1.1], gap="large", vertical_alignment="center")
with controls:
    method_controls(vertices)
network, curve = live_counts(vertices, slider.container())

with (
    st.container(key="settled"),
    ask.tabs(["Shape of the network", "Every threshold", "Table"], key="threshold") as name,
):
    if name == "Every threshold" and curve is not None:
        chart(
            arc_curve_chart(curve, session().settings.threshold, height=340),
            key="arc-curve",
            alt="Arcs at each threshold",
        )
        st.caption(
            "Built arcs stand out from chance where their line is well above the others. Some samples have "
            "far more alterations than the rest (a higher burden), which alone links genes. So judge by the "
            "burden-aware line, whose shuffles keep each sample's number of alterations."
        )
        titles = {"arcs": "Arcs built", "undirected": "Undirected edges"} | {
            kind: name for kind, (name, _) in CHANCES.items()
        }
        headings = {
            name: st.column_config.NumberColumn(title, format="%,.0f") for name, title in titles.items()
        }
        table(curve, "arcs-by-threshold", in_view=5, columns=headings)
    elif name == "Table" and network:
        table(
            pd.DataFrame(stage_counts(network)),
            "stages",
            columns={"arcs": "Arcs left", "undirected": "Undirected edges left"},
        )
    elif name == "Shape of the network" and network:
        show_structure(network)
