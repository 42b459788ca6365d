"""Choosing one gene by id or symbol."""

import streamlit as st

from cchains_core.method.vertices import VertexSet
from pages.parts.memory import derived
from pages.parts.widgets import follow


def gene_picker(
    label: str, vertices: VertexSet, value: str | None, *, key: str, in_network: bool = False
) -> str | None:
    """Return the id that the user has just picked, or else `value`.

    It offers the rows of the 0/1 matrix and, unless `in_network`, the cohort's other genes too.
    """
    names = derived(vertices, ("gene names", in_network), lambda: _names(vertices, in_network))
    value = st.session_state.pop(f"{key}.picked", value)
    value = value if value in names else None
    ids = list(names)
    st.selectbox(
        label,
        ids,
        None if value is None else ids.index(value),
        names.__getitem__,
        placeholder="Type an id or a symbol",
        filter_mode="contains",
        **follow(key, value, lambda gene: st.session_state.update({f"{key}.picked": gene})),
    )
    return value


def _names(vertices: VertexSet, in_network: bool) -> dict[str, str]:
    """Return what to show for each id, in the order of the list."""
    alterations, cohort = vertices.alterations, vertices.alterations.cohort
    symbols = dict(zip(alterations.ids, alterations.symbols, strict=True))
    if not in_network:
        used = set(alterations.gene_rows.tolist())
        symbols = {g: cohort.symbols[row] for row, g in enumerate(cohort.genes) if row not in used} | symbols
    names = {
        gene: f"{symbol} · {gene}" if symbol and symbol != gene else gene for gene, symbol in symbols.items()
    }
    return (
        names
        if cohort.numbered
        else dict(sorted(names.items(), key=lambda item: (not symbols[item[0]], item[1])))
    )
