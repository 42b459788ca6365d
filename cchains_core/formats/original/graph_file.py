"""The original program's graph file (thesis 3.2).

Line ``i`` lists the children of vertex ``i``, parted by tabs, each as its number, a blank and the share of
samples with both. A file named ``*.adjlist`` has the form that the authors later used: each line
is a vertex and then its children.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cchains_core.bits import Words, zeros
from cchains_core.errors import InputError
from cchains_core.formats.exports.arcs import interleaved, text_blocks, write_in_order
from cchains_core.formats.original.thesis_files import file_order, frequency_texts
from cchains_core.method.adjacency import count_links, list_links, parent_layout, transpose
from cchains_core.method.graph import Graph
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import Progress, kernel, silent
from cchains_core.wording import counted, quoted

_BLOCK_BYTES = 1 << 21


def write_graph_file(path: Path, graph: Graph, progress: Progress = silent) -> None:
    """Write a graph, a block at a time."""
    vertices, size = graph.vertices, len(graph.vertices)
    order = file_order(vertices)
    row_of, degree = np.argsort(order).astype(np.int32), np.empty(size, np.int64)
    children, start = transpose(vertices, graph.words, graph.start, None)
    start, low, high = start[order], vertices.first_with[vertices.counts[order]], np.full(size, size)
    count_links(children, start, low, high, degree)
    # A line is made of numbers, each with an ending: a share if the form has them, then a separator.
    shares = [""] if _is_adjlist(path) else [f" {share}" for share in frequency_texts(vertices.n_samples)]
    endings = [share + end for end in (" " if _is_adjlist(path) else "\t", "\n") for share in shares]
    pool = pa.array([*map(str, range(size)), *endings, "", "\n"])

    def text_of(block: slice) -> memoryview:
        sizes, ends = degree[block], degree[block].cumsum()
        effect = np.empty(ends[-1], np.int32)
        list_links(children, start[block], low[block], high[block], effect)
        rows = row_of[effect]
        for line in np.split(rows, ends[:-1]):
            line.sort()
        if _is_adjlist(path):
            rows = np.insert(rows, ends - sizes, np.arange(size)[block])
            ending, sizes, ends = np.full(len(rows), size), sizes + 1, (sizes + 1).cumsum()
        else:
            ending = size + vertices.joint(order[block].repeat(sizes), order[rows])
        ending[ends[sizes > 0] - 1] += len(shares)
        empty = ends[sizes == 0]
        return interleaved(
            pool, np.insert(rows, empty, len(pool) - 2), np.insert(ending, empty, len(pool) - 1)
        )

    with path.open("wb") as file:
        write_in_order(file, text_of, text_blocks(degree), progress)


def count_lines(path: Path) -> int:
    """Return the number of vertices that a graph file has a line for."""
    return sum(len(lines) for lines in _blocks(path, silent))


def read_graph_file(
    path: Path, vertices: VertexSet, *, warn: Callable[[str], None], progress: Progress = silent
) -> Graph:
    """Return the graph in a file. Its rounded frequencies serve only to `warn` of a wrong matrix."""
    order, start = file_order(vertices), parent_layout(vertices)
    parents, first, checked = zeros(start[-1]), 1, _is_adjlist(path)
    for lines in _blocks(path, progress):
        place = _Place(path, first)
        line, cause, effect, shares = _parse(lines, place, len(vertices))
        i, j = order[cause], order[effect]
        for arc in np.flatnonzero((vertices.counts[i] > vertices.counts[j]) | (i == j))[:1]:
            raise place.error(
                line[arc],
                f"{cause[arc]} cannot be a cause of {effect[arc]}, which is "
                f"{'itself' if i[arc] == j[arc] else 'rarer in the matrix'}; give the matrix of this graph",
            )
        if len(i) and not checked:
            checked = True
            if not np.allclose(shares, vertices.joint(i, j) / vertices.n_samples, rtol=0, atol=0.0051):
                warn(f"The frequencies in {path} are not the matrix's, which are used in their place.")
        _link(parents, start, i, j)
        first += len(lines)
    return Graph(vertices, parents, start)


class _Place(NamedTuple):
    """Where a block of lines starts, for naming one of them in a message."""

    path: Path
    first: int

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {self.first + line:,}: {problem}.")


def _is_adjlist(path: Path) -> bool:
    return path.suffix.lower() == ".adjlist"


def _blocks(path: Path, progress: Progress) -> Iterator[list[str]]:
    read = 0
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        while lines := file.readlines(_BLOCK_BYTES):
            read += sum(map(len, lines))
            progress("reading", read / path.stat().st_size)
            yield lines


def _parse(lines: list[str], place: _Place, size: int) -> tuple[Numbers, Numbers, Numbers, np.ndarray]:
    """Return each arc's line in the block, its cause and effect by row, and any frequencies."""
    text = pc.ascii_trim_whitespace(pa.array(lines))
    split = pc.ascii_split_whitespace(pc.if_else(pc.equal(text, ""), None, text))
    words, lengths = split.flatten(), pc.list_value_length(split).fill_null(0).to_numpy()
    line = np.arange(len(lines)).repeat(lengths)
    if _is_adjlist(place.path):
        rows, heads = _numbers(words, pa.int64(), line, place), lengths.cumsum() - lengths
        is_child = np.arange(len(line)) != heads[line]
        line, cause, effect, shares = line[is_child], rows[heads[line]][is_child], rows[is_child], np.empty(0)
    else:
        for odd in np.flatnonzero(lengths % 2)[:1]:
            raise place.error(odd, "each child needs a number and a frequency; the file may be cut short")
        line, children = line[::2], np.arange(0, len(words), 2)
        effect = _numbers(words.take(children), pa.int64(), line, place)
        shares = _numbers(words.take(children + 1), pa.float64(), line, place)
        cause = place.first - 1 + line
    for rows in (cause, effect):
        for arc in np.flatnonzero((rows < 0) | (rows >= size))[:1]:
            problem = f"there is no vertex {rows[arc]}, as the matrix has {counted(size, 'row')}"
            raise place.error(line[arc], f"{problem}; give the matrix of this graph")
    return line, cause, effect, shares


def _numbers(words: pa.Array, kind: pa.DataType, line: Numbers, place: _Place) -> np.ndarray:
    try:
        return words.cast(kind).to_numpy()
    except pa.ArrowInvalid:
        if len(words) == 1:
            word = quoted(words.to_pylist())
            what = "a vertex number" if kind == pa.int64() else "a frequency"
            raise place.error(line[0], f"{word} is not {what}; correct it, or give a graph file") from None
    # Halving finds the first word at fault.
    half = len(words) // 2
    _numbers(words[:half], kind, line[:half], place)
    return _numbers(words[half:], kind, line[half:], place)


@kernel
def _link(parents: Words, start: Numbers, cause: Numbers, effect: Numbers) -> None:
    for arc in range(len(cause)):
        parents[start[effect[arc]] + (cause[arc] >> 6)] |= 1 << (cause[arc] & 63)
