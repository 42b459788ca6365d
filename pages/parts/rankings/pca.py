"""The tab that compares PageRank with principal components."""

import streamlit as st
from streamlit.column_config import NumberColumn

from cchains_core.analysis.rankings.pca import compare_with_pca, principal_components
from cchains_core.figures.charts.rankings import components_chart, rank_comparison_chart
from cchains_core.method.network import Network
from pages.parts import ask
from pages.parts.background import background, cached
from pages.parts.columns import count_column, vertex_columns
from pages.parts.rankings.search import ask_for_query, explain_no_match, matching_rows
from pages.parts.tables import table
from pages.parts.widgets import chart


def show_pca(network: Network) -> None:
    """Plot the samples on two components, and show where the first one's genes stand by PageRank."""
    vertices = network.vertex_set
    if network.alterations.cohort.binary:
        st.info("Principal components need expression values, and this data is a 0/1 matrix.")
        return
    st.caption(
        "PCA ranks genes by their weight in the first component of the log2 fold changes. These are not "
        "centred: the normal reference is the origin."
    )
    components = background(
        "pca",
        (vertices,),
        lambda job: principal_components(vertices.alterations, job.progress),
        label="Finding the principal components",
    ).result
    if components is None:
        return
    genes = cached("pca ranks", network, lambda: compare_with_pca(network, components))
    left, right = st.columns(2, gap="medium")
    columns = st.columns(2, gap="medium", vertical_alignment="bottom")
    with columns[0]:
        query = ask_for_query("pca.search")
    with columns[1]:
        count = ask.slider("Top PCA genes to compare", 5, 200, key="pca.count", default=33)
    top = genes.head(count)
    with left:
        chart(components_chart(components), key="pca-samples", alt="The samples on the first two components")
    with right:
        chart(
            rank_comparison_chart(top, len(vertices)),
            key="pca-ranks",
            alt="The top PCA genes' places by PageRank",
        )
    st.markdown(
        f"Among {len(vertices):,} vertices, the top {len(top):,} PCA genes have a median place of "
        f"**{top.indicator_rank.median():,.0f}** as indicators "
        f"(all in the top {top.indicator_rank.max():,}), "
        f"and of **{top.driver_rank.median():,.0f}** as drivers."
    )
    if query and (genes := genes[genes.index.isin(matching_rows(network.alterations, query))]).empty:
        explain_no_match(vertices, query, "has no expression values")
        return
    table(
        genes,
        "pca-ranking",
        rule="largest loading first",
        opens=("gene",),
        columns=vertex_columns(network)
        | {
            "pca_rank": count_column("PCA rank"),
            "gene": "Id",
            "symbol": "Symbol",
            "loading": NumberColumn("Loading", format="%.4f"),
            "driver_rank": count_column("Driver rank"),
            "driver": NumberColumn("Driver score", format="%.3g"),
            "indicator_rank": count_column("Indicator rank"),
            "indicator": NumberColumn("Indicator score", format="%.3g"),
        },
        alt="The genes by their loading on the first component",
    )
