"""A simulated expression cohort of the prostate study's size, with cascades planted that end in cancer.

The names are made up, and say what a gene is. ``simA1`` to ``simA5`` form cascade A. ``simA1x`` is a side
effect of ``simA1`` that causes nothing. ``sim001`` and the rest are background.
"""

from itertools import pairwise

import numpy as np
import pandas as pd

from cchains_core.cohort.alterations import CANCER
from cchains_core.cohort.cohort import Cohort
from cchains_core.simulation.cascades import cascade
from cchains_core.simulation.scales import Matrix

CASCADES = tuple(
    tuple(f"sim{letter}{place + 1}" for place in range(length))
    for letter, length in zip("ABCDE", (5, 5, 4, 4, 3), strict=True)
)
SIDE_EFFECTS = {f"{genes[0]}x": genes[0] for genes in CASCADES}
N_GENES, N_NORMAL, N_TUMOUR = 400, 52, 499
TRANSMISSION, ROOT, SPONTANEOUS, SPORADIC = 0.98, 0.1, 0.055, 0.02
_POPULATION = 5_000


def planted_arcs() -> pd.DataFrame:
    """Return every true arc among the planted genes and into cancer."""
    arcs = [(*arc, "cascade") for genes in CASCADES for arc in pairwise((*genes, CANCER))]
    arcs += [(cause, effect, "side effect") for effect, cause in SIDE_EFFECTS.items()]
    return pd.DataFrame(arcs, columns=["cause", "effect", "kind"])


def planted_cohort(seed: int = 0) -> Cohort:
    """Return simulated FPKM values of 400 genes in 52 normal and 499 tumour samples."""
    rng = np.random.default_rng(seed)
    genes, planted = _planted_alterations(rng)
    tumour = np.arange(N_NORMAL + N_TUMOUR) >= N_NORMAL
    altered = np.vstack([planted, _background(N_GENES - len(genes), tumour, rng)])
    genes += [f"sim{number + 1:03}" for number in range(N_GENES - len(genes))]

    level = rng.normal(3.5, 1.5, (N_GENES, 1)).clip(1.5, 9)
    shift = rng.choice([-1, 1], (N_GENES, 1)) * rng.uniform(1.8, 2.8, (N_GENES, 1))
    fpkm = np.exp2(level + shift * altered + rng.normal(0, 0.27, altered.shape))
    return Cohort.from_array(
        fpkm.round(2),
        genes=genes,
        samples=[f"SIM-{'T' if sick else 'N'}{number + 1:03}" for number, sick in enumerate(tumour)],
        groups=["tumour" if sick else "normal" for sick in tumour],
        name="simulated cohort",
    )


def planted_tables(seed: int = 0) -> dict[str, pd.DataFrame]:
    """Return the cohort's values, its sample sheet and its true arcs, by the names of their files."""
    cohort = planted_cohort(seed)
    return {
        "simulated_fpkm": pd.DataFrame(cohort.values, cohort.genes, cohort.samples).reset_index(names="gene"),
        "samples": pd.DataFrame({"sample": cohort.samples, "group": cohort.groups}),
        "truth": planted_arcs(),
    }


def _planted_alterations(rng: np.random.Generator) -> tuple[list[str], Matrix]:
    """Let the cascades run in a population, then recruit normals and tumours from it, as a study does."""
    genes = [*(gene for genes in CASCADES for gene in genes), *SIDE_EFFECTS]
    index, true_arcs = pd.Index([*genes, CANCER]), planted_arcs()
    arcs = np.zeros((len(index), len(index)), bool)
    arcs[true_arcs["cause"].map(index.get_loc), true_arcs["effect"].map(index.get_loc)] = True
    alone = np.where(arcs.any(axis=0), SPONTANEOUS, ROOT)
    alone[-1] = SPORADIC
    population = cascade(arcs, TRANSMISSION, alone, _POPULATION, rng)
    recruited = np.r_[np.flatnonzero(~population[-1])[:N_NORMAL], np.flatnonzero(population[-1])[:N_TUMOUR]]
    return genes, population[:-1, recruited]


def _background(n_genes: int, tumour: Matrix, rng: np.random.Generator) -> Matrix:
    """Return genes that cause nothing. A third are passengers, which a tumour alters five times as often."""
    rate = np.exp(rng.uniform(np.log(0.004), np.log(0.12), (n_genes, 1)))
    passenger = rng.random((n_genes, 1)) < 1 / 3
    burden = rng.gamma(6, 1 / 6, len(tumour))
    return rng.random((n_genes, len(tumour))) < rate * burden * np.where(
        passenger, np.where(tumour, 2, 0.4), 1
    )
