"""The Overview's three answers, and its top genes."""

import streamlit as st

from cchains_core.analysis.rankings.genes import gene_names, gene_table
from cchains_core.errors import InputError
from cchains_core.figures.overview.summary import GENES_MEANING, headlines
from cchains_core.method.network import Network
from cchains_core.sensitivity.replication.halves import Replication
from pages.parts.state import page_path
from pages.parts.tables import table
from pages.parts.widgets import plain

_TOP = 15


def share_column(title: str) -> dict[str, object]:
    """Return a column of shares, as bars."""
    return dict(
        st.column_config.ProgressColumn(
            title, width=120, format="percent", step=0.01, min_value=0, max_value=1
        )
    )


GENE_COLUMNS = {
    "rank": "Rank",
    "symbol": "Gene",
    "direction": "Direction",
    "tumour_share": share_column("Tumours"),
    "normal_share": share_column("Normals"),
    "log2_fold_change": st.column_config.NumberColumn("Log2 fold change", format="%+.1f"),
    "cancer_gene": "Cancer gene",
    "gene": "Id",
}


def show_headlines(network: Network | None, replication: Replication | InputError | None) -> None:
    """Show what was found, how much comes back, and how much noise would give, as far as is known."""
    for column, headline in zip(st.columns(3, border=True), headlines(network, replication), strict=True):
        with column, st.container(gap=None):
            st.metric(headline.title, headline.figure)
            st.caption(plain(headline.words))


def show_top_genes(network: Network) -> None:
    """Show the top of the gene list."""
    st.subheader("Top genes", anchor=False)
    st.markdown(GENES_MEANING[network.alterations.has_cancer])
    genes, ids = gene_table(network), network.vertex_set.all_alterations.ids
    genes = genes.assign(row=[ids[row] for row in genes.index], symbol=gene_names(genes))
    options = {"limit": _TOP, "rule": "best first", "opens": ("row",), "height": "content"}
    table(genes, "top-genes", columns=GENE_COLUMNS, only=True, alt="The top genes", **options)  # type: ignore[arg-type]
    st.page_link(page_path("rankings"), label="All the rankings", icon=":material/leaderboard:")
