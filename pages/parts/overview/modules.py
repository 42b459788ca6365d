"""The Overview's map, heat map and table of modules."""

import streamlit as st

from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.overview.heat_map import module_heat_map
from cchains_core.figures.overview.summary import map_words
from cchains_core.interpretation.pathways import module_table
from cchains_core.method.network import Network
from cchains_core.method.vertices import VertexSet
from cchains_core.sensitivity.replication.halves import Replication
from pages.parts import ask
from pages.parts.background import cached
from pages.parts.clinical import ask_for_strips
from pages.parts.graph_view import as_dragged, drawing_downloads, offer_exclusions, show_drawing
from pages.parts.overview.findings import share_column
from pages.parts.overview.one_module import MAP, OPENED, show_module
from pages.parts.overview.work import map_run
from pages.parts.state import session
from pages.parts.tables import table
from pages.parts.widgets import chart, plain

_COLUMNS = {
    "module": "Module",
    "name": "Name",
    "direction": "Direction",
    "size": "Genes",
    "tumour_share": share_column("Tumours"),
    "normal_share": share_column("Normals"),
    "leading_genes": "Leading genes",
    "pathway": "Pathway",
    "q": st.column_config.NumberColumn("q", format="%.1e"),
    "cancer_genes": "Known cancer genes",
}


def show_modules(vertices: VertexSet, held: Replication | None) -> None:
    """Show the modules of the data in force, under any preset, and how many of their arcs `held`."""
    st.subheader("The map", anchor=False)
    run = map_run(vertices, session().settings)
    if run.error:
        st.info(f"{plain(run.error.without_options)} A map needs more genes or more tumours.")
    if not run.result:
        return
    modules, drawing = run.result
    if drawing:
        st.markdown(plain(f"{map_words(modules)} {held.sentence if held else ''}"))
        opened = _show_map(modules, drawing)
    else:
        st.info(plain(map_words(modules)))
        opened = _ask_for_module(modules)

    st.subheader("Modules by samples", anchor=False)
    strips = ask_for_strips("overview")
    names = () if strips is None else tuple(strips)
    heat_map = cached("heat map", (modules, names), lambda: module_heat_map(modules, strips))
    chart(heat_map, key="modules-by-samples", alt="The share of each module's genes altered in each sample")
    with st.expander("All modules"):
        table(
            module_table(modules),
            "modules",
            columns=_COLUMNS,
            only=True,
            rule="largest first",
            alt="The modules",
        )
    if opened and opened in module_table(modules).module.tolist():
        show_module(modules, vertices, opened)


def _show_map(modules: Network, drawing: Drawing) -> str | None:
    """Show the map with its controls, and return the module that is open."""
    with st.container(horizontal=True, vertical_alignment="center"):
        listed = _ask_for_module(modules)
        drawing = offer_exclusions(modules, drawing, "overview.exclusions")
        st.space("stretch")
        drawing_downloads(as_dragged(drawing, MAP), "map")
    picked = show_drawing(drawing, key=MAP)
    st.caption(plain(drawing.caption))
    return listed or (picked.id if picked else None)


def _ask_for_module(modules: Network) -> str | None:
    listed = module_table(modules)
    options = {
        row["module"]: f"{modules.vertex_set.labels[vertex]}: {row['leading_genes']}"
        for vertex, row in zip(listed.index, listed.to_dict("records"), strict=True)
    }
    return ask.select_or_none(
        "Open a module",
        options,
        key=OPENED,
        placeholder="Click a module, or find one here",
        label_visibility="collapsed",
        width=300,
    )
