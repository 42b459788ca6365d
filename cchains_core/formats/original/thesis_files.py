"""The original program's small files: the matrix, its map of merged rows, and frequencies (thesis 3.2).

There a vertex's number is its row in the compressed matrix, whose rows are in order of first appearance.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cchains_core.cohort.alterations import discretize
from cchains_core.cohort.cohort import Cohort
from cchains_core.method.merging import compress
from cchains_core.method.vertices import Numbers, VertexSet


def vertices_of(matrix: NDArray[np.bool_], *, merge: bool) -> VertexSet:
    """Return the vertices of a 0/1 matrix, with identical rows merged or apart. Rows of 0s are kept."""
    return compress(discretize(Cohort.from_array(matrix, binary=True), min_altered=0), merge=merge)


def file_order(vertices: VertexSet) -> Numbers:
    """Return the vertex of each row of the thesis's files."""
    return np.argsort(vertices.naming_rows)


def frequency_texts(n_samples: int) -> list[str]:
    """Return how each count is written: as a share of the samples, to six digits."""
    return [f"{count / n_samples:g}" for count in range(n_samples + 1)]


def write_matrix(path: Path, vertices: VertexSet) -> None:
    """Write each vertex's 0s and 1s."""
    text = np.full((len(vertices), 2 * vertices.n_samples), ord(" "), np.uint8)
    text[:, ::2] = vertices.matrix(file_order(vertices)) + np.uint8(ord("0"))
    text[:, -1] = ord("\n")
    text.tofile(path)


def write_nodes(path: Path, vertices: VertexSet) -> None:
    """Write, for each vertex, the rows of the uncompressed matrix that it stands for."""
    lines = (" ".join(map(str, vertices.members[vertex])) for vertex in file_order(vertices))
    path.write_text("\n".join(lines) + "\n")


def write_frequencies(path: Path, vertices: VertexSet) -> None:
    """Write each vertex's share of the samples."""
    texts = frequency_texts(vertices.n_samples)
    path.write_text("".join(f"{texts[count]}\n" for count in vertices.counts[file_order(vertices)]))
