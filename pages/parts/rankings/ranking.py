"""The tab of one ranking: a chart of its top, and a table of the rest."""

import math

import numpy as np
import pandas as pd
import streamlit as st

from cchains_core.analysis.rankings.influence import Influence, influence_table
from cchains_core.analysis.rankings.pagerank import Ranking, ranking_table
from cchains_core.figures.charts.rankings import ranking_chart
from cchains_core.method.network import Network
from pages.parts import ask
from pages.parts.background import background, cached
from pages.parts.columns import count_column, vertex_columns
from pages.parts.tables import LongTable, table
from pages.parts.widgets import chart, plain

_PAGERANKS = {
    "driver": "A driver has many effects that have many effects in turn. It is a rank in this graph, "
    "and not a driver mutation.",
    "cancer_driver": "Drivers again, ranked among only those vertices that have a path to cancer.",
    "indicator": "An indicator has many causes that have many causes in turn: many alterations end in it.",
}
_INFLUENCES: dict[Influence, str] = {"reach": "Vertices reached", "out_degree": "Direct effects"}
_HEADINGS = {
    "rank": count_column("Rank"),
    "score": st.column_config.NumberColumn("Score", format="%.4g"),
    "reach": count_column("Reach", "The vertices that it has a path to."),
    "cuts_off": count_column("Cuts off", "The vertices that lose every path to cancer without it."),
    "driver_rank": count_column("Driver rank"),
}
_CHARTED = 15


def show_pagerank(network: Network, ranking: Ranking) -> None:
    """Show one of the thesis's three rankings."""
    if ranking == "cancer_driver" and network.vertex_set.cancer is None:
        st.info("This ranking needs the cancer vertex, which takes both normal and tumour samples.")
        return
    st.caption(_PAGERANKS[ranking])
    ranked = cached("ranking", (network, ranking), lambda: ranking_table(network, ranking))
    _show(network, ranked, "score", "PageRank score", f"{ranking.replace('_', '-')}s")


def show_influence(network: Network) -> None:
    """Show the vertices by how many others they lead to: plain counts, to set beside PageRank."""
    by = ask.buttons("Rank by", _INFLUENCES, key="rankings.by", label_visibility="collapsed")
    run = background(
        "influence", (network, by), lambda job: influence_table(network, by), label="Following the paths"
    )
    if run.result is not None:
        _show(network, run.result, by, _INFLUENCES[by], by.replace("_", "-"))


def matching_rows(network: Network, query: str) -> np.ndarray:
    """Return which rows of the matrix have the query in their id or symbol, in any case."""
    names = pd.DataFrame({"id": network.alterations.ids, "symbol": network.alterations.symbols})
    return (
        names.apply(lambda column: column.str.contains(query, case=False, regex=False)).any(axis=1).to_numpy()
    )


def _show(network: Network, ranked: pd.DataFrame, by: str, meaning: str, name: str) -> None:
    vertices, rows = network.vertex_set, ranked
    rare = max(2, math.ceil(0.05 * vertices.n_samples))
    with st.container(horizontal=True, vertical_alignment="center"):
        query = ask.text(
            "Search",
            placeholder="Search ids and symbols, of merged genes too",
            icon=":material/search:",
            label_visibility="collapsed",
            key="rankings.search",
        ).strip()
        if ask.toggle(
            f"Hide vertices altered in fewer than {rare:,} samples",
            key="rankings.hide",
            help="That is 5% of the samples, and at least 2. The others keep their scores and ranks.",
        ):
            rows = rows[rows.altered >= rare]
    if query:
        rows = rows[rows.index.isin(vertices.of_row[matching_rows(network, query)])]
    if rows.empty:
        st.info(
            f"These filters leave none of the {len(ranked):,} ranked vertices.", icon=":material/search_off:"
        )
        return
    top, hidden = rows.head(_CHARTED), len(ranked) - len(rows)
    chart(ranking_chart(network, top, rare, by, meaning), key=f"{name}-chart", alt="The top of the ranking")
    if not hidden:
        _warn_of_single_samples(network, top)
    symbols = network.alterations.symbols

    def first(count: int) -> pd.DataFrame:
        return rows.head(count).assign(
            members=[_members(network, symbols, vertex) for vertex in rows.index[:count]]
        )

    table(
        LongTable(first, len(rows), (network, name, query, hidden)),
        name,
        rule=f"highest first; the filters leave out {hidden:,}" if hidden else "highest first",
        opens=("vertex",),
        columns=vertex_columns(network) | _HEADINGS,
        alt="The ranked vertices",
    )


def _members(network: Network, symbols: list[str], vertex: int) -> str:
    """Name the genes of a merged vertex, those with symbols first."""
    rows = sorted(network.vertex_set.members[vertex], key=lambda row: not symbols[row])
    return ", ".join(symbols[row] or network.alterations.ids[row] for row in rows) if len(rows) > 1 else ""


def _warn_of_single_samples(network: Network, top: pd.DataFrame) -> None:
    single = top.index[top.altered == 1]
    if len(single):
        samples = network.alterations.samples
        names = ", ".join(samples[column] for column in network.vertex_set.matrix(single[:3]).argmax(axis=1))
        st.warning(
            f"{len(single)} of the top {len(top)} {'is' if len(single) == 1 else 'are each'} altered in "
            f"**one sample** ({plain(names)}{', …' * (len(single) > 3)}). Such a vertex points at much "
            "of what else is altered there, so its rank tells more of that sample than of the disease. "
            "Hide rare vertices above, or exclude outliers under **Samples** on the Data page.",
            icon=":material/warning:",
        )
