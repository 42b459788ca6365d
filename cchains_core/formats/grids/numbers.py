"""Numbers as people and programs spell them, parsed exactly."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cchains_core.cohort.questions import Question

Decimal = Literal[".", ","]
DECIMALS: tuple[Decimal, ...] = (".", ",")

_SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#num!", "#ref!")
MISSING = frozenset(("", "na", "n/a", "nan", "null", "none", "<na>", "-", ".", "?", *_SPREADSHEET_ERRORS))
_WORDS = {"true": 1.0, "false": 0.0, "inf": np.inf, "-inf": -np.inf} | dict.fromkeys(MISSING, np.nan)
_SPELLING = {
    point: re.compile(
        rf"[-+]?((\d+|[1-9]\d{{0,2}}([{thousands} '’]\d{{3}})+)([{point}]\d*)?|[{point}]\d+)(e[-+]?\d+)?"
    )
    for point, thousands in (".,", ",.")
}


class NotANumber(Exception):
    """The cell at this position is neither a number nor a mark for a missing one."""

    def __init__(self, position: int) -> None:
        self.position = position


def to_number(text: str, decimal: Decimal = ".") -> float | None:
    """Return the number in a cell, NaN if it is missing, or None if it holds something else.

    >>> to_number("1.234,5", ","), to_number("NA"), to_number("12 mg")
    (1234.5, nan, None)
    """
    text = unicodedata.normalize("NFKC", text).strip().lower().replace("−", "-")
    if not _SPELLING[decimal].fullmatch(text):
        return _WORDS.get(text)
    return float(re.sub(rf"[^-+\de{decimal}]", "", text).replace(",", "."))


def is_number(text: str) -> bool:
    """Return whether a cell holds a number with either decimal mark, or a mark for a missing one."""
    return any(to_number(text, mark) is not None for mark in DECIMALS)


def parse_numbers(cells: pa.StringArray, decimal: Decimal = ".") -> NDArray[np.float64]:
    """Return the number in each cell as `to_number` does, or raise `NotANumber`."""
    if decimal == ".":
        with suppress(pa.ArrowInvalid):
            return cells.cast(pa.float64()).to_numpy()
    cells = pc.ascii_trim_whitespace(cells)
    plain = pc.match_substring_regex(cells, rf"^-?\d+([{decimal}]\d+)?([eE][-+]?\d+)?$")
    odd = np.flatnonzero(~np.asarray(plain))
    values = (
        pc.replace_substring(pc.if_else(plain, cells, "0"), ",", ".").cast(pa.float64()).to_numpy().copy()
    )
    spellings = cells.take(odd).dictionary_encode()
    codes = spellings.indices.to_numpy()
    numbers = [to_number(text, decimal) for text in spellings.dictionary.to_pylist()]
    if None in numbers:
        raise NotANumber(int(odd[np.argmax(codes == numbers.index(None))]))
    values[odd] = np.array(numbers, float)[codes]
    return values


def decimal_mark(name: str, cells: Iterable[str], delimiter: str) -> Decimal:
    """Return the decimal mark that some cells show, and ask if all their marks could separate thousands."""
    doubtful, whole = "", False
    for cell in cells:
        point, comma = to_number(cell, "."), to_number(cell, ",")
        if (point is None) != (comma is None):
            return "." if comma is None else ","
        if point is not None and comma is not None and cell.lower() not in MISSING:
            whole |= point == comma != 0
            doubtful = doubtful or (cell if point != comma else "")
    # A column of 7.125 and 8.250 has three decimals, but 7.125 beside 812 may be 7125.
    if "," in doubtful or (doubtful and whole and delimiter in ("\t", ";")):
        raise decimal_question(
            f"{name} has numbers such as {doubtful!r}, where the mark may separate thousands"
        )
    return "."


def decimal_question(cause: str) -> Question:
    """Return the question of which decimal mark a file uses."""
    return Question(cause, "give the decimal mark with --decimal . or --decimal ,", "decimal", DECIMALS)
