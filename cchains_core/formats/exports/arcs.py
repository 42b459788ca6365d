"""Writing millions of arcs, a block at a time and on all cores, without ever holding their table whole."""

from collections.abc import Callable, Iterator, Sequence
from threading import Event
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from cchains_core.bits import copy_bytes
from cchains_core.formats.exports.tables import (
    SEPARATORS,
    TableFormat,
    Target,
    format_of,
    header_line,
    joined,
    opened,
    text_cells,
    text_lines,
    write_parquet,
)
from cchains_core.method.adjacency import Ends
from cchains_core.method.graph import Graph, runs
from cchains_core.method.network import LABELS, MoreColumns, Network, require_network
from cchains_core.method.vertices import Numbers
from cchains_core.parallel import Progress, lean_kernel, silent, spread

ARCS_AT_ONCE = 150_000


def write_arcs(
    network: Network,
    target: Target,
    form: TableFormat | None = None,
    *,
    graph: Graph | None = None,
    columns: MoreColumns | None = None,
    progress: Progress = silent,
) -> None:
    """Write the table ``network.arcs`` to a path or a binary file, with little memory however long it is.

    Parameters
    ----------
    form
        ``tsv``, ``csv`` or ``parquet``. By default, the path's suffix.
    graph, columns
        A part of the final graph to keep, such as the arcs that pass a filter, and more columns for it.

    Returns
    -------
    None

    Examples
    --------
    >>> import io
    >>> from cchains_core import Cohort, discover
    >>> network = discover(Cohort.from_array([[1, 0, 0], [1, 1, 0]], genes=["A", "B"], binary=True))
    >>> write_arcs(network, file := io.BytesIO(), "csv")
    >>> file.getvalue().splitlines()[1]
    b'A,B,true,1,1,2,1'
    """
    chosen = require_network(network).final_part(graph)
    form, blocks = format_of(target, form), text_blocks(chosen.in_degree)

    def tables() -> Iterator[pd.DataFrame]:
        for done, block in enumerate(blocks):
            progress("writing", done / len(blocks))
            yield network.describe(*chosen.links(block), columns=columns)

    with opened(target) as file:
        if form == "parquet":
            write_parquet(tables(), file)
            return
        vertices, heading = network.vertex_set, network.describe([], [], columns=columns).columns
        leading = [vertices.names, vertices.labels] if LABELS[0] in heading else [vertices.names]
        cells = (text_cells(pa.array(words), form) for words in leading)
        ends = [
            end for cell in cells for end in [pc.binary_join_element_wise(cell, SEPARATORS[form], "")] * 2
        ]

        def text(block: slice) -> memoryview:
            return arc_text(network, *chosen.links(block), ends, lambda rest: text_lines(rest, form), columns)

        file.write(header_line(heading, form))
        write_in_order(file, text, blocks, progress)


def arc_facts(
    network: Network, cause: ArrayLike, effect: ArrayLike, columns: MoreColumns | None
) -> pd.DataFrame:
    """Return the arc table without the names and labels of the ends."""
    return network.describe(cause, effect, columns=columns).drop(
        columns=["cause", "effect", *LABELS], errors="ignore"
    )


def arc_text(
    network: Network,
    cause: Ends,
    effect: Ends,
    ends: Sequence[pa.Array],
    rest: Callable[[pd.DataFrame], pa.Array],
    columns: MoreColumns | None,
) -> memoryview:
    """Return the text of some arcs.

    `ends` are texts by vertex, taken in turn for the cause and for the effect. `rest` formats the
    `arc_facts`. They depend only on an arc's counts, which repeat heavily, so each is formatted once.
    """
    vertices, base = network.vertex_set, network.vertex_set.n_samples + 1
    key = (vertices.counts[effect] * base + vertices.counts[cause]) * base + vertices.joint(cause, effect)
    if network.graph.n_undirected:
        key = 2 * key + network.graph.has(effect, cause)
    kind, kinds = pd.factorize(key, size_hint=len(key) // 16)
    example = np.empty(len(kinds), np.intp)
    example[kind] = np.arange(len(kind))
    texts = pa.concat_arrays([*ends, rest(arc_facts(network, cause[example], effect[example], columns))])
    places: list[Any] = [*[cause, effect] * (len(ends) // 2), kind]
    return interleaved(texts, *(place + turn * len(vertices) for turn, place in enumerate(places)))


def interleaved(texts: pa.Array, *columns: NDArray[Any]) -> memoryview:
    """Return the `texts` at the first place of each column, then at the second, and so on, end to end."""
    places = np.stack(columns, axis=1, dtype=np.int32).ravel()
    lengths = pc.binary_length(texts).to_numpy().astype(np.int64)
    source = np.frombuffer(bytes(joined(texts)) + bytes(64), np.uint8)
    starts = np.append(0, lengths.cumsum())
    size = _join(source, starts, places, np.empty(0, np.uint8))
    _join(source, starts, places, target := np.empty(size + 64, np.uint8))
    return target[:size].data


@lean_kernel
def _join(source: Any, starts: Numbers, places: Ends, target: Any) -> int:
    """Return the length of the chosen texts, and copy them unless `target` is empty.

    Whole blocks are copied, so both ends need 64 bytes to spare.
    """
    size = 0
    for place in places:
        start, end = starts[np.uint64(place)], starts[np.uint64(place + 1)]
        for at in range(start, end if len(target) else start, 64):
            copy_bytes(source, at, target, size + at - start)
        size += end - start
    return size


def text_blocks(degrees: NDArray[np.int64]) -> list[slice]:
    """Return the runs of vertices whose arcs are turned into text at once."""
    return runs(degrees, ARCS_AT_ONCE)


def write_in_order(
    file: BinaryIO,
    text_of: Callable[[slice], memoryview],
    blocks: Sequence[slice],
    progress: Progress,
) -> None:
    """Write the text of each block. A thread holds one block at a time, and waits for its turn to write."""
    turns = [Event() for _ in range(len(blocks) + 1)]
    turns[0].set()

    def write(place: int) -> None:
        try:
            text = text_of(blocks[place])
            turns[place].wait()
            file.write(text)
        finally:
            turns[place + 1].set()

    spread(write, range(len(blocks)), step="writing", progress=progress)
