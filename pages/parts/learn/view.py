"""One lesson on the page: the idea and the question on the left, the case on the right."""

from functools import partial
from typing import Any

import streamlit as st

from cchains_core.figures.teaching import draw_case
from cchains_core.method.explanation import explain
from pages.parts import ask
from pages.parts.graph_view import show_drawing
from pages.parts.inspector.cards import show_stage_evidence
from pages.parts.learn.lesson import Lesson
from pages.parts.matrix_grid import show_matrix
from pages.parts.state import session
from pages.parts.widgets import chart

_MOST_BUTTONS = 4  # a knob with more values than this is a slider
_HEIGHTS = {1: 70, 2: 70, 3: 190, 4: None, 5: 280}  # of a graph, by its number of vertices


def predictions() -> dict[str, int | None]:
    """Return the student's choice in each lesson whose answer is showing, or None if they made none."""
    return session().choices.setdefault("learn.predictions", {})


def show_lesson(title: str, lesson: Lesson) -> None:
    """Show a lesson. The result stays out of sight until the student has predicted it."""
    answered = title in predictions()
    words, case = st.columns([5, 6], gap="large")
    below = st.container()
    with words:
        st.subheader(title, anchor=False)
        st.markdown(lesson.idea)
        st.latex(lesson.formula)
        with st.container(border=True):
            _question(title, lesson)
    with case:
        value = _knob(title, lesson) if answered else lesson.start if lesson.given is None else lesson.given
        network = lesson.case(value)
        vertices = network.vertex_set
        genes = sorted(lesson.pair, key=lambda gene: vertices.counts[vertices.of_id[gene]])
        cause, effect = (vertices.of_id[gene] for gene in genes)
        if lesson.picture:
            chart(lesson.picture(value), key="lesson", alt="Fold changes of three genes around the cut-off")
        else:
            rows = [network.alterations.ids.index(gene) for gene in genes]
            marked = answered and not lesson.remark
            show_matrix(network.alterations, key="learn.matrix", pair=rows if marked else None)
            if not answered:
                st.caption("Each column is a sample. A filled cell means that the gene is altered in it.")
        if answered or lesson.given is not None:
            drawing = lesson.drawing(value) if lesson.drawing else draw_case(network, cause, effect)
            with below if lesson.wide else case:
                show_drawing(drawing, key=f"learn.graph.{title}", height=_HEIGHTS[min(len(vertices), 5)])
        if answered and lesson.remark:
            st.markdown(lesson.remark(value))
        elif answered:
            story = explain(network, cause, effect)
            if lesson.stage != "build" or not story.table:  # a plain table speaks for itself
                st.markdown(story.reason)
            if story.table:
                third = min(set(range(len(vertices))) - {cause, effect}, default=None)
                with case if lesson.stage == "build" and not lesson.wide else below:
                    show_stage_evidence(story, lesson.stage, third)


def _question(title: str, lesson: Lesson) -> None:
    st.markdown(f"**Predict.** {lesson.question}")
    choose = partial(predictions().__setitem__, title)
    if title not in predictions():
        with st.container(horizontal=True):
            for place, choice in enumerate(lesson.choices):
                st.button(choice, on_click=choose, args=(place,))
            st.button("Just show me", type="tertiary", on_click=choose, args=(None,))
        return
    chosen, right = predictions()[title], lesson.choices[lesson.right]
    if chosen == lesson.right:
        st.success(f"Right: **{right}**.", icon=":material/check:")
    else:
        said = "" if chosen is None else f"You said “{lesson.choices[chosen]}”. "
        st.info(f"{said}The answer: **{right}**.", icon=":material/lightbulb:")
    st.markdown(lesson.answer)


def _knob(title: str, lesson: Lesson) -> Any:
    with st.container(border=True):
        st.markdown(f"**Now change it.** {lesson.hint}")
        key = f"learn.knob.{title}"
        control = ask.steps if len(lesson.values) > _MOST_BUTTONS else ask.buttons
        return control(lesson.knob, lesson.values, key=key, default=lesson.start)
