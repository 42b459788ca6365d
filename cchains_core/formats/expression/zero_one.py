"""The thesis's matrix: rows of 0s and 1s with no header (section 3.2)."""

import codecs
import re

import numpy as np
from numpy.typing import NDArray

from cchains_core.cohort.cohort import MAX_GENES
from cchains_core.errors import InputError
from cchains_core.formats.grids.limits import check_shape
from cchains_core.formats.grids.sources import File, InputFile, open_one
from cchains_core.wording import counted, quoted

_FIRST_ROW = re.compile(r"(\s*\n)? *[01]([ \t,;]+[01])+[ \t,;]*([\r\n]|$)")
_REGULAR_ROW = re.compile(rb"([01][ \t,;])*[01][ \t]*\r?\n")
_MARK = re.compile(rb"[,;]")


def is_zero_one(source: InputFile) -> bool:
    """Whether a file starts with a row of nothing but 0s and 1s."""
    return bool(_FIRST_ROW.match(source.first_text(2**12)))


def read_zero_one(file: File | InputFile) -> NDArray[np.bool_]:
    """Return the matrix in a file of 0s and 1s, separated by blanks, tabs, commas or semicolons."""
    if not isinstance(file, InputFile):
        with open_one(file) as source:
            return read_zero_one(source)
    # Room for twice the most genes, so that a file which unpacks hugely is not read to its end.
    most = 2 * MAX_GENES * (2 + max(map(len, file.start(2**17).splitlines()), default=0))
    if len(content := file.bytes(most).removeprefix(codecs.BOM_UTF8)) >= most:
        raise InputError(f"{file.name} has too many rows; CChains takes up to {MAX_GENES:,} genes.")
    if file.encoding == "UTF-16":
        content = content.decode("utf-16", "replace").encode()
    matrix = _read_regular(file.name, content)
    return _read_by_line(file.name, content) if matrix is None else matrix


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


def _read_by_line(name: str, content: bytes) -> NDArray[np.bool_]:
    rows: list[bytes] = []
    for line, text in enumerate(content.splitlines(), 1):
        if not (text := text.rstrip(b" \t,;")) or text.startswith(b"#"):
            continue
        cells = (
            text.replace(b" ", b"").replace(b";", b",").split(b",") if _MARK.search(text) else text.split()
        )
        row = b"".join(cells)
        if len(row) != len(cells) or not all(cells) or row.translate(None, b"01"):
            column, cell = next((n, cell) for n, cell in enumerate(cells, 1) if cell not in (b"0", b"1"))
            shown = quoted([cell.decode(errors="replace")])
            raise InputError(f"{name}, line {line:,}, column {column:,}: {shown} is not 0 or 1; correct it.")
        if rows and len(row) != len(rows[0]):
            raise InputError(
                f"{name}, line {line:,} has {counted(len(row), 'value')}, not {len(rows[0]):,}; "
                "the file may be cut short, or a value lost."
            )
        rows.append(row)
        check_shape(name, len(rows), len(row))
    if not rows:
        raise InputError(f"{name} is empty.")
    return np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1) == ord("1")
