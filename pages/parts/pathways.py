"""The pathways of any list of genes on screen."""

from collections.abc import Iterable

import streamlit as st

from cchains_core.errors import InputError
from cchains_core.interpretation.pathways import enrich
from cchains_core.method.network import Network
from cchains_core.wording import counted
from pages.parts import ask
from pages.parts.background import cached
from pages.parts.tables import table

PATHWAY_TOP = 200  # how much of a ranking is tested

_LEVEL = 0.05
_COLUMNS = {
    "pathway": st.column_config.TextColumn("Pathway", width=260),
    "overlap": st.column_config.NumberColumn("Listed", help="The listed genes that are in the pathway."),
    "size": st.column_config.NumberColumn("Of", help="The measured genes that are in the pathway."),
    "q": st.column_config.NumberColumn("q", format="%.1e", help="The false-discovery rate."),
    "source": "Source",
    "genes": "Genes",
}


def offer_pathways(network: Network, genes: Iterable[str | int], what: str, *, key: str) -> None:
    """Offer a switch that shows the pathways of some genes, which are `what`."""
    if ask.toggle(f"Pathways of {what}", key=f"{key}.pathways"):
        show_pathways(network, genes, key=key)


def show_pathways(network: Network, genes: Iterable[str | int], *, key: str) -> None:
    """List the pathways of some genes, modules or vertex numbers."""
    listed = tuple(genes)
    try:
        found = cached("pathways", (network.vertex_set, listed), lambda: enrich(network, listed))
    except InputError:  # mutated genes whose expression was not measured
        found = None
    if found is None or found.empty:
        sets = "your GMT file" if network.alterations.cohort.pathways else "Hallmark or Reactome"
        st.caption(f"None of these genes is in a pathway of {sets}.")
        return
    clear = int((found.q < _LEVEL).sum())
    table(
        found,
        f"{key}-pathways",
        columns=_COLUMNS,
        only=True,
        rule=f"best first; {counted(clear, 'pathway') if clear else 'none'} with q below {_LEVEL}",
        alt="The pathways that hold the most of these genes",
        in_view=7,
    )
