"""Taking the results away: tables, GraphML, the report, the saved analysis and the command line."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from cchains_core.formats.exports.tables import TABLE_FORMATS
from cchains_core.method.network import Network
from cchains_core.outputs.files import ARCS, GRAPHML, PICTURES, REPORT, SAVED, Results, outputs_of
from cchains_core.wording import counted
from pages.parts import ask
from pages.parts.background import background, fingerprint
from pages.parts.columns import Q_HELP
from pages.parts.export_saved import reopen_panel, repeating_command, save_button
from pages.parts.network import current_vertices, network_run
from pages.parts.sensitivity.results import finished_bootstrap, finished_replication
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
        command, advice = _report(network, options)
    st.subheader("Repeat this on the command line", anchor=False)
    st.code(command, language=None, wrap_lines=True)
    st.caption(advice)


def _tables(network: Network) -> list[str]:
    """Offer the tables, and return the options of ``cchains run`` that write the same."""
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        names = {form: "Parquet" if form == "parquet" else form.upper() for form in TABLE_FORMATS}
        form = ask.buttons("Format", names, key="export.format")
        keep = ask.select(
            "Arcs to keep",
            list(_Q_LIMITS),
            help=f"By their q. {Q_HELP}",
            key="export.max-q",
            width=140,
        )
    max_q = _Q_LIMITS[keep]
    run = background(
        "export",
        (network, max_q),
        lambda job: Results(network).judged(max_q, job.progress),
        label="Shuffling for q-values",
    )
    results = replace(run.result or Results(network), form=form)
    graph = results.passing or network.graph
    size = f"{counted(graph.n_arcs, 'arc')} and {counted(graph.n_undirected, 'undirected edge')}"
    offered = [output for output in outputs_of(network) if output not in (REPORT, PICTURES, SAVED)]
    for output in offered:
        about, ready = f"{size}, with counts, p and q" if output is ARCS else output.about, True
        if output in (ARCS, GRAPHML):
            fits = graph.n_arcs + graph.n_undirected <= MOST_ARCS[form if output is ARCS else "graphml"]
            about = about if fits else "Too large for a browser: keep fewer arcs, or use the command below"
            ready = fits and bool(run.result)
        button, words = st.columns([1, 2], vertical_alignment="center")
        with button:
            make, name = partial(output.content, results), output.file_name(results)
            download(
                output.title, make, name, key=f"export.{output.title}", disabled=not ready, width="stretch"
            )
        words.caption(f"{about}.")
    options = ["--max-q", str(max_q)] if max_q else ["--chance"]
    options += [f"--{output.flag}" for output in offered if output.flag]
    return options if form == "tsv" else ["--format", form, *options]


def _report(network: Network, options: list[str]) -> tuple[str, str]:
    """Offer the report and its pictures. Return the command that repeats this page, and advice on it."""
    view, further = subgraph_choices(network), _already_run(network)
    included = [word for name in further for word in ("--include", name)]
    options = [*options, "--report", "--pictures", *included, *view.arguments()]
    command, advice = repeating_command(session().cohort, network.settings, *options)
    results = Results(network, view=view, include=list(further.values()), command=command)
    if further:
        st.caption(f"{REPORT.about}. It includes what you have run: {', '.join(further)}.")
        advice += " It repeats the further analyses of the report with their default choices."
    else:
        st.caption(f"{REPORT.about}. Chains, a panel and a bootstrap join it once you have run them.")
    with st.container(horizontal=True):
        download("Download the report", lambda: REPORT.content(results).decode(), REPORT.name)
        download(PICTURES.title, partial(PICTURES.content, results), PICTURES.name, help=f"{PICTURES.about}.")
    return command, advice


def _already_run(network: Network) -> dict[str, object]:
    """Return the results on other pages that belong to this network, by their names in ``--include``."""
    found = {
        "replication": finished_replication(network),
        "chains": _last_result("chains", network),
        "panel": _last_result("panels", session().cohort, session().settings),
        "bootstrap": finished_bootstrap(network),
    }
    return {name: result for name, result in found.items() if result is not None}


def _last_result(kind: str, *inputs: object) -> object:
    """Return the result of the user's last job of a kind, if its first inputs were these."""
    held = session().jobs.get(kind)
    key: Any = held and held.ticket.job.key
    return held.ticket.job.result if held and key[1][: len(inputs)] == fingerprint(inputs) else None
