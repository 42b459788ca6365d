"""Files that name genes: a table of ids and symbols, a map of transcripts, or a list of row names."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from cchains_core.cohort.gene_ids import search_key
from cchains_core.cohort.notes import Note
from cchains_core.errors import InputError
from cchains_core.formats.expression import headings
from cchains_core.formats.expression.layout import find_column
from cchains_core.formats.expression.measurements import Measurements
from cchains_core.formats.expression.transcripts import are_transcripts, needs_gene_map
from cchains_core.formats.grids.cells import Tabular, choose_grid, grid_cells, open_grids
from cchains_core.formats.grids.grid import heading
from cchains_core.formats.grids.numbers import MISSING
from cchains_core.formats.grids.sources import InputFile
from cchains_core.wording import counted, quoted


def with_annotation(table: Measurements, annotation: Tabular, mapping: bool = False) -> Measurements:
    """Give each gene its symbol in an annotation table and, if the rows are transcripts, each its gene.

    `mapping` says that the rows are transcripts, whatever they look like. Ensembl versions need not agree.
    """
    with open_grids(annotation) as grids:
        grid = choose_grid(grids)
        cells = grid_cells(grid, headings.GENE)
    # The header is kept among the cells, since a table of two or three columns may have none.
    names = list(cells.columns)
    columns = [[name, *cells.iloc[:, c].tolist()] for c, name in enumerate(names)]
    symbol, parent = find_column(names, (*headings.SYMBOL, "name")), find_column(names, headings.PARENT_GENE)
    if len(columns) < 2:
        raise _no_symbols(grid.name)
    ids = (table.parent_genes or table.genes).to_pylist()
    wanted = set(map(search_key, ids))
    others = [c for c in range(len(columns)) if c != symbol]
    key = max(others, key=lambda c: len(wanted.intersection(map(search_key, columns[c]))))
    rest = [c for c in range(len(columns)) if c != key]
    # salmon and kallisto list whatever their index held, so only a map of many to one shows transcripts.
    many_to_one = (
        table.measure.startswith(("salmon", "kallisto")) and cells.iloc[:, rest[0]].duplicated().any()
    )
    headed = heading(names[key]) in headings.TRANSCRIPT
    if mapping or headed or needs_gene_map(table) or (many_to_one and symbol is None):
        genes = next(c for c in (parent, symbol, rest[0]) if c is not None)
        table = replace(
            table, parent_genes=pa.array(_look_up(grid.name, ids, columns[key], columns[genes], "gene"))
        )
        if symbol is None and (headed or len(rest) != 2):
            return table
    elif symbol is None and (
        are_transcripts(columns[rest[0]][:50]) or heading(names[rest[0]]) in headings.TRANSCRIPT
    ):
        if len(rest) != 2:  # a map that these rows have no need of
            return table
    elif symbol is None and rest[1:]:
        raise _no_symbols(grid.name)
    found = _look_up(grid.name, ids, columns[key], columns[rest[-1] if symbol is None else symbol], "symbol")
    named = counted(len(found) - found.count(""), "transcript" if table.parent_genes else "gene")
    own = table.symbols.to_pylist() if table.symbols else found
    symbols = pa.array([new or old for new, old in zip(found, own, strict=True)])
    return replace(table, symbols=symbols).noting(Note(f"Found symbols for {named} in {grid.name}."))


def _look_up(file: str, ids: list[str], keys: list[str], names: list[str], what: str) -> list[str]:
    """Return the name beside each of the `ids` among the `keys`: of several, the first alphabetically."""
    pairs = sorted(zip(names, keys, strict=True), reverse=True)
    exact = {key: name for name, key in pairs if name.lower() not in MISSING}
    loose = {search_key(key): name for key, name in exact.items()}
    if not any(
        found := [
            exact.get(row) or loose.get(search_key(row)) or loose.get(search_key(row.split("|")[0]), "")
            for row in ids
        ]
    ):
        raise InputError(
            f"{file} ({quoted(keys[1:3])}) has a {what} for none of the data's genes ({quoted(ids[:2])}); "
            "give an annotation table with the same kind of id."
        )
    return found


def _no_symbols(file: str) -> InputError:
    return InputError(f"{file} needs a column of gene ids and a column called 'symbol'.")


def with_names(table: Measurements, listing: Tabular, nodes: InputFile | None = None) -> Measurements:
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
    lines = [line.split() for line in nodes.lines() if line.strip()]
    members = [int(cell) if cell.isdecimal() else -1 for cells in lines for cell in cells]
    if len(lines) != n_rows or sorted(members) != list(range(len(members))):
        raise InputError(
            f"{nodes.name} needs a line for each of the matrix's {n_rows:,} rows, which between them list "
            "each original row once, from 0."
        )
    return np.repeat(np.arange(n_rows), [len(cells) for cells in lines])[np.argsort(members)]
