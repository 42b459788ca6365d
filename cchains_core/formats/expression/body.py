"""Reading the rows below a header into one array, a block at a time and on all cores."""

from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cchains_core.errors import InputError
from cchains_core.formats.expression.layout import TableLayout
from cchains_core.formats.grids.cells import ragged
from cchains_core.formats.grids.grid import COMMENT_MARKS, Block, Grid, cell_text
from cchains_core.formats.grids.limits import check_memory, check_shape
from cchains_core.formats.grids.numbers import (
    Decimal,
    NotANumber,
    decimal_mark,
    decimal_question,
    parse_numbers,
    to_number,
)
from cchains_core.parallel import Progress, spread, thread_count
from cchains_core.wording import quoted

STEP = "reading"


@dataclass(frozen=True)
class TableBody:
    """The numbers of a table, and its other columns as stripped text by their position."""

    values: NDArray[np.float64]
    texts: dict[int, pa.StringArray]


def read_body(
    grid: Grid,
    layout: TableLayout,
    texts: list[int],
    decimal: Decimal | None,
    progress: Progress,
    most_rows: int = 0,
) -> TableBody:
    """Read the layout's columns of numbers, with NaN for a missing cell, and the columns `texts`.

    `most_rows` raises the limit on rows, for transcripts.
    """
    check_shape(grid.name, 1, len(layout.names))
    if grid.frame is not None and (body := _typed_body(grid.frame, layout, texts)):
        return body
    if not decimal:
        rows = [row.cells for row in grid.uncommented if row.line >= layout.first_line]
        cells = (cells[c] for cells in rows for c in layout.values if c < len(cells))
        decimal = decimal_mark(grid.name, cells, grid.delimiter)
    read = partial(_read_block, grid.name, layout, texts, decimal)
    parts: list[TableBody] = []
    blocks, checked = grid.blocks(), 0.0
    while batch := list(islice(blocks, 2 * thread_count())):
        parts += spread(lambda block: read(block[0]()), batch)
        n_rows, done = sum(len(part.values) for part in parts), batch[-1][1]
        check_shape(grid.name, n_rows if n_rows > most_rows else 1, len(layout.values))
        if done > 2 * checked:  # the estimate of the whole settles quickly
            check_memory(grid.name, (n_cells := n_rows * len(layout.values)) / (checked := done), n_cells)
        progress(STEP, done)
    columns = {c: pa.concat_arrays([part.texts[c] for part in parts]) for c in texts}
    return TableBody(np.concatenate([part.values for part in parts]), columns)


def _typed_body(frame: pd.DataFrame, layout: TableLayout, texts: list[int]) -> TableBody | None:
    numbers = frame.iloc[:, layout.values]
    if not all(map(pd.api.types.is_numeric_dtype, numbers.dtypes)):
        return None
    columns = {
        c: pa.array([cell_text(x).strip() for x in frame.iloc[:, c].tolist()], pa.string()) for c in texts
    }
    return TableBody(np.array(numbers.to_numpy(np.float64, na_value=np.nan), order="C"), columns)


def _read_block(
    name: str, layout: TableLayout, texts: list[int], decimal: Decimal, block: Block
) -> TableBody:
    kept = _data_rows(name, layout, block)
    cells, starts = block.cells.values, block.cells.offsets.to_numpy()[kept]
    numbers = cells.take((starts[:, None] + np.array(layout.values, np.int32)).ravel())
    try:
        values = parse_numbers(numbers, decimal).reshape(len(kept), len(layout.values))
    except NotANumber as error:
        row, position = divmod(error.position, len(layout.values))
        column, text = layout.values[position], numbers[error.position].as_py()
        title = quoted([layout.names[column]]) if layout.names[column] else column + 1
        place = f"{name}, line {block.lines[kept[row]]:,}, column {title}: {quoted([text])}"
        if to_number(text, "," if decimal == "." else ".") is not None:
            raise decimal_question(f"{place} does not have the decimal mark {decimal!r}") from None
        raise InputError(f"{place} is not a number; correct it, or leave the cell empty.") from None
    return TableBody(values, {c: pc.utf8_trim_whitespace(cells.take(starts + c)) for c in texts})


def _data_rows(name: str, layout: TableLayout, block: Block) -> NDArray[np.intp]:
    """Return the rows that are neither above the data, blank nor comments. A ragged one is an error."""
    width, offsets = len(layout.names), block.cells.offsets.to_numpy()
    lengths = np.diff(offsets)
    leading = block.cells.values.take(offsets[:-1] + np.minimum(layout.ids or 0, lengths - 1))
    initials = ["", " ", *(mark[0] for mark in COMMENT_MARKS)]
    odd = np.array(
        pc.is_in(pc.binary_slice(leading.view(pa.binary()), 0, 1), pa.array(initials, pa.binary()))
    )
    odd |= lengths < width
    if lengths.max() > width:
        odd |= np.array(pc.not_equal(pc.binary_join(pc.list_slice(block.cells, width), ""), ""))
    kept = block.lines >= layout.first_line
    doubtful = np.flatnonzero(odd & kept)
    kept[doubtful] = False
    for row in Block(block.lines[doubtful], block.cells.take(doubtful)).rows():
        fits = row.span <= width <= len(row.cells)
        if row.comment and (row.filled == 1 or not (fits or row.cells[0].endswith(("!", "?", "N/A")))):
            continue
        if not fits:
            raise ragged(name, row, width)
        kept[np.searchsorted(block.lines, row.line)] = True
    return np.flatnonzero(kept)
