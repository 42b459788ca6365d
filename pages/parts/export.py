"""Taking the results away: tables, GraphML, the report, the saved analysis and the command line."""

import io
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from cchains_core.cli.run import judge_arcs, subgraph_arguments
from cchains_core.figures.report.document import report_html
from cchains_core.formats.exports.arcs import write_arcs
from cchains_core.formats.exports.graphml import write_graphml
from cchains_core.formats.exports.recipe import RECIPE, recipe, recipe_text
from cchains_core.formats.exports.tables import TABLE_FORMATS, TableFormat, table_bytes
from cchains_core.formats.exports.vertex_tables import matrix_table, vertex_table
from cchains_core.method.network import Network
from cchains_core.wording import counted
from pages.parts.background import background
from pages.parts.export_saved import reopen_panel, repeating_command, save_button
from pages.parts.network import current_vertices, network_run
from pages.parts.state import session
from pages.parts.subgraph.controls import subgraph_choices
from pages.parts.widgets import download

# A download is held in memory whole. These many arcs come to about 1 GB.
MOST_ARCS = {"tsv": 10_000_000, "csv": 10_000_000, "parquet": 100_000_000, "graphml": 3_000_000}
_Q_LIMITS = {"All": None} | {f"q ≤ {limit}": limit for limit in (0.2, 0.1, 0.05, 0.01)}


def export_panel() -> None:
    """Offer everything about the analysis in force. Saving and reopening need no network."""
    left, right = st.columns([3, 2], gap="medium")
    state = session()
    with right.container(border=True):
        st.subheader("Save and reopen", anchor=False)
        st.caption("One file holds the data, the groups and the settings. Share it as you would the data.")
        save_button(state.cohort, state.settings)
        reopen_panel()
    with left:
        network = network_run(current_vertices()).result
    if network is None:
        return
    with left.container(border=True):
        st.subheader("Tables and graph", anchor=False)
        options = _tables(network)
    with right.container(border=True):
        st.subheader("Report", anchor=False)
        options += _report(network)
    st.subheader("Repeat this on the command line", anchor=False)
    command, advice = repeating_command(state.cohort, network.settings, *options)
    st.code(command, language=None, wrap_lines=True)
    st.caption(advice)


def _tables(network: Network) -> list[str]:
    """Offer the tables, and return the options of ``cchains run`` that write the same."""
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        form: TableFormat = st.segmented_control(
            "Format",
            TABLE_FORMATS,
            default="tsv",
            required=True,
            format_func=lambda form: "Parquet" if form == "parquet" else form.upper(),
            key="export.format",
            persist_state="session",
        )
        keep = st.selectbox(
            "Arcs to keep",
            _Q_LIMITS,
            help="Each arc has p, from a one-sided Fisher test, and q: the estimated share of chance arcs "
            "among built arcs this strong, from shuffles that keep each sample's number of alterations.",
            key="export.max-q",
            persist_state="session",
            width=140,
        )
    max_q = _Q_LIMITS[keep]
    run = background(
        "export",
        (network, max_q),
        lambda job: judge_arcs(network, max_q, job.progress),
        label="Shuffling for q-values",
    )
    arcs, chance = run.result or ({}, {})
    graph = arcs.get("graph", network.graph)
    vertices, stages = partial(vertex_table, network), lambda: network.stages

    size = f"{counted(graph.n_arcs, 'arc')} and {counted(graph.n_undirected, 'undirected edge')}"
    for label, name, kind, about, write in (
        ("Arcs", f"arcs.{form}", form, f"{size}, with counts, p and q", partial(write_arcs, form=form)),
        (
            "GraphML",
            "network.graphml",
            "graphml",
            "The same, for Cytoscape, igraph or networkx",
            _write_graphml,
        ),
    ):
        fits = graph.n_arcs + graph.n_undirected <= MOST_ARCS[kind]
        about = about if fits else "Too large for a browser: keep fewer arcs, or use the command below"
        _offer(label, name, about, partial(_written, write, network, arcs), fits and bool(run.result))
    about = f"{len(network.vertex_set):,} vertices, with their genes, degrees and rankings"
    _offer("Vertices", f"vertices.{form}", about, lambda: table_bytes(vertices(), form))
    _offer("Stages", f"stages.{form}", "The arcs after each stage", lambda: table_bytes(stages(), form))
    matrix = partial(matrix_table, network.alterations)
    _offer(
        "0/1 matrix",
        f"matrix.{form}",
        "Which gene is altered in which sample",
        lambda: table_bytes(matrix(), form),
    )
    entries = partial(recipe, network.settings, network.alterations.cohort, **chance)
    _offer(
        "Recipe", RECIPE, "The settings, the data's digest and the versions", lambda: recipe_text(entries())
    )
    filtering = ["--max-q", str(max_q)] if max_q else ["--chance"]
    return [*["--format", form] * (form != "tsv"), *filtering, "--graphml", "--matrix"]


def _report(network: Network) -> list[str]:
    """Offer the report, and return the options of ``cchains run`` that write the same."""
    centre = session().centre
    view: dict[str, Any] = (
        {"centre": centre} if centre in network.vertex_set.of_id else {}
    ) | subgraph_choices()
    options = ["--report", *subgraph_arguments(view)]
    command = repeating_command(session().cohort, network.settings, *options)[0]
    st.caption("One web page: data, settings, stages, chance, subgraph, rankings and a methods paragraph.")
    download("Download the report", lambda: report_html(network, command=command, **view), "report.html")
    return options


def _offer(label: str, name: str, about: str, make: Callable[[], str | bytes], ready: bool = True) -> None:
    button, words = st.columns([1, 2], vertical_alignment="center")
    with button:
        download(label, make, name, key=f"export.{label}", disabled=not ready, width="stretch")
    words.caption(f"{about}.")


def _write_graphml(network: Network, file: io.BytesIO, **arcs: Any) -> None:
    write_graphml(network, file, vertices=vertex_table(network), **arcs)


def _written(write: Callable[..., None], network: Network, arcs: dict[str, Any]) -> bytes:
    file = io.BytesIO()
    write(network, file, **arcs)
    return file.getvalue()
