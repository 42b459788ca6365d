"""GEO series matrix files: a table between lines that start with an exclamation mark."""

from collections import deque

from cchains_core.errors import InputError
from cchains_core.formats.expression.layout import TableLayout
from cchains_core.formats.grids.grid import Grid


def is_series_matrix(grid: Grid) -> bool:
    """Whether a file starts with GEO's description of a series."""
    return grid.head[0].cells[0].lower().startswith(("!series_", "!sample_"))


def series_layout(grid: Grid) -> tuple[TableLayout, int | None]:
    """Return the layout of the table, and its number of genes if the file states it."""
    begin = next((row.line for row in grid.head if row.cells[0] == "!series_matrix_table_begin"), 0)
    rows = [row for row in grid.uncommented if row.line > begin]
    if len(rows) < 2 or rows[0].span < 2:
        raise InputError(
            f"The table in {grid.name} is empty, as it is for most RNA-seq series; "
            "download the expression table from the series' supplementary files."
        )
    names = rows[0].cells[: rows[0].span]
    stated = {cell for row in grid.head if row.cells[0] == "!Sample_data_row_count" for cell in row.cells[1:]}
    n_genes = int(min(stated)) if len(stated) == 1 and min(stated).isdecimal() else None
    if n_genes is None and not _ends_properly(grid):
        raise InputError(
            f"{grid.name} lacks the line that ends its table, so is cut short; download it again."
        )
    return TableLayout(names, rows[0].line + 1, 0, list(range(1, len(names)))), n_genes


def _ends_properly(grid: Grid) -> bool:
    last = (split().cells.values for split, _ in deque(grid.blocks(), maxlen=2))
    return any(cells.index("!series_matrix_table_end").as_py() >= 0 for cells in last)
