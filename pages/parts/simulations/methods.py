"""CChains beside PC and co-expression."""

import pandas as pd
import streamlit as st

from cchains_core.figures.simulation import comparison_chart
from cchains_core.simulation.comparison import REPEATS, compare
from cchains_core.simulation.scenario import Scenario
from pages.parts.background import background
from pages.parts.simulations.scores import score_table
from pages.parts.widgets import chart


def _best(scores: pd.Series) -> str:
    """Say which methods have the highest F1, if any do better than another."""
    if not scores.max() > 0:
        return "no method finds a true one"
    best = scores.nlargest(1, keep="all").index
    return (
        "the methods do equally well"
        if len(best) == len(scores)
        else f"the highest F1 goes to **{' and '.join(best)}**"
    )


def show(scenario: Scenario) -> None:
    st.markdown(
        "**PC** tests genes for independence given others. **Co-expression** links every pair whose "
        f"correlation is high. Each method gets its best setting on {REPEATS} data sets, and is then judged "
        f"on {REPEATS} others. Real data has no truth to tune on, so the table gives the usual settings too."
    )
    run = background(
        "comparison",
        scenario,
        lambda job: compare(scenario, progress=job.progress),
        label="Comparing the methods",
        stale=True,
    )
    table = run.stale if run.result is None else run.result
    if table is None:
        return
    chart(comparison_chart(table), key="comparison", alt="Precision, recall and F1 of the three methods")
    tuned = table[table["setting"] == "tuned"].set_index("method").round(2)
    links, arcs = _best(tuned["link_f1"]), _best(tuned["arc_f1"])
    st.markdown(f"For links, {links}. For arcs, which must also point the right way, {arcs}.")
    score_table(table, "simulated-comparison")
