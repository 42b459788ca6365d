"""CChains beside PC and co-expression."""

import streamlit as st

from cchains_core.figures.simulation import comparison_chart
from cchains_core.simulation.comparison import REPEATS, compare
from cchains_core.simulation.scenario import Scenario
from pages.parts.background import background
from pages.parts.simulations.scores import score_table
from pages.parts.widgets import chart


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
    best = {kind: " and ".join(tuned[f"{kind}_f1"].nlargest(1, keep="all").index) for kind in ("link", "arc")}
    st.markdown(f"Highest F1 here: **{best['link']}** for links, **{best['arc']}** for arcs.")
    score_table(table, "simulated-comparison")
