"""The map of a cancer: its modules, and the arcs by which they flow into the cancer vertex."""

from dataclasses import replace
from typing import Any

import pandas as pd

from cchains_core.errors import InputError
from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.elements import Edge, Key, Node
from cchains_core.figures.graphs.network import ARC, arc_edges, arc_keys, gene_node
from cchains_core.figures.theme import CANCER, DOWN, MUTATED, NEUTRAL, UP
from cchains_core.interpretation.pathways import module_table
from cchains_core.method.network import Network, require_network
from cchains_core.wording import counted

SIGNS = {"up": "▲ ", "down": "▼ "}
_COLOURS = {"up": UP, "down": DOWN}
_KINDS = {UP: "▲ over-expressed", DOWN: "▼ under-expressed", MUTATED: "mutated"}
_LABELLED = 42
_MOST = 200


def draw_module_map(modules: Network) -> Drawing:
    """Draw a whole cancer on one page: each module, named after its pathway, and the arcs between them.

    `modules` is a network found with the preset ``modules``. Small modules are dots, unless they lead
    straight to cancer, and those with no arc are left out. The caption says so.

    Returns
    -------
    Drawing
        A notebook shows it, and `write_picture` saves it.

    Examples
    --------
    >>> from cchains_core import Cohort, discover
    >>> rows = [[1, 0, 0, 0, 0] * 40] * 5 + [[1, 1, 1, 0, 0] * 40] * 6
    >>> drawing = draw_module_map(discover(Cohort.from_array(rows, binary=True), preset="modules"))
    >>> [(edge.source, edge.target) for edge in drawing.edges]
    [('M2', 'M1')]
    """
    if not require_network(modules).settings.modules:
        raise InputError('A map needs modules; find the network with preset="modules".')
    vertices, graph, table = modules.vertex_set, modules.graph, module_table(modules)
    linked = graph.in_degree + graph.out_degree > 0
    drawn = table[linked[table.index]].head(_MOST)
    direct = [] if vertices.cancer is None else graph.parents(vertices.cancer).tolist()
    labelled = {*leading_modules(drawn, _LABELLED).index, *direct}
    nodes = [_module_node(row, row.Index in labelled) for row in drawn.itertuples()]
    others = [vertex for vertex in range(len(vertices)) if linked[vertex] and not vertices.is_module[vertex]]
    nodes += [replace(gene_node(modules, vertex), bars=()) for vertex in others]
    by_id = {node.id: node for node in nodes}
    edges = [
        _flow(edge, by_id[edge.source], by_id[edge.target])
        for edge in arc_edges(modules, *modules.links())
        if edge.source in by_id and edge.target in by_id
    ]
    legend = [
        Key(words, colour, "box")
        for colour, words in _KINDS.items()
        if any(n.colour == colour for n in nodes)
    ]
    if len(drawn) > len(labelled & set(drawn.index)):
        legend.append(Key("a smaller module", NEUTRAL, "dot"))
    if direct:
        legend.append(Key("into cancer", CANCER))
    settings = modules.settings
    caption = (
        "A box has the module's pathway in bold, if it has a clear one, then its leading gene and the number "
        "of its other genes. Arcs run from rarer to commoner, at "
        f"{settings.metric}\xa0>\xa0{settings.threshold:g}."
    )
    if alone := int((~linked[table.index]).sum()):
        caption += f" Not drawn: {counted(alone, 'module')} with no arc."
    if cut := len(table) - alone - len(drawn):
        caption += f" Nor are the smallest {cut:,} of the others."
    title = f"Modules of {modules.alterations.cohort.name}"
    return Drawing(nodes, edges, [*legend, *arc_keys(edges)], title, caption)


def leading_modules(table: pd.DataFrame, count: int) -> pd.DataFrame:
    """Return the rows of `module_table` that matter most: those with many genes, altered in many tumours."""
    weight = table["size"] * table["tumour_share"] ** 0.5 * (1 + (table["pathway"] != ""))
    return table.loc[weight.nlargest(count).index]


def _module_node(row: Any, labelled: bool) -> Node:
    lines = [f"{row.module}: {row.name} {row.direction}", f"{row.size:,} genes, led by {row.leading_genes}"]
    lines.append(f"Altered in {row.tumour_share:.0%} of the tumours")
    data = {
        "genes": row.size,
        "direction": row.direction,
        "pathway": row.pathway,
        "tumour_share": row.tumour_share,
    }
    leader = f"{SIGNS.get(row.direction, '')}{row.leading_genes.partition(', ')[0]} +{row.size - 1:,}"
    node = Node(row.module, leader, _COLOURS.get(row.direction, NEUTRAL), tooltip="\n".join(lines), data=data)
    if not labelled:
        return replace(node, shape="dot")
    return (
        replace(node, label=row.name.rpartition(": ")[2], note=leader, shape="card") if row.pathway else node
    )


def _flow(edge: Edge, source: Node, target: Node) -> Edge:
    """Colour an arc like the module that it leaves, or like cancer if it ends there."""
    if target.colour == CANCER:
        return replace(edge, colour=CANCER, width=1.5)
    return replace(edge, colour=ARC if source.colour == NEUTRAL else source.colour, width=1.1)
