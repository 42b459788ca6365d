"""The build stage: an arc from the rarer to the commoner vertex of every pair that holds (thesis 2.4.3)."""

import numpy as np

from cchains_core.bits import Words, ones, zeros
from cchains_core.method.adjacency import parent_layout, unlink
from cchains_core.method.graph import Graph
from cchains_core.method.metrics import Rule, Test, least_joint
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import Progress, inner, kernel, silent, slices, spread


def build(
    vertices: VertexSet, rule: Rule, *, progress: Progress = silent, threads: int | None = None
) -> Graph:
    """Put an arc i→j wherever `i` is no more frequent than `j` and the pair holds."""
    start = parent_layout(vertices)
    parents, tiles = zeros(start[-1]), tile_rows(vertices.rows, vertices.n_samples)
    counts, first_with = vertices.counts, vertices.first_with

    def fill(span: tuple[int, int]) -> None:
        least, joint = np.empty(64 * len(tiles), np.int64), np.empty(64, np.int64)
        _build(tiles, counts, first_with, rule.test, parents, start, least, joint, *span)

    spread(fill, slices(len(vertices), 512), step="build", progress=progress, threads=threads)
    return Graph(vertices, parents, start, rule)


def tile_rows(rows: Words, n_samples: int) -> Words:
    """Return the rows regrouped so that ``tiles[t, w]`` is word `w` of the 64 rows from ``64 * t``."""
    n_tiles, n_words = -(-len(rows) // 64), -(-n_samples // 64)
    padded = np.zeros((64 * n_tiles, n_words), np.int64)
    padded[: len(rows)] = rows[:, :n_words]
    tiles = zeros(padded.size).reshape(n_tiles, n_words, 64)
    tiles[:] = padded.reshape(n_tiles, 64, n_words).transpose(0, 2, 1)
    return tiles


@inner
def count_tile(tiles: Words, tile: int, j: int, joint: Numbers) -> None:
    """Put in `joint` the number of samples that row `j` shares with each of the 64 rows of a tile."""
    for lane in range(64):
        joint[lane] = 0
    for word in range(tiles.shape[1]):
        mine = tiles[j >> 6, word, j & 63]
        for lane in range(64):
            joint[lane] += ones(tiles[tile, word, lane] & mine)


@kernel
def _build(
    tiles: Words,
    counts: Numbers,
    first_with: Numbers,
    test: Test,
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
        needed = 0
        for i in range(end):
            if i == 0 or counts[i] != counts[i - 1]:
                needed = least_joint(test, n, counts[i], b, needed)
            least[i] = needed
        for i in range(end, min(end + 64, len(least))):
            least[i] = n + 1
        # The effects of one count take turns on each tile of causes while it is in the cache.
        for tile in range((end + 63) >> 6):
            limits = least[64 * tile : 64 * tile + 64]
            for j in range(low, min(end, high)):
                count_tile(tiles, tile, j, joint)
                found = np.int64(0)
                for lane in range(64):
                    found |= np.int64(joint[lane] >= limits[lane]) << lane
                parents[start[j] + tile] = found
        for j in range(low, min(end, high)):
            unlink(parents, start, j, j)
        low = end
