"""Comparing two groups of tumours, beside random groups of the same sizes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cchains_core.bits import pack
from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.fold_change import Indices, usable_samples
from cchains_core.method.discovery import memory_needed
from cchains_core.method.hypergeometric import Floats
from cchains_core.method.metrics import metric_values
from cchains_core.method.network import Network, require_network
from cchains_core.method.vertices import Numbers, count_bits
from cchains_core.parallel import Progress, silent
from cchains_core.seeds import generator
from cchains_core.sensitivity.null_models.significance import q_values
from cchains_core.sensitivity.replication.other_samples import OtherSamples
from cchains_core.sensitivity.resampling.grouping import Split, random_split, sample_values, two_groups
from cchains_core.sensitivity.resampling.patients import network_among
from cchains_core.sensitivity.running.tasks import run_tasks
from cchains_core.sensitivity.sweeps.comparison import compare
from cchains_core.settings import Settings, require_count

RANDOM_SPLITS = 20
MAX_RANDOM_SPLITS = 1000
MAX_Q = 0.05

MEASURES = "arcs_first", "arcs_second", "arcs_differing"

_GRADES = 2000


@dataclass(frozen=True, eq=False, repr=False)
class GroupComparison:
    """How two groups of tumours differ, and how much random groups do.

    Attributes
    ----------
    names, sizes
        Each group in words, and its number of tumours.
    table
        The final arcs of each group's own network, and the share of them that only one group has. Each
        ``value`` has its mean over the random splits as ``chance``. ``p`` is the share that differ as much.
    vertices, arcs
        The whole cohort's vertices with their share of each group, and each group's own arcs between genes
        with their metric in both. The largest differences come first. ``q`` is how many that large a random
        split gives, as a share of those here.
    """

    names: tuple[str, str]
    sizes: tuple[int, int]
    table: pd.DataFrame
    vertices: pd.DataFrame
    arcs: pd.DataFrame

    @property
    def sentence(self) -> str:
        """The answer in words."""
        value, chance, p = self.table.set_index("measure").loc[["arcs_differing"]].to_numpy(float)[0]
        groups = " and ".join(f"{name} ({size:,})" for name, size in zip(self.names, self.sizes, strict=True))
        vertices, arcs = (
            f"{(table['q'] <= MAX_Q).sum():,} of {len(table):,}" for table in (self.vertices, self.arcs)
        )
        networks = (
            f"differ in {value:.0%} of their final arcs, and random groups in {chance:.0%} (p = {p:.2g})"
        )
        return (
            f"The tumours with {groups} {'give no arcs on their own' if np.isnan(value) else networks}. "
            f"Beyond chance, {vertices} vertices and {arcs} arcs between genes differ."
        )

    def __repr__(self) -> str:
        return f"<GroupComparison: {self.sentence}>"


class _Outcome(NamedTuple):
    """One split's `MEASURES`, its number of arcs of each grade and, for the real split, those arcs."""

    figures: tuple[int, int, float]
    by_grade: Numbers
    arcs: pd.DataFrame


def compare_groups(
    network: Network,
    by: str | Mapping[str, Any] | pd.Series,
    first: Iterable[Any] = (),
    second: Iterable[Any] = (),
    *,
    cut: float | None = None,
    splits: int = RANDOM_SPLITS,
    seed: int = 0,
    scheduler: str | None = None,
    progress: Progress = silent,
    threads: int | None = None,
) -> GroupComparison:
    """Ask whether two groups of tumours, such as early and late stage, differ more than random groups do.

    Any two groups of patients differ in most of their final arcs. So every difference is set beside those of
    random `splits` of the same patients into groups of the same sizes. All groups share the normal samples.

    Parameters
    ----------
    by
        A clinical variable's name, or a value for each sample or patient. Tumours with none are left out.
    first, second
        The values that make each group. By default `second` is all the others.
    cut
        For numbers, instead: the first group is up to this, and the second above. By default the median.
    seed, scheduler
        As for `bootstrap`.

    Returns
    -------
    GroupComparison
        With a ``sentence``, a ``table`` of measures, and the ``vertices`` and ``arcs`` that differ most.

    Examples
    --------
    >>> from cchains_core import discover
    >>> cohort = Cohort.from_array([[1] * 20 + [0] * 20, [1, 0] * 20], genes="AB", binary=True)
    >>> stage = {sample: "late" if int(sample) < 20 else "early" for sample in cohort.samples}
    >>> compare_groups(discover(cohort), stage).vertices[["vertex", "share_first", "share_second", "q"]]
      vertex  share_first  share_second     q
    0      A          0.0           1.0  0.05
    1      B          0.5           0.5  1.00
    """
    require_count("number of splits", splits, 1, MAX_RANDOM_SPLITS)
    cohort, settings = require_network(network).alterations.cohort, network.settings
    columns = usable_samples(cohort, settings)
    normal = cohort.in_group("normal")[columns]
    names, real = two_groups(sample_values(cohort, by).iloc[columns[~normal]], first, second, cut)
    every = [
        real,
        *(random_split(cohort, real, generator(seed, "groups", number)) for number in range(splits)),
    ]
    done: dict[int, _Outcome] = {}
    run_tasks(
        _compare_split,
        (cohort, settings, columns[normal], every),
        range(len(every)),
        done.__setitem__,
        step="split",
        memory=memory_needed(network.vertex_set),
        scheduler=scheduler,
        progress=progress,
        threads=threads,
    )
    figures = pd.DataFrame([done[number].figures for number in range(len(every))])
    differing = figures.iloc[:, -1]
    p = np.nan if np.isnan(differing[0]) else (differing >= differing[0]).mean()
    table = pd.DataFrame(
        {
            "measure": list(MEASURES),
            "value": figures.iloc[0],
            "chance": figures[1:].mean(),
            "p": [np.nan, np.nan, p],
        }
    )
    vertices = [_vertex_shares(network, split) for split in every]
    return GroupComparison(
        names,
        (len(real[0]), len(real[1])),
        table,
        _with_q(vertices[0], [_by_grade(each) for each in vertices[1:]]),
        _with_q(done[0].arcs, [done[number].by_grade for number in range(1, len(every))]),
    )


def _compare_split(
    shared: tuple[Cohort, Settings, Indices, list[Split]], number: int, progress: Progress
) -> _Outcome:
    cohort, settings, normals, splits = shared
    columns = [np.union1d(normals, side) for side in splits[number]]
    first, second = networks = [network_among(cohort, settings, own, progress) for own in columns]
    ours, theirs = (int(each.graph.in_degree.sum()) if each else 0 for each in networks)
    differing = 1.0 if ours or theirs else np.nan
    if first and second and ours and theirs:
        found = compare(first, second)
        differing = 1 - found.shared / (found.shared + len(found.lost[0]) + len(found.gained[0]))
    parts = [_arcs_in_both(each, columns[1 - side], side) for side, each in enumerate(networks) if each]
    arcs = (
        pd.concat(parts, ignore_index=True)
        if parts
        else pd.DataFrame({"found_in": [], "grade": np.empty(0, int)})
    )
    return _Outcome((ours, theirs, differing), _by_grade(arcs), arcs.head(0) if number else arcs)


def _arcs_in_both(network: Network, other_columns: Indices, side: int) -> pd.DataFrame:
    """Return one group's arcs between genes, graded by how much weaker they are in the other group."""
    own, metric = network.vertex_set.all_alterations, network.settings.metric
    here = OtherSamples(network, own.matrix, np.ones(len(own.ids), bool), own.counts_as_tumour)
    cause, effect = network.links()
    between = ~here.at_cancer(cause, effect)
    cause, effect, values = cause[between], effect[between], []
    variance = np.zeros(len(cause))
    for samples in (here, OtherSamples.of(network, own.cohort, other_columns)):
        n, a, b, both = samples.tables(cause, effect)
        values.append(metric_values(metric, n, a, b, both))
        with np.errstate(divide="ignore"):  # one over the errors that chance would give
            variance = variance + n / (a * (n - b))
    arcs = network.describe(cause, effect, full=True)[["cause", "effect", "cause_label", "effect_label"]]
    metrics = {f"{metric}_first": values[side], f"{metric}_second": values[1 - side]}
    return arcs.assign(
        found_in=("first", "second")[side], **metrics, grade=_grade(values[0] - values[1], variance)
    )


def _vertex_shares(network: Network, split: Split) -> pd.DataFrame:
    """Return the whole cohort's vertices, graded by how much their shares of the two groups differ."""
    vertices, (n, m) = network.vertex_set, map(len, split)
    masks = pack(np.array([np.isin(network.alterations.columns, side) for side in split]))
    a, b = (count_bits(vertices.rows & mask) for mask in masks)
    variance = (a + b) * (n + m - a - b) / ((n + m) * n * m)
    columns = {
        "vertex": vertices.names,
        "label": vertices.labels,
        "share_first": a / n,
        "share_second": b / m,
    }
    table = pd.DataFrame(columns).assign(grade=_grade(abs(a / n - b / m), variance))
    return table.iloc[vertices.without_cancer]


def _grade(difference: Floats, variance: Any) -> Numbers:
    """Return each difference in hundredths of its standard error."""
    size = np.divide(difference, np.sqrt(variance), out=np.zeros(len(difference)), where=variance > 0)
    return np.clip(100 * size, 0, _GRADES - 1).astype(np.int64)


def _by_grade(table: pd.DataFrame) -> Numbers:
    return np.bincount(table["grade"], minlength=_GRADES)


def _with_q(table: pd.DataFrame, by_chance: list[Numbers]) -> pd.DataFrame:
    """Put the largest differences first, and give each its q-value against the random splits."""
    q = q_values(_by_grade(table), np.sum(by_chance, axis=0), len(by_chance))[table["grade"]]
    table = table.assign(q=q).sort_values("grade", ascending=False, kind="stable", ignore_index=True)
    return table.drop(columns="grade")
