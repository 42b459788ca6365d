"""The choices that several tabs offer."""

import pandas as pd
import streamlit as st

from cchains_core.analysis.rankings.pagerank import Ranking
from cchains_core.method.network import Network
from pages.parts import ask
from pages.parts.state import go_to

_UNASKED = 3_000  # vertices; on more, a job of many runs waits for a click
RANKING_NAMES: dict[Ranking, str] = {
    "driver": "Drivers",
    "cancer_driver": "Drivers of cancer",
    "indicator": "Indicators",
}


def offer_sweep(question: str, **choices: object) -> None:
    """Offer the sweep of the threshold, to follow the `genes` of an arc or a chain, or a `ranking`."""
    if st.button(question, icon=":material/ssid_chart:", type="tertiary"):
        asked = {f"sweep.{name}": value for name, value in choices.items()}
        go_to("sensitivity", {"sensitivity": "Sweep", "sweep.over": "threshold", **asked})


def start_button(network: Network, label: str) -> str | None:
    """Return the `button` of a job of many runs: none if the data is small enough to start at once."""
    return label if len(network.vertex_set) > _UNASKED else None


def seed_input(tab: str) -> int:
    return ask.number(
        "Seed", 0, 2**31, key=f"{tab}.seed", default=0, width=130, help="The same seed gives the same result."
    )


def ranking_choice(network: Network, tab: str) -> Ranking:
    names = dict(RANKING_NAMES)
    if network.vertex_set.cancer is None:
        del names["cancer_driver"]
    return ask.buttons("Ranking", names, key=f"{tab}.ranking", label_visibility="collapsed")


def one_ranking(network: Network, ranks: pd.DataFrame, tab: str) -> pd.DataFrame:
    """Ask for a ranking, and return its rows of `ranks`. Say so if it has none."""
    if (rows := ranks[ranks["ranking"] == ranking_choice(network, tab)]).empty:
        st.info("No gene has an arc that this ranking counts, so there is no top to follow.")
    return rows
