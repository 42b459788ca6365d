"""What every kind of table is brought to: rows of text cells, with the first of them at hand."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

HEAD_ROWS = 50
HEAD_CELLS = 20_000
COMMENT_MARKS = ("#", "!", "```")


class Row(NamedTuple):
    """The stripped cells of one line, and its number from 1."""

    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        """The number of cells that are not blank."""
        return len(self.cells) - self.cells.count("")

    @property
    def span(self) -> int:
        """The number of cells up to the last that is not blank."""
        n = len(self.cells)
        while n and not self.cells[n - 1]:
            n -= 1
        return n

    @property
    def comment(self) -> bool:
        return self.cells[0].startswith(COMMENT_MARKS)


class Block(NamedTuple):
    """A run of rows: their line numbers, and a list of cells for each."""

    lines: NDArray[np.intp]
    cells: pa.ListArray

    def rows(self) -> Iterator[Row]:
        """Yield the rows that are not blank."""
        for start in range(0, len(self.lines), 32):  # a few at a time, as the caller may want only the first
            lines, cells = self.lines[start : start + 32], self.cells[start : start + 32]
            texts = iter(np.asarray(cells.flatten()).tolist())
            for line, width in zip(lines.tolist(), np.diff(cells.offsets).tolist(), strict=True):
                if (row := Row(line, [cell.strip() for cell in islice(texts, width)])).filled:
                    yield row


Blocks = Iterator[tuple[Callable[[], Block], float]]
"""For each run of rows, a function that splits it into cells (on any thread) and the share read so far."""


@dataclass(frozen=True)
class Grid:
    """A table whose header has not been found yet.

    Attributes
    ----------
    head
        The first rows that are not blank, comments included.
    blocks
        Reads the whole table from its start.
    delimiter
        What separates the cells of a text file.
    frame
        For a table that came with typed columns, the table itself. Its header is the first row of `head`.
    """

    name: str
    head: list[Row]
    blocks: Callable[[], Blocks]
    delimiter: str = ""
    frame: pd.DataFrame | None = None

    @property
    def uncommented(self) -> list[Row]:
        """The rows of `head` that are not comments."""
        return [row for row in self.head if not row.comment]

    @property
    def is_table(self) -> bool:
        """Whether several rows have several cells, unlike a worksheet of remarks."""
        return sum(row.filled > 1 for row in self.head) > 1

    def rows(self) -> Iterator[Row]:
        """Yield every row that is not blank."""
        for split, _ in self.blocks():
            yield from split().rows()


def take_head(rows: Iterable[Row]) -> list[Row]:
    """Return enough of the first rows to tell the layout."""
    head, n_rows, n_cells = [], 0, 0
    for row in islice(rows, 40 * HEAD_ROWS):
        head.append(row)
        if not row.comment:
            n_rows, n_cells = n_rows + 1, n_cells + len(row.cells)
        if n_rows >= HEAD_ROWS or (n_rows >= 10 and n_cells >= HEAD_CELLS):
            break
    return head


def typed_grid(name: str, rows: Callable[[], Iterable[Iterable[object]]], total: int) -> Grid:
    """Return the grid of a table of typed cells. Each call of `rows` starts again on its `total` rows."""

    def blocks() -> Blocks:
        left, line = iter(rows()), 1
        while texts := [list(map(cell_text, row)) for row in islice(left, 20 if line == 1 else 200)]:
            lines = np.arange(line, line := line + len(texts))
            yield partial(Block, lines, pa.array(texts, pa.list_(pa.string()))), min(1, line / total)

    return Grid(name, take_head(row for split, _ in blocks() for row in split().rows()), blocks)


def cell_text(cell: object) -> str:
    """Return a typed cell as text, without loss.

    >>> cell_text(7.0), cell_text(0.1), cell_text(None)
    ('7', '0.1', '')
    """
    if isinstance(cell, float):
        return str(cell).removesuffix(".0") if cell == cell else ""
    return "" if cell is None or cell is pd.NA else str(cell)


@lru_cache(maxsize=2**12)
def heading(name: str) -> str:
    """Return a column's name without case, blanks or punctuation.

    >>> heading("Sample ID") == heading("sample_id")
    True
    """
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())
