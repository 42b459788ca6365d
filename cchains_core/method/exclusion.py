"""Alterations that exclude each other among the tumours: the thesis's graph of prevention."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cchains_core.bits import Words, together
from cchains_core.memory import require_memory
from cchains_core.method.adjacency import Ends, parent_layout
from cchains_core.method.build import link_pairs
from cchains_core.method.metrics import LeastTable, Rule, least_table, metric_values
from cchains_core.method.network import Network, require_network
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import kernel, slices, spread


class Overlap(NamedTuple):
    """Whether two vertices exclude each other, and their counts among the tumours in words."""

    excludes: bool
    words: str


def find_exclusions(network: Network, among: ArrayLike | None = None) -> pd.DataFrame:
    """Find the pairs of alterations that tumours seldom have together.

    A excludes B when, among the tumours, there would be an arc from A to the absence of B: by the network's
    metric, threshold and sureness. A gene's own up and down do not count. Without the test of sureness, as in
    the ``thesis`` preset, almost any two rare genes pass.

    Parameters
    ----------
    among
        Genes or vertex numbers. By default all vertices.

    Returns
    -------
    DataFrame
        One row for each pair, with the rarer one ``first``. It has the tumours with each and with both, the
        number ``expected`` by chance, and the metric as ``strength``. ``explained_by`` names a vertex that
        one of the two leads to by a final arc, and that excludes the other. The pairs that nothing explains
        come first, and then those with the most tumours missing.

    Examples
    --------
    >>> from cchains_core import Cohort, discover
    >>> rows = [[1, 1, 0, 0, 0, 0], [1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]]
    >>> network = discover(Cohort.from_array(rows, genes=["A", "B", "C"], binary=True))
    >>> find_exclusions(network)[["first", "second", "both_altered", "expected", "explained_by"]]
      first second  both_altered  expected explained_by
    0     B      C             0       1.5          NaN
    1     A      C             0       1.0            B
    """
    vertices, n = require_network(network).vertex_set, network.alterations.n_tumours
    first, second, both, through = excluding_pairs(network, among)
    a, b = vertices.tumour_counts[first], vertices.tumour_counts[second]
    names, labels = pd.Categorical(vertices.names, vertices.names), pd.Categorical(vertices.labels)
    columns = {
        "first": names[first],
        "second": names[second],
        "first_label": labels[first],
        "second_label": labels[second],
        "first_altered": a,
        "second_altered": b,
        "both_altered": both,
        "expected": a * b / n,
        "strength": metric_values(network.settings.metric, n, a, n - b, a - both),
        "explained_by": names.take(through, allow_fill=True),
        "explained_by_label": labels.take(through, allow_fill=True),
    }
    return pd.DataFrame(columns, copy=False)


def excluding_pairs(network: Network, among: ArrayLike | None = None) -> list[Ends]:
    """Return `find_exclusions` by number: both ends, their shared tumours, and what explains them or -1."""
    vertices, n = network.vertex_set, network.alterations.n_tumours
    rows, counts = vertices.tumour_rows, vertices.tumour_counts
    chosen = np.arange(len(vertices)) if among is None else np.unique(vertices.numbers(among))
    too_many = with_mutation = _too_many_shared(network.rule, n, counts)
    if vertices.is_mutation.any():
        with_mutation = _too_many_shared(network.rule.for_mutations, n, counts)

    # The build stage finds the pairs that share too many tumours, by the laxer rule. The rest are examined.
    order = chosen[np.argsort(counts[chosen], kind="stable")].astype(np.int32)
    names = tuple(vertices.names[vertex] for vertex in order.tolist())
    by_tumours = replace(vertices, rows=rows[order], counts=counts[order], names=names)
    require_memory(16 * int(parent_layout(by_tumours)[-1]), "The search for exclusions")
    shared = link_pairs(by_tumours, with_mutation)
    rarer, commoner = replace(shared, words=~shared.words).arcs()
    first, second = order[rarer[rarer < commoner]], order[commoner[rarer < commoner]]

    cause, effect = network.graph.arcs()
    children, starts = effect[np.argsort(cause, kind="stable")], np.bincount(cause + 1, None, len(rows) + 1)
    facts = (
        rows,
        counts,
        vertices.is_mutation,
        too_many,
        with_mutation,
        _opposites(vertices),
        children,
        starts.cumsum(),
    )
    both, through = np.empty((2, len(first)), np.int32)
    spread(lambda span: _examine(*facts, first, second, both, through, *span), slices(len(first), 50_000))

    missing = counts[first] * counts[second] - n * both
    kept = np.flatnonzero(both >= 0)
    ranked = kept[np.argsort((np.where(through < 0, 0, n * n) - missing)[kept], kind="stable")]
    return [column[ranked] for column in (first, second, both, through)]


def reports_exclusions(network: Network) -> bool:
    """Return whether exclusions are among this network's results. They are not in the thesis's."""
    return network.settings.preset != "thesis"


def overlap_of(network: Network, i: int, j: int) -> Overlap:
    """Describe two vertices, given by number, among the tumours."""
    vertices, n = network.vertex_set, network.alterations.n_tumours
    rows = vertices.tumour_rows
    a, b, both = (together(rows, *ends) for ends in ((i, i, i), (j, j, j), (i, j, j)))
    first, second = vertices.labels[i], vertices.labels[j]
    words = (
        f"Of the {n:,} tumours, {a:,} have {first}, {b:,} have {second}, and {both:,} have both, where "
        f"chance would give {a * b / n:.1f}."
    )
    if found := find_exclusions(network, [i, j]).to_dict("records"):
        words += f" The strength of the exclusion is {found[0]['strength']:.2f}."
        if isinstance(through := found[0]["explained_by_label"], str):
            words += f" That may be because one leads to {through}, which excludes the other."
    elif min(i, j) * len(vertices) + max(i, j) in _opposites(vertices):
        words += " They are the up and the down of the same genes, which is no finding."
    elif n * both < a * b:
        words += " That is fewer, but not enough to be sure of an exclusion at this threshold."
    return Overlap(bool(found), words)


def _too_many_shared(rule: Rule, n: int, counts: Numbers) -> LeastTable:
    """Return a table ``[b, a]`` of the fewest shared tumours at which a pair is no exclusion."""

    def row(causes: Numbers, b: int) -> Numbers:
        possible = causes[causes <= n - b]  # a cause is never commoner than its effect, here the absence
        return np.pad(possible + 1 - rule.least_joints(n, possible, n - b), (0, len(causes) - len(possible)))

    return least_table(n, counts, row)


def _opposites(vertices: VertexSet) -> Numbers:
    """Return the pairs that are one gene's up and down, as rising keys ``lower * len(vertices) + higher``.

    Two modules are such a pair if half of the smaller one's genes are in the other.
    """
    genes, ways, size = vertices.alterations.gene_rows, vertices.alterations.directions, len(vertices)
    ups = np.flatnonzero((genes[:-1] == genes[1:]) & (ways[:-1] == "up") & (ways[1:] == "down"))
    lower, higher = np.sort([vertices.of_row[ups], vertices.of_row[ups + 1]], axis=0)
    keys, shared = np.unique(lower * size + higher, return_counts=True)
    smaller = np.minimum(vertices.sizes[keys // size], vertices.sizes[keys % size])
    return np.append(keys[(2 * shared >= smaller) | ~vertices.is_module[keys // size]], size * size)


@kernel
def _examine(
    rows: Words,
    counts: Numbers,
    is_mutation: Any,
    too_many: LeastTable,
    with_mutation: LeastTable,
    opposites: Numbers,
    children: Any,
    starts: Numbers,
    first: Any,
    second: Any,
    both: Any,
    through: Any,
    low: int,
    high: int,
) -> None:
    """Fill in each pair's shared tumours (-1 if no exclusion), and the vertex that explains it (or -1)."""

    def excludes(i: int, j: int) -> bool:
        a, b = min(counts[i], counts[j]), max(counts[i], counts[j])
        limit = with_mutation[b, a] if is_mutation[i] or is_mutation[j] else too_many[b, a]
        key = min(i, j) * len(counts) + max(i, j)
        return together(rows, i, j, j) < limit and opposites[np.searchsorted(opposites, key)] != key

    def explaining(parent: int, other: int) -> int:
        for child in children[starts[parent] : starts[parent + 1]]:
            if excludes(child, other):
                return child
        return -1

    for pair in range(low, high):
        i, j = first[pair], second[pair]
        both[pair] = through[pair] = -1
        if excludes(i, j):
            found = explaining(i, j)
            both[pair], through[pair] = together(rows, i, j, j), found if found >= 0 else explaining(j, i)
