"""Stepping through the playground's run, and the reason for the step on show."""

import streamlit as st

from cchains_core.figures.theme import STAGE_NAMES
from cchains_core.method.network import Network
from cchains_core.method.replay import Step, replay
from cchains_core.simulation.narration import Narration
from pages.parts import ask
from pages.parts.inspector.cards import show_stage_evidence
from pages.parts.playground.board import Board


def stepper(network: Network, board: Board) -> Step | None:
    """Draw the controls, and return the step to show, or None for the finished run."""
    steps = replay(network)
    if not steps:
        return None
    end = len(steps)
    place = end if board.place is None else min(board.place, end)
    removals = [at for at, step in enumerate(steps) if step.outcome in ("removed", "oriented")]

    def go(to: int) -> None:
        board.place = None if to >= end else to

    def move(by: int) -> None:
        go(max(0, (end if board.place is None else min(board.place, end)) + by))

    def label(at: int) -> str:
        return "Finished" if at == end else f"{at + 1} of {end}: {STAGE_NAMES[steps[at].stage]}"

    ask.steps(
        "Decision",
        {at: label(at) for at in range(end + 1)},
        key=f"playground.step.{end}",
        default=place,
        store=go,
    )
    with st.container(horizontal=True):
        st.button("First", icon=":material/first_page:", disabled=not place, on_click=go, args=(0,))
        st.button("Back", icon=":material/chevron_left:", disabled=not place, on_click=move, args=(-1,))
        st.button("Forward", icon=":material/chevron_right:", disabled=place == end, on_click=move, args=(1,))
        st.button(
            "Next removal",
            icon=":material/fast_forward:",
            disabled=not removals,
            on_click=go,
            args=(next((at for at in removals if at > place or place == end), end),),
        )
        st.button("Finish", icon=":material/last_page:", disabled=place == end, on_click=go, args=(end,))
    return steps[place] if place < end else None


def show_step(network: Network, step: Step | None, story: Narration | None) -> None:
    """Show a step's verdict, reason and evidence; or, with no step, what the finished run found."""
    box = st.container(border=True, key="playground-reason")
    if step and story:
        box.markdown(f"**{STAGE_NAMES[step.stage]}: {story.verdict}.** {story.reason}")
        show_stage_evidence(step.explanation, step.stage, story.third)
        return
    arcs = network.arcs[["cause", "effect", "directed"]].to_numpy()
    links = [f"{cause} {'→' if directed else '–'} {effect}" for cause, effect, directed in arcs]
    box.markdown(f"**Final graph:** {', '.join(links) or 'no arcs'}.")
    for rows in network.vertex_set.members:
        if len(rows) > 1:
            genes = ", ".join(network.alterations.ids[row] for row in rows)
            box.markdown(f"{genes} have the same cells, so they are merged into one vertex.")
    box.caption("Press First to see how it came about, one decision at a time.")
