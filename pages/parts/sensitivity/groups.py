"""Comparing two groups of tumours, on the Compare tab."""

from typing import Any

import pandas as pd
import streamlit as st
from streamlit.column_config import NumberColumn

from cchains_core.method.network import Network
from cchains_core.sensitivity.resampling.grouping import levels, usual_cut
from cchains_core.sensitivity.resampling.tumour_groups import RANDOM_SPLITS, compare_groups
from pages.parts import ask
from pages.parts.background import background
from pages.parts.sensitivity.controls import start_button
from pages.parts.tables import table
from pages.parts.widgets import plain, stat

_MOST_LEVELS = 50  # a text with more values names samples, and makes no groups


def show_groups(network: Network) -> None:
    cohort = network.alterations.cohort
    clinical = pd.DataFrame() if cohort.clinical is None else cohort.clinical[~cohort.in_group("normal")]
    variables = [
        name
        for name, values in clinical.items()
        if values.nunique() > 1 and (values.dtype == float or values.nunique() <= _MOST_LEVELS)
    ]
    if not variables:
        st.info("This needs a clinical variable, such as stage. Add a clinical table on the Data page.")
        return
    with st.container(horizontal=True):
        by = str(ask.select("Variable", variables, key="groups.by", width=220))
        choice = _two_groups(clinical[by].dropna())
    result = background(
        "groups",
        (network, by, *choice.items()),
        lambda job: compare_groups(network, by, **choice, progress=job.progress),
        label="Comparing with random groups",
        button=start_button(network, f"Compare, beside {RANDOM_SPLITS} random splits"),
    ).result
    if not result:
        return
    st.markdown(f"#### {plain(result.sentence)}", anchors=False)
    first, second = result.names
    titles = f"Arcs with {plain(first)}", f"Arcs with {plain(second)}", "Arcs that only one group has"
    rows = result.table[["value", "chance"]].to_numpy()
    for place, title, (value, chance), form in zip(
        st.columns(3), titles, rows, (",.0f", ",.0f", ".0%"), strict=True
    ):
        if not pd.isna(value):
            stat(place, title, f"{value:{form}}", f"random groups: {chance:{form}}")

    metric = network.settings.metric
    columns = {
        "label": "Alteration",
        "share_first": NumberColumn(f"Share, {first}", format="percent", step=0.01),
        "share_second": NumberColumn(f"Share, {second}", format="percent", step=0.01),
        "cause_label": "Cause",
        "effect_label": "Effect",
        "found_in": "Found in",
        f"{metric}_first": NumberColumn(f"{metric}, {first}", format="%.2f"),
        f"{metric}_second": NumberColumn(f"{metric}, {second}", format="%.2f"),
        "q": NumberColumn(
            "q", format="%.2g", help="The share of differences this large that random groups give."
        ),
        "vertex": "Id",
        "cause": "Cause id",
        "effect": "Effect id",
    }
    shown: dict[str, Any] = {"columns": columns, "only": True, "rule": "the largest difference first"}
    st.subheader("Alterations that are commoner in one group", anchor=False)
    table(result.vertices, "group-vertices", opens=("vertex",), **shown)
    st.subheader("Arcs of one group that are weaker in the other", anchor=False)
    table(
        result.arcs.assign(found_in=result.arcs["found_in"].map({"first": first, "second": second})),
        "group-arcs",
        **shown,
    )


def _two_groups(values: pd.Series) -> dict[str, Any]:
    """Ask how a variable parts the tumours, and return that as keywords of `compare_groups`."""
    offered, key = levels(values), f"groups.{values.name}"
    if values.dtype == float and len(offered) > 2:
        cut = ask.number(
            "The first group goes up to", key=f"{key}.cut", default=usual_cut(values), format="%g", width=200
        )
        return {"cut": cut}
    half = len(offered) // 2
    first = ask.several("First group", offered, key=f"{key}.first", default=offered[:half])
    rest = [value for value in offered if value not in first]
    second = ask.several("Second group", rest, key=f"{key}.second", placeholder="All the others")
    return {"first": tuple(first), "second": tuple(second)}
