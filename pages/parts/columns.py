"""How tables of vertices and of arcs are headed, and the p- and q-values that go with arcs."""

from typing import Any

import pandas as pd
import streamlit as st
from numpy.typing import ArrayLike
from streamlit.column_config import NumberColumn, TextColumn

from cchains_core.method.network import MoreColumns, Network
from cchains_core.sensitivity.null_models.significance import Significance, p_values, significance
from pages.parts.background import background

P_HELP = "One-sided Fisher test. It ignores that some samples have more alterations than others."
Q_HELP = "The estimated share of chance arcs among built arcs this strong, from burden-aware shuffles."
ORDER_HELP = "McNemar's test of whether the cause is surely rarer than the effect."
STABILITY_HELP = "The share of bootstrap resamples of the patients that keep the arc."

_SHUFFLED_UNASKED = 5_000  # vertices; a larger matrix takes seconds, so it waits for a click


def count_column(label: str, help: str | None = None) -> Any:
    return NumberColumn(label, help=help, format="localized")


def vertex_columns(network: Network) -> dict[str, Any]:
    """Return the headings of the columns of `Network.vertices`. Any that this data leaves empty is hidden."""
    signed = not network.alterations.cohort.binary
    mixed, merged = signed and network.settings.direction == "either", network.vertex_set.sizes.max() > 1
    merging = "Genes altered in exactly the same samples are merged into one vertex."
    return {
        "vertex": TextColumn("Id"),
        "symbol": None,
        "label": TextColumn("Module" if network.settings.modules else "Gene"),
        "direction": "Direction" if signed and network.settings.direction != "separate" else None,
        "genes": count_column("Genes", merging) if merged else None,
        "altered": count_column("Samples altered"),
        "up": count_column("Up", "Samples in which it is over-expressed.") if mixed else None,
        "down": count_column("Down", "Samples in which it is under-expressed.") if mixed else None,
        "out_degree": count_column("Direct effects"),
        "in_degree": count_column("Direct causes"),
        "members": TextColumn("Members", width="medium") if merged else None,
    }


def arc_columns(network: Network, arcs: pd.DataFrame | None = None) -> dict[str, Any]:
    """Return the headings of an `arc_table`. One tells of direction, if some of the `arcs` have none."""
    mixed = network.graph.n_undirected if arcs is None else not arcs.directed.all()
    metric, named = network.settings.metric, any(network.alterations.cohort.symbols)
    return {
        "cause": "Cause id" if named else None,
        "effect": "Effect id" if named else None,
        "cause_label": "Cause",
        "effect_label": "Effect",
        "order_p": NumberColumn("Order p", help=ORDER_HELP, format="%.1e"),
        "order_sure": st.column_config.CheckboxColumn("Order sure", help=ORDER_HELP),
        "directed": "Directed" if mixed else None,
        metric: NumberColumn(metric, format="%.3f"),
        "cause_altered": count_column("With cause", "Samples in which the cause is altered."),
        "effect_altered": count_column("With effect", "Samples in which the effect is altered."),
        "both_altered": count_column("With both"),
        "p": NumberColumn("p", help=P_HELP, format="%.1e"),
        "q": NumberColumn("q", help=Q_HELP, format="%.2g"),
    }


def arc_table(
    network: Network,
    cause: ArrayLike,
    effect: ArrayLike,
    shuffled: Significance | None,
) -> pd.DataFrame:
    """Describe pairs of vertex numbers, with p-values, and q-values once the matrix has been `shuffled`."""
    return ids_last(network.describe(cause, effect, full=True, columns=chance_columns(network, shuffled)))


def chance_columns(network: Network, shuffled: Significance | None) -> MoreColumns:
    """Return what adds p to an arc table, and q once the matrix has been `shuffled`."""
    return shuffled.columns if shuffled else lambda i, j: {"p": p_values(network.vertex_set, i, j)}


def ids_last(arcs: pd.DataFrame) -> pd.DataFrame:
    """Return an arc table that starts with its labels."""
    return arcs[[*arcs.columns.drop(["cause", "effect"]), "cause", "effect"]]


def current_significance(network: Network) -> Significance | None:
    """Start or find the shuffles behind the q-values, and show their button or progress here."""
    with st.container():
        return background(
            "significance",
            (network.vertex_set, network.rule),
            lambda job: significance(network, progress=job.progress),
            label="Shuffling the matrix for q-values",
            button="Estimate q-values" if len(network.vertex_set) > _SHUFFLED_UNASKED else None,
        ).result
