"""Text tables: cells separated by tabs, semicolons, commas or blanks."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cchains_core.errors import InputError
from cchains_core.formats.grids.grid import COMMENT_MARKS, Block, Grid, take_head
from cchains_core.formats.grids.sources import InputFile

_GLANCE = 2**12


def text_grid(source: InputFile) -> Grid:
    """Open a text table."""
    if b"\0" in (start := source.start()) and not start.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise InputError(f"{source.name} is a binary file; give a table as UTF-8 text, xlsx or Parquet.")
    with closing(source.blocks(_GLANCE)) as texts:
        lines = (line for _, text, _ in texts for line in text.split("\n") if line.strip())
        delimiter = _delimiter(
            list(islice((x for x in lines if not x.lstrip('"').startswith(COMMENT_MARKS)), 20))
        )

    def blocks() -> Iterator[tuple[Callable[[], Block], float]]:
        for line, text, done in source.blocks():
            yield partial(_split, source.name, line, text, delimiter), done

    with closing(source.blocks(_GLANCE)) as texts:
        head = take_head(
            row for n, text, _ in texts for row in _split(source.name, n, text, delimiter).rows()
        )
    return Grid(source.name, head, blocks, delimiter)


def _delimiter(lines: list[str]) -> str:
    """Return the separator that cuts the most lines into the same number of cells."""
    if 2 * sum("\t" in line for line in lines) > len(lines):
        return "\t"
    bare = [re.sub(r'"[^"]*"', "x", line) for line in lines]

    def agreement(delimiter: str) -> float:
        widths = Counter(len(line.split(delimiter.strip(" ") or None)) for line in bare)
        del widths[1]
        # Blanks are common inside cells, so they win only where a mark is missing from some line.
        if delimiter == " " and any(all(mark in line for line in bare) for mark in ";,"):
            return 0
        return max(widths.values(), default=0)

    return max("\t;, ", key=agreement)


def _split(name: str, first: int, text: str, delimiter: str) -> Block:
    """Cut whole lines into cells: with Arrow, unless quotes hide a separator, a quote or a line break."""
    plain = text
    if '"' in text:
        plain = re.sub(rf'"(?<![^{delimiter}\n]")([^"{delimiter}\n]+)"(?![^{delimiter}\n])', r"\1", text)
    if '"' not in plain:
        lines = pc.split_pattern(pa.array([plain]), "\n").values
        lines = lines[: len(lines) - plain.endswith("\n")]
        if delimiter == " ":
            cells = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
        else:
            cells = pc.split_pattern(lines, delimiter)
        return Block(np.arange(first, first + len(lines)), cells)

    numbers, rows, line = [], [], first
    texts = (row.strip(" \n") + "\n" for row in io.StringIO(text)) if delimiter == " " else io.StringIO(text)
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True)
    with suppress(csv.Error):
        for row in reader:
            # An open quote swallows the rows after it, which would lose them without a trace.
            inner = [part for cell in row if "\n" in cell for part in cell.split("\n")[1:]]
            if any(
                not part or part.count(delimiter) >= max(1, len(row) - 2) for part in inner[-1:] + inner[:1]
            ):
                break
            numbers.append(line)
            rows.append(row or [""])
            line = first + reader.line_num
        else:
            return Block(np.array(numbers), pa.array(rows, pa.list_(pa.string())))
    raise InputError(f"{name}, line {line:,}: a quotation mark is never closed; close or remove it.")
