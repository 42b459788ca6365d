"""Finding, in the first rows of a table, its header, its column of ids and its columns of numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from cchains_core.errors import InputError
from cchains_core.formats.expression import headings
from cchains_core.formats.grids.cells import commonest, completed_header
from cchains_core.formats.grids.grid import Grid, Row, heading
from cchains_core.formats.grids.numbers import MISSING, is_number
from cchains_core.wording import quoted

_ABOUT_COLUMNS = ("group", "class", "patient", "batch")
_PLAIN_NUMBERS = re.compile(r"(\d[\d.]*+\n?)++")
_LIKE_A_NUMBER = re.compile(r"[-+−<>~(]?[.,]?\d[-+\d.,e\s'’]*\D{0,8}|true|false|-?inf", re.IGNORECASE)


@dataclass(frozen=True)
class TableLayout:
    """Where things are in a table. Columns count from 0.

    Attributes
    ----------
    names
        The header's cell over each column. All are blank if there is no header.
    first_line
        The line at which the data starts.
    ids, values
        The column that names the rows, if any, and the columns of numbers.
    notes
        Further rows of text around the header, such as units or groups.
    """

    names: list[str]
    first_line: int
    ids: int | None
    values: list[int]
    notes: list[Row] = field(default_factory=list)


def find_column(names: Sequence[str], wanted: Sequence[str]) -> int | None:
    """Return the position of the name that has the earliest of the `wanted` headings."""
    present = [heading(name) for name in names]
    return next((present.index(name) for name in wanted if name in present), None)


def find_layout(grid: Grid) -> TableLayout:
    """Return the layout of a table of numbers, whichever way round it is."""
    rows = grid.uncommented
    if not rows:
        raise InputError(f"{grid.name} holds only comments.")
    if grid.frame is None:
        full = commonest([row.filled for row in rows])
        titles = takewhile(lambda row: row.filled < 2 or 2 * row.filled <= full, rows)
        rows = rows[len(list(titles)) :]
    if not rows:
        raise InputError(f"{grid.name} has one column; separate the cells with tabs, commas or semicolons.")
    width = max(row.span for row in rows)
    lower = [[*row.cells, *[""] * width][:width] for row in rows[1:][-20:] or rows]
    numeric = [_holds_numbers(cells) for cells in zip(*lower, strict=True)]
    top = grid.head[:1] if grid.frame is not None else _header_rows(grid, rows, numeric)
    body = [row for row in rows if not top or row.line > top[-1].line]
    if not body:
        raise InputError(f"{grid.name} has a header but no rows below it.")

    # Missing values may leave the last column blank in many rows, and a stray separator may lengthen a few.
    span = min(max(row.span for row in body), commonest([len(row.cells) for row in body]))
    header = max(top, key=lambda row: _likeness_to_a_header(row, span), default=None)
    names = _names(grid, header, body, span, numeric) if header else [""] * span
    columns = [[row.cells[c] for row in body if c < len(row.cells)] for c in range(len(names))]
    used = [c for c, name in enumerate(names) if name or any(columns[c])]
    numeric = [_holds_numbers(cells) for cells in columns]
    ids = _id_column(names, columns, numeric, used)
    values = [c for c in used if c != ids and numeric[c] and heading(names[c]) not in headings.NOT_VALUES]
    if header:
        # R and pandas write row numbers in a first column with no name.
        values = [c for c in values if names[c] or c != used[0]]
        if nameless := [c for c in values if not names[c]]:
            raise InputError(
                f"{grid.name}, line {header.line}: column {nameless[0] + 1} has no name; give it one."
            )
    if not values:
        seen = quoted([names[c] or columns[c][0] for c in used])
        raise InputError(
            f"{grid.name} has no columns of numbers, only {seen}; "
            "give expression or 0/1 values as the data, and a sample sheet as such (--samples)."
        )
    first_line = top[-1].line + 1 if top else body[0].line
    return TableLayout(names, first_line, ids, values, [row for row in top if row is not header])


def _holds_numbers(cells: Sequence[str]) -> bool:
    """Whether a column is meant as numbers. Reading it then names any cell that is not one."""
    if _PLAIN_NUMBERS.fullmatch("\n".join(cells[-20:])):
        return True
    present = [cell for cell in cells[-20:] if cell.lower() not in MISSING]
    return 2 * sum(bool(_LIKE_A_NUMBER.fullmatch(cell)) for cell in present) >= len(present)


def _header_rows(grid: Grid, rows: list[Row], numeric: list[bool]) -> list[Row]:
    """Return the rows of text above the numbers."""

    def is_text(row: Row) -> bool:
        if heading(row.cells[0]) in _ABOUT_COLUMNS:
            return True
        cells = [cell for cell, number in zip(row.cells[1:], numeric[1:], strict=False) if number]
        present = [cell for cell in cells if cell.lower() not in MISSING]
        named = heading(row.cells[0]) in headings.NOT_VALUES
        return (named or bool(present)) and not any(map(is_number, present))

    first, corner = rows[0], rows[0].cells[0]
    if is_text(first) or not any(numeric[1:]):
        return [first, *takewhile(is_text, rows[1:] if any(numeric[1:]) else [])]
    names = [cell for cell in first.cells[1:] if cell]
    ids_below = any(row.cells[0] for row in rows[1:])
    # Samples or genes may be named by numbers.
    if (
        any(heading(cell) in headings.ANY_ID for cell in first.cells)
        or (not corner and ids_below)
        or 2 * sum(map(is_number, names)) < len(names)
        or (len(rows) > 1 and all(len(row.cells) == len(first.cells) + 1 for row in rows[1:]))
        or (len(set(names)) == len(names) > 2 and all(map(str.isdigit, names)) and not numeric[0])
        or (len(names) > 2 and _counts_up(first.cells))
    ):
        return [first, *takewhile(is_text, rows[1:])]
    above = [row for row in grid.head if row.line == first.line - 1 and row.comment]
    if above:
        cells = [above[0].cells[0].lstrip("# "), *above[0].cells[1:]]
        row = Row(above[0].line, cells[1:] if grid.delimiter == " " and not cells[0] else cells)
        return [row] if row.span == first.span else []
    return []


def _likeness_to_a_header(row: Row, span: int) -> tuple[bool, bool, int, bool]:
    """Rank a header above the titles, groups and units around it, in a table of `span` columns."""
    corner = heading(row.cells[0])
    return (
        row.span <= span,
        corner not in _ABOUT_COLUMNS,
        len(set(row.cells[1:]) - {""}),
        corner in headings.GENE,
    )


def _names(grid: Grid, header: Row, body: list[Row], span: int, numeric: list[bool]) -> list[str]:
    names = header.cells[: header.span]
    if span != len(names) + 1 or not names[0]:
        return names
    if heading(names[0]) in (*headings.GENE, "id", "name") and numeric[1] and not numeric[0]:
        raise InputError(f"{grid.name}, line {header.line}: the header is one name short; name every column.")
    return completed_header(header, body)


def _id_column(
    names: list[str], columns: list[list[str]], numeric: list[bool], used: list[int]
) -> int | None:
    """Return the column that names the rows: the first, unless that counts rows or holds something else."""
    first, cells, title = used[0], columns[used[0]], heading(names[used[0]])
    # Symbols and patients may repeat, so a column of gene ids or of samples is preferred to them.
    for repeating, distinct in ((headings.SYMBOL, headings.STABLE_ID), (headings.PATIENT, headings.SAMPLE)):
        if title in repeating and (better := find_column(names, distinct)) is not None:
            return better
    if title in headings.ANY_ID or (not numeric[first] and title not in headings.NOT_VALUES):
        return first
    named = find_column(names, headings.ANY_ID)
    if named is not None and (title or heading(names[named]) not in headings.SYMBOL):
        return named
    texts = [
        c
        for c in used
        if not numeric[c] and heading(names[c]) not in headings.NOT_VALUES - {*headings.ANY_ID}
    ]
    if texts and (_counts_up(cells) or title in headings.ROW_NUMBER):
        return texts[0]
    if any(names):
        own = not title or title in headings.ROW_NUMBER or bool(re.search("entrez|(id|number|no)$", title))
    else:
        own = all(map(str.isdigit, cells)) and len(set(cells)) == len(cells) > 2
    return first if own or not any(map(is_number, cells)) else texts[0] if texts else None


def _counts_up(cells: list[str]) -> bool:
    return any(cells == [str(n + start) for n in range(len(cells))] for start in (0, 1))
