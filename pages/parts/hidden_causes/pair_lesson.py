"""The thesis's Table 1, live: four tests tell apart every way in which two variables can be linked."""

import pandas as pd
import streamlit as st

from cchains_core.constraint.oracle import Oracle
from cchains_core.constraint.pair_table import PAIR_MODELS, pair_model, pair_tests
from cchains_core.constraint.sampling import Simulation
from cchains_core.constraint.study import intervene
from cchains_core.figures.graphs.causal import draw_findings, draw_marks, draw_model, model_nodes
from cchains_core.figures.graphs.layout import on_grid
from pages.parts import ask
from pages.parts.hidden_causes.inputs import ROWS
from pages.parts.hidden_causes.results import show_pictures
from pages.parts.tables import table

PLACES = {"A": (0.0, 1.0), "B": (2.0, 1.0), "L": (1.0, 0.0)}
QUESTIONS = (
    "Push A: does B move?",
    "At equal A, does B differ?",
    "Push B: does A move?",
    "At equal B, does A differ?",
)


def show() -> None:
    st.markdown(
        "A and B go together. Does A cause B, does B cause A, or does a hidden L cause both? "
        "An experiment can tell. Push A up or down in some samples, and compare them with the rest. Then do "
        "the same to B."
    )
    left, right = st.columns([2, 1], vertical_alignment="bottom")
    with left:
        letter = ask.select(
            "The truth",
            {one: _described(one) for one in PAIR_MODELS},
            key="pair.model",
            default=list(PAIR_MODELS)[7],
        )
    with right:
        rows = ask.steps(
            "Evidence", (*ROWS, "Oracle"), key="pair.rows", default="Oracle", format_func=_evidence
        )
    model = pair_model(letter)
    source = Simulation(model, rows) if isinstance(rows, int) else Oracle(model)
    findings, p_values = intervene(source), list(pair_tests(source).values())

    nodes = model_nodes(model)
    nodes = on_grid(nodes, [PLACES[node.id] for node in nodes])
    result = draw_findings(findings, nodes, truth=model.projection())
    show_pictures(
        [
            (draw_model(model, nodes), "L cannot be measured"),
            (draw_marks(findings.observed, nodes), "The same for every linked pair"),
            (result, ", ".join(map(str, sorted(findings.having("present")))) or "No edge found"),
        ],
        "pair",
    )

    answers = [_answer(p_value, source.alpha) for p_value in p_values]
    for place, question, answer, p_value in zip(st.columns(4), QUESTIONS, answers, p_values, strict=True):
        evidence = f"p = {p_value:.2g}" if isinstance(rows, int) else None
        place.metric(question, answer, evidence, delta_color="off", delta_arrow="off", border=True)
    st.markdown(
        "If B moves when A is pushed, A causes B. Next, compare pushed and untouched samples that have the "
        "same level of A. If B differs between them, then whatever set A in the untouched samples is linked "
        "to B too. That is a hidden cause, or B itself."
    )
    models = _table_1()
    models.insert(1, "Fits the answers", (models[list(QUESTIONS)] == answers).all(axis=1))
    table(models, "two-variable-models", height="content")
    st.caption(
        "Table 1 of Fell (2006), worked out by d-separation. "
        "It holds only for a pair alone: with a third variable, reading pairs this way invents edges."
    )


def _table_1() -> pd.DataFrame:
    rows = [
        (_described(letter), *(_answer(p, 0.5) for p in pair_tests(Oracle(pair_model(letter))).values()))
        for letter in PAIR_MODELS
    ]
    return pd.DataFrame(rows, columns=["Model", *QUESTIONS])


def _described(letter: str) -> str:
    return f"{letter}: {PAIR_MODELS[letter].replace(' ', ', ').replace('->', ' → ') or 'no link'}"


def _evidence(rows: int | str) -> str:
    return f"{rows:,} simulated rows" if isinstance(rows, int) else "Endless data"


def _answer(p_value: float, alpha: float) -> str:
    return "no" if p_value > alpha else "yes" if p_value <= alpha else "cannot tell"
