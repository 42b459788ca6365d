"""What a click on a module shows: its genes, its pathways, and the way on to the other pages."""

import streamlit as st

from cchains_core.analysis.rankings.genes import gene_names, gene_table
from cchains_core.interpretation.pathways import module_table
from cchains_core.method.network import Network
from cchains_core.method.vertices import VertexSet
from pages.parts.clinical import show_associations
from pages.parts.overview.findings import GENE_COLUMNS
from pages.parts.pathways import show_pathways
from pages.parts.state import inspect, page_path, session
from pages.parts.tables import table
from pages.parts.widgets import plain

MAP, OPENED = "overview.map", "overview.module"
_PAGES = {
    "data": "Data",
    "threshold": "Threshold",
    "inspector": "Inspector",
    "subgraph": "Cancer subgraph",
    "rankings": "Rankings",
}


def _close() -> None:
    for key in (OPENED, f"{MAP}.picked"):
        session().choices.pop(key, None)


def show_module(modules: Network, in_force: VertexSet, name: str) -> None:
    """Show one module in a dialog. `in_force` are the vertices that the other pages work on."""
    title = plain(modules.vertex_set.labels[modules.vertex_set.of_id[name]])
    st.dialog(title, width="large", on_dismiss=_close)(_describe)(modules, in_force, name)


def _describe(modules: Network, in_force: VertexSet, name: str) -> None:
    vertices, genes = modules.vertex_set, gene_table(modules)
    vertex = vertices.of_id[name]
    row = module_table(modules).loc[[vertex]].to_dict("records")[0]
    genes = genes[genes.vertex == name]
    genes = genes.assign(symbol=gene_names(genes))
    normals = (
        f" and {row['normal_share']:.0%} of the normal samples" if modules.alterations.has_cancer else ""
    )
    st.markdown(
        f"{row['size']:,} genes that change together, in {row['tumour_share']:.0%} of the tumours{normals}."
    )
    for title, relatives in (("Follows", modules.graph.parents), ("Leads to", modules.graph.children)):
        if labels := [vertices.labels[other] for other in relatives(vertex)]:
            st.caption(f"**{title}:** {plain('; '.join(labels))}.")

    leader = genes[genes.symbol == row["leading_genes"].partition(", ")[0]].head(1)
    leading_id = vertices.all_alterations.ids[leader.index[0]]
    gene = leading_id if leading_id in in_force.of_id else leader.gene.iloc[0]
    target = name if session().settings.modules else gene
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f"Follow {plain(name if target == name else leader.symbol.iloc[0])} in", width="content")
        for page, title in _PAGES.items():
            if st.button(title, f"module.{page}"):
                _go(page, target, gene)
        if target != name and st.button("Use modules on every page", type="tertiary"):
            session().change(preset="modules")
            _go("subgraph", name, gene)
    left, right = st.columns(2)
    with left:
        columns = {key: GENE_COLUMNS[key] for key in GENE_COLUMNS if key not in ("rank", "direction")}
        table(genes, f"{name}-genes", columns=columns, only=True, in_view=7, alt="The module's genes")
    with right:
        show_pathways(modules, [name], key=name)
    show_associations(modules, vertex, key="module")


def _go(page: str, vertex: str, gene: str) -> None:
    """Open a page on a vertex, or on its leading `gene` where the page shows single genes."""
    _close()
    if page == "inspector":
        inspect(vertex)
    elif page == "subgraph":
        session().centre = vertex
    elif page == "rankings":
        session().choices["rankings.search"] = gene.partition(":")[0]
    elif page == "data":
        session().choices |= {"data": "One gene", "data.gene": gene}
    st.switch_page(page_path(page))
