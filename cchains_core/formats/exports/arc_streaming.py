"""Writing millions of arcs as text, a piece at a time and on all cores."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from threading import Event
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from cchains_core.formats.exports.tables import joined
from cchains_core.method.adjacency import Ends
from cchains_core.method.graph import Graph
from cchains_core.method.network import Network
from cchains_core.parallel import Progress, spread

Columns = Callable[[Ends, Ends], Mapping[str, NDArray[Any]]]
"""Gives more columns for arcs, by cause and effect. Arcs with equal counts must get equal values."""

ARCS_AT_ONCE = 150_000


def arc_table(
    network: Network, cause: Any = (), effect: Any = (), *, columns: Columns | None
) -> pd.DataFrame:
    """Return the table of some arcs with any more `columns`. By default it has no rows."""
    cause, effect = np.asarray(cause, np.int32), np.asarray(effect, np.int32)
    table = network.describe(cause, effect)
    return table.assign(**columns(cause, effect)) if columns else table


def runs(sizes: NDArray[np.int64]) -> list[slice]:
    """Cut the places of `sizes` into runs that each add up to about `ARCS_AT_ONCE`."""
    cuts = np.flatnonzero(np.diff(sizes.cumsum() // ARCS_AT_ONCE)) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *cuts.tolist(), len(sizes)])]


def arcs_into(graph: Graph, run: slice) -> tuple[Ends, Ends]:
    """Return the arcs whose effect is in a run of vertices."""
    into = np.zeros(len(graph.vertices), bool)
    into[run] = True
    return graph.arcs(into)


def arc_text(
    network: Network,
    cause: Ends,
    effect: Ends,
    *,
    as_cause: pa.Array,
    as_effect: pa.Array,
    rest: Callable[[pd.DataFrame], pa.Array],
    columns: Columns | None,
) -> memoryview:
    """Return, for each arc, the text of its cause, of its effect, and of the `rest` of its row in the table.

    The rest depends only on the arc's counts, which repeat heavily, so each distinct one is formatted once.
    """
    vertices, base = network.vertex_set, network.vertex_set.n_samples + 1
    key = (vertices.counts[effect] * base + vertices.counts[cause]) * base + vertices.joint(cause, effect)
    if network.graph.n_undirected:
        key = 2 * key + network.graph.has(effect, cause)
    kind, kinds = pd.factorize(key, size_hint=len(key) // 16)
    example = np.empty(len(kinds), np.intp)
    example[kind] = np.arange(len(kind))
    table = arc_table(network, cause[example], effect[example], columns=columns)
    texts = pa.concat_arrays([as_cause, as_effect, rest(table.drop(columns=["cause", "effect"]))])
    return interleaved(texts, cause, effect + len(vertices), kind + 2 * len(vertices))


def interleaved(texts: pa.Array, *columns: NDArray[Any]) -> memoryview:
    """Return the `texts` at the first place of each column, then at the second, and so on, end to end."""
    return joined(texts.take(np.stack(columns, axis=1, dtype=np.int32).ravel()))


def write_in_order(
    file: BinaryIO, text_of: Callable[[slice], memoryview], pieces: Sequence[slice], progress: Progress
) -> None:
    """Write the text of each piece. A thread holds one piece at a time, and waits for its turn to write."""
    turns = [Event() for _ in range(len(pieces) + 1)]
    turns[0].set()

    def write(place: int) -> None:
        try:
            text = text_of(pieces[place])
            turns[place].wait()
            file.write(text)
        finally:
            turns[place + 1].set()

    spread(write, range(len(pieces)), step="writing", progress=progress)
