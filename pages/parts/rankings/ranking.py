"""The tab of one ranking: a chart of its top, and a table of the rest."""

import math

import numpy as np
import pandas as pd
import streamlit as st

from cchains_core.analysis.rankings.influence import Influence, influence_table
from cchains_core.analysis.rankings.pagerank import Ranking, ranking_table
from cchains_core.figures.charts.rankings import ranking_chart
from cchains_core.method.network import NAME_COLUMNS, Network
from pages.parts import ask
from pages.parts.background import background, cached
from pages.parts.columns import count_column, vertex_columns
from pages.parts.gene_picker import named_after, say_if_merged
from pages.parts.pathways import PATHWAY_TOP, offer_pathways
from pages.parts.rankings.search import ask_for_query, explain_no_match, matching_rows
from pages.parts.sensitivity.controls import offer_sweep
from pages.parts.sensitivity.results import show_how_much_returns
from pages.parts.tables import LongTable, table
from pages.parts.widgets import chart, plain

_PAGERANKS = {
    "driver": "A driver has many effects that have many effects in turn. It is a rank in this graph, "
    "and not a driver mutation.",
    "cancer_driver": "Drivers again, ranked among only those vertices that have a path to cancer.",
    "indicator": "An indicator has many causes that have many causes in turn: many alterations end in it.",
}
_INFLUENCES: dict[Influence, str] = {
    "reach": "Vertices reached",
    "out_degree": "Direct effects",
    "cuts_off": "Vertices cut off from cancer",
}
_HEADINGS = {
    "rank": count_column("Rank"),
    "score": st.column_config.NumberColumn("Score", format="%.4g"),
    "reach": count_column("Reach", "The vertices that it has a path to."),
    "cuts_off": count_column("Cuts off", "The vertices that lose every path to cancer without it."),
    "cancer_gene": "Known cancer gene",
    "driver_rank": count_column("Driver rank"),
}
_CHARTED = 15


def show_pagerank(network: Network, ranking: Ranking) -> None:
    """Show one of the thesis's three rankings."""
    if ranking == "cancer_driver" and network.vertex_set.cancer is None:
        st.info("This ranking needs the cancer vertex, which takes both normal and tumour samples.")
        return
    st.caption(_PAGERANKS[ranking])
    show_how_much_returns(network, ranking)
    ranked = cached("ranking", (network, ranking), lambda: ranking_table(network, ranking))
    _show(network, ranked, "score", "PageRank score", f"{ranking.replace('_', '-')}s")
    offer_sweep("Do these ranks depend on the threshold?", ranking=ranking)


def show_influence(network: Network) -> None:
    """Show the vertices by how many others they lead to: plain counts, to set beside PageRank."""
    by = ask.buttons("Rank by", _INFLUENCES, key="rankings.by", label_visibility="collapsed")
    if by == "cuts_off":
        st.caption("A gene cuts off the vertices whose every path to cancer passes through it.")
    else:
        st.caption("These counts favour rare genes, so look at the number of samples behind each.")
        show_how_much_returns(network, by)
    run = background(
        "influence", (network, by), lambda job: influence_table(network, by), label="Following the paths"
    )
    if run.result is not None:
        _show(network, run.result, by, _INFLUENCES[by], by.replace("_", "-"))


def _show(network: Network, ranked: pd.DataFrame, by: str, meaning: str, name: str) -> None:
    vertices, alterations, rows = network.vertex_set, network.alterations, ranked
    rare = max(2, math.ceil(0.05 * vertices.n_samples))
    with st.container(horizontal=True, vertical_alignment="center"):
        query = ask_for_query()
        hide = ask.toggle(
            f"Hide vertices altered in fewer than {rare:,} samples",
            key="rankings.hide",
            help="That is 5% of the samples, and at least 2. The others keep their scores and ranks.",
        )
    if query:
        network, rows = _searched(network, ranked, query)
    if rows.empty:
        explain_no_match(vertices, query, "has no path to cancer, so it is not in this ranking")
        return
    if hide and (rows := rows[rows.altered >= rare]).empty:
        what = f"Every match for {plain(query)}" if query else "Every vertex"
        st.info(
            f"{what} is altered in fewer than {rare:,} samples, and so hidden.", icon=":material/search_off:"
        )
        return
    if query:
        say_if_merged(vertices, *(alterations.ids[row] for row in alterations.search(query)))
    top, hidden = rows.head(_CHARTED), len(ranked) - len(rows)
    chart(ranking_chart(network, top, rare, by, meaning), key=f"{name}-chart", alt="The top of the ranking")
    if not hidden:
        _warn_of_single_samples(network, top)

    def first(count: int) -> pd.DataFrame:
        head = rows.head(count).assign(members=[_members(network, vertex) for vertex in rows.index[:count]])
        known = network.alterations.facts.cancer_gene.to_numpy()[network.vertex_set.naming_rows]
        marks = np.where(vertices.is_module, "", known)
        return head.assign(cancer_gene=marks[head.index]) if (marks != "").any() else head

    table(
        LongTable(first, len(rows), (network, name, query, hidden)),
        name,
        rule=f"highest first; the filters leave out {hidden:,}" if hidden else "highest first",
        opens=("vertex",),
        columns=vertex_columns(network) | _HEADINGS,
        alt="The ranked vertices",
    )
    # The top of a ranking is at most a tenth of it, or it would be no selection.
    best = rows.index[: min(PATHWAY_TOP, -(-len(ranked) // 10))].tolist()
    offer_pathways(network, best, f"the top {len(best):,}", key="ranking")


def _searched(network: Network, ranked: pd.DataFrame, query: str) -> tuple[Network, pd.DataFrame]:
    """Return the network and the rows that match, with each vertex named after the gene that matched."""
    vertices, ids = network.vertex_set, network.alterations.ids
    matches = matching_rows(network.alterations, query)
    if network.settings.modules:
        by_name = ranked["label"].str.contains(query, case=False, regex=False)
        return network, ranked[ranked.index.isin(vertices.of_row[matches]) | by_name]
    found, first = np.unique(vertices.of_row[matches], return_index=True)
    genes = pd.Series([ids[row] for row in matches[first]], found, dtype=str)
    named = named_after(network, *genes[vertices.sizes[found] > 1])
    own = named.labelled_vertices.assign(vertex=genes).filter(items=[*NAME_COLUMNS, "up", "down"])
    rows = ranked[ranked.index.isin(found)]
    return named, rows.assign(**{str(name): own[name][rows.index] for name in own if name in rows})


def _members(network: Network, vertex: int) -> str:
    """Name the genes of a merged vertex, those with symbols first."""
    alterations = network.alterations
    rows = sorted(network.vertex_set.members[vertex], key=lambda row: not alterations.symbols[row])
    return ", ".join(alterations.labels[row] for row in rows) if len(rows) > 1 else ""


def _warn_of_single_samples(network: Network, top: pd.DataFrame) -> None:
    single = top.index[top.altered == 1]
    if len(single):
        samples = network.alterations.samples
        names = ", ".join(samples[column] for column in network.vertex_set.matrix(single[:3]).argmax(axis=1))
        st.warning(
            f"{len(single)} of the top {len(top)} {'is' if len(single) == 1 else 'are each'} altered in "
            f"**one sample** ({plain(names)}{', …' if len(single) > 3 else ''}). Such a vertex points at "
            "much of what else is altered there, so its rank tells more of that sample than of the disease. "
            "Hide rare vertices above, or exclude outliers under **Samples** on the Data page.",
            icon=":material/warning:",
        )
