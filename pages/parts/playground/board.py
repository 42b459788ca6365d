"""The playground's matrix, and the controls that replace or resize it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import streamlit as st

from cchains_core.cohort.cohort import Cohort
from cchains_core.formats.examples import load_example
from cchains_core.simulation import cases
from cchains_core.simulation.scales import Matrix
from pages.parts import ask
from pages.parts.state import session

MAX_GENES, MAX_SAMPLES = 10, 40

STARTS: dict[str, Callable[[], Cohort]] = {
    "A bit of everything": lambda: cases.every_stage().alterations.cohort,
    "A perfect chain": lambda: cases.staircase().alterations.cohort,
    "A common cause": lambda: cases.common_cause().alterations.cohort,
    "Equal frequencies": lambda: cases.tied(2).alterations.cohort,
    "Unrelated genes": lambda: cases.unrelated(20).alterations.cohort,
    **{f"Thesis table {name}": partial(load_example, f"table-{name}") for name in ("2.2", "2.3", "2.4")},
}


@dataclass
class Board:
    """The cells as they stand. `edition` counts the changes that did not come from a click on a cell.

    `place` is the step on show, or None for the finished run.
    """

    matrix: Matrix
    genes: list[str]
    start: str = next(iter(STARTS))
    edition: int = 0
    place: int | None = None

    def edit(self, matrix: Matrix) -> None:
        self.matrix, self.place = matrix, None

    def replace(self, matrix: Matrix) -> None:
        self.edit(matrix)
        self.edition += 1

    def load(self, start: str) -> None:
        cohort = STARTS[start]()
        self.start, self.genes = start, list(cohort.genes)
        self.replace(cohort.values)

    def resize(self, axis: int, size: int) -> None:
        """Cut the matrix along an axis, or extend it with empty cells."""
        shape = list(self.matrix.shape)
        shape[axis] = size
        self.genes = list(dict.fromkeys([*self.genes, *cases.LETTERS]))[: shape[0]]
        self.replace(np.pad(self.matrix, (0, size))[: shape[0], : shape[1]])

    def shuffle(self) -> None:
        self.replace(np.random.default_rng(self.edition).permuted(self.matrix, axis=1))


def board_controls() -> Board:
    """Draw the controls, and return this tab's board."""
    if "playground.board" not in session().choices:
        first = next(iter(STARTS.values()))()
        ask.choose("playground.board", Board(first.values, list(first.genes)))
    board: Board = ask.chosen("playground.board")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        start = ask.select(
            "Start from",
            list(STARTS),
            key="playground.start",
            default=board.start,
            store=board.load,
            width=220,
        )
        for axis, (label, most) in enumerate((("Genes", MAX_GENES), ("Samples", MAX_SAMPLES))):
            size = board.matrix.shape[axis]
            resize = partial(board.resize, axis)
            ask.number(label, 2, most, key=f"playground.{label}", default=size, store=resize, width=130)
        st.button("Reset", icon=":material/undo:", on_click=board.load, args=(start,))
        st.button(
            "Shuffle",
            icon=":material/shuffle:",
            on_click=board.shuffle,
            help="Move each gene's cells to random samples. Any arc that you then see is due to chance.",
        )
        st.button("Clear", icon=":material/ink_eraser:", on_click=lambda: board.replace(board.matrix & False))
    return board
