from functools import cache

import networkx as nx
import pytest

from cchains_core.constraint.marks import MarkedGraph, Orientation
from cchains_core.constraint.model import CausalModel
from cchains_core.constraint.oracle import Oracle
from cchains_core.constraint.search import observe
from cchains_core.errors import Cancelled, InputError
from tests.constraint.known_graphs import all_projections, dag_of, model_of, named_model, random_models
from tests.constraint.plain_causal import compelled_arcs, inseparable_pairs

# Spirtes, Glymour and Scheines's example: only a set with C, which neighbours neither, separates A from E.
BEYOND_NEIGHBOURS = "A<->B D<->E B->E D->A C->B C->D F->B H->D F->C H->C"


def marks(graph):
    rows = graph.to_frame().itertuples()
    return {
        (x, y): mark
        for r in rows
        for x, y, mark in ((r.source, r.target, r.source_mark), (r.target, r.source, r.target_mark))
    }


@cache
def ancestry_of(arcs):
    return set(nx.transitive_closure_dag(nx.DiGraph(list(arcs))).edges)


def skeleton(graph):
    return set(map(frozenset, marks(graph)))


def test_fci_marks_are_true_of_the_ancestry():
    seen = set()
    for model in random_models(each=50, seed=3):
        dag = dag_of(model)
        graph = observe(Oracle(model))
        assert not graph.conflicts
        for (x, y), mark in marks(graph).items():
            seen.add(mark)
            assert mark in ("circle", "tail" if nx.has_path(dag, x, y) else "arrow")
    assert seen == {"circle", "tail", "arrow"}


def test_fci_leaves_a_circle_only_where_equivalent_graphs_differ():
    groups = {}
    for edges in all_projections(4):
        arcs = frozenset(edge[:2] for edge in edges if edge.kind == "directed")
        if not any({(x, y), (y, x)} & ancestry_of(arcs) for x, y, kind in edges if kind == "confounded"):
            graph = observe(Oracle(model_of(edges, "ABCD")))
            groups.setdefault(repr(graph), (graph, []))[1].append(ancestry_of(arcs))
    assert len(groups) == 248  # the number of equivalence classes of ancestral graphs on four variables
    for graph, ancestries in groups.values():
        for ends, mark in marks(graph).items():
            assert (mark == "circle") == (len({ends in ancestry for ancestry in ancestries}) == 2)


def test_fci_and_ic_keep_exactly_the_inseparable_pairs():
    for model in random_models(each=2, seed=4):
        expected = inseparable_pairs(model)
        assert skeleton(observe(Oracle(model), "fci")) == skeleton(observe(Oracle(model), "ic")) == expected


def test_only_fci_and_ic_look_beyond_the_neighbours():
    oracle = Oracle(CausalModel.from_edges(BEYOND_NEIGHBOURS))
    kept = {
        name: {"A", "E"} in skeleton(observe(oracle, name)) for name in ("pc", "modified-pc", "ic", "fci")
    }
    assert kept == {"pc": True, "modified-pc": True, "ic": False, "fci": False}


@pytest.mark.parametrize("algorithm", ["pc", "sgs"])
def test_pc_and_sgs_orient_exactly_the_compelled_arcs(algorithm):
    for model in random_models(each=12, seed=5):
        if not model.hidden and len(model.projection()) <= 8:
            graph = observe(Oracle(model), algorithm)
            assert skeleton(graph) == set(map(frozenset, dag_of(model).edges))
            assert {ends for ends, mark in marks(graph).items() if mark == "tail"} == compelled_arcs(model)


@pytest.mark.parametrize(
    ("edges", "algorithm", "expected"),
    [
        ("A->B B<->C D->C", "fci", "A o-> B, B <-> C, D o-> C"),
        ("A->B B<->C D->C", "modified-pc", "A o-> B, B <-> C, D o-> C"),
        ("D->A A->C A<->B B->C", "fci", "A --> C, B o-> A, B --> C, D o-> A"),
        ("D->A A->C A<->B B<->C", "fci", "A <-> B, A --> C, B <-> C, D o-> A"),
        ("A->B A->C B->D C->D", "fci", "A o-o B, A o-o C, B --> D, C --> D"),
        ("A->B A->C B->D C->D", "ic", "A o-o B, A o-o C, B o-> D, C o-> D"),
    ],
)
def test_known_graphs(edges, algorithm, expected):
    assert repr(observe(Oracle(CausalModel.from_edges(edges)), algorithm)) == f"<MarkedGraph: {expected}>"


def test_pc_reports_colliders_that_disagree():
    graph = observe(Oracle(CausalModel.from_edges("A->B B<->C D->C")), "pc")
    assert repr(graph) == "<MarkedGraph: A --> B, B o-o C, D --> C>"
    assert list(graph.conflicts.values()) == [
        "B and C: a collider contradicts another test on which causes which."
    ]


def test_a_mark_is_never_overwritten_and_cycles_are_reported():
    graph = MarkedGraph(("A", "B", "C"))
    graph.orient([Orientation(0, 1, True), Orientation(1, 2, True), Orientation(2, 0, True)], "first")
    assert not graph.orient([Orientation(1, 0, True)], "second")
    assert graph.describe(0, 1) == "-->"
    graph.report_contradictions()
    assert ["cycle" in how for _, how in sorted(graph.conflicts.items())] == [False, True, True]


def test_depth_limits_the_search_and_says_so():
    graph = observe(Oracle(CausalModel.from_edges("A->B A->C B->D C->D")), depth=1)
    assert {"A", "D"} in skeleton(graph)
    assert "limited to 1" in graph.notes[0]


def test_a_search_too_large_is_refused():
    oracle = Oracle(CausalModel.from_edges(" ".join(f"M{i}->{end}" for i in range(40) for end in "XY")))
    oracle.test_limit = 20_000
    with pytest.raises(InputError, match=r"too large to finish.*limit the depth"):
        observe(oracle)
    assert len(skeleton(observe(oracle, depth=1))) == 81


def test_progress_cancels():
    def cancel(step, done):
        raise Cancelled

    with pytest.raises(Cancelled):
        observe(Oracle(named_model("Asia")), progress=cancel)
