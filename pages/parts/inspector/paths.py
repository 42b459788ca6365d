"""The tabs that browse triangles and non-transitive paths."""

from typing import Any

import pandas as pd
import streamlit as st

from cchains_core.analysis.arcs.browsing import ROLES, PathOrder, find_paths
from cchains_core.analysis.arcs.reasons import example_arc
from cchains_core.method.fates import FATE_NAMES
from cchains_core.method.network import GraphName, Network
from pages.parts import ask
from pages.parts.background import background
from pages.parts.columns import count_column
from pages.parts.gene_picker import gene_picker, named_after, say_if_merged
from pages.parts.inspector.evidence import show_triangle
from pages.parts.state import inspect, session
from pages.parts.tables import LongTable, table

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
        "Each arc has a few exceptions, and along a path they add up, until the ends no longer hold or are "
        "no longer sure."
    )
    orders: dict[PathOrder, str] = {
        "all three": "samples with all three",
        "weaker leg": f"{metric} of the weaker leg",
        "direct": f"{metric} from first to last",
    }
    columns = st.columns([3.8, 1.5, 2.3, 2.7, 2])
    with columns[0]:
        gene = gene_picker(
            "At this gene",
            vertices,
            key="paths.gene",
            default=_gene_in_view(network),
            in_network=True,
            optional=True,
        )
    with columns[1]:
        role = ask.select("Its place", ["any", *ROLES], key=f"{name}.role", disabled=gene is None)
    with columns[2]:
        stage = ask.select(
            "In the graph", _GRAPHS, key=f"{name}.stage", default="build" if closed else "final"
        )
    with columns[3]:
        order = ask.select("Sort by", orders, key=f"{name}.order")
    with columns[4]:
        least = ask.number("Min. samples each", 0, key=f"{name}.least", default=0)
    say_if_merged(vertices, gene)
    network = named_after(network, gene)
    graph = network.after(stage)
    if gene is None and graph.n_arcs > _SEARCHED_WHOLE:
        st.info(f"Pick a gene: with {graph.n_arcs:,} arcs, this graph is searched one gene at a time.")
        return

    filters: dict[str, Any] = {
        "closed": closed,
        "gene": gene,
        "roles": ROLES if role == "any" else (role,),
        "least_altered": least,
        "order": order,
    }

    def search(limit: int, **more: Any) -> pd.DataFrame:
        paths = find_paths(network, stage, limit=limit, **filters, **more)
        return paths.assign(fate=paths["fate"].map(FATE_NAMES)) if closed else paths.drop(columns="fate")

    key = (network, stage, *filters.values())
    run = background(
        "paths", key, lambda job: search(_SHOWN, progress=job.progress), label=f"Searching the {name}"
    )
    if (paths := run.result) is None:
        return
    if not (total := paths.attrs["total"]):
        st.info(f"There are no such {name}.", icon=":material/search_off:")
        return
    above, ids = st.container(), [f"{role}_id" for role in ROLES]
    sides = {"first_leg": "1st leg", "second_leg": "2nd leg", "direct": "direct"}
    picked = table(
        LongTable(search, total, key, _DOWNLOADED, paths),
        name,
        rule=f"by {orders[order]}, largest first",
        picks=ids,
        columns={
            **{role: role.capitalize() for role in ROLES},
            **{
                side: st.column_config.NumberColumn(f"{metric} {words}", format="%.2f")
                for side, words in sides.items()
            },
            **{
                f"{role}_altered": count_column(f"With {role}", "A count of samples.")
                for role in (*ROLES, "all")
            },
            "fate": "Direct arc",
        },
        alt=f"The {name} that were found",
    )
    i, j, k = (vertices.of_id[gene] for gene in picked[ids])
    with above:
        show_triangle(network, i, k, j, key=name)
        with st.container(horizontal=True):
            for words, (a, b) in {"first leg": (i, j), "second leg": (j, k), "first to last": (i, k)}.items():
                if st.button(f"Inspect {words}", icon=":material/search:", type="tertiary"):
                    ask.choose("paths.gene", gene)  # or else it would follow the pair
                    inspect(vertices.names[a], vertices.names[b])


def _gene_in_view(network: Network) -> str:
    """Return the gene to browse until the user picks one: that of the inspector's pair."""
    vertices = network.vertex_set
    known = (gene for gene in session().pair if gene in vertices.of_id)
    return next(known, None) or vertices.names[example_arc(network)[0]]
