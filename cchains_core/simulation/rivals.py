"""The methods that are compared. Each has one knob, and turns simulated data into a graph over its genes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cchains_core.constraint.columns import informative
from cchains_core.constraint.samples import Samples
from cchains_core.constraint.search import observe
from cchains_core.constraint.source import ALPHA
from cchains_core.errors import InputError
from cchains_core.method.discovery import discover
from cchains_core.method.metrics import metric_values
from cchains_core.settings import DEFAULTS
from cchains_core.simulation.scales import Matrix
from cchains_core.simulation.scenario import Simulated
from cchains_core.simulation.scoring import gene_arcs

MAX_GENES_AT_DEPTH_3 = 25
THRESHOLDS = tuple(step / 20 for step in range(1, 20))


def cchains(simulated: Simulated, threshold: float) -> Matrix:
    """Return the final graph under Loevinger's H."""
    return gene_arcs(discover(simulated.vertices, threshold=threshold, threads=1).graph)


def pc(simulated: Simulated, alpha: float) -> Matrix:
    """Return PC's graph, from G-squared tests with up to three genes held fixed, or two among many genes."""
    genes = pd.Index(simulated.cohort.genes)
    table, _ = informative(pd.DataFrame(simulated.cohort.values.T, columns=genes))
    found = np.zeros_like(simulated.truth)
    if table.shape[1] > 1:
        samples, depth = Samples(table, alpha=alpha), 3 if len(genes) <= MAX_GENES_AT_DEPTH_3 else 2
        try:
            edges = observe(samples, "pc", depth=depth).to_frame()
        except InputError as error:
            raise InputError("PC needs too many tests on this data; compare on fewer genes.") from error
        source, target = (genes.get_indexer(pd.Index(edges[end])) for end in ("source", "target"))
        forward, backward = edges["target_mark"] == "arrow", edges["source_mark"] == "arrow"
        found[source, target], found[target, source] = forward | ~backward, backward | ~forward
    return found


def coexpression(simulated: Simulated, threshold: float) -> Matrix:
    """Return an undirected edge wherever Pearson's r is above the threshold.

    The network is signed, which suits it: every simulated effect is positive.
    """
    rows = simulated.cohort.values.astype(np.float64)
    counts = rows.sum(axis=1)
    found = metric_values("r", rows.shape[1], counts[:, None], counts, rows @ rows.T) > threshold
    np.fill_diagonal(found, False)
    return found


@dataclass(frozen=True)
class Contender:
    """A way to find a graph, with its knob's name, its usual value and the values that tuning tries."""

    find: Callable[[Simulated, float], Matrix]
    knob: str
    usual: float
    grid: tuple[float, ...]


METHODS = {
    "CChains": Contender(cchains, "H", DEFAULTS.threshold, THRESHOLDS),
    "PC": Contender(pc, "alpha", ALPHA, (1e-12, 1e-6, 1e-4, 0.001, 0.01, 0.05, 0.1, 0.2, 0.4)),
    "Co-expression": Contender(coexpression, "r", 0.5, THRESHOLDS),
}
