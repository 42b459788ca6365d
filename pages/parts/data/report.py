"""The import report: what was read, what was taken for granted and what was left out."""

import pandas as pd
import streamlit as st

from cchains_core.wording import counted, quoted
from pages.parts.sidebar import describe_samples
from pages.parts.state import session
from pages.parts.tables import table
from pages.parts.widgets import plain

NAMED = 5  # a note with more items than this gets a table


def show_report() -> None:
    """Show the notes on the cohort, as it is with the groups and exclusions in force."""
    cohort = session().cohort.excluding(session().settings.excluded)
    st.markdown(
        f"Read **{counted(len(cohort.genes), 'gene')}** and **{counted(len(cohort.samples), 'sample')}** "
        f"({describe_samples(cohort)}) from {plain(cohort.name)}."
    )
    for place, note in enumerate(cohort.notes):
        icon = ":orange[:material/warning:]" if note.warning else ":green[:material/check:]"
        if len(note.items) > NAMED:
            with st.expander(f"{icon} {plain(note.text)}"):
                table(pd.DataFrame({"name": note.items}), f"import-note-{place + 1}", in_view=5)
        else:
            st.markdown(f"{icon} {plain(note.text)} {plain(quoted(note.items, NAMED))}")
    if excluded := session().settings.excluded:
        names = plain(quoted(excluded, NAMED))
        st.markdown(f":orange[:material/edit:] Excluded {counted(len(excluded), 'sample')}. {names}")
