"""Choosing one gene by id or symbol."""

from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from cchains_core.method.vertices import VertexSet
from pages.parts import ask
from pages.parts.background import cached
from pages.parts.widgets import component

MOST_LISTED = 3000  # beyond this, Streamlit's own list takes the browser seconds to draw and to filter
PLACEHOLDER = "Type an id or a symbol"


def gene_picker(
    label: str,
    vertices: VertexSet,
    *,
    key: str,
    default: str | None = None,
    store: ask.Store = None,
    in_network: bool = False,
    optional: bool = False,
) -> Any:
    """Ask for a gene and return its id, or None if there is none. The keywords are those of `ask`.

    It offers the rows of the 0/1 matrix and, unless `in_network`, the cohort's other genes too. If the gene
    is `optional`, the box can be emptied.
    """
    names = cached("gene names", (vertices, in_network), lambda: _names(vertices, in_network))
    wanted = default if store else ask.chosen(key, default)
    value = None if optional and wanted is None else next((g for g in (wanted, default) if g in names), None)
    ids, keep = list(names), store or partial(ask.choose, key)

    def pick_place() -> None:
        if choice := ask.reported(f"{key}.search").get("choice"):
            keep(None if choice["place"] is None else ids[choice["place"]])

    with st.container(horizontal=True, vertical_alignment="bottom", gap="xxsmall", wrap=False):
        if len(ids) > MOST_LISTED:
            data = {"label": label, "placeholder": PLACEHOLDER, "shown": names.get(value or "", "")}
            component(Path(__file__).with_name("gene_search"))(
                key=f"{key}.search",
                data=data | {"names": "\n".join(names.values())},
                on_choice_change=pick_place,
            )
        else:
            select: Any = ask.select_or_none if optional or value is None else ask.select
            select(
                label,
                names,
                key=key,
                default=value,
                store=keep,
                placeholder=PLACEHOLDER,
                filter_mode="contains",
            )
        if optional and len(ids) > MOST_LISTED:
            st.button(
                "Clear", f"{key}.clear", type="tertiary", disabled=not value, on_click=keep, args=(None,)
            )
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
