"""The build stage: an arc from the rarer to the commoner vertex of every pair that holds (thesis 2.4.3)."""

from dataclasses import replace

import numpy as np

from cchains_core.bits import ONE, Words, at_least, count_tile, lowest, pack, tile_rows, together, zeros
from cchains_core.method.adjacency import parent_layout, unlink
from cchains_core.method.graph import Graph
from cchains_core.method.hypergeometric import beyond_chance
from cchains_core.method.metrics import LeastTable, Rule
from cchains_core.method.mutation_arcs import link_mutations
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import Progress, lean_kernel, silent, slices, spread


def build(
    vertices: VertexSet, rule: Rule, *, progress: Progress = silent, threads: int | None = None
) -> Graph:
    """Put an arc i→j wherever `i` is no more frequent than `j` and the pair holds.

    Under a rule with a confidence the pair must be sure too. An arc between two genes must then pass among
    the tumours alone as well, or any two markers of cancer would be linked. Arcs at the cancer vertex
    have the test of `least_with_cancer` instead, and those at a mutation that of `link_mutations`.
    """
    least = rule.least_table(vertices.n_samples, vertices.counts)
    graph = link_pairs(vertices, least, rule, progress=progress, threads=threads)
    if rule.confidence and vertices.cancer is not None:
        rows = vertices.rows & pack(vertices.alterations.tumour[None])
        counts = vertices.tumour_counts
        facts = rows, counts, rule.least_table(vertices.alterations.n_tumours, counts)
        spread(
            lambda span: _thin_among_tumours(*facts, graph.words, graph.start, *span),
            slices(len(vertices), 512),
            threads=threads,
        )
        _link_cancer(graph, vertices.cancer, least_with_cancer(vertices, rule))
    if rule.confidence and vertices.is_mutation.any():
        link_mutations(graph, rule, threads)
    return graph


def least_with_cancer(vertices: VertexSet, rule: Rule) -> Numbers:
    """Return the fewest tumours that must have each vertex for a sure link with the cancer vertex.

    The study chose its numbers of tumours and normals, so the errors here are no sample of a rate. The pair
    must hold, and Fisher's test must tell the groups apart, with the doubt shared among all the vertices.
    """
    n, tumours, plain = vertices.n_samples, vertices.alterations.n_tumours, replace(rule, confidence=0.0)
    counts, of_vertex = np.unique(vertices.counts, return_inverse=True)
    holding = [
        *plain.least_joints(n, counts[counts <= tumours], tumours),
        *(plain.least_joints(n, [tumours], count)[0] for count in counts[counts > tumours]),
    ]
    return beyond_chance(n, counts, tumours, holding, (1 - rule.confidence) / len(vertices))[of_vertex]


def _link_cancer(graph: Graph, cancer: int, least: Numbers) -> None:
    """Give the cancer vertex a link with each vertex that it shares `least` samples with, and no other."""
    vertices, others = graph.vertices, np.arange(len(graph.vertices))
    linked = (vertices.joint(others, cancer) >= least) & (others != cancer)
    low, high = vertices.first_with[vertices.counts[cancer] :][:2]
    graph.words[graph.start[cancer] : graph.start[cancer + 1]] = pack(linked[None, :high])[0]
    words, bit = graph.start[low:-1] + (cancer >> 6), cancer & 63
    graph.words[words] = graph.words[words] & ~(ONE << bit) | linked[low:].astype(np.int64) << bit


def count_unsure(built: Graph) -> int:
    """Return the number of links that hold, and that the test of sureness kept out of this built graph."""
    if not (built.rule and built.rule.confidence):
        return 0
    plain = build(built.vertices, replace(built.rule, confidence=0.0))
    return plain.n_arcs + plain.n_undirected - built.n_arcs - built.n_undirected


def link_pairs(
    vertices: VertexSet,
    least: LeastTable,
    rule: Rule | None = None,
    *,
    progress: Progress = silent,
    threads: int | None = None,
) -> Graph:
    """Return the arcs from rarer to commoner of the pairs that share at least `least` samples."""
    start = parent_layout(vertices)
    parents, tiles = zeros(start[-1]), tile_rows(vertices.rows, vertices.n_samples)
    counts, first_with = vertices.counts, vertices.first_with

    def fill(span: tuple[int, int]) -> None:
        needed, joint = zeros(64 * len(tiles)), zeros(64)
        _build(tiles, counts, first_with, least, parents, start, needed, joint, *span)

    spread(fill, slices(len(vertices), 512), step="build", progress=progress, threads=threads)
    return Graph(vertices, parents, start, rule)


@lean_kernel
def _build(
    tiles: Words,
    counts: Numbers,
    first_with: Numbers,
    table: LeastTable,
    parents: Words,
    start: Numbers,
    least: Numbers,
    joint: Numbers,
    low: int,
    high: int,
) -> None:
    n = len(first_with) - 2
    while low < high:
        b = counts[low]
        end = first_with[b + 1]
        first = end  # the rarest cause that can share enough
        for i in range(end - 1, -1, -1):
            least[i] = table[b, counts[i]]
            first = i if least[i] <= counts[i] else first
        for i in range(end, min(end + 64, len(least))):
            least[i] = n + 1
        # The effects of one count take turns on each tile of causes while it is in the cache.
        for tile in range(first >> 6, (end + 63) >> 6):
            for j in range(low, min(end, high)):
                count_tile(tiles, tile, j, joint)
                parents[start[j] + tile] = at_least(joint, least, 64 * tile)
        for j in range(low, min(end, high)):
            unlink(parents, start, j, j)
        low = end


@lean_kernel
def _thin_among_tumours(
    rows: Words,
    counts: Numbers,
    table: LeastTable,
    parents: Words,
    start: Numbers,
    low: int,
    high: int,
) -> None:
    """Remove the arcs into ``range(low, high)`` that these rows alone would not build."""
    for j in range(low, high):
        for word in range(start[j + 1] - start[j]):
            rest, gone = parents[start[j] + word], np.int64(0)
            while rest:
                bit = lowest(rest)
                rest ^= ONE << bit
                i = 64 * word + bit
                fails = (counts[i] > counts[j]) | (together(rows, i, j, j) < table[counts[j], counts[i]])
                gone |= np.int64(fails) << bit
            parents[start[j] + word] ^= gone
