"""From any kind of file to its table of cells."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

import pandas as pd

from cchains_core.cohort.questions import Question
from cchains_core.errors import InputError
from cchains_core.formats.grids import workbook
from cchains_core.formats.grids.delimited import text_grid
from cchains_core.formats.grids.frames import PARQUET_MAGIC, frame_grid, parquet_grid
from cchains_core.formats.grids.grid import Grid, Row, heading
from cchains_core.formats.grids.numbers import is_number
from cchains_core.formats.grids.sources import File, open_one
from cchains_core.wording import counted, quoted

Tabular = File | pd.DataFrame


@contextmanager
def open_grids(file: Tabular) -> Iterator[dict[str, Grid]]:
    """Yield the tables in a file: a workbook's by worksheet, or else the only one."""
    if isinstance(file, pd.DataFrame):
        yield _not_empty("The DataFrame", {"": frame_grid(file)})
        return
    with open_one(file) as source:
        if source.start().startswith(workbook.MAGIC):
            grids = workbook.workbook_grids(source)
        else:
            grids = {
                "": parquet_grid(source) if source.start().startswith(PARQUET_MAGIC) else text_grid(source)
            }
        yield _not_empty(source.name, grids)


def choose_grid(grids: dict[str, Grid], worksheet: str | None = None) -> Grid:
    """Return the worksheet that is asked for, or else the only one that holds a table."""
    first = next(iter(grids.values()))
    if worksheet in grids or "" in grids:
        return grids.get(worksheet or "", first)
    tables = [name for name, grid in grids.items() if grid.is_table]
    if worksheet is not None or len(tables) > 1:
        cause = f"{first.name} has tables in {quoted(tables, 6)}"
        raise Question(cause, "name one of them with --worksheet", "worksheet", tables)
    return grids[tables[0]] if tables else first


def grid_cells(grid: Grid, headings: Collection[str] = ()) -> pd.DataFrame:
    """Return the cells under the header: the first row with one of `headings`, or else the first full one."""
    rows = grid.uncommented or grid.head
    full = commonest([row.filled for row in rows])
    wide = [row for row in grid.head[:-1] if row.filled >= min(2, full)][:10]
    wide.sort(key=lambda row: row.comment)  # cBioPortal describes its columns in comments above the header
    named = (row for row in wide if row.span >= full - 1 and any(heading(c) in headings for c in row.cells))
    header = next(named, None) or next(row for row in rows if row.filled >= max(full - 1, min(2, full)))
    if grid.frame is not None:
        header = grid.head[0]
    body = [
        row
        for row in grid.rows()
        if row.line > header.line and not (row.comment and row.filled < max(2, full))
    ]
    if not body:
        raise InputError(f"{grid.name} has a header but no rows below it.")
    names = header.cells[: header.span]
    if names[0] and all(row.span == len(names) + 1 for row in body):
        names = completed_header(header, body)
    for row in body:
        if row.span > len(names) or len(row.cells) < len(names):
            raise ragged(grid.name, row, len(names))
    cells = pd.DataFrame(
        [row.cells[: len(names)] for row in body], [row.line for row in body], names, dtype=str
    )
    return cells.loc[:, (cells.columns != "") | (cells != "").any().to_numpy()]


def completed_header(header: Row, body: Sequence[Row]) -> list[str]:
    """Return a header that is one name short, with a blank name over the column that names the rows.

    R leaves out the first name. A header that ends in a blank cell may be R's, padded by a spreadsheet, or
    may have the rows' names last, so there the columns themselves decide.
    """
    names = header.cells[: header.span]
    first, last = ([row.cells[c] for row in body if row.span > len(names)] for c in (0, len(names)))
    could_be_first = len(set(first)) == len(first) and all(c.isdigit() or not is_number(c) for c in first)
    could_be_last = len(set(last)) == len(last) and not any(map(is_number, last))
    padded = len(header.cells) > len(names)
    return [*names, ""] if padded and could_be_last and not could_be_first else ["", *names]


def commonest(numbers: list[int]) -> int:
    """Return the commonest number, and the largest of those that tie."""
    return max(Counter(numbers).items(), key=lambda item: item[::-1])[0]


def ragged(name: str, row: Row, width: int) -> InputError:
    """Return the error for a row with too few or too many cells."""
    short = len(row.cells) < width
    cause = "the file may be cut short, or a separator lost" if short else "look for a stray separator"
    n_cells = counted(len(row.cells) if short else row.span, "cell")
    return InputError(
        f"{name}, line {row.line:,} ({quoted(row.cells[:1])}) has {n_cells}, not {width:,}; {cause}."
    )


def _not_empty(name: str, grids: dict[str, Grid]) -> dict[str, Grid]:
    if not any(grid.head for grid in grids.values()):
        raise InputError(f"{name} is empty.")
    return grids
