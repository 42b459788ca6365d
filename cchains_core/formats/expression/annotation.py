"""Files that name genes: a table of ids and symbols, or a list of names for the rows of a matrix."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from cchains_core.cohort.cohort import Note
from cchains_core.cohort.gene_ids import search_key
from cchains_core.errors import InputError
from cchains_core.formats.expression import headings
from cchains_core.formats.expression.layout import find_column
from cchains_core.formats.expression.measurements import Measurements
from cchains_core.formats.grids.cells import Tabular, choose_grid, grid_cells, open_grids
from cchains_core.formats.grids.grid import heading
from cchains_core.formats.grids.numbers import MISSING
from cchains_core.formats.grids.sources import InputFile
from cchains_core.wording import counted, quoted


def with_symbols(table: Measurements, annotation: Tabular) -> Measurements:
    """Give each gene its symbol in an annotation table. Ensembl versions need not agree."""
    with open_grids(annotation) as grids:
        grid = choose_grid(grids)
        cells = grid_cells(grid, headings.GENE)
    # The header is kept among the cells, since a table of two columns may have none.
    columns = [[name, *cells.iloc[:, c].tolist()] for c, name in enumerate(cells.columns)]
    symbol = find_column(list(cells.columns), (*headings.SYMBOL, "name"))
    if len(columns) < 2 or (symbol is None and len(columns) > 2):
        raise InputError(f"{grid.name} needs a column of gene ids and a column called 'symbol'.")
    genes = table.genes.to_pylist()
    keys = [search_key(gene) for gene in genes]
    wanted = set(keys)
    others = [c for c in range(len(columns)) if c != symbol]
    key = max(others, key=lambda c: len(wanted.intersection(map(search_key, columns[c]))))
    # Of several symbols for one id, the first in alphabetical order is written last.
    pairs = sorted(zip(columns[1 - key if symbol is None else symbol], columns[key], strict=True))[::-1]
    exact = {gene: name for name, gene in pairs if name.lower() not in MISSING}
    loose = {search_key(gene): name for gene, name in exact.items()}
    found = [exact.get(gene) or loose.get(key, "") for gene, key in zip(genes, keys, strict=True)]
    if not any(found):
        raise InputError(
            f"{grid.name} ({quoted(columns[key][1:3])}) has a symbol for none of the data's genes "
            f"({quoted(genes[:2])}); give an annotation table with the same kind of id."
        )
    note = Note(f"Found symbols for {counted(len(found) - found.count(''), 'gene')} in {grid.name}.")
    own = table.symbols.to_pylist() if table.symbols else found
    symbols = pa.array([new or old for new, old in zip(found, own, strict=True)])
    return replace(table, symbols=symbols, notes=(*table.notes, note))


def with_names(
    table: Measurements, listing: Tabular | InputFile, nodes: InputFile | None = None
) -> Measurements:
    """Name the rows of a matrix from a list, in order.

    If the matrix is compressed, `nodes` says which of the names each row stands for (thesis 3.2.1).
    """
    with open_grids(listing) as grids:
        grid = choose_grid(grids)
        rows = [row for row in grid.rows() if not row.comment]
    if len(rows) == 1:
        names = rows[0].cells[: rows[0].span]
    else:
        counter = all(row.cells[0].isdigit() and row.span > 1 for row in rows[1:])
        names = [" ".join(row.cells[counter : row.span]).strip() for row in rows]
    origins = np.arange(len(table.values))
    if nodes and len(names) != len(origins):
        origins = _merged_rows(nodes, len(origins))
    if len(names) == len(origins) + 1 and heading(names[0]) in (*headings.ANY_ID, "x", "0"):
        names = names[1:]
    if len(names) != len(origins):
        remedy = "give one for each" if nodes else "give one for each, or add nodes.txt if rows were merged"
        raise InputError(
            f"{grid.name} has {len(names):,} names for {counted(len(origins), 'row')}; {remedy}."
        )
    notes = (*table.notes, Note(f"Gene names: {grid.name}."))
    return replace(table, values=table.values[origins], genes=pa.array(names), numbered=False, notes=notes)


def _merged_rows(nodes: InputFile, n_rows: int) -> np.ndarray:
    """Return the row of the compressed matrix that holds each original row."""
    lines = [line.split() for _, text, _ in nodes.blocks() for line in text.splitlines() if line.strip()]
    members = [int(cell) if cell.isdecimal() else -1 for cells in lines for cell in cells]
    if len(lines) != n_rows or sorted(members) != list(range(len(members))):
        raise InputError(
            f"{nodes.name} needs a line for each of the matrix's {n_rows:,} rows, which between them list "
            "each original row once, from 0."
        )
    return np.repeat(np.arange(n_rows), [len(cells) for cells in lines])[np.argsort(members)]
