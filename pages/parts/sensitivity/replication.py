"""The Replication tab: how much of the network holds in other patients."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st
from streamlit.column_config import NumberColumn

from cchains_core.figures.charts.stability import replication_chart
from cchains_core.method.network import Network
from cchains_core.sensitivity.replication.halves import MAX_SPLITS, MEASURES, SPLITS, Replication
from pages.parts import ask
from pages.parts.sensitivity.controls import seed_input
from pages.parts.sensitivity.results import replication_run
from pages.parts.tables import table
from pages.parts.widgets import chart, plain


def show_halves(network: Network) -> None:
    """Find the network in half of the patients, and say how much holds in the other half."""
    run = replication_run(network)
    result: Replication | None = run.result or run.partial
    with st.container():
        if run.error:
            st.info(plain(run.error.without_options), icon=":material/info:")
        elif result:
            show_answer(result.sentence, result.table, MEASURES, "replication")
            st.caption(
                f"An arc *holds* if, among the other half's tumours, {result.settings.metric} is above the "
                f"threshold and its cause is not the commoner. A ranking's top is its first {result.top}. "
                "*Chance* is the same on noise: each gene's values dealt out again among the tumours, and "
                "among the normal samples. Noise keeps each gene's difference between the two, so its arcs "
                "into cancer hold too, and their causes become its drivers. For the gene list, chance is a "
                "random list."
            )
    with st.container(horizontal=True):
        ask.number(
            "Splits",
            1,
            MAX_SPLITS,
            key="replication.splits",
            default=SPLITS,
            width=130,
            help="How many times the patients are dealt into halves. The figures are means.",
        )
        seed_input("replication")


def show_answer(sentence: str, measures: pd.DataFrame, words: Mapping[str, str], key: str) -> None:
    """Show a sentence, a chart of the shares among some `measures`, and all of them as a table."""
    st.markdown(f"#### {plain(sentence)}", anchors=False)
    named = measures.assign(measure=measures["measure"].map(words))
    counts = measures["measure"].str.endswith(("_found", "_tested", "_matched"))
    chart(replication_chart(named[~counts].dropna()), key=f"{key}-chart", alt="Shares that come back")
    with st.expander("All the figures"):
        figure = {name: NumberColumn(format="localized") for name in ("value", "chance")}
        table(named.round(2), key, columns=figure, height="content")
