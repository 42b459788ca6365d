"""Tables that are read column by column, each as numbers or as text."""

from collections.abc import Collection

import pandas as pd
import pyarrow as pa

from cchains_core.errors import InputError
from cchains_core.formats.grids.grid import Grid, heading
from cchains_core.formats.grids.numbers import (
    MISSING,
    Decimal,
    NotANumber,
    decimal_mark,
    parse_numbers,
    to_number,
)

_NO_STATE = MISSING - {"none", "-"}
_TYPO_SHARE = 0.01
_CELLS_TO_JUDGE_BY = 20_000


def typed_columns(
    grid: Grid, cells: pd.DataFrame, texts: Collection[str], decimal: Decimal | None = None
) -> pd.DataFrame:
    """Return a grid's `cells` with each column of numbers as numbers, unless its heading is in `texts`."""
    some = pd.unique(cells.head(1 + _CELLS_TO_JUDGE_BY // cells.shape[1]).to_numpy().ravel())
    decimal = decimal or decimal_mark(grid.name, some, grid.delimiter)
    columns = [
        column if heading(str(name)) in texts else _typed(grid.name, column, decimal)
        for name, column in cells.items()
    ]
    return pd.concat(columns, axis=1).reset_index(drop=True)


def _typed(file: str, column: pd.Series, decimal: Decimal) -> pd.Series:
    codes, texts = pd.factorize(column)
    try:
        return pd.Series(
            parse_numbers(pa.array(list(texts), pa.string()), decimal)[codes], column.index, name=column.name
        )
    except NotANumber:
        odd = column.isin([text for text in texts if to_number(text, decimal) is None])
    states = column.mask(column.isin([text for text in texts if text.lower() in _NO_STATE]))
    numbers = column.isin([text for text in texts if text.lower() not in MISSING]) & ~odd
    if odd.sum() <= max(1, _TYPO_SHARE * numbers.sum()) < numbers.sum():
        line, text = next(iter(column[odd].items()))
        raise InputError(f"{file}, line {line}: {text!r} in column {column.name!r} is not a number.")
    return states
