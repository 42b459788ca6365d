"""Choosing the data: an example, uploaded files or a saved analysis."""

from typing import Any

import streamlit as st

from cchains_core.formats.examples import EXAMPLES
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.wording import counted
from pages.parts import ask
from pages.parts.data.reading import PANEL, SCALE_NAMES, finish_reading
from pages.parts.export_saved import reopen_panel
from pages.parts.state import PendingFiles, example, session
from pages.parts.widgets import plain

EXAMPLE, FILES, SAVED = "Examples", "Your own files", "Saved analysis"


def choose_source() -> None:
    """Name the data in force, and offer to replace it."""
    state = session()
    shown = state.example_name
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(plain(state.cohort.name), anchor=False, width="stretch")
            panel = ask.buttons(
                "Change the data",
                (EXAMPLE, FILES, SAVED),
                key=PANEL,
                optional=True,
                label_visibility="collapsed",
            )
        if shown:
            st.caption(f"{EXAMPLES[shown].description} *{plain(EXAMPLES[shown].credit)}*")
        if warnings := [note.text for note in state.cohort.notes if note.warning and not shown]:
            more = f" The import report has {counted(len(warnings) - 1, 'more warning')}." * (
                len(warnings) > 1
            )
            st.caption(f":orange[:material/warning:] {plain(warnings[0])}{more}")
        if panel == EXAMPLE:
            _examples(shown)
        elif panel == FILES:
            _files()
        elif panel == SAVED:
            reopen_panel()
        finish_reading()


def _examples(shown: str | None) -> None:
    ask.radio(
        "Example",
        {name: known.title for name, known in EXAMPLES.items()},
        key="source.example",
        default=shown,
        store=lambda name: session().load(*example(name)),
        optional=True,
        label_visibility="collapsed",
    )


def _files() -> None:
    left, middle, right = st.columns(3)
    with left:
        data = ask.files(
            "Expression, or a 0/1 matrix",
            key="upload-data",
            help="One table or several, GDC files, or an archive of them: text, Excel or Parquet, zipped or "
            "not.",
        )
    with middle:
        samples = ask.file(
            "Sample sheet (optional)",
            key="upload-samples",
            help="The columns sample and group, or a GDC sample sheet. Without one, the groups come from "
            "TCGA barcodes, or you set them below.",
        )
    with right:
        annotation = ask.file(
            "Gene symbols (optional)", key="upload-annotation", help="A table of gene ids and their symbols."
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        scale: Any = ask.select_or_none(
            "The values are", SCALE_NAMES, key="source.scale", placeholder="Tell from the values", width=300
        )
        offset = None
        if scale == "log2":
            offset = ask.number(
                "X in log2(x + X)",
                0.0,
                key="source.offset",
                default=None,
                optional=True,
                format="%g",
                placeholder="usual",
                width=170,
            )
        if st.button("Read the files", type="primary", disabled=not data):
            sheet, symbols = (file.name if file else None for file in (samples, annotation))
            options = DataOptions([file.name for file in data], sheet, symbols, scale, offset)
            session().pending = PendingFiles(options, data, samples, annotation)
    st.caption(
        "The files go only to the computer that runs CChains. `cchains app DATA` opens large ones in place."
    )
