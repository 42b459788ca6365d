"""Writing any table as TSV, CSV or Parquet.

Text is UTF-8 with LF line ends. Booleans are ``true`` and ``false``, missing cells are empty, and floats keep
every digit. A text cell that a spreadsheet would run as a formula gets an apostrophe in front.
"""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Literal, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cchains_core.errors import InputError
from cchains_core.parallel import slices
from cchains_core.settings import require_choice

TableFormat = Literal["tsv", "csv", "parquet"]
Target = str | Path | BinaryIO

TABLE_FORMATS: tuple[TableFormat, ...] = get_args(TableFormat)
SEPARATORS = {"tsv": "\t", "csv": ","}

_FORMULA = r"^\s*[=+\-@](?s:.)"
_NUMBER = r"^[+\-](\d+\.?\d*|\.\d+)([eE][+\-]?\d+)?%?$"
_CELLS_AT_ONCE = 2_000_000


def write_table(table: pd.DataFrame, target: Target, form: TableFormat | None = None) -> None:
    r"""Write any table so that a spreadsheet shows its text as text, and no digit of a number is lost.

    `target` is a path or a binary file, and the format is `form` or else the path's suffix. The index is left
    out.

    Returns
    -------
    None

    Examples
    --------
    >>> table = pd.DataFrame({"gene": ["TP53", "=1+1"], "up": [True, False]})
    >>> write_table(table, file := io.BytesIO(), "csv")
    >>> file.getvalue()
    b"gene,up\nTP53,true\n'=1+1,false\n"
    """
    form = format_of(target, form)
    with opened(target) as file:
        if form == "parquet":
            write_parquet([table], file)
            return
        file.write(header_line(table.columns, form))
        for start, stop in slices(len(table), 1 + _CELLS_AT_ONCE // max(table.shape[1], 1)):
            file.write(joined(text_lines(table.iloc[start:stop], form)))


def table_bytes(table: pd.DataFrame, form: TableFormat = "tsv") -> bytes:
    """Return the file that `write_table` would write."""
    file = io.BytesIO()
    write_table(table, file, form)
    return file.getvalue()


def format_of(target: Target, given: TableFormat | None = None) -> TableFormat:
    """Return the format that is `given`, or else that which a path's suffix names."""
    if given:
        require_choice("format", given, TABLE_FORMATS)
        return given
    for form in TABLE_FORMATS:
        if isinstance(target, str | Path) and Path(target).suffix.lower() == f".{form}":
            return form
    raise InputError(f"Cannot tell the format of {target}; end its name in .tsv, .csv or .parquet.")


@contextmanager
def opened(target: Target) -> Iterator[BinaryIO]:
    """Yield `target` as a binary file to write. A file that came open stays open."""
    if isinstance(target, str | Path):
        with Path(target).open("wb") as file:
            yield file
    else:
        yield target


def write_parquet(parts: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    """Write one or more tables with the same columns as one Parquet file."""
    import pyarrow.parquet as pq

    tables = (pa.table(list(arrow_columns(part)), list(map(str, part.columns))) for part in parts)
    first = next(tables)
    with pq.ParquetWriter(file, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def header_line(columns: Iterable[object], form: TableFormat) -> bytes:
    """Return the first line of a text table."""
    return (SEPARATORS[form].join(text_cells(pa.array(map(str, columns)), form).to_pylist()) + "\n").encode()


def text_lines(table: pd.DataFrame, form: TableFormat) -> pa.Array:
    """Return each row as a line of text, with its line end."""
    cells = [text_cells(column, form) for column in arrow_columns(table)]
    cells[-1] = pc.binary_join_element_wise(cells[-1], "\n", "")
    return pc.binary_join_element_wise(*cells, SEPARATORS[form])


def text_cells(column: pa.Array, form: TableFormat) -> pa.Array:
    """Return each value as it stands in a text table."""
    text = column.cast(pa.string()).fill_null("")
    if pa.types.is_primitive(column.type):
        return text
    formula = pc.and_not(pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _NUMBER))
    if formula.true_count:
        text = pc.if_else(formula, pc.binary_join_element_wise("'", text, ""), text)
    unsafe = pc.match_substring_regex(text, f'["\r\n{SEPARATORS[form]}]')
    if unsafe.true_count:
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
        text = pc.if_else(unsafe, quoted, text)
    return text


def joined(texts: pa.Array) -> memoryview:
    """Return the bytes of all the texts, end to end, without a copy."""
    _, offsets, data = texts.buffers()
    ends = np.frombuffer(offsets, np.int32)
    return memoryview(data)[ends[texts.offset] : ends[texts.offset + len(texts)]]


def arrow_columns(table: pd.DataFrame) -> Iterator[pa.Array]:
    """Yield each column as a plain Arrow array. A column of mixed types becomes text."""
    for _, column in table.items():
        if column.dtype == object and pd.api.types.infer_dtype(column).startswith("mixed"):
            column = column.astype("str")
        array = pa.array(column)
        array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        yield array.dictionary_decode() if isinstance(array, pa.DictionaryArray) else array
