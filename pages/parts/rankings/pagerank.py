"""The tab of one PageRank ranking."""

import math

import numpy as np
import pandas as pd
import streamlit as st

from cchains_core.analysis.rankings import Ranking, ranking_table
from cchains_core.figures.rankings import ranking_chart
from cchains_core.method.network import Network
from pages.parts.columns import VERTEX_COLUMNS, count_column
from pages.parts.memory import derived
from pages.parts.tables import table
from pages.parts.widgets import chart, plain

_MEANINGS = {
    "driver": "A driver has many effects that have many effects in turn. It is a rank in this graph, not a driver "
    "mutation.",
    "cancer_driver": "Drivers again, ranked among only those vertices that have a path to cancer.",
    "indicator": "An indicator has many causes that have many causes in turn: many alterations end in it.",
}
_CHARTED, _SHOWN, _NAMED = 15, 500, 12


def show_ranking(network: Network, ranking: Ranking) -> None:
    """Chart the top of a ranking and list the rest, with a search and a switch for rarely altered vertices."""
    vertices = network.vertex_set
    if ranking == "cancer_driver" and vertices.cancer is None:
        st.info("This ranking needs the cancer vertex, which takes both normal and tumour samples.")
        return
    st.caption(_MEANINGS[ranking])
    rare = max(2, math.ceil(0.05 * vertices.n_samples))
    with st.container(horizontal=True, vertical_alignment="center"):
        query = st.text_input(
            "Search",
            placeholder="Search ids and symbols, of merged genes too",
            icon=":material/search:",
            label_visibility="collapsed",
            key="rankings.search",
            persist_state="session",
        ).strip()
        hide = st.toggle(
            f"Hide vertices altered in fewer than {rare:,} samples",
            key="rankings.hide",
            persist_state="session",
            help="That is 5% of the samples, and at least 2. The others keep their scores and ranks.",
        )
    rows = ranked = derived(network, ("ranking", ranking), lambda: ranking_table(network, ranking))
    if hide:
        rows = rows[rows.altered >= rare]
    if query:
        rows = rows[rows.index.isin(vertices.of_row[matching_rows(network, query)])]
    if rows.empty:
        st.info(
            f"None of the {len(ranked):,} ranked vertices is left by these filters.",
            icon=":material/search_off:",
        )
        return
    chart(ranking_chart(network, rows.head(_CHARTED), rare), key=ranking, alt="The highest PageRank scores")
    if not hide and not query:
        _warn_of_single_samples(network, rows.head(_CHARTED))
    shown = rows.head(_SHOWN)
    table(
        shown.assign(members=[_members(network, vertex) for vertex in shown.index]),
        f"{ranking.replace('_', '-')}s",
        total=len(rows),
        rule="highest score first"
        + f"; the filters leave out {len(ranked) - len(rows):,}" * (len(rows) < len(ranked)),
        everything=lambda: rows,
        opens=("vertex",),
        column_config=VERTEX_COLUMNS
        | {"rank": count_column("Rank"), "score": st.column_config.NumberColumn("Score", format="%.4g")},
        alt="The ranked vertices",
    )


def matching_rows(network: Network, query: str) -> np.ndarray:
    """Return which rows of the matrix have the query in their id or symbol, in any case."""
    ids, symbols = (
        pd.Series(names, dtype=str) for names in (network.alterations.ids, network.alterations.symbols)
    )
    found = ids.str.contains(query, case=False, regex=False) | symbols.str.contains(
        query, case=False, regex=False
    )
    return found.to_numpy()


def _members(network: Network, vertex: int) -> str:
    """Name the genes of a merged vertex, those with symbols first."""
    alterations, rows = network.alterations, network.vertex_set.members[vertex]
    if len(rows) == 1:
        return ""
    symbols = derived(network.vertex_set, "symbols", lambda: alterations.symbols)
    names = [
        symbols[row] or alterations.ids[row]
        for row in sorted(rows, key=lambda row: not symbols[row])[:_NAMED]
    ]
    return ", ".join(names) + f" and {len(rows) - _NAMED:,} more" * (len(rows) > _NAMED)


def _warn_of_single_samples(network: Network, top: pd.DataFrame) -> None:
    single = top.index[top.altered == 1]
    if len(single):
        samples = network.alterations.samples
        names = ", ".join(samples[column] for column in network.vertex_set.matrix(single[:3]).argmax(axis=1))
        st.warning(
            f"{len(single)} of the top {len(top)} {'is' if len(single) == 1 else 'are each'} altered in **one sample** "
            f"({plain(names)}{', …' * (len(single) > 3)}). Such a vertex points at much of what else is altered in that "
            "sample, so its rank tells of the sample more than of the disease.",
            icon=":material/warning:",
        )
