"""Running the method at many values of one choice: the threshold, the cut-off, or which samples are used."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cchains_core.cohort.alterations import discretize
from cchains_core.cohort.fold_change import Indices
from cchains_core.errors import InputError
from cchains_core.method.adjacency import Ends
from cchains_core.method.discovery import Data, discover, memory_needed, vertices_and_settings
from cchains_core.method.merging import compress
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import Progress, kernel, silent
from cchains_core.sensitivity.matching import anchors, follow, rank_array
from cchains_core.sensitivity.null_models.chance import arc_curve, burden_chance, plain_chance
from cchains_core.sensitivity.resampling.patients import nested, strata, with_tumour_share
from cchains_core.sensitivity.running.tasks import run_tasks
from cchains_core.sensitivity.sweeps.arc_history import ArcHistory
from cchains_core.sensitivity.sweeps.results import AXES, Axis, Sweep, SweptNetwork
from cchains_core.settings import Settings, require_choice

MAX_VALUES = 101
LARGE = 5_000  # vertices; with more, the lowest thresholds take minutes each and are not swept unasked
USUAL_VALUES: dict[Axis, tuple[float, ...]] = {
    "threshold": tuple(step / 20 for step in range(1, 20)),
    "cutoff": (0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 2.5, 3.0),
    "tumour_share": tuple(step / 10 for step in range(1, 10)),
    "patient_share": tuple(step / 10 for step in range(1, 11)),
}

_Parents = tuple[Ends, Numbers]
"""A final graph as its causes, by effect, and where each effect's start."""


@dataclass(frozen=True)
class _Variant:
    value: float
    settings: Settings
    columns: Indices | None = None


def default_values(over: Axis, vertices: VertexSet) -> tuple[float, ...]:
    """Return the `USUAL_VALUES`, but for thresholds below 0.3 on a large matrix."""
    slow = over == "threshold" and len(vertices) > LARGE
    return tuple(value for value in USUAL_VALUES[over] if value >= 0.3 or not slow)


def sweep(
    data: Data,
    settings: Settings | None = None,
    *,
    over: Axis = "threshold",
    values: Iterable[float] | None = None,
    seed: int = 0,
    scheduler: str | None = None,
    on_update: Callable[[Sweep], None] | None = None,
    progress: Progress = silent,
    threads: int | None = None,
) -> Sweep:
    """Find the network at many values of one choice, with all else held, to see what depends on it.

    Parameters
    ----------
    data, settings
        A network, or a cohort and its settings as for `discover`.
    over
        ``threshold``; ``cutoff``; ``tumour_share``, reached by leaving out tumours or normals at random; or
        ``patient_share``, for nested, growing sets of patients, of which the last is the whole cohort.
    values
        By default the `default_values`.
    seed, scheduler, on_update
        As for `bootstrap`. The seed picks the samples, and the shuffles behind the chance arcs.

    Returns
    -------
    Sweep
        With the tables ``stages``, ``summary``, ``overlap`` and ``convergence``, and the methods ``ranks``
        and ``fates``.

    Examples
    --------
    >>> from cchains_core import Cohort
    >>> cohort = Cohort.from_array([[1, 1, 1, 0, 0, 0, 0, 0], [0, 1, 1, 1, 1, 0, 0, 0]], binary=True)
    >>> sweep(discover(cohort), values=[0.3, 0.5]).stages.query("stage == 'build'")
       threshold  stage  arcs  undirected
    0        0.3  build     1           0
    4        0.5  build     0           0
    """
    vertices, settings = vertices_and_settings(data, settings)
    variants = _variants(vertices, settings, over, values, seed)
    result = Sweep(over, vertices, settings, (), {}, {})
    finals: dict[float, _Parents] = {}
    chance: dict[Any, Any] = {}
    if over == "threshold":
        thresholds = [variant.value for variant in variants]
        curve = arc_curve(
            vertices, None, thresholds, settings=settings, seed=seed, progress=progress, threads=threads
        )
        chance = curve.set_index("threshold")[["plain", "burden_aware"]].to_dict("index")

    def fold(variant: _Variant, outcome: tuple[SweptNetwork, _Parents] | str) -> None:
        nonlocal result
        if isinstance(outcome, str):
            left_out = {**result.left_out, variant.value: outcome}
            result = replace(result, left_out=dict(sorted(left_out.items())))
            return
        run, finals[variant.value] = outcome
        run.figures.update(chance.get(run.value, {}))
        runs = tuple(sorted([*result.runs, run], key=lambda each: each.value))
        shared = dict(result.shared)
        for other in runs:
            for first, second in {(run, other), (other, run)}:
                shared[first.value, second.value] = _shared(first, second, finals)
        result = replace(result, runs=runs, shared=shared)
        if on_update:
            on_update(result)

    # Low thresholds and cut-offs are slow: starting them first ends soonest. Someone watching wants the quick
    # runs first, and for convergence the whole cohort.
    if on_update:
        variants.reverse()
    run_tasks(
        _run_at,
        (vertices, over, seed),
        variants,
        fold,
        step="sweep",
        memory=memory_needed(vertices),
        scheduler=scheduler,
        progress=progress,
        threads=threads,
    )
    if not result.runs:
        raise InputError(next(iter(result.left_out.values())))
    return result


def _variants(
    vertices: VertexSet, settings: Settings, over: Axis, values: Iterable[float] | None, seed: int
) -> list[_Variant]:
    require_choice("choice to sweep", over, AXES)
    cohort = vertices.alterations.cohort
    values = default_values(over, vertices) if values is None else values
    rising = sorted({float(str(value)) for value in values})
    if not 1 <= len(rising) <= MAX_VALUES:
        raise InputError(f"A sweep takes 1 to {MAX_VALUES} values, not {len(rising):,}.")
    if over == "cutoff" and cohort.binary:
        raise InputError("A 0/1 matrix has no cut-off to sweep; this needs expression values.")
    if over in ("threshold", "cutoff"):
        return [_Variant(value, settings.replace(**{over: value})) for value in rising]
    kinds = strata(cohort, settings)
    if over == "tumour_share":
        return [_Variant(share, settings, with_tumour_share(cohort, kinds, share, seed)) for share in rising]
    return [_Variant(share, settings, nested(kinds, share, seed)) for share in sorted({*rising, 1.0})]


def _run_at(
    shared: tuple[VertexSet, Axis, int], variant: _Variant, progress: Progress
) -> tuple[SweptNetwork, _Parents] | str:
    """Return one run, or the reason why its settings give no matrix."""
    vertices, over, seed = shared
    cohort = vertices.alterations.cohort
    if over != "threshold":
        try:
            vertices = compress(discretize(cohort, variant.settings, columns=variant.columns))
        except InputError as error:
            return str(error)
    network = discover(vertices, variant.settings, progress=progress, threads=1)
    graph, cancer = network.graph, vertices.cancer
    figures: dict[str, float] = {"samples": vertices.n_samples, "vertices": len(vertices)}
    if cancer is not None:
        figures["tumours"] = int(vertices.counts[cancer])
        figures["into_cancer"] = len(graph.parents(cancer))
        figures["out_of_cancer"] = len(graph.children(cancer))
    if over != "threshold":
        figures["plain"] = plain_chance(network)
        figures["burden_aware"] = burden_chance(network, seed=seed, progress=progress, threads=1)
    run = SweptNetwork(
        value=variant.value,
        stages={stage: (each.n_arcs, each.n_undirected) for stage, each in network.graphs.items()},
        figures=figures,
        anchors=anchors(vertices),
        of_id=vertices.of_id,
        ranks=rank_array(network, threads=1),
        history=ArcHistory.of(network),
    )
    return run, (graph.arcs()[0], np.append(0, graph.in_degree.cumsum()))


def _shared(first: SweptNetwork, second: SweptNetwork, finals: dict[float, _Parents]) -> int:
    """Count the final arcs of `first` that `second` has."""
    same = first.anchors == second.anchors
    places = np.arange(len(first.anchors)) if same else follow(first.anchors, second.of_id)
    marks = np.full(len(second.anchors) + 1, -1)
    return _count_shared(*finals[first.value], places, *finals[second.value], marks)


@kernel
def _count_shared(
    cause: Ends, start: Numbers, places: Numbers, other_cause: Ends, other_start: Numbers, marks: Numbers
) -> int:
    found = 0
    for effect in range(len(places)):
        there = places[effect]
        if there >= 0:
            for arc in range(other_start[there], other_start[there + 1]):
                marks[other_cause[arc]] = effect
            for arc in range(start[effect], start[effect + 1]):
                found += marks[places[cause[arc]]] == effect
    return found
