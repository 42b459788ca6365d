"""The controls that several tabs share: the tests' settings, and an uploaded table with its experiments."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from cchains_core.cohort.questions import Question
from cchains_core.constraint.design import CONTROL, MEASURED, OMIT, Design, UnknownTargets, split_design
from cchains_core.constraint.source import ALPHA
from cchains_core.errors import InputError
from cchains_core.formats.causal.variables import read_variables
from pages.parts import ask
from pages.parts.background import background, cached
from pages.parts.widgets import plain

MAX_QUESTIONS = 60
ROWS = (200, 500, 1_000, 2_000, 5_000, 10_000, 20_000, 50_000)
_LAYOUT = (
    "Samples in rows and variables in columns, with a column such as *condition* that says what was done to "
    "each row: *WT*, *siKRAS*, *APC_KO*."
)
_OTHER_ANSWERS = {CONTROL: "Nothing: these rows are controls", OMIT: "Leave these rows out"}


def search_settings(key: str) -> tuple[float, int | None]:
    """Ask for the significance level and the depth."""
    alpha = ask.steps(
        "Significance level", (0.0001, 0.001, ALPHA, 0.05, 0.1), key=f"{key}.alpha", default=ALPHA
    )
    meaning = "The most variables held fixed in one test."
    return alpha, ask.optional_number(
        "Depth", 0, 20, key=f"{key}.depth", placeholder="No limit", help=meaning
    )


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
    identity = (upload.id, *answers.items())
    design, roles = _design(run.result, f"{key}.{upload.id}", identity)
    return design, (identity, roles)


def _design(table: pd.DataFrame, key: str, identity: Hashable) -> tuple[Design, str]:
    """Ask what the table does not say itself. Return its design, and the answers as text."""
    names = list(table.columns)
    with st.expander("Columns"):
        left, middle, right = st.columns(3)
        with left:
            ignore = ask.several("Columns to leave out", names, key=f"{key}.ignore")
        names = [name for name in names if name not in ignore]
        with middle:
            column = ask.select_or_none(
                "Column that names the experiments", names, key=f"{key}.column", placeholder="Find it"
            )
        with right:
            binary = cached("0/1 columns", identity, lambda: list(table.columns[table.isin([0, 1]).all()]))
            offered = [name for name in names if name in binary and name != column]
            marks = ask.several("0/1 columns that mark an experiment", offered, key=f"{key}.marks")
    targets: dict[str, str] = {}
    if marks:
        variables = [name for name in names if name not in (column, *marks)]
        targets = _targets(UnknownTargets("These 0/1 columns mark experiments", marks, variables, None), key)
    while True:
        roles = repr((ignore, column, targets))
        split = partial(split_design, table, column=column, targets=targets, ignore=ignore)
        try:
            return cached("design", (identity, roles), split), roles
        except UnknownTargets as question:
            targets = targets | _targets(question, key)


def _targets(question: UnknownTargets, key: str) -> dict[str, str]:
    """Ask what each label or 0/1 column acts on, and stop the page until all are answered."""
    with st.container(border=True):
        st.markdown(f"{plain(question.cause)} **What does each act on?**")
        options = _OTHER_ANSWERS | {name: name for name in question.variables}
        if not question.column:
            options[MEASURED] = "Nothing: it is a measured variable"
        elif ask.toggle("No, this column is a measured variable", key=f"{key}.measured.{question.column}"):
            return {question.column: MEASURED}
        if len(question.guesses) > MAX_QUESTIONS:
            raise InputError("There are too many labels to ask about; name each after the column it acts on.")
        answers, places = {}, st.columns(3)
        for number, (label, guess) in enumerate(question.guesses.items()):
            with places[number % 3]:
                if answer := ask.select_or_none(
                    plain(label), options, key=f"{key}.target.{label}", default=guess
                ):
                    answers[label] = answer
    if len(answers) < len(question.guesses):
        st.stop()
    return answers
