"""How scores are shown and explained."""

import pandas as pd
import streamlit as st

from cchains_core.simulation.scoring import Score
from pages.parts.tables import table

MEANING = (
    "Precision is the share of what was found that is true, recall the share of the truth that was found, "
    "and F1 their harmonic mean. For arcs, an undirected edge earns half a point, as a coin toss would."
)


def score_table(scores: pd.DataFrame, key: str) -> None:
    """Show a table that holds the fields of a `Score`."""
    columns = {
        name: st.column_config.NumberColumn(name.replace("_", " ").replace("f1", "F1"), format="%.2f")
        for name in Score._fields[1:]
    }
    hidden = dict.fromkeys(["link_f1_se", "arc_f1_se"])
    plain = {
        "found": st.column_config.NumberColumn("links found", format="%.4g"),
        "knob": st.column_config.NumberColumn("H, alpha or r", format="%g"),
    }
    table(scores, key, columns=columns | plain | hidden)
    st.caption(MEANING)
