"""GraphML, for Cytoscape, Gephi, igraph and networkx. It is streamed, to spare memory.

The graph is directed, since those readers take no mixed graphs: an undirected edge is two arcs whose
``directed`` is false. Nodes carry ``name`` and ``label``, which those tools show by default.
"""

from xml.sax.saxutils import quoteattr

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from cchains_core.analysis.rankings.genes import gene_table
from cchains_core.analysis.rankings.pagerank import vertex_table
from cchains_core.formats.exports import arcs
from cchains_core.formats.exports.tables import Target, arrow_columns, joined, opened
from cchains_core.method.graph import Graph
from cchains_core.method.network import MoreColumns, Network, require_network
from cchains_core.parallel import Progress, silent

_TYPES = {"b": "boolean", "i": "int", "u": "int", "f": "double"}
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
_RENAMED = {"r": "pearson_r"}  # Gephi takes an attribute called r for the red of a colour
_CLOSING = b"</graph>\n</graphml>\n"
_NOT_XML = r"[\x00-\x1f\x{fffe}\x{ffff}]"


def write_graphml(
    network: Network,
    target: Target,
    *,
    among: ArrayLike | None = None,
    vertices: pd.DataFrame | None = None,
    graph: Graph | None = None,
    columns: MoreColumns | None = None,
    progress: Progress = silent,
) -> None:
    """Write the final graph for Cytoscape, Gephi, igraph or networkx, to a path or a binary file.

    Parameters
    ----------
    among
        The genes, or the vertex numbers, to keep. By default, all.
    vertices
        The nodes' attributes, indexed by vertex number. By default, those of ``vertices.tsv``, with the
        direction, the evidence into cancer and the ranks of ``genes.tsv``.
    graph, columns
        A part of the final graph to keep, and more attributes for its arcs, as in `write_arcs`.

    Returns
    -------
    None

    Examples
    --------
    >>> import io
    >>> from cchains_core import Cohort, discover
    >>> network = discover(Cohort.from_array([[1, 0, 0], [1, 1, 0]], genes=["A", "B"], binary=True))
    >>> write_graphml(network, file := io.BytesIO())
    >>> b'<edge source="A" target="B">' in file.getvalue()
    True
    """
    chosen = require_network(network).final_part(graph)
    vertex_set = network.vertex_set
    kept = np.arange(len(vertex_set)) if among is None else np.unique(vertex_set.numbers(among))
    is_kept = np.isin(np.arange(len(vertex_set)), kept)
    nodes = pd.DataFrame({"name": vertex_set.names, "label": vertex_set.labels}).iloc[kept]
    attributes = (_node_table(network) if vertices is None else vertices).drop(
        columns="vertex", errors="ignore"
    )
    nodes = nodes.assign(**dict(attributes.loc[kept].items()))  # type: ignore[arg-type]
    ids = _escaped(pa.array(vertex_set.names))
    ends = _join('<edge source="', ids), _join('" target="', ids, '">')

    def edge_text(block: slice) -> memoryview:
        cause, effect = chosen.arcs(block)
        inside = slice(None) if among is None else is_kept[cause] & is_kept[effect]
        return arcs.arc_text(
            network,
            cause[inside],
            effect[inside],
            ends,
            lambda rest: _join(_data(rest, "e"), "</edge>\n"),
            columns,
        )

    with opened(target) as file:
        file.write(_opening(ids.take(kept), nodes, arcs.arc_facts(network, [], [], columns)))
        arcs.write_in_order(file, edge_text, arcs.text_blocks(chosen.in_degree), progress)
        file.write(_CLOSING)


def _node_table(network: Network) -> pd.DataFrame:
    """Return the vertices, with the evidence for the gene that names each. A module has its own shares."""
    vertices, genes = network.vertex_set, gene_table(network).sort_index()
    row_of = {id_: row for row, id_ in enumerate(vertices.all_alterations.ids)}
    rows = [row_of[vertices.alterations.ids[row]] for row in vertices.naming_rows.tolist()]
    named = genes.reindex(rows).reset_index(drop=True).drop(columns=["gene", "symbol", "vertex"])
    named = named.astype({"rank": "Int64"}).rename(columns={"rank": "gene_rank"})
    of_vertex = ["direction", "into_cancer", *named.filter(regex="(driver|indicator)_rank")]
    named.loc[vertices.is_module, named.columns.drop(of_vertex)] = np.nan
    if vertices.cancer is not None:
        tumours, in_tumours = vertices.alterations.n_tumours, vertices.tumour_counts
        named["tumour_share"] = in_tumours / tumours
        named["normal_share"] = (vertices.counts - in_tumours) / (vertices.n_samples - tumours)
        named["difference"] = named["tumour_share"] - named["normal_share"]
    return vertex_table(network).drop(columns="direction", errors="ignore").join(named)


def graphml_of_tables(nodes: pd.DataFrame, edges: pd.DataFrame) -> bytes:
    """Return any small graph: `nodes` has the column ``id``, and `edges` has ``source`` and ``target``.

    Their other columns become attributes.
    """
    ids, source, target = (
        _escaped(pa.array(column.tolist(), pa.string())) for column in (nodes.id, edges.source, edges.target)
    )
    nodes, edges = nodes.drop(columns="id"), edges.drop(columns=["source", "target"])
    lines = _join('<edge source="', source, '" target="', target, '">', _data(edges, "e"), "</edge>\n")
    return _opening(ids, nodes, edges) + joined(lines) + _CLOSING


def _opening(ids: pa.Array, nodes: pd.DataFrame, edges: pd.DataFrame) -> bytes:
    """Return everything up to the first edge."""
    head = (
        '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
        f'{_keys(nodes, "node")}{_keys(edges, "edge")}<graph id="cchains" edgedefault="directed">\n'
    )
    return head.encode() + joined(_join('<node id="', ids, '">', _data(nodes, "n"), "</node>\n"))


def _keys(table: pd.DataFrame, owner: str) -> str:
    return "".join(
        f'<key id="{owner[0]}{place}" for="{owner}" attr.name={quoteattr(_RENAMED.get(name, name))} '
        f'attr.type="{_TYPES.get(dtype.kind, "string")}"/>\n'
        for place, (name, dtype) in enumerate(zip(map(str, table), table.dtypes, strict=True))
    )


def _data(table: pd.DataFrame, prefix: str) -> pa.Array:
    """Return each row's attributes. A missing value is left out."""
    cells = (
        _join(f'<data key="{prefix}{place}">', _escaped(column), "</data>").fill_null("")
        for place, column in enumerate(arrow_columns(table))
    )
    return _join("", *cells)


def _escaped(column: pa.Array) -> pa.Array:
    text = column.cast(pa.string())
    if pa.types.is_primitive(column.type):
        return text
    for character, escape in _ESCAPES.items():
        text = pc.replace_substring(text, character, escape)
    return pc.replace_substring_regex(text, _NOT_XML, "\N{REPLACEMENT CHARACTER}")


def _join(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")
