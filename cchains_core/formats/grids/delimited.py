"""Text tables: cells separated by tabs, semicolons, commas or blanks."""

import csv
import io
import re
from collections import Counter
from collections.abc import Generator
from contextlib import closing, suppress
from functools import partial
from itertools import filterfalse, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cchains_core.cohort.cohort import MAX_GENES
from cchains_core.errors import InputError
from cchains_core.formats.grids.grid import COMMENT_MARKS, Block, Blocks, Grid, take_head
from cchains_core.formats.grids.limits import check_shape
from cchains_core.formats.grids.sources import InputFile

_SHORT_RUN = 2**12
_MAX_COMMENTS = 2**27  # about the bytes that they take as cells; GEO describes thousands of samples in less


def text_grid(source: InputFile) -> Grid:
    """Open a text table."""
    if not source.encoding:
        raise InputError(f"{source.name} is a binary file; give a table as text, xlsx, Parquet or h5ad.")
    with closing(_first_lines(source)) as texts:
        lines = (line for _, text in texts for line in text.split("\n") if line.strip())
        delimiter = _delimiter(list(islice(filterfalse(_is_comment, lines), 20)))

    def blocks() -> Blocks:
        for line, text, done in source.blocks():
            yield partial(_split, source.name, line, text, delimiter), done

    with closing(_first_lines(source)) as texts:
        head = take_head(row for n, text in texts for row in _split(source.name, n, text, delimiter).rows())
    return Grid(source.name, head, blocks, delimiter)


def _first_lines(source: InputFile) -> Generator[tuple[int, str], None, None]:
    """Yield the text in short runs of lines, and refuse lines whose cells alone would fill the memory."""
    comments = 0
    with closing(source.blocks(_SHORT_RUN)) as blocks:
        for first, text, _ in blocks:
            if len(text) > MAX_GENES and (cells := max(map(text.count, "\t;, "))) > 5 * MAX_GENES:
                check_shape(source.name, 1, cells)
            if "#" in text or "!" in text or "`" in text:
                lines = filter(_is_comment, text.split("\n"))
                comments += sum(len(line) + 20 * max(map(line.count, "\t;, ")) for line in lines)
            if comments > _MAX_COMMENTS:
                raise InputError(f"{source.name} starts with more comments than any table has; remove them.")
            yield first, text


def _is_comment(line: str) -> bool:
    return line.lstrip('" ').startswith(COMMENT_MARKS)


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
