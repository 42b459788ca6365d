"""Choosing the data: an example, a TCGA cohort, uploaded files or a saved analysis."""

import streamlit as st

from cchains_core.formats import tcga
from cchains_core.formats.examples import EXAMPLES
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.wording import counted
from pages.parts import ask
from pages.parts.data.reading import PANEL, finish_reading, start_reading
from pages.parts.data.uploads import upload_form
from pages.parts.export_saved import reopen_panel
from pages.parts.state import PendingFiles, example, session
from pages.parts.widgets import plain


def choose_source() -> None:
    """Name the data in force, and offer to replace it."""
    state = session()
    panels = {
        "Examples": _examples,
        "TCGA": _tcga,
        "Your own files": upload_form,
        "Saved analysis": reopen_panel,
    }
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(plain(state.cohort.name), anchor=False, width="stretch")
            panel = ask.buttons(
                "Change the data", list(panels), key=PANEL, optional=True, label_visibility="collapsed"
            )
        if (shown := state.example_name) and panel in (None, "Examples"):
            st.caption(f"{EXAMPLES[shown].description} *{plain(EXAMPLES[shown].credit)}*")
        if not shown or state.regrouped or state.settings.excluded:
            _summary()
        if panel:
            panels[panel]()
        finish_reading()


def _summary() -> None:
    """Show the scale that was taken, and the first of the import report's warnings."""
    notes = session().cohort.excluding(session().settings.excluded).notes
    parts = [plain(note.text) for note in notes if note.text.startswith("Scale:")]
    if warnings := [note.text for note in notes if note.warning]:
        parts.append(f":orange[:material/warning:] {plain(warnings[0])}")
    if warnings[1:]:
        parts.append(f"The import report has {counted(len(warnings) - 1, 'more warning')}.")
    if parts:
        st.caption(" ".join(parts))


def _examples() -> None:
    ask.radio(
        "Example",
        {name: known.title for name, known in EXAMPLES.items()},
        key="source.example",
        default=session().example_name,
        store=lambda name: session().load(*example(name)),
        optional=True,
        label_visibility="collapsed",
    )


def _tcga() -> None:
    names = {f"{tcga.PREFIX}{code}": f"{tissue} ({code})" for code, tissue in tcga.COHORTS.items()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = ask.select("Cohort", names, key="source.tcga", default=f"{tcga.PREFIX}PRAD", width=300)
        label = "Open" if tcga.cache_path(name).exists() else "Download and open"
        if st.button(label, "source.fetch", type="primary"):
            start_reading(PendingFiles(DataOptions([name])))
    st.caption(
        f"The cohorts with ten normal samples or more, from {tcga.CREDIT} Each is downloaded once, to the "
        "computer that runs CChains. None of your data is sent."
    )
