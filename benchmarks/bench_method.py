"""The four stages of the thesis preset in Python, at other thresholds, metrics, sizes and densities."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness import Figure, prad_cohort, seconds
from cchains_core import Cohort, compress, discover, discretize
from cchains_core.method.vertices import VertexSet
from cchains_core.settings import THESIS


def measure() -> Iterator[Figure]:
    whole, fifth, small = (compress(discretize(prad_cohort(every), THESIS)) for every in (1, 5, 25))
    discover(small)  # compile or load the kernels

    yield _stages("prad/25", small)
    for threshold in (0.1, 0.2, 0.3, 0.5, 0.7, 0.9):
        yield _stages("prad/5", fifth, threshold=threshold)
    for threshold in (0.1, 0.2, 0.3, 0.5, 0.7, 0.9):
        yield _stages("prad/1", whole, threshold=threshold)
    for metric in ("r", "pc1", "pc2"):
        yield _stages("prad/1", whole, metric=metric)
    yield _stages("prad/5", fifth, skip=["spurious", "redundant"])

    specific = compress(discretize(prad_cohort(1), THESIS, subset="specific", subset_size=2000))
    yield _stages("the most tumour-specific genes", specific, threshold=0.1)
    rng = np.random.default_rng(0)
    yield _stages("prad/1, 50 samples", _vertices(whole.matrix()[:, rng.choice(551, 50, replace=False)]))
    yield _stages("prad/5, 5,000 simulated samples", _vertices(_more_samples(fifth.matrix(), 5000, rng)))
    yield _stages("prad/1, 5,000 simulated samples", _vertices(_more_samples(whole.matrix(), 5000, rng)))


def _stages(data: str, vertices: VertexSet, **options: Any) -> Figure:
    settings = "".join(f", {name} {value}" for name, value in options.items())
    spent = seconds(lambda: discover(vertices, **options), repeats=3 if len(vertices) < 5000 else 1)
    return Figure(f"all stages: {data} ({len(vertices):,} vertices){settings}", "python", spent)


def _vertices(matrix: NDArray[np.bool_]) -> VertexSet:
    return compress(discretize(Cohort.from_array(matrix, binary=True)))


def _more_samples(matrix: NDArray[np.bool_], n: int, rng: np.random.Generator) -> NDArray[np.bool_]:
    """Make each new sample from a real one, with a tenth of its cells taken from another."""
    first, second = (matrix[:, rng.integers(matrix.shape[1], size=n)] for _ in range(2))
    return np.where(rng.integers(10, size=first.shape, dtype=np.uint8) == 0, second, first)
