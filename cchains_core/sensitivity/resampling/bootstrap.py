"""The bootstrap: how often each arc and each top rank comes back when the patients are drawn again.

Support measures *stability*, not confidence. A resample repeats the cohort's own accidents, so chance arcs
get high support too. The same bootstrap on a shuffle of the data shows how high.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cchains_core.cohort.alterations import discretize
from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.fold_change import usable_samples
from cchains_core.errors import InputError
from cchains_core.method.discovery import discover, memory_needed
from cchains_core.method.network import Network, require_network
from cchains_core.method.vertices import Numbers
from cchains_core.parallel import Progress, silent
from cchains_core.sensitivity.matching import Anchor, anchors, follow, present, rank_array, ranks_of
from cchains_core.sensitivity.null_models.shuffled_cohort import ShuffledCohort, shuffle_cohort
from cchains_core.sensitivity.resampling.patients import Strata, network_among, resample, strata
from cchains_core.sensitivity.resampling.stability import Bootstrap, Recovered, Stability
from cchains_core.sensitivity.running.tasks import run_tasks
from cchains_core.settings import Settings, require_count

MAX_REPLICATES = 10_000
SHUFFLED_REPLICATES = 20


@dataclass(frozen=True)
class _Study:
    """All that a worker needs for any replicate of one network. `cause` and `effect` are its final links."""

    source: Cohort | ShuffledCohort
    settings: Settings
    patients: Strata
    seed: int
    anchors: list[Anchor]
    cause: np.ndarray
    effect: np.ndarray
    undirected: Numbers
    best: pd.DataFrame


def bootstrap(
    network: Network,
    replicates: int = 100,
    *,
    seed: int = 0,
    top: int = 15,
    scheduler: str | None = None,
    on_update: Callable[[Bootstrap], None] | None = None,
    progress: Progress = silent,
    threads: int | None = None,
) -> Bootstrap:
    """Draw the patients again and again, and count how often each arc and each top gene comes back.

    Each replicate redoes everything from the reference on. Chance arcs come back too, so read each figure
    beside its value on shuffled data.

    Parameters
    ----------
    network
        The result to test. Its cohort and settings are used for every replicate.
    replicates
        The number of resamples. Up to 20 more are drawn from a burden-aware shuffle, for comparison.
    seed
        The result depends on it alone, not on `scheduler` or `threads`.
    top
        How many genes of each ranking to follow.
    scheduler
        The address of a Dask scheduler, to which the cohort is then sent. By default the work stays here.
    on_update
        Called with the result so far after each replicate.

    Returns
    -------
    Bootstrap
        With the tables ``summary``, ``support`` (of each arc) and ``ranks`` (of the top genes).

    Examples
    --------
    >>> cohort = Cohort.from_array([[1, 0, 0, 0] * 10, [1, 1, 0, 0] * 10], genes="AB", binary=True)
    >>> bootstrap(discover(cohort), 5).support[["cause", "effect", "support_kept"]]
      cause effect  support_kept
    0     A      B           1.0
    """
    require_count("number of replicates", replicates, 1, MAX_REPLICATES)
    if len(require_network(network).vertex_set) < 2:
        raise InputError("The network has one vertex, and so no arc to follow; use more genes.")
    cohort, shuffle = network.alterations.cohort, shuffle_cohort(network.vertex_set, seed)
    of_shuffle = shuffle.settings(network.settings)
    shuffled = discretize(shuffle.cohort, of_shuffle, columns=usable_samples(cohort, network.settings))
    networks = network, discover(shuffled, progress=progress, threads=threads)
    sides, patients = [Stability.of(each, top) for each in networks], strata(cohort, network.settings)
    studies = [_study(sides[0], cohort, patients, seed), _study(sides[1], shuffle, patients, seed)]
    wanted = replicates, min(replicates, SHUFFLED_REPLICATES)

    def fold(item: tuple[int, int], recovered: Recovered) -> None:
        side, number = item
        sides[side] = sides[side].adding(number, recovered)
        if on_update:
            on_update(Bootstrap(*sides))

    run_tasks(
        _replicate,
        studies,
        [(side, number) for number in range(replicates) for side in (0, 1) if number < wanted[side]],
        fold,
        step="resample",
        memory=memory_needed(network.vertex_set),
        scheduler=scheduler,
        progress=progress,
        threads=threads,
    )
    return Bootstrap(*sides)


def _study(side: Stability, source: Cohort | ShuffledCohort, patients: Strata, seed: int) -> _Study:
    network, links = side.network, (side.cause, side.effect)
    undirected = np.flatnonzero(network.graph.has(side.effect, side.cause))
    return _Study(
        source, network.settings, patients, seed, anchors(network.vertex_set), *links, undirected, side.best
    )


def _replicate(studies: list[_Study], item: tuple[int, int], progress: Progress) -> Recovered:
    study = studies[item[0]]
    columns = resample(study.patients, study.seed, item[1])
    cohort = study.source if isinstance(study.source, Cohort) else study.source.against(columns)
    network = network_among(cohort, study.settings, columns, progress)
    if network is None:
        nothing = np.packbits(np.zeros(len(study.cause), bool))
        return Recovered(nothing, nothing, np.full(len(study.best), np.nan))
    places, either = follow(study.anchors, network.vertex_set.of_id), study.undirected
    found = []
    for graph in (network.graphs["build"], network.graph):
        there = present(graph, places, study.cause, study.effect)
        there[either] |= present(graph, places, study.effect[either], study.cause[either])
        found.append(np.packbits(there))
    return Recovered(found[0], found[1], ranks_of(study.best, places, rank_array(network, threads=1)))
