"""A 0/1 matrix to edit, with its graph, one decision at a time."""

import streamlit as st

from cchains_core.figures.teaching import draw_step
from cchains_core.simulation.cases import run_matrix
from cchains_core.simulation.narration import narrate
from pages.parts.graph_view import drawing_downloads, show_drawing
from pages.parts.matrix_grid import show_matrix
from pages.parts.playground.board import board_controls
from pages.parts.playground.stepper import show_step, stepper
from pages.parts.state import session
from pages.parts.widgets import header

header(
    "Playground",
    "Click or drag across the cells, and the graph follows. It uses the thesis's method, at the "
    "sidebar's threshold.",
)
board = board_controls()
network = run_matrix(board.matrix, board.genes, session().teaching_settings)
cells, graph = st.columns([3, 2], gap="large")
with cells:
    grid = st.container()
    step = stepper(network, board)
story = narrate(step) if step else None
third = story.third if story else None

rows = network.vertex_set.naming_rows.tolist()
with grid:
    pair = [rows[step.cause], rows[step.effect]] if step else []
    lit = pair + ([] if third is None else [rows[third]])
    show_matrix(
        network.alterations,
        key="playground.matrix",
        pair=pair or None,
        lit=lit,
        on_edit=board.edit,
        edition=board.edition,
    )
with graph:
    drawing = draw_step(network, step, third)
    show_drawing(drawing, key="playground.graph", height=330)
show_step(network, step, story)
if not step:
    drawing_downloads(drawing, "playground")
