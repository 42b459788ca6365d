"""PC and FCI on a few genes of the cancer subgraph."""

from functools import partial

import streamlit as st

from cchains_core.analysis.second_opinion import perturbed_vertices, review_genes, zero_one_table
from cchains_core.analysis.tracing.subgraph import subgraph
from cchains_core.formats.exports.tables import table_bytes
from cchains_core.method.network import Network
from pages.parts import ask
from pages.parts.background import cached
from pages.parts.gene_picker import current_centre
from pages.parts.hidden_causes.inputs import search_settings, uploaded_design
from pages.parts.hidden_causes.opinion import show_opinion
from pages.parts.network import current_network
from pages.parts.widgets import download, plain

MAX_GENES = 30
OFFERED = 200


def show() -> None:
    network = current_network()
    labels = network.vertex_set.labels
    centre, offered, total = _offered(network)
    if not offered:
        st.info(f"No arc leads to {plain(labels[centre])}. Lower the threshold, or choose another centre.")
        return

    left, right = st.columns([5, 1], vertical_alignment="bottom")
    with left:
        count = ask.slider("Genes from the subgraph", 1, MAX_GENES, key="genes.count", default=8)
    summary = st.empty()
    with st.expander(
        "Add your experiments on these genes", bool(ask.chosen("genes.file")), icon=":material/upload:"
    ):
        experiments, identity = uploaded_design("genes")
    perturbed = perturbed_vertices(network, experiments, offered[:count]) if experiments else []
    with right.popover("More", icon=":material/tune:", width="stretch"):
        names = network.vertex_set.names
        usual = [v for v in dict.fromkeys([*perturbed, *offered[:count]]) if v != centre][:MAX_GENES]
        chosen = ask.several(
            "Genes",
            {names[vertex]: labels[vertex] for vertex in (*usual, *offered)},
            key=f"genes.chosen.{labels[centre]}.{count}.{[names[vertex] for vertex in perturbed]}",
            default=[names[vertex] for vertex in usual],
            max_selections=MAX_GENES,
            help=f"The first {OFFERED} of the subgraph are offered.",
        )
        vertices = (centre, *(network.vertex_set.of_id[gene] for gene in chosen))
        alpha, depth = search_settings("genes")
        download(
            "The 0/1 table of these genes",
            lambda: table_bytes(zero_one_table(network, vertices)),
            "genes.tsv",
        )
    summary.caption(
        f"{len(chosen)} of the {total:,} vertices in the subgraph around {plain(labels[centre])}, in "
        f"{network.vertex_set.n_samples:,} samples: by default its first, and the genes that you perturbed. "
        "Every gene left out is a possible hidden cause."
    )
    review = partial(review_genes, network, vertices, experiments=experiments, alpha=alpha, depth=depth)
    show_opinion("genes", (network, vertices, identity, alpha, depth), review)


def _offered(network: Network) -> tuple[int, list[int], int]:
    """Return the centre, the best of its subgraph, and the size of the subgraph without the centre."""
    centre = network.vertex_set.of_id[current_centre(network)]

    def find() -> tuple[int, list[int], int]:
        around = subgraph(network, centre)
        return centre, around.capped(OFFERED)[1:].tolist(), len(around) - 1

    return cached("hidden causes", (network, centre), find)
