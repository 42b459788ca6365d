"""The bootstrap: how often each arc and each top rank comes back when the patients are drawn again.

Support measures *stability*, not confidence. A resample repeats the cohort's own accidents, so chance arcs
get high support too. The same bootstrap on a shuffle of the data shows how high.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cchains_core.cohort.alterations import discretize
from cchains_core.cohort.cohort import Cohort
from cchains_core.errors import InputError
from cchains_core.method.discovery import discover, memory_needed
from cchains_core.method.network import Network
from cchains_core.method.vertices import Numbers
from cchains_core.parallel import Progress, silent
from cchains_core.sensitivity.matching import anchors, follow, leaders, present, rank_array, ranking_rows
from cchains_core.sensitivity.null_models.shuffled_cohort import Twin, shuffled_twin
from cchains_core.sensitivity.resampling.patients import Strata, resample, strata
from cchains_core.sensitivity.resampling.stability import Bootstrap, Replicate, Stability
from cchains_core.sensitivity.running.tasks import run_tasks
from cchains_core.settings import Settings

MAX_REPLICATES = 10_000
SHUFFLED_REPLICATES = 20

_FOR_ANY_MATRIX = "excluded", "tumours_only", "min_altered", "metric", "threshold", "skip"


@dataclass(frozen=True)
class _Study:
    """All that a worker needs for any replicate."""

    cohort: Cohort
    twin: Twin | None
    settings: Settings
    patients: Strata
    seed: int
    anchors: list[str]
    cause: np.ndarray
    effect: np.ndarray
    undirected: Numbers
    rankings: Numbers
    leaders: Numbers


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
    """Resample the patients, redo everything from the reference on, and follow the arcs and top genes.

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
    """
    if not 1 <= replicates <= MAX_REPLICATES:
        raise InputError(
            f"The number of replicates must be from 1 to {MAX_REPLICATES:,}, not {replicates:,}."
        )
    if len(network.vertex_set) < 2:
        raise InputError("The network has one vertex, and so no arc to follow; use more genes.")
    twin = shuffled_twin(network.vertex_set, seed)
    carried = {name: getattr(network.settings, name) for name in _FOR_ANY_MATRIX}
    shuffled = discretize(twin.cohort, Settings(**carried))
    networks = network, discover(shuffled, progress=progress, threads=threads)
    sides = [Stability.before_any(each, leaders(each, top), top) for each in networks]
    studies = _study(sides[0], seed, None), _study(sides[1], seed, twin)
    wanted = replicates, min(replicates, SHUFFLED_REPLICATES)

    def fold(item: tuple[int, int], replicate: Replicate) -> None:
        side, number = item
        sides[side] = sides[side].adding(number, replicate)
        if on_update:
            on_update(Bootstrap(sides[0], sides[1], seed))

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
    return Bootstrap(sides[0], sides[1], seed)


def _study(side: Stability, seed: int, twin: Twin | None) -> _Study:
    network = side.network
    cohort, settings = network.alterations.cohort, network.settings
    return _Study(
        cohort=cohort,
        twin=twin,
        settings=settings,
        patients=strata(cohort, settings),
        seed=seed,
        anchors=anchors(network.vertex_set),
        cause=side.cause,
        effect=side.effect,
        undirected=np.flatnonzero(network.graph.has(side.effect, side.cause)),
        rankings=ranking_rows(side.leaders),
        leaders=side.leaders.index.to_numpy(),
    )


def _replicate(studies: tuple[_Study, ...], item: tuple[int, int], progress: Progress) -> Replicate:
    study = studies[item[0]]
    columns = resample(study.patients, study.seed, item[1])
    cohort = study.twin.against(columns) if study.twin else study.cohort
    try:
        alterations = discretize(cohort, study.settings, columns=columns)
    except InputError:  # no gene is altered in these patients, so nothing comes back
        nothing = np.packbits(np.zeros(len(study.cause), bool))
        return Replicate(nothing, nothing, np.full(len(study.leaders), np.nan))
    network = discover(alterations, progress=progress, threads=1)
    places, either = follow(study.anchors, network.vertex_set.of_id), study.undirected
    found = []
    for graph in (network.graphs["build"], network.graph):
        there = present(graph, places, study.cause, study.effect)
        there[either] |= present(graph, places, study.effect[either], study.cause[either])
        found.append(np.packbits(there))
    return Replicate(
        found[0], found[1], rank_array(network, threads=1)[study.rankings, places[study.leaders]]
    )
