"""The method in short lessons."""

import streamlit as st

from pages.parts import ask
from pages.parts.learn.course import LESSONS
from pages.parts.learn.view import predictions, show_lesson
from pages.parts.state import page_path
from pages.parts.widgets import header

TITLES = list(LESSONS)
KEY = "learn.lesson"


def turn_to(place: int) -> None:
    ask.choose(KEY, TITLES[place])


def start_again() -> None:
    predictions().clear()
    turn_to(0)


header(
    "Lessons",
    "The method in twenty minutes: read, predict, then change something. The cases are made up, and are run "
    "by the thesis's method, whatever the sidebar says.",
)
with st.container(horizontal=True, vertical_alignment="center"):
    numbered = {title: f"{place}. {title}" for place, title in enumerate(TITLES, 1)}
    title = ask.select("Lesson", numbered, key=KEY, label_visibility="collapsed", width=440)
    place = TITLES.index(title)
    last = place == len(TITLES) - 1
    st.button("Back", icon=":material/arrow_back:", disabled=not place, on_click=turn_to, args=(place - 1,))
    st.button("Next", icon=":material/arrow_forward:", disabled=last, on_click=turn_to, args=(place + 1,))
    if made := [title for title, choice in predictions().items() if choice is not None]:
        right = sum(predictions()[title] == LESSONS[title]().right for title in made)
        st.caption(f"{right} of {len(made)} predictions right", width="content")
    if predictions():
        st.button("Start again", type="tertiary", on_click=start_again)

show_lesson(title, LESSONS[title]())

if last and title in predictions():
    st.divider()
    st.markdown(
        "That is the whole method. Now make a case of your own, see how often the method is right, or learn "
        "what an experiment adds."
    )
    with st.container(horizontal=True):
        st.page_link(page_path("playground"), icon=":material/grid_on:")
        st.page_link(page_path("simulations"), icon=":material/casino:")
        st.page_link(page_path("hidden_causes"), icon=":material/visibility_off:")
