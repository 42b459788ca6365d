"""The controls that several tabs share: the tests' settings, and an uploaded table with its experiments."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from cchains_core.cohort.questions import Question
from cchains_core.constraint.design import Design, split_design
from cchains_core.constraint.source import ALPHA
from cchains_core.formats.causal.variables import read_variables
from pages.parts import ask
from pages.parts.background import background
from pages.parts.widgets import plain

ROWS = (200, 500, 1_000, 2_000, 5_000, 10_000, 20_000, 50_000)
_LAYOUT = (
    "Samples in rows and variables in columns. A column called *intervention* names the variable that was "
    "perturbed in each row, and is empty in control rows."
)


def search_settings(key: str) -> tuple[float, int | None]:
    """Ask for the significance level and the depth."""
    alpha = ask.steps(
        "Significance level", (0.0001, 0.001, ALPHA, 0.05, 0.1), key=f"{key}.alpha", default=ALPHA
    )
    depth = ask.number(
        "Depth",
        0,
        20,
        key=f"{key}.depth",
        default=None,
        optional=True,
        placeholder="No limit",
        help="The most variables held fixed in one test.",
    )
    return alpha, depth


def uploaded_design(key: str) -> tuple[Design | None, Hashable]:
    """Ask for a table and the roles of its columns. Return it, once read, and a key that stands for it."""
    upload = ask.file(_LAYOUT, key=f"{key}.file")
    if not upload:
        return None, None
    answers: dict[str, Any] = {}
    for _ in range(3):  # the worksheet and the decimal mark may each need an answer
        run = background(
            f"{key}.read{len(answers)}",
            (upload.id, *answers.items()),
            partial(lambda answers, job: read_variables(upload.open(), **answers), dict(answers)),
            label="Reading the table",
            show_error=False,
        )
        if not isinstance(run.error, Question):
            break
        question = run.error
        words = f"{plain(question.cause)} Choose the {question.keyword}:"
        answer = ask.select_or_none(words, question.choices, key=f"{key}.{upload.id}.{question.keyword}")
        if answer is None:
            st.stop()
        answers[question.keyword] = answer
    if run.error:
        raise run.error
    if run.result is None:
        st.stop()
    roles = _roles(run.result, f"{key}.{upload.id}")
    return split_design(run.result, **roles), (upload.id, *answers.items(), repr(roles))


def _roles(table: pd.DataFrame, key: str) -> dict[str, Any]:
    names = list(table.columns)
    binary = [name for name, is_binary in table.isin([0, 1]).all().items() if is_binary]
    with st.expander("Columns and experiments"):
        left, right = st.columns(2)
        with left:
            ignore = ask.several("Columns to leave out", names, key=f"{key}.ignore")
            column = ask.select_or_none(
                "Column that names each row's target", names, key=f"{key}.column", placeholder="Find it"
            )
        with right:
            drop_rows = ask.several("Leave out the rows with a 1 in", binary, key=f"{key}.drop")
            marks = ask.several("0/1 columns that mark an experiment", binary, key=f"{key}.marks")
            targets = {
                mark: ask.select_or_none(f"{plain(str(mark))} acts on", names, key=f"{key}.target.{mark}")
                for mark in marks
            }
    if None in targets.values():
        st.info("Say which variable each marked column acts on.", icon=":material/info:")
        st.stop()
    return {"ignore": ignore, "drop_rows": drop_rows, "column": column, "targets": targets}
