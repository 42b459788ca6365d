"""The graph after one stage."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cchains_core.bits import ONE, Words, unpack, zeros
from cchains_core.errors import InputError
from cchains_core.memory import require_memory
from cchains_core.method.adjacency import Ends, count_children, count_links, list_links, parent_layout
from cchains_core.method.metrics import Rule
from cchains_core.method.vertices import Numbers, VertexSet, read_only
from cchains_core.parallel import slices, spread

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BLOCK_ARCS = 1 << 21


def runs(sizes: Numbers, total: int) -> list[slice]:
    """Cut the places of `sizes` into runs that each add up to about `total`."""
    cuts = np.flatnonzero(np.diff(sizes.cumsum() // total)) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *cuts.tolist(), len(sizes)])]


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """Arcs between numbered vertices. An undirected edge is both arcs, so it counts in both degrees.

    A method that takes a vertex takes its number, or a gene's id or symbol.

    Attributes
    ----------
    words, start
        Each vertex's parents, laid out as `adjacency` describes. Never edit them; edit a `copy_words`.
    rule
        A rule under which every arc is known to hold, if there is one.
    log
        What the redundant stage did one arc at a time, in order. A row is ``i, k, j``, the arc i→k that went
        and its witness; then whether k→i went with it, and whether i→j and j→k were oriented.
    """

    vertices: VertexSet
    words: Words
    start: Numbers
    rule: Rule | None = None
    log: Ends = field(default_factory=lambda: np.empty((0, 6), np.int32))

    @classmethod
    def from_arcs(cls, vertices: VertexSet, cause: ArrayLike, effect: ArrayLike) -> Self:
        """Make a graph from arcs by vertex number. Give an undirected edge as both arcs."""
        i, j = (vertices.numbers(end).astype(np.int64) for end in (cause, effect))
        for place in np.flatnonzero((vertices.counts[i] > vertices.counts[j]) | (i == j))[:1]:
            raise InputError(
                f"The arc from {vertices.names[i[place]]} to {vertices.names[j[place]]} cannot come from "
                "this matrix: an arc joins two vertices, and its cause is never the more frequent."
            )
        start = parent_layout(vertices)
        words = zeros(start[-1])
        np.bitwise_or.at(words, start[j] + (i >> 6), ONE << (i & 63))
        return cls(vertices, words, start)

    def __repr__(self) -> str:
        return f"<Graph: {self.n_arcs:,} arcs, {self.n_undirected:,} undirected>"

    def copy_words(self) -> Words:
        """Return the parents, for a stage to edit."""
        words = zeros(len(self.words))
        blocks = [slice(*span) for span in slices(len(words), 1 << 21)]  # touching new memory is the cost
        spread(lambda block: np.copyto(words[block], self.words[block]), blocks)
        return words

    def without(self, other: "Graph") -> "Graph":
        """Return the arcs that `other`, a graph on the same vertices, lacks."""
        words = ~other.words
        words &= self.words
        return Graph(self.vertices, words, self.start, self.rule)

    def has(self, cause: ArrayLike, effect: ArrayLike) -> Any:
        """Return whether the arc exists, alone or as half of an undirected edge. The arguments broadcast."""
        i, j = (np.asarray(self.vertices.numbers(end), np.int64) for end in (cause, effect))
        place = self.start[j] + (i >> 6)
        return (place < self.start[j + 1]) & (self.words.take(place, mode="clip") >> (i & 63) & 1 > 0)

    def parents(self, gene: str | int) -> Numbers:
        """Return the parents of a vertex, rising."""
        vertex = self.vertices.find(gene)
        return np.flatnonzero(unpack(self.words[self.start[vertex] : self.start[vertex + 1]]))

    def children(self, gene: str | int) -> Numbers:
        """Return the children of a vertex, rising."""
        vertex = self.vertices.find(gene)
        first = self.vertices.first_with[self.vertices.counts[vertex]]
        return first + np.flatnonzero(self.words[self.start[first:-1] + (vertex >> 6)] >> (vertex & 63) & 1)

    def arcs(self, into: NDArray[np.bool_] | slice = slice(None)) -> tuple[Ends, Ends]:
        """Return the causes and effects of all arcs, or of those `into` some vertices, by effect."""
        low, high = self._possible_parents()
        chosen = np.zeros_like(high)
        chosen[into] = high[into]
        return self._list(low, chosen)

    def links(self, into: NDArray[np.bool_] | slice = slice(None)) -> tuple[Ends, Ends]:
        """Return the same as `arcs`, but with each undirected edge once, from its lower end."""
        cause, effect = self.arcs(into)
        if not self.n_undirected:
            return cause, effect
        once = np.ones(len(cause), bool)
        downward = np.flatnonzero(cause > effect)
        once[downward] = ~self.has(effect[downward], cause[downward])
        return cause[once], effect[once]

    def arc_blocks(self) -> Iterator[tuple[Ends, Ends]]:
        """Yield `arcs` about `BLOCK_ARCS` at a time, since a dense graph has too many to list at once."""
        return map(self.arcs, runs(self.in_degree, BLOCK_ARCS))

    def among(self, vertices: ArrayLike) -> tuple[Ends, Ends]:
        """Return the arcs with both ends in `vertices`."""
        chosen = np.isin(np.arange(len(self.vertices)), self.vertices.numbers(vertices))
        cause, effect = self.arcs(into=chosen)
        return cause[chosen[cause]], effect[chosen[cause]]

    def ties(self) -> tuple[Ends, Ends]:
        """Return the arcs between vertices of equal count."""
        return self._list(self.vertices.first_with[self.vertices.counts], self._possible_parents()[1])

    @cached_property
    def undirected(self) -> tuple[Ends, Ends]:
        """The lower and the higher end of each undirected edge."""
        i, j = self._list(self.vertices.first_with[self.vertices.counts], np.arange(len(self.vertices)))
        mutual = self.has(j, i)
        return read_only(i[mutual]), read_only(j[mutual])

    @cached_property
    def in_degree(self) -> Numbers:
        """The number of parents of each vertex."""
        return read_only(self._count(*self._possible_parents()))

    @cached_property
    def out_degree(self) -> Numbers:
        """The number of children of each vertex."""
        return read_only(self.children_among(np.arange(len(self.vertices))))

    def children_among(self, vertices: ArrayLike) -> Numbers:
        """Return how many of these vertices each vertex is a parent of."""
        found = np.zeros(len(self.vertices), np.int64)
        count_children(
            self.words, self.start, np.array(self.vertices.numbers(vertices), np.int64, ndmin=1), found
        )
        return found

    @property
    def n_undirected(self) -> int:
        return len(self.undirected[0])

    @property
    def n_arcs(self) -> int:
        """The number of directed arcs. Undirected edges are counted apart."""
        return int(self.in_degree.sum()) - 2 * self.n_undirected

    @cached_property
    def sparse(self) -> "csr_array":
        """The adjacency matrix of bools, causes in rows. Treat it as read-only."""
        from scipy.sparse import csc_array

        cause = self.arcs()[0]
        ends = np.append(0, self.in_degree.cumsum()).astype(np.int32 if len(cause) < 2**31 else np.int64)
        return csc_array((np.ones(len(cause), bool), cause, ends), (len(self.vertices),) * 2).tocsr()

    def _possible_parents(self) -> tuple[Numbers, Numbers]:
        return np.zeros(len(self.vertices), np.int64), self.vertices.first_with[self.vertices.counts + 1]

    def _count(self, low: Numbers, high: Numbers) -> Numbers:
        found = np.empty(len(low), np.int64)
        count_links(self.words, self.start, low, high, found)
        return found

    def _list(self, low: Numbers, high: Numbers) -> tuple[Ends, Ends]:
        counts = self._count(low, high)
        if (size := int(counts.sum())) > 4_000_000:  # the tables made from a list take about 64 bytes an arc
            require_memory(64 * size, f"A list of {size:,} arcs", "raise the threshold, or use a gene subset")
        effect = np.arange(len(low), dtype=np.int32).repeat(counts)
        cause = np.empty_like(effect)
        list_links(self.words, self.start, low, high, cause)
        return cause, effect
