"""A table with samples in rows and variables in columns, as the independence tests take it."""

import pandas as pd

from cchains_core.errors import InputError
from cchains_core.formats.grids.cells import Tabular, choose_grid, grid_cells, open_grids
from cchains_core.formats.grids.columns import typed_columns
from cchains_core.formats.grids.grid import heading
from cchains_core.formats.grids.numbers import (
    Decimal,
    to_number,
)

MAX_COLUMNS = 1_000
_GENE_HEADINGS = ("gene", "genes", "geneid", "genename", "genesymbol", "symbol", "hugosymbol")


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
    return typed_columns(grid, cells, ["intervention"], decimal)
