import io
import re
from dataclasses import replace
from itertools import combinations, pairwise
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
import pyvis
from random_matrices import network_of, random_case

from cchains_core import Cohort, discover, discretize, read_cohort
from cchains_core.analysis.tracing.subgraph import subgraph
from cchains_core.figures.graphs.drawing import Drawing, to_graphml, to_svg
from cchains_core.figures.graphs.elements import Edge, Key, Node
from cchains_core.figures.graphs.exclusions import with_exclusions
from cchains_core.figures.graphs.interactive import to_html
from cchains_core.figures.graphs.layout import PAGE, lay_out
from cchains_core.figures.graphs.network import draw_vertices, edge_ends, weighted
from cchains_core.figures.graphs.notebook import to_pyvis
from cchains_core.figures.graphs.subgraph import draw_subgraph
from cchains_core.figures.theme import STAGE_COLOURS
from cchains_core.formats.examples import load_example
from cchains_core.method.explanation import explain


@pytest.fixture(scope="module")
def example():
    return subgraph(discover(discretize(load_example(), preset="thesis")))


def random_drawing(seed):
    rows, options = random_case(seed, most_genes=40)
    network = network_of(rows, **options)
    return draw_vertices(network, np.arange(len(network.vertex_set)))


def points_along(route):
    t = np.linspace(0, 1, 9)[:, None]
    a, b, c, d = (np.array(route[at : len(route) - 3 + at : 3]) for at in range(4))
    return ((1 - t) ** 3 * a + 3 * t * (1 - t) ** 2 * b + 3 * t**2 * (1 - t) * c + t**3 * d).ravel()


@pytest.mark.parametrize("seed", range(30))
def test_arrows_point_one_way_and_nothing_runs_into_a_box(seed):
    drawing = random_drawing(seed)
    boxes, routes = lay_out(drawing.nodes, drawing.edges)
    for a, b in combinations(boxes.values(), 2):
        apart = a.centre - b.centre
        assert 2 * abs(apart.real) > a.width + b.width or 2 * abs(apart.imag) > a.height + b.height
    arcs = [
        route[-1] - route[0]
        for edge, route in zip(drawing.edges, routes, strict=True)
        if edge.target_mark == "arrow"
    ]
    assert all(arc.real > 0 for arc in arcs) or all(arc.imag > 0 for arc in arcs)
    for edge, route in zip(drawing.edges, routes, strict=True):
        for box, end in ((boxes[edge.source], route[0]), (boxes[edge.target], route[-1])):
            offset = end - box.centre
            assert max(abs(offset.real) - box.width / 2, abs(offset.imag) - box.height / 2) == pytest.approx(
                1
            )
    points = np.concatenate([[], *map(points_along, routes)])
    for box in boxes.values():
        offsets = points - box.centre
        assert not ((2 * abs(offsets.real) < box.width) & (2 * abs(offsets.imag) < box.height)).any()


def test_a_tree_is_drawn_without_crossings():
    leaves = [(f"leaf {k}", f"branch {k * 7 % 3}") for k in range(6)]
    arcs = leaves + [(f"branch {k}", "root") for k in range(3)]
    boxes, _ = lay_out([Node(name) for name in sorted({*np.ravel(arcs)})], [Edge(*arc) for arc in arcs])
    heights = [
        boxes[branch].centre.imag for _, branch in sorted(leaves, key=lambda arc: boxes[arc[0]].centre.imag)
    ]
    assert heights == sorted(heights)


def test_a_small_layout_holds_still_when_edges_are_recoloured():
    edges = [
        Edge("A", "B"),
        Edge("B", "C"),
        Edge("A", "C"),
        Edge("C", "A"),
        Edge("D", "C", target_mark="circle"),
    ]
    drawing = Drawing([Node(name) for name in "ABCD"], edges)
    changed = [replace(edge, colour="#123456", dashes=True) for edge in edges]
    assert lay_out(drawing.nodes, changed) == lay_out(drawing.nodes, drawing.edges)


def test_a_shifted_node_takes_its_edges_along():
    drawing = Drawing([Node("A"), Node("B")], [Edge("A", "B")])
    moved = replace(drawing, nodes=[Node("A"), Node("B", shift=(20, -50))])
    assert lay_out(moved.nodes, moved.edges)[1][0][-1] - lay_out(drawing.nodes, drawing.edges)[1][0][
        -1
    ] == pytest.approx(20 - 50j)


def test_the_subgraph_says_what_it_cuts_and_ends_in_cancer(example):
    drawing = draw_subgraph(example, 20)
    assert len(drawing.nodes) == 21
    assert f"20 of {len(example) - 1} vertices shown" in drawing.caption
    boxes, _ = lay_out(drawing.nodes, drawing.edges)
    assert all(
        box.centre.real < boxes["Cancer"].centre.real for name, box in boxes.items() if name != "Cancer"
    )
    numbers = [example.network.vertex_set.of_id[node.id] for node in drawing.nodes]
    assert len(drawing.edges) == len(example.network.graph.among(numbers)[0])
    assert to_svg(drawing) == to_svg(draw_subgraph(example, 20))


def test_the_overlay_shows_removed_arcs_and_each_common_parent_to_blame(example):
    network, drawing = (
        example.network,
        draw_subgraph(example, overlay=["spurious", "redundant"], most_removed=5),
    )
    links = {frozenset((edge.source, edge.target)) for edge in drawing.edges}
    glowing = {node.id for node in drawing.nodes if node.highlight}
    removed = [
        (edge, explain(network, edge.source, edge.target))
        for edge in drawing.edges
        if edge.dashes and edge.colour in STAGE_COLOURS.values()
    ]
    assert all(
        edge.dashes != network.graph.has(*ends)
        for edge, *ends in zip(drawing.edges, *edge_ends(network, drawing), strict=True)
    )
    assert sorted(found.fate for _, found in removed) == ["redundant"] * 5 + ["spurious"] * 5
    for edge, found in removed:
        assert edge.colour == STAGE_COLOURS[found.stage]
        if found.fate == "spurious":
            parent = network.vertex_set.names[found.culprit]
            assert parent in glowing
            assert {frozenset((parent, edge.source)), frozenset((parent, edge.target))} <= links


def test_graphml_keeps_the_counts_and_their_types(example):
    drawing = draw_subgraph(example, overlay=["spurious"])
    graph = nx.read_graphml(io.StringIO(to_graphml(drawing)))
    assert set(graph.edges) == {(edge.source, edge.target) for edge in drawing.edges}
    for item in (*drawing.nodes, *drawing.edges):
        read = graph.nodes[item.id] if isinstance(item, Node) else graph.edges[item.source, item.target]
        assert item.data.items() <= read.items()
    assert not nx.read_graphml(io.StringIO(to_graphml(Drawing([Node("alone")])))).edges


def test_names_like_markup_stay_text_in_every_file():
    name = '</script><b x="&">ink'
    nodes = [Node(name, tooltip=name), Node("ink"), Node("bell\a")]
    drawing = Drawing(nodes, [Edge(name, "ink", label=name)], [Key(name)], title=name, caption=name)
    texts = [element.text for element in ElementTree.fromstring(to_svg(drawing)).iter()]
    assert texts.count(name) == 6
    assert "ink" in texts
    assert name in nx.read_graphml(io.StringIO(to_graphml(drawing)))
    page = to_html(drawing)
    assert page.count("</script>") == 1
    assert "<b x=" not in page


def test_a_notebook_gets_a_pyvis_network_that_writes_one_offline_file(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    drawing = draw_subgraph(example)
    network = to_pyvis(drawing)
    assert isinstance(network, pyvis.network.Network)
    assert network.get_nodes() == [node.id for node in drawing.nodes]
    assert {(e["from"], e["to"]) for e in network.get_edges()} == {
        (e.source, e.target) for e in drawing.edges
    }
    network.add_node("my own note")
    network.show("graph.html")
    assert [path.name for path in tmp_path.iterdir()] == ["graph.html"]
    page = (tmp_path / "graph.html").read_text("utf-8")
    assert "my own note" in page and not re.search(r'(src|href)="https?:', page)


def test_pinned_boxes_stay_put_and_an_edge_goes_round_one_in_its_way():
    nodes = [Node(name, position=(0, 80 * row)) for row, name in enumerate("ABC")]
    boxes, (route,) = lay_out(nodes, [Edge("A", "C")])
    assert [box.centre for box in boxes.values()] == [0, 80j, 160j]
    offsets = points_along(route) - 80j
    assert not (
        (2 * abs(offsets.real) < boxes["B"].width) & (2 * abs(offsets.imag) < boxes["B"].height)
    ).any()


def test_a_long_chain_runs_down_the_page():
    names = [f"gene number {k}" for k in range(20)]
    *_, width, height = Drawing([*map(Node, names)], [Edge(*arc) for arc in pairwise(names)]).scene["bounds"]
    assert width < PAGE < height


def test_weights_have_a_scale_and_move_no_box(example):
    drawing = draw_subgraph(example)
    heavy = weighted(drawing, "stability", np.linspace(0, 1, len(drawing.edges)))
    assert heavy.scene["nodes"] == drawing.scene["nodes"]
    widths = {key.text: key.width for key in heavy.legend}
    assert (widths["0%"], widths["100%"]) == (heavy.edges[0].width, heavy.edges[-1].width)


def test_a_drawing_shows_direction_cancer_genes_unsure_order_and_exclusions():
    tumours = np.arange(200)
    changes = [
        8.0 ** (tumours < 40),
        8.0 ** -(tumours < 41).astype(int),
        8.0 ** (tumours < 90),
        8.0 ** (tumours >= 100),
    ]
    values = 20 * np.hstack([np.ones((4, 20)), changes])
    cohort = Cohort.from_array(
        values, genes=["EGFR", "B", "C", "D"], groups=["normal"] * 20 + ["tumour"] * 200
    )
    network = discover(cohort)
    drawing = with_exclusions(draw_vertices(network, range(4)), network)
    assert [node.label for node in drawing.nodes] == ["EGFR up ★", "B down", "C up", "D up"]
    assert drawing.nodes[0].colour == drawing.nodes[2].colour != drawing.nodes[1].colour
    marks = {(edge.source, edge.target): (edge.target_mark, edge.dashes) for edge in drawing.edges}
    assert marks["EGFR:up", "B:down"] == ("hollow", False)
    assert marks["B:down", "C:up"] == ("arrow", False)
    assert marks["C:up", "D:up"] == ("bar", False)
    assert marks["B:down", "D:up"] == ("bar", True)
    svg = to_svg(drawing)
    assert all(words in svg for words in ("known cancer gene", "order is unsure", "exclude each other"))


def test_a_mutation_that_excludes_a_drawn_gene_joins_the_picture(tmp_path):
    samples = [f"S{k}" for k in range(220)]
    values = 20 * 8.0 ** np.array([np.arange(220) >= 120])
    cohort = Cohort.from_array(
        values, genes=["A"], samples=samples, groups=["normal"] * 20 + ["tumour"] * 200
    )
    rows = ["gene", *samples[20:]], ["SPOP", *["1"] * 40, *["0"] * 160]
    (tmp_path / "mutations.tsv").write_text("\n".join(map("\t".join, rows)))
    network = discover(read_cohort(cohort, mutations=tmp_path / "mutations.tsv"))
    drawing = with_exclusions(draw_vertices(network, [network.vertex_set.find("A")]), network)
    assert [node.label for node in drawing.nodes] == ["A up", "SPOP mut ★"]
    assert [(edge.source, edge.target, edge.target_mark) for edge in drawing.edges] == [
        ("SPOP:mut", "A:up", "bar")
    ]
