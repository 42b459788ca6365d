"""The tab of the genes that best tell tumours from normal samples."""

import streamlit as st
from streamlit.column_config import NumberColumn, TextColumn

from cchains_core.analysis.rankings.genes import gene_table
from cchains_core.figures.charts.rankings import top_genes_chart
from cchains_core.method.fates import FATE_NAMES
from cchains_core.method.network import Network
from pages.parts.background import cached
from pages.parts.pathways import PATHWAY_TOP, offer_pathways
from pages.parts.rankings.search import ask_for_query, explain_no_match, matching_rows
from pages.parts.sensitivity.results import show_how_much_returns
from pages.parts.tables import table
from pages.parts.widgets import chart

_CHARTED = 15


def show_genes(network: Network) -> None:
    """Chart the best genes, and list them all."""
    alterations, metric = network.vertex_set.all_alterations, network.settings.metric
    st.caption(
        "Genes rank by the share of tumours in which they are altered, less the share of normal samples."
        if alterations.has_cancer
        else "With no normal samples in the network, genes rank by how often they are altered."
    )
    show_how_much_returns(network, "genes")
    genes = listed = cached(
        "genes",
        network,
        lambda: gene_table(network).assign(
            into_cancer=lambda genes: genes["into_cancer"].map(FATE_NAMES),
            alteration=lambda genes: [alterations.ids[row] for row in genes.index],
        ),
    )
    if query := ask_for_query():
        listed = genes[genes.index.isin(matching_rows(alterations, query))]
    if listed.empty:
        explain_no_match(network.vertex_set, query, "it is the cancer vertex and no gene")
        return
    chart(
        top_genes_chart(listed.head(_CHARTED)), key="genes-chart", alt="How often the top genes are altered"
    )
    columns = {
        "rank": "Rank",
        "symbol": "Symbol",
        "direction": "Direction",
        "tumour_share": NumberColumn("Tumours", format="percent", step=0.01),
        "normal_share": NumberColumn("Normals", format="percent", step=0.01),
        "log2_fold_change": NumberColumn("Fold change (log2)", format="%+.2f", help="The tumours' mean."),
        "p": NumberColumn("p", format="%.1e", help="Fisher's one-sided test of tumours against normals."),
        "fdr": NumberColumn(
            "FDR", format="%.1e", help="The false-discovery rate of the genes with so small a p."
        ),
        metric: NumberColumn(metric, format="%.2f", help="The strength of its arc into cancer."),
        "into_cancer": "Arc into cancer",
        "cancer_gene": "Known cancer gene",
        "gene_type": "Type",
        "driver_rank": "Driver rank",
        "cancer_driver_rank": "Rank as driver of cancer",
        "indicator_rank": "Indicator rank",
        "alteration": TextColumn("Id", pinned=not any(alterations.symbols)),
        "vertex": "Module" if network.settings.modules else None,
    }
    empty = (genes.isna() | genes.isin([""])).all()
    table(
        listed,
        "genes",
        columns={name: heading for name, heading in columns.items() if not empty[name]},
        only=True,
        rule="best first",
        opens=("alteration",),
        alt="The genes, best first",
    )
    top = listed.head(PATHWAY_TOP)
    offer_pathways(network, top.gene, f"the top {len(top):,}", key="genes")
