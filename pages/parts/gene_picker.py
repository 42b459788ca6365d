"""Choosing one gene by id or symbol."""

from pathlib import Path

import streamlit as st

from cchains_core.method.vertices import VertexSet
from pages.parts.memory import derived
from pages.parts.widgets import component, follow

MOST_LISTED = 3000  # beyond this, Streamlit's own list takes the browser seconds to draw and to filter
PLACEHOLDER = "Type an id or a symbol"

_search_box = component(Path(__file__).with_name("gene_search"))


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

    def pick(gene: str | None) -> None:
        st.session_state[f"{key}.picked"] = gene

    def pick_place() -> None:
        if choice := st.session_state[f"{key}.search"].get("choice"):
            pick(None if choice["place"] is None else ids[choice["place"]])

    if len(ids) <= MOST_LISTED:
        index = None if value is None else ids.index(value)
        options = {"placeholder": PLACEHOLDER, "filter_mode": "contains", **follow(key, value, pick)}
        st.selectbox(label, ids, index, names.__getitem__, **options)
    else:
        shown = "" if value is None else names[value]
        data = {
            "label": label,
            "placeholder": PLACEHOLDER,
            "shown": shown,
            "names": "\n".join(names.values()),
        }
        _search_box(key=f"{key}.search", data=data, on_choice_change=pick_place)
    return value


def _names(vertices: VertexSet, in_network: bool) -> dict[str, str]:
    """Return one line to show for each id, in the order of the list: genes with a symbol come first."""
    alterations, cohort = vertices.alterations, vertices.alterations.cohort
    symbols = dict(zip(alterations.ids, alterations.symbols, strict=True))
    if not in_network:
        used = set(alterations.gene_rows.tolist())
        symbols = {g: cohort.symbols[row] for row, g in enumerate(cohort.genes) if row not in used} | symbols
    names = {
        gene: (f"{symbol} · {gene}" if symbol and symbol != gene else gene).replace("\n", " ")
        for gene, symbol in symbols.items()
    }
    if cohort.numbered:
        return dict(sorted(names.items(), key=lambda item: (len(item[0]), item[0])))
    return dict(sorted(names.items(), key=lambda item: (not symbols[item[0]], item[1])))
