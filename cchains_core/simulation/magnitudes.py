"""The thesis's test module (3.4): run the method on scales whose chain is known, and measure the outcome."""

import numpy as np
import pandas as pd

from cchains_core.method.discovery import discover
from cchains_core.method.network import Network
from cchains_core.parallel import Progress, silent
from cchains_core.settings import DEFAULTS, Settings, require_count
from cchains_core.simulation.scales import scalability
from cchains_core.simulation.scenario import Scenario, Simulated, simulate
from cchains_core.simulation.scoring import gene_arcs, share, shortcuts

MAX_CASES = 10_000


def magnitudes(simulated: Simulated, network: Network) -> dict[str, float]:
    """Return the thesis's four measures of one run.

    ``arcs_recovered`` is the share of true arcs in the final graph, the right way round.
    ``redundant_removed`` is the share that is gone of the built arcs that skip along a true path, or NaN if
    none was built. ``scalability`` is Mokken's coefficient of the genes, and ``scalability_transposed`` that
    of the samples.
    """
    truth, matrix = simulated.truth, simulated.cohort.values
    built, final = gene_arcs(network.graphs["build"]), gene_arcs(network.graph)
    redundant = built & shortcuts(truth)
    return {
        "arcs_recovered": share((final & ~final.T & truth).sum(), truth.sum()),
        "redundant_removed": share((redundant & ~final).sum(), redundant.sum()),
        "scalability": scalability(matrix),
        "scalability_transposed": scalability(np.transpose(matrix)),
    }


def check_scales(
    rows: int,
    columns: int,
    perturbation: float,
    cases: int,
    settings: Settings = DEFAULTS,
    *,
    seed: int = 0,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Return the `magnitudes` of a perturbed Guttman scale and of a Mokken scale for each of the `cases`.

    `perturbation` is the chance that a cell flips. As in the thesis, it applies to the Guttman scale alone.
    """
    require_count("number of test cases", cases, 1, MAX_CASES)
    perturbed = Scenario("perturbed", rows, columns, perturbation)
    results = []
    for case in range(cases):
        progress("test", case / cases)
        for scenario in (perturbed, perturbed.replace(model="mokken", noise=0)):
            simulated = simulate(scenario.replace(seed=seed + case))
            measured = magnitudes(simulated, discover(simulated.vertices, settings))
            results.append({"case": case + 1, "matrix": scenario.model, **measured})
    return pd.DataFrame(results)
