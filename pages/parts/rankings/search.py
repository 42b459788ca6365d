"""The search box of the ranking tables."""

import numpy as np
import pandas as pd
import streamlit as st
from numpy.typing import NDArray

from cchains_core.cohort.alterations import Alterations
from cchains_core.cohort.gene_ids import search_key
from cchains_core.method.vertices import VertexSet
from pages.parts import ask
from pages.parts.widgets import plain


def ask_for_query(key: str = "rankings.search") -> str:
    """Ask what to look for."""
    return ask.text(
        "Search",
        key=key,
        placeholder="Search ids and symbols",
        icon=":material/search:",
        label_visibility="collapsed",
    ).strip()


def matching_rows(alterations: Alterations, query: str) -> NDArray[np.intp]:
    """Return the rows of the gene that the query names, then those with the query in their id or label."""
    names = pd.Series(alterations.ids, dtype=str) + "\n" + pd.Series(alterations.labels, dtype=str)
    partly = np.flatnonzero(names.str.contains(search_key(query), case=False, regex=False))
    return pd.unique(np.append(alterations.search(query), partly))


def explain_no_match(vertices: VertexSet, query: str, hidden: str = "") -> None:
    """Say why a search found nothing. `hidden` is the reason for a gene that the network does have."""
    if hidden and len(matching_rows(vertices.alterations, query)):
        reason = f"{query} is in the network, but {hidden}."
    else:
        reason = vertices.why_missing(query) or f"No gene of the network has {query!r} in its id or symbol."
    st.info(plain(reason), icon=":material/search_off:")
