"""A simulated expression cohort of the prostate study's size, with cascades planted that end in cancer.

The names are made up, and say what a gene is. ``simA1`` to ``simA5`` form cascade A. ``simA1x`` is a side
effect of ``simA1`` that causes nothing. ``simP01`` to ``simP12`` form module P: they change together,
but too loosely for a sure arc between any two. ``sim001`` and the rest are background.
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
MODULES = {letter: tuple(f"sim{letter}{place + 1:02}" for place in range(12)) for letter in "PQR"}
_N_OUTSIDE_MODULES, N_NORMAL, N_TUMOUR = 400, 52, 499
N_GENES = _N_OUTSIDE_MODULES + sum(map(len, MODULES.values()))
TRANSMISSION, ROOT, SPONTANEOUS, SPORADIC = 0.98, 0.1, 0.055, 0.02
_SHARED, _OWN = 34, 16  # the tumours that a gene has with its whole module, and with no other member
_POPULATION = 5_000


def planted_arcs() -> pd.DataFrame:
    """Return every true arc among the planted genes and into cancer."""
    arcs = [(*arc, "cascade") for genes in CASCADES for arc in pairwise((*genes, CANCER))]
    arcs += [(cause, effect, "side effect") for effect, cause in SIDE_EFFECTS.items()]
    return pd.DataFrame(arcs, columns=["cause", "effect", "kind"])


def planted_cohort(seed: int = 0) -> Cohort:
    """Return simulated FPKM values of 436 genes in 52 normal and 499 tumour samples."""
    rng = np.random.default_rng(seed)
    genes, planted = _planted_alterations(rng)
    tumour = np.arange(N_NORMAL + N_TUMOUR) >= N_NORMAL
    altered = np.vstack([planted, _background(_N_OUTSIDE_MODULES - len(genes), tumour, rng)])
    genes += [f"sim{number + 1:03}" for number in range(_N_OUTSIDE_MODULES - len(genes))]
    fpkm = np.vstack([_expression(altered, rng), _expression(_modules(tumour, rng), rng)])
    genes += [gene for members in MODULES.values() for gene in members]
    return Cohort.from_array(
        fpkm.round(2),
        genes=genes,
        samples=[f"SIM-{'T' if sick else 'N'}{number + 1:03}" for number, sick in enumerate(tumour)],
        groups=["tumour" if sick else "normal" for sick in tumour],
        name="simulated cohort",
    )


def planted_tables(seed: int = 0) -> dict[str, pd.DataFrame]:
    """Return the cohort's values, sample sheet, true arcs and true modules, by the names of their files."""
    cohort = planted_cohort(seed)
    return {
        "simulated_fpkm": pd.DataFrame(cohort.values, cohort.genes, cohort.samples).reset_index(names="gene"),
        "samples": pd.DataFrame({"sample": cohort.samples, "group": cohort.groups}),
        "truth": planted_arcs(),
        "true_modules": pd.Series(MODULES).explode().rename_axis("module").reset_index(name="gene"),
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


def _expression(altered: Matrix, rng: np.random.Generator) -> np.ndarray:
    """Return FPKM values in which each gene goes up or down where it is altered."""
    column = len(altered), 1
    level = rng.normal(3.5, 1.5, column).clip(1.5, 9)
    shift = rng.choice([-1, 1], column) * rng.uniform(1.8, 2.8, column)
    return np.exp2(level + shift * altered + rng.normal(0, 0.27, altered.shape))


def _modules(tumour: Matrix, rng: np.random.Generator) -> Matrix:
    """Return the modules' genes. Each is altered in its module's tumours, and in a few of its own."""
    rows = []
    for members in MODULES.values():
        shared, others = np.split(rng.permutation(np.flatnonzero(tumour)), [_SHARED])
        for own in others[: _OWN * len(members)].reshape(-1, _OWN):
            rows.append(np.isin(np.arange(len(tumour)), [*shared, *own]))
    return np.array(rows)


def _background(n_genes: int, tumour: Matrix, rng: np.random.Generator) -> Matrix:
    """Return genes that cause nothing. A third are passengers, which a tumour alters five times as often."""
    rate = np.exp(rng.uniform(np.log(0.004), np.log(0.12), (n_genes, 1)))
    passenger = rng.random((n_genes, 1)) < 1 / 3
    burden = rng.gamma(6, 1 / 6, len(tumour))
    return rng.random((n_genes, len(tumour))) < rate * burden * np.where(
        passenger, np.where(tumour, 2, 0.4), 1
    )
