"""A table with samples in rows and variables in columns, as the independence tests take it."""

import pandas as pd
import pyarrow as pa

from cchains_core.errors import InputError
from cchains_core.formats.grids.cells import Tabular, choose_grid, grid_cells, open_grids
from cchains_core.formats.grids.grid import heading
from cchains_core.formats.grids.numbers import (
    MISSING,
    Decimal,
    NotANumber,
    decimal_mark,
    parse_numbers,
    to_number,
)

MAX_COLUMNS = 1_000
_GENE_HEADINGS = ("gene", "genes", "geneid", "genename", "genesymbol", "symbol", "hugosymbol")
_NO_STATE = MISSING - {"none", "-"}
_TYPO_SHARE = 0.01
_GLANCE = 20_000


def read_variables(
    file: Tabular, *, decimal: Decimal | None = None, worksheet: str | None = None
) -> pd.DataFrame:
    """Return a file's columns as numbers where they hold numbers, and otherwise as text."""
    with open_grids(file) as grids:
        grid = choose_grid(grids, worksheet)
        if (width := max(row.span for row in grid.head)) > MAX_COLUMNS:
            raise InputError(
                f"{grid.name} has {width:,} columns; keep at most {MAX_COLUMNS:,}, those of interest."
            )
        cells = grid_cells(grid)
    first = cells.iloc[:, 0]
    if heading(cells.columns[0]) in _GENE_HEADINGS and first.is_unique:
        raise InputError(f"{grid.name} has genes in rows; turn it so that each row is a sample.")
    if all(to_number(name) is not None for name in cells.columns) and not cells.columns.is_unique:
        raise InputError(f"{grid.name} starts with numbers; add a first line that names each column.")
    glance = pd.unique(cells.head(1 + _GLANCE // cells.shape[1]).to_numpy().ravel())
    decimal = decimal or decimal_mark(grid.name, glance, grid.delimiter)
    columns = [_typed(grid.name, column, decimal) for _, column in cells.items()]
    return pd.concat(columns, axis=1).reset_index(drop=True)


def _typed(file: str, column: pd.Series, decimal: Decimal) -> pd.Series:
    if heading(str(column.name)) == "intervention":
        return column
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
