"""The best chains, each as a staircase across the samples."""

from typing import Any

import streamlit as st

from cchains_core.analysis.chains.finding import MAX_CHAINS, MAX_LENGTH, Chains, find_chains
from cchains_core.analysis.chains.steps import CHAIN_KINDS
from cchains_core.figures.chains import draw_chains, staircase
from cchains_core.method.network import Network
from cchains_core.wording import counted
from pages.parts import ask
from pages.parts.background import background
from pages.parts.columns import ORDER_HELP
from pages.parts.gene_picker import gene_picker, say_if_merged, usual_centre
from pages.parts.graph_view import drawing_downloads, show_drawing
from pages.parts.network import current_network
from pages.parts.sensitivity.controls import offer_sweep
from pages.parts.tables import table
from pages.parts.widgets import chart, plain

_KINDS = (
    "**Transitive**: every earlier vertex holds with every later one. "
    "**Error-free**: H = 1 throughout, so every sample with a gene has the next."
)
_FEW_TUMOURS = 100


def show() -> None:
    network = current_network()
    question = _ask(network)
    chains = background(
        "chains",
        (network, *question.values()),
        lambda job: find_chains(network, progress=job.progress, **question),
        label="Searching for chains",
    ).result
    if chains is None:
        return
    if not chains.proved:
        st.warning(f"{chains.verdict} Ask for fewer or shorter chains, or raise the effort under More.")
    elif not chains:
        st.info(chains.verdict)
        if network.rule.confidence and (tumours := network.alterations.n_tumours) < _FEW_TUMOURS:
            st.caption(
                f"With {counted(tumours, 'tumour')} few links are sure, so chains are scarce. The simulated "
                "example has five, and the thesis preset also lists chains that may not come back."
            )
    if chains:
        _show_chains(chains)


def _ask(network: Network) -> dict[str, Any]:
    vertices = network.vertex_set
    columns = st.columns([2.6, 2.6, 1.8, 1.7, 1.7, 1.4], vertical_alignment="bottom")
    question: dict[str, Any] = {}
    with columns[0]:
        question["start"] = gene_picker(
            "From (empty: any gene)", vertices, key="chains.from", in_network=True, optional=True
        )
    with columns[1]:
        question["end"] = gene_picker(
            "To", vertices, key="chains.to", default=usual_centre(network), in_network=True
        )
    with columns[2]:
        question["kind"] = ask.select(
            "Chains", CHAIN_KINDS, key="chains.kind", format_func=str.capitalize, help=_KINDS
        )
    with columns[3]:
        question["min_genes"] = ask.number("Min. genes", 1, MAX_LENGTH, key="chains.genes", default=3)
    with columns[4]:
        question["min_carriers"] = ask.number("Min. carriers", 1, key="chains.carriers", default=10)
    with columns[5].popover("More", width="stretch"):
        question["sure_order"] = ask.toggle(
            "Only links whose order is sure",
            key="chains.sure",
            default=bool(network.rule.confidence),
            help=ORDER_HELP,
        )
        question["top"] = ask.number("Chains to list", 1, MAX_CHAINS, 10, key="chains.top", default=100)
        question["effort"] = ask.steps(
            "Effort",
            [1, 4, 16, 64],
            key="chains.effort",
            default=1,
            help="How long to search for better chains.",
        )
    say_if_merged(vertices, question["start"], question["end"])
    return question


def _show_chains(chains: Chains) -> None:
    frame = chains.table.assign(labels=chains.labels, altered=chains.table["altered"].str.replace(">", "→"))
    metric = chains.network.settings.metric
    names = [f"{rank}.  {labels}" for rank, labels in enumerate(frame["labels"], 1)]
    picked = names.index(ask.select("Chain to draw", names, key="chains.drawn"))
    row = frame.iloc[picked]
    kind = "error-free" if row["error_free"] else "transitive" if row["transitive"] else "not transitive"
    st.markdown(
        f"**{row['carriers']:,} of {chains.network.vertex_set.n_samples:,} samples** carry this whole chain. "
        f"Its weakest link has {metric} = {row['weakest_link']:.2f}, and it is {kind}."
    )
    chart(staircase(chains.network, chains.paths[picked]), key="staircase")
    st.caption("Each step is at least as wide as the one above. A gap under a step is an error of that link.")
    genes = [chains.network.vertex_set.names[vertex] for vertex in chains.paths[picked]]
    offer_sweep("Does it depend on the threshold?", genes=genes)

    drawing = draw_chains(chains, picked)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Where the best chains meet", anchor=False)
        drawing_downloads(drawing, "chains")
    show_drawing(drawing, key="chains.picture")
    st.caption(plain(drawing.caption))

    st.subheader("The list", anchor=False)
    st.caption(
        f"{chains.verdict} A chain runs from rare to common. That is a hypothesis about cause, not an "
        "observed order in time."
    )
    columns = {
        "rank": "Rank",
        "labels": "Chain",
        "carriers": st.column_config.NumberColumn("Carriers", help="Samples with every vertex of the chain."),
        "weakest_link": st.column_config.NumberColumn(f"Weakest {metric}", format="%.2f"),
        "transitive": "Transitive",
        "error_free": "Error-free",
        "altered": "Samples altered",
    }
    rule = "most carriers first, then the strongest weakest link"
    table(frame, "chains-list", columns=columns | {"chain": "Ids"}, only=True, limit=MAX_CHAINS, rule=rule)
