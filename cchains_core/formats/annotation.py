"""Files that name genes: a table of ids and symbols, or a list with one name for each row of a matrix."""

from collections.abc import Sequence

from cchains_core.cohort.gene_ids import search_key
from cchains_core.cohort.wording import quoted
from cchains_core.errors import InputError
from cchains_core.formats import headings
from cchains_core.formats.cells import choose_grid, grid_cells
from cchains_core.formats.grid import Grid, heading
from cchains_core.formats.layout import find_column
from cchains_core.formats.numbers import MISSING


def read_symbols(grids: dict[str, Grid], genes: Sequence[str]) -> list[str]:
    """Return the symbol of each gene, or the empty text. Ensembl versions need not agree."""
    grid = choose_grid(grids)
    cells = grid_cells(grid, headings.GENE)
    columns = [
        [name, *cells.iloc[:, c].tolist()] for c, name in enumerate(cells.columns)
    ]  # it may have no header
    symbol = find_column(list(cells.columns), (*headings.SYMBOL, "name"))
    if len(columns) < 2 or (symbol is None and len(columns) > 2):
        raise InputError(f"{grid.name} needs a column of gene ids and a column called 'symbol'.")
    keys = [search_key(gene) for gene in genes]
    wanted = set(keys)
    others = [c for c in range(len(columns)) if c != symbol]
    key = max(others, key=lambda c: len(wanted.intersection(map(search_key, columns[c][:2000]))))
    symbol = 1 - key if symbol is None else symbol
    # Of several symbols for one id, the first in alphabetical order is written last.
    pairs = sorted(zip(columns[symbol], columns[key], strict=True), reverse=True)
    exact = {gene: name for name, gene in pairs if name.lower() not in MISSING}
    loose = {search_key(gene): name for gene, name in exact.items()}
    if wanted.isdisjoint(loose):
        raise InputError(
            f"{grid.name} ({quoted(columns[key][1:3])}) has a symbol for none of the data's genes "
            f"({quoted(genes[:2])}); give an annotation table with the same kind of id."
        )
    return [exact.get(gene) or loose.get(key, "") for gene, key in zip(genes, keys, strict=True)]


def read_names(grids: dict[str, Grid], n_rows: int) -> list[str]:
    """Return the names in a list that has one for each row of a matrix, in order."""
    grid = choose_grid(grids)
    rows = [row for row in grid.rows() if not row.comment]
    if len(rows) == 1 and n_rows > 1:
        names = rows[0].cells[: rows[0].span]
    else:
        numbered = all(row.cells[0].isdigit() or not row.cells[0] for row in rows[1:])
        names = [" ".join(row.cells[numbered and row.span > 1 : row.span]) for row in rows]
    if len(names) == n_rows + 1 and heading(names[0]) in (*headings.ANY_ID, "x", "0"):
        names = names[1:]
    if len(names) != n_rows:
        raise InputError(
            f"{grid.name} has {len(names):,} names but the matrix has {n_rows:,} rows; give one each."
        )
    return names
