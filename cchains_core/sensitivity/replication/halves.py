"""Finding the network in half of the patients, and testing it in the other half."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from cchains_core.analysis.chains.finding import find_chains
from cchains_core.analysis.rankings.genes import top_genes
from cchains_core.analysis.rankings.influence import reach
from cchains_core.analysis.rankings.pagerank import RANKINGS
from cchains_core.cohort.alterations import expressed_enough
from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.fold_change import Indices, usable_samples
from cchains_core.errors import InputError
from cchains_core.method.discovery import Data, memory_needed, vertices_and_settings
from cchains_core.method.exclusion import excluding_pairs, reports_exclusions
from cchains_core.method.hypergeometric import Floats
from cchains_core.method.network import Network
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import Progress, silent
from cchains_core.seeds import generator
from cchains_core.sensitivity.matching import anchors, follow, rank_array
from cchains_core.sensitivity.null_models.noise import noise
from cchains_core.sensitivity.replication.other_samples import OtherSamples, module_rows, with_rows
from cchains_core.sensitivity.resampling.patients import halves, network_among, strata
from cchains_core.sensitivity.running.tasks import run_tasks
from cchains_core.settings import Settings, require_count
from cchains_core.wording import counted

MAX_SPLITS = 100
SPLITS = 3
LEAST_PATIENTS = 4
"""With tumours. Among fewer than two in a half, no arc can hold."""

MEASURES = {
    "arcs": "Arcs between genes or modules that hold",
    "arcs_found": "Arcs between genes or modules found in a half",
    "vertices_found": "Vertices found in a half",
    "cancer_parents": "Arcs into cancer that hold",
    "cancer_parents_found": "Arcs into cancer found in a half",
    "cancer_children": "Arcs out of cancer that hold",
    "cancer_children_found": "Arcs out of cancer found in a half",
    "exclusions": "Exclusions that hold",
    "exclusions_found": "Exclusions found in a half",
    "modules": "Modules whose genes still go together",
    "modules_found": "Modules found in a half",
    "genes": "Top of the gene list that both halves share",
    "driver": "Top drivers that both halves share",
    "cancer_driver": "Top drivers of cancer that both halves share",
    "indicator": "Top indicators that both halves share",
    "reach": "Top by reach that both halves share",
    "out_degree": "Top by direct effects that both halves share",
    "chains": "Best chains whose links all hold",
    "chains_found": "Best chains found in a half",
}
"""The rows of `Replication.table`, in words. Those that end in ``_found`` are counts, and the rest shares."""

_Figures = dict[str, float]


@dataclass(frozen=True, eq=False, repr=False)
class Replication:
    """How much of what half of the patients give holds in the other half.

    Attributes
    ----------
    by_split
        The ``value`` of each ``measure`` in each ``split``, and the same on noise as ``chance``.
    top
        How many of each ranking's first places were compared.
    """

    settings: Settings
    by_split: pd.DataFrame
    top: int

    @property
    def splits(self) -> int:
        """The number of splits done."""
        return self.by_split["split"].nunique()

    @property
    def table(self) -> pd.DataFrame:
        """The mean ``value`` and ``chance`` of each ``measure``.

        A share is NaN if the data gave nothing to test, and 0 if noise gave nothing.
        """
        means = self.by_split.groupby("measure", sort=False)[["value", "chance"]].mean()
        return means.fillna({"chance": 0}).reset_index()

    def __getitem__(self, measure: str) -> tuple[float, float]:
        """Return the value and the chance of one measure, or NaN for one that was not taken."""
        value, chance = self.table.set_index("measure").reindex([measure]).iloc[0]
        return value, chance

    @property
    def sentence(self) -> str:
        """The answer in one sentence."""
        (held, held_in_noise), (found, in_noise) = self["arcs"], self["arcs_found"]
        between = "between modules" if self.settings.modules else "between genes"
        if not found:
            return f"Half of the patients give no arc {between}, so there is nothing to test in the others."
        beside = f"{mean_arcs(in_noise)}, of which {held_in_noise:.0%} hold" if in_noise else "none"
        return (
            f"{held:.0%} of the arcs {between} found in half of the patients hold in the other half: "
            f"a half gives {mean_arcs(found)}, and noise gives {beside}."
        )

    def __repr__(self) -> str:
        return f"<Replication: {self.sentence}>"


@dataclass(frozen=True)
class _Study:
    """All that a worker needs for any split. `cohorts` are the data and its noise."""

    cohorts: tuple[Cohort, Cohort]
    settings: Settings
    splits: list[tuple[Indices, Indices]]
    top: int
    arcs_only: bool


def replicate(
    data: Data,
    settings: Settings | None = None,
    *,
    splits: int = SPLITS,
    seed: int = 0,
    top: int | None = None,
    arcs_only: bool = False,
    scheduler: str | None = None,
    on_update: Callable[[Replication], None] | None = None,
    progress: Progress = silent,
    threads: int | None = None,
) -> Replication:
    """Measure how much of a network comes back in other patients.

    The patients are dealt into two halves, each with its own normal samples as the reference. Everything is
    found in the first half alone. An arc *holds* if, among the second half's tumours, its metric is above the
    threshold and its cause is not the commoner. The same is done on *noise*: the cohort with each gene's
    values dealt out again within the tumours and within the normals.

    Parameters
    ----------
    data, settings
        A cohort and its settings, or a network, whose cohort and settings are then used.
    splits
        How many times to deal the patients.
    top
        How many first places of each ranking to compare: by default 50, or 10 among modules or few genes.
    arcs_only
        Leave out all but the arcs, which takes half the time.
    seed, scheduler, on_update
        As for `bootstrap`.

    Returns
    -------
    Replication
        Its ``table`` has the columns ``measure``, ``value`` and ``chance``; ``sentence`` is the answer.

    Examples
    --------
    >>> rows = [[1, 0, 0, 0] * 20, [1, 1, 0, 0] * 20]
    >>> replicate(Cohort.from_array(rows, binary=True)).table.head(2)
          measure  value  chance
    0        arcs    1.0     0.0
    1  arcs_found    1.0     0.0
    """
    whole, settings = vertices_and_settings(data, settings)
    study = _prepare(whole.alterations.cohort, settings, splits, seed, top, arcs_only)
    return _run(study, memory_needed(whole), progress, scheduler, threads, on_update)


def replicate_arcs(
    vertices: VertexSet, alternatives: Sequence[Settings], splits: int, progress: Progress
) -> Iterator[Replication]:
    """Replicate the arcs under each of the settings. Those that differ in modules alone share their noise."""
    study = None
    for settings in map(vertices.alterations.cohort.settle, alternatives):
        if study is None or study.settings.replace(modules=settings.modules) != settings:
            study = _prepare(vertices.alterations.cohort, settings, splits, 0, None, arcs_only=True)
        yield _run(replace(study, settings=settings), memory_needed(vertices), progress)


def _prepare(
    cohort: Cohort, settings: Settings, splits: int, seed: int, top: int | None, arcs_only: bool
) -> _Study:
    require_count("number of splits", splits, 1, MAX_SPLITS)
    if top is None:
        top = 10 if settings.modules or len(cohort.genes) < 500 else 50
    require_count("number of top genes", top, 1)
    columns, patients = usable_samples(cohort, settings), strata(cohort, settings)
    _require_two_halves(cohort, columns)
    dealt = [halves(patients, seed, split) for split in range(splits)]
    data = _without_silent_genes(cohort, settings, [half for split in dealt for half in split])
    shuffled = noise(data, columns, generator(seed, "noise"), cohort.genes)
    return _Study((data, shuffled), settings, dealt, top, arcs_only)


def _without_silent_genes(cohort: Cohort, settings: Settings, parts: list[Indices]) -> Cohort:
    """Return the cohort without the genes that no shuffle could make expressed enough in any of the `parts`.

    That is most of a genome, and leaving it out changes no result.
    """
    if cohort.binary or not settings.min_expression or settings.subset == "list":
        return cohort
    normal, high = cohort.in_group("normal"), cohort.values >= settings.min_expression
    fewest = [min(group[part].sum() for part in parts) for group in (normal, ~normal)]
    in_normals = np.count_nonzero(high[:, normal], axis=1)
    in_others = high.view(np.uint8).sum(axis=1, dtype=np.uint16) - in_normals
    rows = np.flatnonzero(expressed_enough(in_normals, in_others, *fewest))
    return with_rows(cohort, rows) if len(rows) else cohort


def _run(
    study: _Study,
    memory: int,
    progress: Progress,
    scheduler: str | None = None,
    threads: int | None = None,
    on_update: Callable[[Replication], None] | None = None,
) -> Replication:
    splits = len(study.splits)
    done: dict[tuple[int, int], _Figures] = {}

    def result() -> Replication:
        rows = [
            (split, measure, done[split, 0].get(measure, lacking), done[split, 1].get(measure, lacking))
            for measure in MEASURES
            for lacking in [0 if measure.endswith("_found") else np.nan]
            if any(measure in figures for figures in done.values())
            for split in range(splits)
            if (split, 0) in done and (split, 1) in done
        ]
        by_split = pd.DataFrame(rows, columns=["split", "measure", "value", "chance"])
        return Replication(study.settings, by_split, study.top)

    def fold(item: tuple[int, int], figures: _Figures) -> None:
        done[item] = figures
        if on_update and (item[0], 1 - item[1]) in done:
            on_update(result())

    run_tasks(
        _split,
        study,
        [(split, side) for split in range(splits) for side in (0, 1)],
        fold,
        step="split",
        memory=memory,
        scheduler=scheduler,
        progress=progress,
        threads=threads,
    )
    return result()


def _require_two_halves(cohort: Cohort, columns: Indices) -> None:
    for group, least in (("normal", 2), ("tumour", LEAST_PATIENTS), ("", LEAST_PATIENTS)):
        patients = {cohort.patients[column] for column in columns if cohort.groups[column] == group}
        if 0 < len(patients) < least:
            raise InputError(
                f"Two halves need at least {least} patients with a {group or 'usable'} sample, and this "
                f"cohort has {len(patients)}; it is too small to show what comes back."
            )


def _split(study: _Study, item: tuple[int, int], progress: Progress) -> _Figures:
    """Return the figures of one split, on the data or on noise."""
    split, on_noise = item
    cohort, (first, second) = study.cohorts[on_noise], study.splits[split]
    network = network_among(cohort, study.settings, first, progress)
    if network is None:
        return {"arcs": np.nan, "arcs_found": 0, "vertices_found": 0}
    figures = _held(OtherSamples.of(network, cohort, second), study.arcs_only, progress)
    if study.arcs_only:
        return figures
    vertices = network.vertex_set
    tops, ids = _tops(network, study.top), anchors(vertices)
    # Noise keeps each gene's difference between the groups, so the gene list's chance is a random list.
    genes = None if on_noise else set(top_genes(vertices.all_alterations, study.top))
    figures["genes"] = min(1, study.top / len(vertices.all_alterations.ids)) if on_noise else 0
    figures |= {ranking: 0 if len(own) else np.nan for ranking, own in tops.items()}
    del network  # two networks at once would double the memory
    needed = genes or any(map(len, tops.values()))
    if needed and (other := network_among(cohort, study.settings, second, progress)):
        for ranking, theirs in _tops(other, study.top).items():
            if len(own := tops[ranking]):
                places = follow([ids[vertex] for vertex in own], other.vertex_set.of_id)
                figures[ranking] = len(np.intersect1d(places, theirs)) / len(own)
        if genes:
            shared = genes.intersection(top_genes(other.vertex_set.all_alterations, study.top))
            figures["genes"] = len(shared) / len(genes)
    return figures


def _held(samples: OtherSamples, arcs_only: bool, progress: Progress) -> _Figures:
    """Return how many arcs, chains, modules and exclusions a half gives, and the share that hold."""
    network, vertices = samples.network, samples.network.vertex_set
    cause, effect = network.links()
    held = samples.holding(cause, effect)
    found: dict[str, Any] = {"arcs": held[~samples.at_cancer(cause, effect)]}
    if vertices.cancer is not None:
        found["cancer_parents"] = held[effect == vertices.cancer]
        if vertices.cancer in cause:
            found["cancer_children"] = held[cause == vertices.cancer]
    if not arcs_only:
        if vertices.cancer is not None:
            chains = find_chains(network, progress=progress).paths
            links = sorted({link for chain in chains for link in pairwise(chain)})
            holds = dict(zip(links, samples.holding(*np.reshape(links, (-1, 2)).T), strict=True))
            found["chains"] = [all(map(holds.get, pairwise(chain))) for chain in chains]
        if network.settings.modules:
            found["modules"] = samples.modules_holding(module_rows(vertices))
        if reports_exclusions(network):
            found["exclusions"] = samples.excluding(*excluding_pairs(network)[:2])
    figures: _Figures = {"vertices_found": len(vertices.without_cancer)}
    for measure, each in found.items():
        figures[measure] = np.mean(each) if len(each) else np.nan
        figures[f"{measure}_found"] = len(each)
    return figures


def _tops(network: Network, top: int) -> dict[str, Numbers]:
    """Return the first vertices of each ranking, but for the cancer vertex and those with no arc to count."""
    graph, cancer = network.graph, network.vertex_set.cancer
    orders: dict[str, Floats] = dict(zip(RANKINGS, rank_array(network, threads=1), strict=True))
    for name, counts in (("reach", reach(graph)), ("out_degree", graph.out_degree)):
        orders[name] = np.where(counts > 0, -counts, np.nan)
    if cancer is None:
        del orders["cancer_driver"]
    firsts = {
        name: np.argsort(order, kind="stable")[: np.isfinite(order).sum()] for name, order in orders.items()
    }
    return {name: vertices[vertices != cancer][:top] for name, vertices in firsts.items()}


def mean_arcs(mean: float) -> str:
    """Return a mean number of arcs in words."""
    return "under 1 arc" if 0 < mean < 1 else counted(round(mean), "arc")
