"""The thesis's matrix: rows of 0s and 1s with no header (section 3.2)."""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from cchains_core.cohort.cohort import MAX_GENES
from cchains_core.errors import InputError
from cchains_core.formats.grids.limits import check_shape
from cchains_core.formats.grids.sources import File, InputFile, open_one
from cchains_core.wording import counted, quoted

_FIRST_ROW = re.compile(r"(\s*\n)? *[01]([ \t,;]+[01])+[ \t,;]*([\r\n]|$)")
_REGULAR_ROW = re.compile(rb"([01][ \t,;])*[01][ \t]*\r?\n")
_MARK = re.compile("[,;]")


def is_zero_one(source: InputFile) -> bool:
    """Whether a file starts with a row of nothing but 0s and 1s."""
    return bool(_FIRST_ROW.match(source.first_text(2**12)))


def read_zero_one(file: File) -> NDArray[np.bool_]:
    """Return the matrix in a file of 0s and 1s, separated by blanks, tabs, commas or semicolons."""
    with open_one(file) as source:
        longest = max(source.start(2**20).splitlines(), key=len, default=b"")
        check_shape(source.name, 1, longest.count(b"0") + longest.count(b"1"))
        # Room for twice the most genes, so that a file which unpacks hugely is not read to its end.
        most = 2 * MAX_GENES * (2 + len(longest))
        if len(content := source.bytes(most)) >= most:
            raise InputError(f"{source.name} has too many rows; CChains takes up to {MAX_GENES:,} genes.")
        if (matrix := _read_regular(source.name, content)) is not None:
            return matrix
        return _read_by_line(source.name, source.lines())


def _read_regular(name: str, content: bytes) -> NDArray[np.bool_] | None:
    """Read a file whose lines differ only in their digits, as a program writes them, without splitting it."""
    if not (first := _REGULAR_ROW.match(content, endpos=2**20)) or len(content) % first.end():
        return None
    lines = np.frombuffer(content, np.uint8).reshape(-1, first.end())
    digits = (lines[0] | 1 == ord("1")).astype(np.uint8)
    width = int(digits.sum())
    check_shape(name, len(lines), width)
    matrix, zeros = np.empty((len(lines), width), bool), lines[0] & ~digits
    for start in range(0, len(lines), step := 1 + 2**18 // first.end()):
        changed = lines[start : start + step] ^ zeros
        if (np.bitwise_or.reduce(changed) > digits).any():
            return None
        matrix[start : start + step] = changed[:, : 2 * width : 2].view(bool)
    return matrix


def _read_by_line(name: str, lines: Iterable[str]) -> NDArray[np.bool_]:
    rows: list[str] = []
    for line, text in enumerate(lines, 1):
        if not (text := text.rstrip(" \t,;")) or text.startswith("#"):
            continue
        cells = text.replace(" ", "").replace(";", ",").split(",") if _MARK.search(text) else text.split()
        if not set(cells) <= {"0", "1"}:
            column, cell = next((n, cell) for n, cell in enumerate(cells, 1) if cell not in ("0", "1"))
            place = f"{name}, line {line:,}, column {column:,}"
            raise InputError(f"{place}: {quoted([cell])} is not 0 or 1; correct it.")
        row = "".join(cells)
        if rows and len(row) != len(rows[0]):
            raise InputError(
                f"{name}, line {line:,} has {counted(len(row), 'value')}, not {len(rows[0]):,}; "
                "the file may be cut short, or a value lost."
            )
        rows.append(row)
        check_shape(name, len(rows), len(row))
    if not rows:
        raise InputError(f"{name} is empty.")
    return np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), -1) == ord("1")
