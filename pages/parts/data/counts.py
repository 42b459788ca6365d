"""The headline: from the genes that were read to the arcs that are left."""

import streamlit as st

from cchains_core.method.vertices import VertexSet
from pages.parts.network import network_run
from pages.parts.state import session
from pages.parts.widgets import stat


def show_counts(vertices: VertexSet) -> None:
    """Show the counts, and start on the network."""
    alterations, settings = vertices.alterations, session().settings
    rows = len(alterations.ids) - alterations.has_cancer
    merged = len(alterations.ids) - len(vertices)
    read, altered, distinct, arcs = st.columns(4)
    stat(read, "Genes read", len(alterations.cohort.genes), f"in {len(alterations.cohort.samples):,} samples")
    stat(
        altered,
        "Up and down rows" if settings.direction == "separate" else "Genes altered",
        rows,
        f"in at least {settings.min_altered:,} of {vertices.n_samples:,} samples",
        "The genes in force that are altered often enough. The others take no part.",
    )
    stat(
        distinct,
        "Vertices",
        len(vertices),
        f"{merged:,} merged" + ", Cancer added" * alterations.has_cancer,
        "Genes altered in exactly the same samples cannot be told apart, so they merge into one vertex. "
        "The Cancer vertex is 1 in the tumours and 0 in the normal samples.",
    )
    network = network_run(vertices, brief=True).result
    stat(
        arcs,
        "Arcs in the network",
        network.graph.n_arcs if network else "…",
        f"of {network.graphs['build'].n_arcs:,} built" if network else "not yet known",
        "An arc from A to B says that samples with A altered nearly always have B altered too. "
        "The Threshold page shows how they are found.",
    )
