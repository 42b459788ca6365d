"""Small made-up cases, each of which shows one side of the method and has one thing to change."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cchains_core.cohort.alterations import discretize
from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.groups import Group
from cchains_core.method import redundant
from cchains_core.method.discovery import discover
from cchains_core.method.explanation import explain
from cchains_core.method.network import Network
from cchains_core.settings import THESIS, Settings
from cchains_core.simulation.planted import CASCADES, planted_cohort
from cchains_core.simulation.scales import Matrix, guttman

LETTERS = "ABCDEFGHIJKL"


def run_matrix(
    matrix: Matrix, genes: Sequence[str], settings: Settings = THESIS, groups: Sequence[Group] | None = None
) -> Network:
    """Run the method on a 0/1 matrix. Genes that are never altered stay in it."""
    samples = [str(number + 1) for number in range(matrix.shape[1])]
    cohort = Cohort.from_array(matrix, genes=genes, samples=samples, groups=groups, binary=True)
    return discover(discretize(cohort, min_altered=0), settings, threads=1)


def _run(genes: str, n_samples: int, kinds: Mapping[str, int]) -> Network:
    """Run one-letter `genes`, given how many samples have just each set of them. The rest have none."""
    samples = [kind for kind, count in kinds.items() for _ in range(count)]
    samples += [""] * (n_samples - len(samples))
    return run_matrix(np.array([[gene in sample for sample in samples] for gene in genes]), list(genes))


def with_errors(errors: int) -> Network:
    """A in a third of the samples and B in half, with `errors` samples that have A without B."""
    return _run("AB", 24, {"A": errors, "AB": 8 - errors, "B": 4 + errors})


def nested(count: int) -> Network:
    """A in the first 6 samples, and B in the first `count`."""
    return run_matrix(np.arange(24) < np.array([[6], [count]]), ["A", "B"])


def common_cause(together: int = 0, *, hidden: bool = False) -> Network:
    """K always brings on A and B. Without K they meet in `together` samples. If `hidden`, K is unseen."""
    kinds = {"KAB": 10, "A": 3 - together, "AB": together, "B": 5 - together}
    return _run("AB" if hidden else "KAB", 32, kinds)


def tied(misses: int) -> Network:
    """A and B are equally frequent. A's parent P has `misses` samples without A, and B's parent Q has one."""
    return _run("PABQ", 36, {"P": misses, "PA": 2, "PAB": 2, "AB": 4, "ABQ": 2, "BQ": 2, "Q": 1})


def staircase(n_genes: int = 4) -> Network:
    """A Guttman scale, in which every pair holds without error."""
    return run_matrix(guttman(n_genes, 4 * (n_genes + 1)), list(LETTERS[:n_genes]))


def every_stage() -> Network:
    """Five genes with spurious arcs, a redundant arc and an undirected edge."""
    return _run("ABCDE", 20, {"ABCDE": 4, "AE": 1, "BCD": 1, "CD": 1, "D": 1, "E": 2})


@lru_cache(8)
def planted_cascade(cutoff: float) -> Network:
    """The simulated cohort's shortest cascade, discretized at `cutoff`."""
    return discover(
        discretize(planted_cohort(), THESIS, subset="list", genes=CASCADES[-1], cutoff=cutoff, min_altered=0)
    )


def unrelated(n_samples: int) -> Network:
    """Ten genes, from rare to common, each altered in samples drawn at random."""
    counts = np.rint(np.array([1, 1, 2, 2, 3, 5, 8, 11, 14, 16]) * n_samples / 20)
    matrix = np.random.default_rng(0).permuted(np.arange(n_samples) < counts[:, None], axis=1)
    return run_matrix(matrix, list(LETTERS[: len(counts)]))


def noise_and_a_link(confidence: float) -> Network:
    """The ten `unrelated` genes, and two more of which P truly brings on Q, tested at this `confidence`."""
    noise = unrelated(40).alterations
    link = np.arange(40) < np.array([[14], [20]])
    return run_matrix(
        np.vstack([noise.matrix, link]), [*noise.ids, "P", "Q"], THESIS.replace(confidence=confidence)
    )


def case_control(n_tumours: int) -> Network:
    """A gene G that is altered in 90% of the tumours and in 4 of 20 normals."""
    gene = np.r_[np.arange(n_tumours) < n_tumours * 9 // 10, np.arange(20) < 4]
    groups: list[Group] = ["tumour" if place < n_tumours else "normal" for place in range(len(gene))]
    return run_matrix(gene[None], ["G"], groups=groups)


def prerequisite(alone: int) -> Network:
    """A truly brings on B, in 9 of its 12 samples. B arises by itself in `alone` others."""
    return _run("AB", 40, {"A": 3, "AB": 9, "B": alone})


class Visit(NamedTuple):
    """A shortcut's turn, and the witness that removed it, if one still had both its arcs."""

    cause: int
    effect: int
    witness: int | None


def remove_in_order(network: Network, *, longest_first: bool) -> list[Visit]:
    """Remove redundant arcs one at a time, in the method's order or its reverse, to compare the two."""
    arcs = [(i, k) for i, k in np.transpose(network.before("redundant").arcs()).tolist()]
    arcs.sort(key=lambda arc: redundant.visit_key(network.vertex_set, *arc), reverse=not longest_first)
    standing, visits = set(arcs), []
    for i, k in arcs:
        if witnesses := [test.witness for test in explain(network, i, k).witnesses if test.passes]:
            witness = min((j for j in witnesses if {(i, j), (j, k)} <= standing), default=None)
            visits.append(Visit(i, k, witness))
            if witness is not None:
                standing.remove((i, k))
    return visits
