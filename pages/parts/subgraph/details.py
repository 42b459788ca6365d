"""What a click on the subgraph shows, and the tables behind the picture."""

import streamlit as st

from cchains_core.analysis.tracing.subgraph import Subgraph
from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.elements import Edge, Node
from cchains_core.figures.graphs.network import edge_ends
from cchains_core.method.explanation import explain
from cchains_core.method.fates import FATE_NAMES, fates
from cchains_core.method.network import Network
from pages.parts import ask
from pages.parts.columns import (
    STABILITY_HELP,
    arc_columns,
    arc_table,
    count_column,
    current_significance,
    vertex_columns,
)
from pages.parts.pathways import show_pathways
from pages.parts.sensitivity.results import finished_bootstrap
from pages.parts.state import inspect, session
from pages.parts.tables import table
from pages.parts.widgets import plain

_STRENGTH = "Its share of the samples that have the centre, less its share of the other samples."
_SLIM_BAR = """<style>
[data-testid=stBottomBlockContainer] { padding: 0.5rem 2.7rem; border-top: 1px solid #8884; }
</style>"""


def show_picked(network: Network, picked: Node | Edge) -> None:
    """Describe the vertex or arc that was clicked, in a bar that stays in view."""
    name, *facts = picked.tooltip.split("\n")
    if isinstance(picked, Node):
        graph, vertex = network.graph, network.vertex_set.of_id[picked.id]
        facts.append(
            f"Direct causes: {graph.in_degree[vertex]:,}; direct effects: {graph.out_degree[vertex]:,}"
        )
    elif not picked.data.get("exclusion"):
        facts.append(FATE_NAMES[explain(network, picked.source, picked.target).fate])
    with st.bottom, st.container(horizontal=True, vertical_alignment="center", wrap=False, key="picked"):
        st.html(_SLIM_BAR)
        st.markdown(f"**{plain(name)}**  \n{plain('. '.join(facts))}.", width="stretch")
        if isinstance(picked, Node):
            st.button(
                "Make it the centre", icon=":material/my_location:", on_click=_centre_on, args=(picked.id,)
            )
        if st.button("Open in the Inspector", icon=":material/search:", type="primary"):
            inspect(*([picked.id] if isinstance(picked, Node) else [picked.source, picked.target]))


def explain_empty(subgraph: Subgraph) -> None:
    """Say why the centre stands alone, and what to try."""
    graph, side = subgraph.network.graph, subgraph.options.side
    causes = side == "causes"
    if (graph.in_degree if causes else graph.out_degree)[subgraph.centre]:
        st.info(f"None of the centre's {side} has this much contrast. Lower it to see them.")
    else:
        other = "effects" if causes else "causes"
        st.info(f"The centre has no {side}. Show its {other}, under More, or lower the threshold.")


def show_tables(network: Network, subgraph: Subgraph, drawing: Drawing) -> None:
    """List every vertex of the subgraph, the arcs in the picture, or its pathways."""
    with ask.tabs(["All its vertices", "Arcs in the picture", "Pathways"], key="subgraph") as tab:
        if tab == "Pathways":
            st.caption(f"Of the genes in all {len(subgraph):,} vertices, drawn or not.")
            show_pathways(network, subgraph.to_frame().index.tolist(), key="subgraph")
            return
        if tab == "All its vertices":
            relatives = "children" if subgraph.options.side == "causes" else "parents"
            headings = {
                "ring": "Ring",
                "contrast": st.column_config.ProgressColumn(
                    "Contrast", width=110, format="percent", min_value=0, max_value=1
                ),
                "strength": st.column_config.NumberColumn("Strength", format="%.2f", help=_STRENGTH),
                "inward": count_column("Inward", f"Its {relatives} that count towards the contrast."),
            }
            found, first = subgraph.to_frame(), "highest contrast"
            if subgraph.by_strength:
                found, first = found.sort_values("strength", ascending=False, kind="stable"), "strongest"
            table(
                found[[*found.columns.drop("members"), "members"]],
                "subgraph-vertices",
                rule=f"the centre and then the {first} first",
                opens=("vertex",),
                columns=vertex_columns(network) | headings,
                alt="The vertices of the subgraph",
            )
            return
        cause, effect = edge_ends(network, drawing)
        arcs = arc_table(subgraph.network, cause, effect, current_significance(network))
        if bootstrap := finished_bootstrap(network):
            arcs["stability"] = bootstrap.kept_support(cause, effect)
        stability = st.column_config.NumberColumn("Stability", help=STABILITY_HELP, format="percent")
        table(
            arcs.assign(fate=[FATE_NAMES[fate] for fate in fates(network, cause, effect)]),
            "subgraph-arcs",
            opens=("cause", "effect"),
            columns=arc_columns(network, arcs) | {"fate": "Fate", "stability": stability},
            alt="The arcs in the picture",
        )


def _centre_on(gene: str) -> None:
    session().centre = gene
