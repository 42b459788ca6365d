"""The form for the user's own files: new data, or additions to the data in use."""

from dataclasses import replace
from typing import Any

import streamlit as st

from cchains_core.formats.expression.reading_options import DataOptions
from pages.parts import ask
from pages.parts.background import fingerprint
from pages.parts.data.questions import UNIT_NAMES
from pages.parts.data.reading import ANSWERS, start_reading
from pages.parts.state import PendingFiles

# By the keyword of `read_cohort` that takes each.
_MAIN = {
    "data": (
        "Expression, or a 0/1 matrix",
        "One table or several, as text, Excel, Parquet or h5ad; or a zip of a GDC download or of the folders "
        "from salmon, kallisto, RSEM or STAR. A MAF alone works too.",
    ),
    "samples": (
        "Sample sheet (optional)",
        "The columns sample and group, or a GDC sample sheet. Without one, the groups come from the table or "
        "from TCGA barcodes, or you choose them here.",
    ),
    "annotation": (
        "Gene symbols (optional)",
        "A table of gene ids and symbols, or of transcripts and their genes. Human Ensembl and Entrez ids "
        "get their symbols without one.",
    ),
}
_FURTHER = {
    "mutations": ("Mutations", "A MAF file, or a 0/1 table of genes and samples."),
    "clinical": ("Clinical data", "A table with a row for each sample or patient."),
    "pathways": ("Pathways", "A GMT file, to name modules by in place of Hallmark and Reactome."),
}
_LOGS = {"linear": "No log", "log2": "log2", "ln": "Natural log", "log10": "log10"}
_JUDGED = "Tell from the values"


def upload_form() -> None:
    """Take files, and start reading them on a click."""
    uploads = _uploaders(_MAIN)
    with st.expander("Mutations, clinical data and pathways"):
        uploads |= _uploaders(_FURTHER)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        adding = any(uploads.values()) and not uploads["data"]
        stated = {} if adding else _scale()
        label = "Add to the data in use" if adding else "Read the files"
        if st.button(label, type="primary", disabled=not any(uploads.values())):
            files, answered = ask.chosen(ANSWERS, (None, None))
            options = answered if files and files == fingerprint(uploads["data"]) else DataOptions()
            if any(value is not None for value in stated.values()):
                options = replace(options, **stated)
            start_reading(PendingFiles.named(options, **uploads))
    st.caption(
        "The files go only to the computer that runs CChains. Any but the first can also be added on its "
        "own, to the data in use."
    )


def _uploaders(kinds: dict[str, tuple[str, str]]) -> dict[str, Any]:
    uploads = {}
    for column, (keyword, (label, about)) in zip(st.columns(len(kinds)), kinds.items(), strict=True):
        with column:
            control = ask.files if isinstance(getattr(DataOptions(), keyword), tuple) else ask.file
            uploads[keyword] = control(label, key=f"upload-{keyword}", help=about)
    return uploads


def _scale() -> dict[str, Any]:
    """Ask the scale's two questions, either of which can be left to the values."""
    unit = ask.select_or_none("Unit", UNIT_NAMES, key="upload-unit", placeholder=_JUDGED, width=390)
    scale = ask.select_or_none("Log", _LOGS, key="upload-scale", placeholder=_JUDGED, width=200)
    offset = None
    if scale not in (None, "linear"):
        label = f"X in {scale}(x + X)"
        offset = ask.optional_number(label, key="upload-offset", placeholder="from the values", width=190)
    return {"unit": unit, "scale": scale, "log_offset": offset}
