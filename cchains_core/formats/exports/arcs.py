"""The table of arcs, written without ever holding it whole."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cchains_core.formats.exports.arc_streaming import (
    Columns,
    arc_table,
    arc_text,
    arcs_into,
    runs,
    write_in_order,
)
from cchains_core.formats.exports.tables import (
    SEPARATORS,
    TableFormat,
    Target,
    format_of,
    header_line,
    opened,
    text_cells,
    text_lines,
    write_parquet,
)
from cchains_core.method.adjacency import Ends
from cchains_core.method.graph import Graph
from cchains_core.method.network import Network
from cchains_core.parallel import Progress, silent


def write_arcs(
    network: Network,
    target: Target,
    form: TableFormat | None = None,
    *,
    graph: Graph | None = None,
    columns: Columns | None = None,
    progress: Progress = silent,
) -> None:
    """Write ``network.arcs`` as `write_table` would, to a path or a binary file.

    `graph` keeps a part of the final graph, such as the arcs that pass a filter. `columns` adds to the table.
    """
    graph = graph or network.graph
    form, pieces = form or format_of(target), runs(graph.in_degree)

    def tables() -> Iterator[pd.DataFrame]:
        for done, piece in enumerate(pieces):
            progress("writing", done / len(pieces))
            yield arc_table(network, *_links(graph, piece), columns=columns)

    with opened(target) as file:
        if form == "parquet":
            write_parquet(tables(), file)
            return
        names = text_cells(pa.array(network.vertex_set.names), form)
        names = pc.binary_join_element_wise(names, SEPARATORS[form], "")
        rest = partial(text_lines, form=form)
        text = partial(arc_text, network, as_cause=names, as_effect=names, rest=rest, columns=columns)
        file.write(header_line(arc_table(network, columns=columns).columns, form))
        write_in_order(file, lambda piece: text(*_links(graph, piece)), pieces, progress)


def _links(graph: Graph, piece: slice) -> tuple[Ends, Ends]:
    cause, effect = arcs_into(graph, piece)
    if not graph.n_undirected:
        return cause, effect
    once = (cause < effect) | ~graph.has(effect, cause)
    return cause[once], effect[once]
