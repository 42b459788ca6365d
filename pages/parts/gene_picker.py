"""Choosing genes by id or symbol."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from cchains_core.analysis.tracing.subgraph import default_centre
from cchains_core.cohort.alterations import CANCER
from cchains_core.cohort.gene_ids import search_key
from cchains_core.method.network import Network
from cchains_core.method.vertices import VertexSet
from pages.parts import ask
from pages.parts.background import cached
from pages.parts.state import session
from pages.parts.widgets import component, plain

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
    names = _offered(vertices, in_network)
    wanted = default if store else ask.chosen(key, default)
    value = None if optional and wanted is None else next((g for g in (wanted, default) if g in names), None)
    ids, keep = list(names), store or partial(ask.choose, key)

    # Streamlit's own list cannot find an Ensembl id of another version.
    searched = len(ids) > MOST_LISTED or any(search_key(gene) != gene.strip().casefold() for gene in ids)

    def pick_place() -> None:
        if choice := ask.reported(f"{key}.search").get("choice"):
            keep(None if choice["place"] is None else ids[choice["place"]])

    with st.container(horizontal=True, vertical_alignment="bottom", gap="xxsmall", wrap=False):
        if searched:
            none = "No such gene in the network. The Inspector says why a gene was left out."
            data = {"label": label, "placeholder": PLACEHOLDER, "shown": names.get(value or "", "")}
            data["none"] = none if in_network else "No such gene in the data"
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
        if optional and searched:
            st.button(
                "Clear", f"{key}.clear", type="tertiary", disabled=not value, on_click=keep, args=(None,)
            )
    return value


def gene_list(
    label: str, vertices: VertexSet, *, key: str, default: Sequence[str], in_network: bool = True
) -> list[str]:
    """Ask for genes, which are added one by one, and return their ids in that order."""
    names, chosen = _offered(vertices, in_network), ask.chosen(key, default)
    genes = [gene for gene in chosen if gene in names]
    if chosen and not genes:  # they were chosen in other data
        genes = [gene for gene in default if gene in names]

    def keep(ids: list[str | None]) -> None:
        ask.choose(key, list(dict.fromkeys(filter(None, ids))))

    left, right = st.columns([2, 1])
    with left:
        short = dict(zip(vertices.names, vertices.labels, strict=True))
        listed = {gene: short.get(gene, names[gene]) for gene in genes}
        ask.several(
            label, listed, key=f"{key}.listed", default=genes, store=keep, placeholder="None yet", wrap=True
        )
    with right:
        gene_picker(
            "Add a gene",
            vertices,
            key=f"{key}.add",
            store=lambda gene: keep([*genes, gene]),
            in_network=in_network,
        )
    say_if_merged(vertices, *genes)
    return genes


def named_after(network: Network, *genes: str | None) -> Network:
    """Return `Network.named_after`, made once."""
    return cached("named", (network, *genes), lambda: network.named_after(*genes))


def current_centre(network: Network) -> str:
    """Return the id of the centre that the user chose, if this network has it, or else the usual one."""
    centre = session().centre
    return centre if centre and centre in network.vertex_set.of_id else usual_centre(network)


def usual_centre(network: Network) -> str:
    """Return the id of the `default_centre`."""
    vertices = network.vertex_set
    return CANCER if vertices.cancer is not None else vertices.names[default_centre(network)]


def say_if_merged(vertices: VertexSet, *genes: str | None) -> None:
    """Tell the user which of the genes that they chose share a vertex with others."""
    if notes := [note for gene in dict.fromkeys(genes) if gene and (note := vertices.merged_with(gene))]:
        more = f" And so on, for {len(notes) - 3:,} more." if len(notes) > 3 else ""
        st.info(plain(" ".join(notes[:3]) + more), icon=":material/join:")


def _offered(vertices: VertexSet, in_network: bool) -> dict[str, str]:
    return cached("gene names", (vertices, in_network), lambda: _names(vertices, in_network))


def _names(vertices: VertexSet, in_network: bool) -> dict[str, str]:
    """Return one line to show for each id, in the order of the list: modules, then genes with a symbol."""
    alterations = vertices.alterations if in_network else vertices.all_alterations
    cohort = alterations.cohort
    rows = zip(alterations.ids, alterations.symbols, alterations.labels, strict=True)
    shown = dict(zip(vertices.names, vertices.labels, strict=True))  # as copied from a table or a picture
    symbols = {gene: shown.get(gene, label) if symbol else "" for gene, symbol, label in rows}
    if not in_network:
        used = set(alterations.gene_rows.tolist())
        symbols = {g: cohort.symbols[row] for row, g in enumerate(cohort.genes) if row not in used} | symbols
    names = {
        gene: (f"{symbol} · {gene}" if symbol and symbol != gene else gene).replace("\n", " ")
        for gene, symbol in symbols.items()
    }
    modules = (
        {vertices.names[vertex]: vertices.labels[vertex] for vertex in vertices.module_names.index}
        if vertices.is_module.any()
        else {}
    )
    if cohort.numbered:
        return modules | dict(sorted(names.items(), key=lambda item: (len(item[0]), item[0])))
    return modules | dict(sorted(names.items(), key=lambda item: (not symbols[item[0]], item[1])))
