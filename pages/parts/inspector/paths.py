"""The tabs that browse triangles and non-transitive paths."""

from typing import Any

import streamlit as st

from cchains_core.analysis.arcs.browsing import ROLES, PathOrder, describe_paths, find_paths
from cchains_core.analysis.arcs.fates import telling_pair
from cchains_core.method.fates import FATE_NAMES, fates
from cchains_core.method.network import GraphName, Network
from pages.parts.background import background
from pages.parts.columns import count_column
from pages.parts.inspector.evidence import choice_table, chosen_row, show_triangle
from pages.parts.inspector.gene_filter import optional_gene
from pages.parts.state import inspect, session

_GRAPHS: dict[GraphName, str] = {
    "build": "as built",
    "spurious": "after the spurious stage",
    "final": "final",
}
_SHOWN, _DOWNLOADED = 100, 10_000
_SEARCHED_WHOLE = 1_000_000  # arcs; a larger graph has billions of paths, and is searched at one gene


def show_paths(network: Network, *, closed: bool) -> None:
    """Filter and sort the triangles, or else the non-transitive paths, and draw the one that is picked."""
    vertices, metric, name = network.vertex_set, network.settings.metric, "triangles" if closed else "paths"
    st.caption(
        "Three genes, all linked. The first may be a common parent of the others, or the middle a witness."
        if closed
        else "The first gene leads to the middle and that to the last, yet first and last were never joined. "
        "Each arc has a few errors, and along a path they add up (thesis 2.6)."
    )
    orders: dict[PathOrder, str] = {
        "all three": "samples with all three",
        "weaker leg": f"{metric} of the weaker leg",
        "direct": f"{metric} from first to last",
    }
    keep: dict[str, Any] = {"persist_state": "session"}
    columns = st.columns([3.8, 1.5, 2.3, 2.7, 2])
    with columns[0]:
        gene = optional_gene("At this gene", vertices, _gene_in_view(network), key="paths.gene")
    st.session_state["paths.at"] = session().pair, gene
    role = columns[1].selectbox(
        "Its place", ["any", *ROLES], disabled=gene is None, key=f"{name}.role", **keep
    )
    stage = columns[2].selectbox(
        "In the graph", list(_GRAPHS), 0 if closed else 2, _GRAPHS.__getitem__, key=f"{name}.stage", **keep
    )
    order = columns[3].selectbox(
        "Sort by", list(orders), format_func=orders.__getitem__, key=f"{name}.order", **keep
    )
    least = columns[4].number_input("Min. samples each", 0, value=0, key=f"{name}.least", **keep)
    graph = network.after(stage)
    if gene is None and graph.n_arcs > _SEARCHED_WHOLE:
        st.info(f"Pick a gene: with {graph.n_arcs:,} arcs, this graph is searched one gene at a time.")
        return

    filters: dict[str, Any] = {
        "closed": closed,
        "vertex": None if gene is None else vertices.of_id[gene],
        "roles": ROLES if role == "any" else (role,),
        "least_altered": least,
        "order": order,
    }
    found = background(
        "browse",
        (network, stage, *filters.values()),
        lambda job: find_paths(network, graph, limit=_SHOWN, progress=job.progress, **filters),
        label=f"Searching the {name}",
    ).result
    if not found:
        return
    if not found.total:
        st.info(f"There are no such {name}.", icon=":material/search_off:")
        return
    i, j, k = found.rows[chosen_row(name, len(found.rows))].tolist()
    show_triangle(network, i, k, j, key=name)
    with st.container(horizontal=True):
        for words, (a, b) in {"first leg": (i, j), "second leg": (j, k), "first to last": (i, k)}.items():
            if st.button(f"Inspect {words}", icon=":material/search:", type="tertiary"):
                inspect(vertices.names[a], vertices.names[b])

    paths = describe_paths(network, found.rows)
    if closed:
        paths.insert(6, "fate", [FATE_NAMES[fate] for fate in fates(network, *found.rows[:, ::2].T)])
    sides = {"first_leg": "1st leg", "second_leg": "2nd leg", "direct": "direct"}
    capped = f". The download holds the first {_DOWNLOADED:,}" * (found.total > _DOWNLOADED)
    choice_table(
        paths,
        name,
        total=found.total,
        rule=f"by {orders[order]}, largest first{capped}. Click one to draw it",
        everything=lambda: describe_paths(
            network, find_paths(network, graph, limit=_DOWNLOADED, **filters).rows
        ),
        column_config={
            **{role: role.capitalize() for role in ROLES},
            **{
                side: st.column_config.NumberColumn(f"{metric} {words}", format="%.2f")
                for side, words in sides.items()
            },
            **{
                f"{role}_altered": count_column(f"With {role}", "A count of samples.")
                for role in (*ROLES, "all")
            },
            **{f"{role}_id": None for role in ROLES},
            "fate": "Direct arc",
        },
        alt=f"The {name} that were found",
    )


def _gene_in_view(network: Network) -> str | None:
    """Return the gene that was picked here, unless the inspector has since turned to another pair."""
    pair, vertices = session().pair, network.vertex_set
    picked_for, gene = st.session_state.get("paths.at", (None, None))
    if picked_for == pair:
        return gene
    return next((g for g in pair if g in vertices.of_id), vertices.names[telling_pair(network)[0]])
