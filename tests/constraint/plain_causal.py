"""Slow versions of the constraint searches, written from the definitions with networkx."""

from itertools import combinations

import networkx as nx

from tests.constraint.known_graphs import dag_of


def all_subsets(names):
    return (set(subset) for size in range(len(names) + 1) for subset in combinations(names, size))


def inseparable_pairs(model):
    dag = dag_of(model)
    return {
        frozenset((x, y))
        for x, y in combinations(model.observed, 2)
        if not any(nx.is_d_separator(dag, x, y, given) for given in all_subsets(set(model.observed) - {x, y}))
    }


def probe_is_independent(model, x, y, given, clamped=()):
    dag = dag_of(model)
    dag.add_edge("intervention", x)
    dag.remove_nodes_from(clamped)
    return nx.is_d_separator(dag, "intervention", y, set(given) - set(clamped))


def colliders(arcs):
    pairs = {frozenset(arc) for arc in arcs}
    return {(a, b, c) for a, b in arcs for c, d in arcs if b == d and a < c and {a, c} not in pairs}


def compelled_arcs(model):
    """The arcs shared by every DAG with the same skeleton and colliders."""
    arcs = set(dag_of(model).edges)
    rivals = (arcs - flipped | {(y, x) for x, y in flipped} for flipped in all_subsets(arcs))
    wanted = colliders(arcs)
    return arcs.intersection(
        *(
            rival
            for rival in rivals
            if colliders(rival) == wanted and nx.is_directed_acyclic_graph(nx.DiGraph(rival))
        )
    )
