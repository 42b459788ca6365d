"""A small 0/1 matrix on a page, to look at or to edit."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from cchains_core.cohort.alterations import CANCER, Alterations
from cchains_core.figures import theme
from cchains_core.simulation.scales import Matrix
from pages.parts import ask
from pages.parts.widgets import component

MAX_MARKED_SAMPLES = 45
"""With more samples than this, the cells are too narrow for gaps and marks."""


def show_matrix(
    alterations: Alterations,
    *,
    key: str,
    pair: Sequence[int] | None = None,
    lit: Sequence[int] = (),
    on_edit: Callable[[Matrix], None] | None = None,
    edition: int = 0,
) -> None:
    """Show a matrix, with the errors of a `pair` of rows marked, and rows that are not `lit` faded.

    With `on_edit`, the cells can be clicked. The browser then keeps its own cells until `edition` changes.
    """

    def edited() -> None:
        edit = ask.reported(key).get("edit")
        if on_edit and edit and edit["edition"] == edition:
            on_edit(np.array([list(row) for row in edit["rows"]]) == "1")

    dense = len(alterations.columns) > MAX_MARKED_SAMPLES
    data = {
        "genes": alterations.ids,
        "rows": ["".join(row) for row in np.where(alterations.matrix, "1", "0")],
        "colours": [theme.CANCER if gene == CANCER else theme.ACCENT for gene in alterations.ids],
        "dense": dense,
        "pair": None if dense else pair,
        "lit": lit,
        "editable": on_edit is not None,
        "edition": edition,
    }
    component(Path(__file__))(key=key, data=data, on_edit_change=edited)
