"""Seeded 0/1 matrices with nested rows and many ties, and settings to run them with."""

import numpy as np

from cchains_core import Cohort, discover, discretize

SAMPLE_COUNTS = [1, 2, 3, 5, 8, 12, 16, 20, 30, 63, 64, 65, 128, 300, 513]
THRESHOLDS = [0, 0.1, 0.2, 0.25, 0.3, 1 / 3, 0.4, 0.5, 0.5, 0.6, 2 / 3, 0.75, 0.9, 0.1 + 0.2]


def random_matrix(rng, n_genes, n_samples):
    """Each row takes the top samples of a noisy score, and few counts are on offer, so counts tie."""
    scores = rng.random((rng.integers(1, 4), n_samples))
    noisy = scores[rng.integers(len(scores), size=n_genes)]
    noisy = noisy + rng.choice([0.05, 0.2, 0.5]) * rng.normal(size=noisy.shape)
    counts = rng.choice(rng.integers(1, n_samples + 1, size=rng.integers(2, 12)), size=n_genes)
    return noisy.argsort(axis=1).argsort(axis=1) < counts[:, None]


def random_case(seed, most_genes=28):
    """Return named rows, and the options of `discover`."""
    rng = np.random.default_rng(seed)
    matrix = random_matrix(rng, rng.integers(2, most_genes), SAMPLE_COUNTS[seed % len(SAMPLE_COUNTS)])
    options = {
        "metric": ["H", "r", "pc1", "pc2"][seed % 4],
        "threshold": THRESHOLDS[rng.integers(len(THRESHOLDS))],
        "skip": [stage for stage in ("spurious", "redundant", "robustness") if rng.random() < 0.2],
    }
    return {
        f"g{number}": row for number, row in zip(rng.permutation(len(matrix)), matrix, strict=True)
    }, options


def network_of(rows, **options):
    return discover(
        discretize(Cohort.from_array(list(rows.values()), genes=list(rows), binary=True)), **options
    )


def arc_set(graph):
    return set(zip(*(ends.tolist() for ends in graph.arcs()), strict=True))
