"""Reading an upload in the background, and asking about whatever is ambiguous in it."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.questions import Question
from cchains_core.formats.reading import read_cohort
from cchains_core.formats.saved import is_saved, open_analysis
from cchains_core.settings import Settings
from pages.parts import ask
from pages.parts.background import background, fingerprint
from pages.parts.cache import Job
from pages.parts.state import PendingFiles, session
from pages.parts.widgets import plain

PANEL = "source.panel"
"""The key of the open panel of sources, if any."""
SCALE_NAMES = {
    "linear": "Linear (FPKM, TPM, intensities)",
    "log2": "On a log2 scale",
    "counts": "Raw read counts",
    "binary": "0s and 1s",
}
_CHOICE_NAMES = {
    "scale": SCALE_NAMES,
    "genes_in": {"rows": "Each row is a gene", "columns": "Each column is a gene"},
    "log_offset": {"1": "log2(x + 1), as from UCSC Xena", "0": "log2(x), as from a microarray"},
    "decimal": {".": "A point, as in 1.5", ",": "A comma, as in 1,5"},
}
_GROUPS = ("normal", "tumour", "neither")


def finish_reading() -> None:
    """Go on with the upload under way, if there is one. The data in force stays until it succeeds."""
    state = session()
    if not (reading := state.pending):
        return
    run = background(
        "reading",
        (reading.data, reading.samples, reading.annotation, reading.options),
        partial(read_files, reading),
        label="Reading",
        show_error=False,
    )
    if run.result:
        cohort, settings = run.result
        state.load(cohort, reading.options, settings)
        if cohort.binary or any(cohort.groups):  # otherwise the files stay, for a sample sheet to join them
            _close_uploads()
        st.rerun()
    elif isinstance(run.error, Question):
        answer = ask_about(run.error, reading)
        with st.container(horizontal=True):
            if st.button("Go on", type="primary", disabled=not answer):
                state.pending = replace(reading, options=replace(reading.options, **answer))
                st.rerun()
            st.button("Give up", on_click=_give_up)
    elif run.error:
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.error(f"{plain(str(run.error))} The data in use has not changed.", icon=":material/error:")
            st.button("Dismiss", on_click=_give_up)


def read_files(reading: PendingFiles, job: Job) -> tuple[Cohort, Settings | None]:
    """Return the cohort in some uploads, and its settings if they are a saved analysis."""
    settings = None
    if len(reading.data) == 1 and is_saved(reading.data[0].name):
        cohort, settings = open_analysis(reading.data[0].open())
    else:
        files: dict[str, Any] = {
            "data": [file.open() for file in reading.data],
            "samples": reading.samples and reading.samples.open(),
            "annotation": reading.annotation and reading.annotation.open(),
        }
        cohort = read_cohort(**vars(reading.options) | files, progress=job.progress)
    fingerprint(cohort)  # hashing a large cohort takes a moment, so it is done under the progress bar
    return cohort, settings


def _close_uploads() -> None:
    """Put the uploaders away, and free their files."""
    for key in (PANEL, "upload-data", "upload-samples", "upload-annotation", "source.scale", "source.offset"):
        session().choices.pop(key, None)


def ask_about(question: Question, reading: PendingFiles) -> dict[str, Any]:
    """Put a question to the user, and return the reading options that answer it, or none so far."""
    st.info(plain(question.cause), icon=":material/help:")
    answer: dict[str, Any]
    key = f"question.{reading.data[0].id}.{question.keyword}"
    if question.keyword == "normal":
        picks = {
            label: ask.radio(plain(label), _GROUPS, key=f"{key}.{label}", optional=True, horizontal=True)
            for label in question.choices
        }
        answer = {
            group: [*getattr(reading.options, group), *(label for label in picks if picks[label] == group)]
            for group in _GROUPS
        }
        answered = all(picks.values())
    else:
        if choices := question.choices:
            names = _CHOICE_NAMES.get(question.keyword, {})
            words = {one: names.get(one) or plain(one) for one in choices}
            value: Any = ask.radio(
                "Which is right?", words, key=key, default=question.suggestion, optional=True
            )
        else:
            value = ask.number(
                "Raise lower values to", 0.0, key=key, default=None, optional=True, format="%g", width=220
            )
        answer, answered = {question.keyword: value}, value is not None
    return answer if answered else {}


def _give_up() -> None:
    session().pending = None
    session().release("reading")
