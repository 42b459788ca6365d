"""The arcs at mutations, which must also be sure without the hypermutated tumours.

Such a tumour has almost any gene mutated, so a few of them would link thousands of passengers.
"""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from cchains_core.bits import ONE, Words, pack, together
from cchains_core.method.graph import Graph
from cchains_core.method.metrics import Rule
from cchains_core.method.vertices import Numbers, VertexSet, count_bits
from cchains_core.parallel import kernel, slices, spread

Scope = Literal["samples", "tumours", "ordinary tumours"]


def sureness_scopes(vertices: VertexSet, *, mutation: bool) -> dict[Scope, NDArray[np.bool_]]:
    """Return the sets of samples in each of which an arc between two genes must be sure."""
    alterations = vertices.alterations
    scopes: dict[Scope, NDArray[np.bool_]] = {"samples": np.ones(vertices.n_samples, bool)}
    if vertices.cancer is not None:
        scopes["tumours"] = alterations.tumour
    if mutation and (mutations := alterations.cohort.mutations):
        hypermutated = mutations.hypermutated[alterations.columns]
        if hypermutated.any():
            scopes["ordinary tumours"] = alterations.counts_as_tumour & ~hypermutated
    return scopes


def link_mutations(graph: Graph, rule: Rule, threads: int | None = None) -> None:
    """Decide again, in a graph that is being built, each pair of genes of which one is a mutation."""
    vertices, rule = graph.vertices, rule.for_mutations
    scopes = np.array([*sureness_scopes(vertices, mutation=True).values()])
    rows = vertices.rows & pack(scopes)[:, None]
    counts = count_bits(rows)
    least = np.zeros((len(scopes), vertices.n_samples + 1, vertices.n_samples + 1), np.int16)
    for scope, size in enumerate(scopes.sum(axis=1).tolist()):
        least[scope, : size + 1, : size + 1] = rule.least_table(size, counts[scope])
    genes = vertices.without_cancer
    facts = rows, counts, least, vertices.is_mutation, genes, genes[vertices.is_mutation[genes]]
    spread(
        lambda span: _link(*facts, graph.words, graph.start, *span), slices(len(genes), 512), threads=threads
    )


@kernel
def _link(
    rows: Words,
    counts: Numbers,
    least: NDArray[np.int16],
    is_mutation: NDArray[np.bool_],
    genes: Numbers,
    mutations: Numbers,
    parents: Words,
    start: Numbers,
    low: int,
    high: int,
) -> None:
    for j in genes[low:high]:
        for i in genes if is_mutation[j] else mutations:
            if counts[0, i] > counts[0, j]:
                break
            sure, scope = i != j, 0
            while sure and scope < len(rows):
                a, b = counts[scope, i], counts[scope, j]
                needed = least[scope, b, a]
                sure = needed <= a <= b and together(rows[scope], i, j, j) >= needed
                scope += 1
            word = start[j] + (i >> 6)
            parents[word] = parents[word] & ~(ONE << (i & 63)) | np.int64(sure) << (i & 63)
