"""A gene picker that can be emptied."""

import streamlit as st

from cchains_core.method.vertices import VertexSet
from pages.parts.gene_picker import gene_picker


def optional_gene(
    label: str, vertices: VertexSet, value: str | None, *, key: str, in_network: bool = True
) -> str | None:
    """Return the id that the user has just picked, None if they have just cleared it, or else `value`."""
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xxsmall", wrap=False):
        value = None if st.session_state.get(f"{key}.clear") else value
        gene = gene_picker(label, vertices, value, key=key, in_network=in_network)
        st.button("Clear", f"{key}.clear", type="tertiary", disabled=gene is None)
    return gene
