"""The headline: from the genes that were read to the arcs that are left."""

import streamlit as st

from cchains_core.method.vertices import VertexSet
from cchains_core.wording import counted
from pages.parts.network import network_run
from pages.parts.state import session
from pages.parts.widgets import stat


def show_counts(vertices: VertexSet) -> None:
    """Show the counts, and start on the network."""
    alterations, settings = vertices.all_alterations, session().settings
    rows = len(alterations.ids) - alterations.has_cancer
    merged = f"{len(alterations.ids) - len(vertices):,} merged"
    if settings.modules:
        merged = counted(int(vertices.is_module.sum()), "module")
    read, altered, distinct, arcs = st.columns(4)
    samples = len(alterations.cohort.samples)
    used = f"; {vertices.n_samples:,} are used" if vertices.n_samples < samples else ""
    stat(read, "Genes read", len(alterations.cohort.genes), f"in {samples:,} samples{used}")
    note = f"in at least {settings.min_altered:,} of {vertices.n_samples:,} samples"
    if mutated := len(alterations.mutation_rows):
        note = f"{mutated:,} are mutated genes"
    elif settings.min_share * alterations.n_tumours > settings.min_altered:
        note = f"in {100 * settings.min_share:g}% of tumours or more"
    stat(
        altered,
        "Alterations",
        rows,
        note,
        "The changes that are common enough to take part. A gene's up and down can count as two.",
    )
    stat(
        distinct,
        "Vertices",
        len(vertices),
        f"{merged}, Cancer added" if alterations.has_cancer else merged,
        "A vertex is a point of the network: a gene, a module, or genes altered in exactly the same samples. "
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
