"""Putting a question about an upload to the user, in the page's own words."""

from typing import Any

import streamlit as st

from cchains_core.cohort.questions import Question
from pages.parts import ask
from pages.parts.data.groups import GROUPS
from pages.parts.state import PendingFiles
from pages.parts.widgets import plain

UNIT_NAMES = {
    "counts": "Read counts, to be corrected for sequencing depth",
    "normalised": "Already normalised (FPKM, TPM, intensities)",
}
_CHOICE_NAMES = {
    "scale": {
        "linear": "No log, and already normalised (FPKM, TPM, intensities)",
        "log2": "log2",
        "ln": "Natural log, as from log1p",
        "log10": "log10",
        "counts": "No log, and read counts",
        "binary": "0s and 1s",
    },
    "unit": UNIT_NAMES,
    "log_offset": {"1": "An offset of 1, as in most RNA-seq tables", "0": "No offset, as on a microarray"},
    "genes_in": {"rows": "Each row is a gene", "columns": "Each column is a gene"},
    "decimal": {".": "A point, as in 1.5", ",": "A comma, as in 1,5"},
    "cls": {"gsea": "It was written for GSEA", "genepattern": "It was written for GenePattern"},
}
_ANOTHER = "another"


def ask_about(question: Question, pending: PendingFiles) -> dict[str, Any]:
    """Show a question, and return the reading options that answer it, or none so far."""
    st.info(plain(question.cause), icon=":material/help:")
    keyword, choices = question.keyword, question.choices
    key = f"question.{'.'.join(upload.id for _, upload in pending.uploads[:1])}.{keyword}"
    if keyword == "normal":
        picks = {
            label: ask.radio(plain(label), GROUPS, key=f"{key}.{label}", optional=True, horizontal=True)
            for label in choices
        }
        labels = {group: [label for label in picks if picks[label] == group] for group in GROUPS}
        answer = {group: [*getattr(pending.options, group), *labels[group]] for group in GROUPS}
        return answer if all(picks.values()) else {}
    value: Any
    if keyword == "drop":
        value = ask.several("Leave out", choices, key=key, default=choices)
        return {keyword: [*pending.options.drop, *value]} if value else {}
    if keyword == "floor":
        value = ask.optional_number("Raise lower values to", key=key, width=220)
    else:
        other = "An offset of {}" if keyword == "log_offset" else "{}"
        words = {one: _CHOICE_NAMES.get(keyword, {}).get(one) or other.format(plain(one)) for one in choices}
        words |= {_ANOTHER: "Another offset"} if keyword == "log_offset" else {}
        value = ask.radio("Which is right?", words, key=key, default=question.suggestion, optional=True)
        if keyword == "log_offset" and value == _ANOTHER:
            value = ask.optional_number("X in log(x + X)", key=f"{key}.number", width=220)
    return {} if value is None else {keyword: value}
