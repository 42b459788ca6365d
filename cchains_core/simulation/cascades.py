"""Cascades: alterations that spread along the arcs of a known graph.

A graph is a square 0/1 matrix with causes in rows. Every arc runs from a lower number to a higher one.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from cchains_core.simulation.scales import Matrix

Topology = Literal["chain", "tree", "forest", "dag"]
GENES_PER_TREE = 5
PARENTS_PER_GENE = 1.2
"""The mean number of parents in a random DAG."""


def draw_graph(shape: Topology, n_genes: int, rng: np.random.Generator) -> Matrix:
    """Return a graph of that shape.

    In a tree, each gene takes a random earlier one as its parent. A forest has such a tree for every five
    genes. In a DAG, every pair is joined with the same probability.
    """
    if shape == "chain":
        return np.eye(n_genes, k=1, dtype=bool)
    if shape == "dag":
        return np.triu(rng.random((n_genes, n_genes)) < 2 * PARENTS_PER_GENE / (n_genes - 1), k=1)
    arcs = np.zeros((n_genes, n_genes), bool)
    for tree in np.array_split(np.arange(n_genes), 1 if shape == "tree" else -(-n_genes // GENES_PER_TREE)):
        arcs[rng.integers(tree[0], tree[1:]), tree[1:]] = True
    return arcs


def cascade(
    arcs: Matrix, transmission: float, alone: ArrayLike, n_samples: int, rng: np.random.Generator
) -> Matrix:
    """Return genes by samples.

    Each gene switches on by itself with its probability in `alone`, and each altered parent switches it on
    with probability `transmission`, independently of the others.
    """
    matrix = np.zeros((len(arcs), n_samples), bool)
    for gene, chance in enumerate(np.asarray(alone)):
        stays_off = (1 - chance) * (1 - transmission) ** matrix[arcs[:, gene]].sum(axis=0)
        matrix[gene] = rng.random(n_samples) >= stays_off
    return matrix


def bridge(arcs: Matrix, hidden: ArrayLike) -> Matrix:
    """Return the graph with each parent of a `hidden` gene joined to its children.

    That is the truth among the other genes. Two children of a hidden gene stay unlinked: neither is a cause.
    """
    arcs = arcs.copy()
    for gene in np.asarray(hidden):
        arcs |= np.outer(arcs[:, gene], arcs[gene])
    return arcs
