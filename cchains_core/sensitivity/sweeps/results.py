"""The result of a sweep, as tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from cchains_core.cohort.gene_search import genes_and_direction
from cchains_core.errors import InputError
from cchains_core.method.discovery import discover
from cchains_core.method.fates import FATE_NAMES, FINAL_FATES, fates
from cchains_core.method.hypergeometric import Floats
from cchains_core.method.network import Network
from cchains_core.method.vertices import VertexSet
from cchains_core.sensitivity.matching import Anchor, anchors, follow, ranks_of, top_vertices
from cchains_core.sensitivity.sweeps.arc_history import ArcHistory
from cchains_core.settings import STAGES, Settings, Stage
from cchains_core.wording import counted

Axis = Literal["threshold", "cutoff", "tumour_share", "patient_share"]
AXES: tuple[Axis, ...] = get_args(Axis)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class SweptNetwork:
    """What a sweep keeps of one network. `stages` has the arcs and the undirected edges after each stage."""

    value: float
    stages: Mapping[Stage, tuple[int, int]]
    figures: dict[str, float]
    anchors: list[Anchor]
    of_id: Mapping[str, int]
    ranks: Floats
    history: ArcHistory


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    """The networks at rising values of one choice. The first column of each table is named after `over`.

    Attributes
    ----------
    vertices, settings
        What the sweep started from.
    shared
        For two values, how many of the first's final arcs the second has. An undirected edge is two arcs.
    left_out
        The values at which there is no matrix, and why.
    """

    over: Axis
    vertices: VertexSet
    settings: Settings
    runs: tuple[SweptNetwork, ...]
    shared: Mapping[tuple[float, float], int]
    left_out: Mapping[float, str]

    @property
    def values(self) -> list[float]:
        return [run.value for run in self.runs]

    @property
    def stages(self) -> pd.DataFrame:
        """The ``arcs`` and ``undirected`` edges after each ``stage``."""
        rows = [(run.value, stage, *run.stages[stage]) for run in self.runs for stage in STAGES]
        return pd.DataFrame(rows, columns=[self.over, "stage", "arcs", "undirected"])

    @property
    def summary(self) -> pd.DataFrame:
        """Each run's size, its final arcs into and out of the cancer vertex, and its chance arcs."""
        return pd.DataFrame([{self.over: run.value, **run.figures} for run in self.runs])

    @property
    def overlap(self) -> pd.DataFrame:
        """For each value, the number and ``share`` of its final ``arcs`` ``shared`` with each ``other``."""
        rows = [
            (value, other, self.shared[value, value], self.shared[value, other])
            for value in self.values
            for other in self.values
        ]
        table = pd.DataFrame(rows, columns=[self.over, "other", "arcs", "shared"])
        return table.assign(share=table["shared"] / table["arcs"])

    @property
    def convergence(self) -> pd.DataFrame:
        """How close each final graph comes to the last.

        ``found`` is the share of the last graph's arcs that a graph has, and ``confirmed`` the share of its
        own arcs that the last has.
        """
        overlap, last = self.overlap, self.values[-1]
        own = overlap[overlap["other"] == last]
        return self.summary[[self.over, "samples", "vertices"]].assign(
            arcs=own["arcs"].to_numpy(),
            found=overlap.loc[overlap[self.over] == last, "share"].to_numpy(),
            confirmed=own["share"].to_numpy(),
        )

    def ranks(self, network: Network | None = None, top: int = 15) -> pd.DataFrame:
        """Return the rank at each value, or NaN, of the `top` genes of each ranking.

        They are the top genes of `network`: by default, that of the settings that the sweep started from.
        """
        network = network or discover(self.vertices, self.settings)
        best, ids = top_vertices(network, top), anchors(network.vertex_set)
        parts = [
            best.assign(rank=ranks_of(best, follow(ids, run.of_id), run.ranks), **{self.over: run.value})
            for run in self.runs
        ]
        return pd.concat(parts, ignore_index=True)[[self.over, "ranking", "vertex", "label", "rank"]]

    def fates(self, cause: str, effect: str) -> pd.DataFrame:
        """Return the ``fate`` at each value of the arc between two genes, with its metric and counts.

        A fate is named as `explain` names it. A higher threshold may bring an arc back, by taking away the
        parent or the witness that removed it.
        """
        rows, ends = [], [self._anchor(gene) for gene in (cause, effect)]
        for run in self.runs:
            i, j = follow(ends, run.of_id).tolist()
            table = run.history.table(i, j) if min(i, j) >= 0 else None
            numbers = (table.value, table.a, table.b, table.ab) if table else (np.nan,) * 4
            rows.append((run.value, fates(run.history, i, j), *numbers))
        metric = self.runs[0].history.rule.metric
        columns = [self.over, "fate", metric, "cause_altered", "effect_altered", "both_altered"]
        return pd.DataFrame(rows, columns=columns)

    def verdict(self, *genes: str) -> str:
        """Say at which values the arc between two genes, or the whole chain through more, is kept."""
        if len(genes) < 2:
            raise InputError("Name two genes for an arc, or more for a chain.")
        found = np.array([self.fates(*arc)["fate"] for arc in pairwise(genes)])
        kept: Any = np.isin(found, FINAL_FATES).all(axis=0)
        spans = []
        for is_kept, run in groupby(zip(kept, self.values, strict=True), key=itemgetter(0)):
            first, *rest = (f"{value:g}" for _, value in run)
            if is_kept:
                spans.append(f"{first} to {rest[-1]}" if rest else first)
        where = f": {', '.join(spans)}" if spans else ""
        sentence = f"{self.label(*genes)} is kept at {kept.sum()} of {counted(len(kept), 'value')}{where}."
        if lost := [fate for fate in dict.fromkeys(found.T.flat) if fate not in FINAL_FATES]:
            subject = "it" if len(genes) == 2 else "one of its arcs"
            subject = f"Otherwise {subject}" if spans else subject.capitalize()
            reasons = ", or ".join(FATE_NAMES[fate].lower() for fate in lost)
            sentence += f" {subject} is {reasons}."
        return sentence

    def label(self, *genes: str) -> str:
        """Return an arc or a chain in the words of the pictures."""
        return " → ".join(map(self._label, genes))

    def _label(self, gene: str) -> str:
        vertices = self.vertices.named_after(() if self.vertices.modules else [gene])
        return (
            vertices.labels[vertices.find(gene)] if gene in vertices.of_id or vertices.search(gene) else gene
        )

    def _anchor(self, gene: str) -> Anchor:
        """Return what to follow for a user's text. A row in no vertex at first may be in one later."""
        vertices = self.vertices
        if gene in vertices.alterations.ids:
            return gene
        if not vertices.search(gene):
            cohort = vertices.alterations.cohort
            rows, way = genes_and_direction(cohort, gene)
            endings = [f":{way}"] if way else ["", ":up", ":down"]
            ids = [gene, *(cohort.genes[row] + ending for row in rows for ending in endings)]
            return max(ids, key=lambda id_: sum(id_ in run.of_id for run in self.runs))
        vertex = vertices.find(gene)
        own = [row for row in vertices.alterations.search(gene) if vertices.of_row[row] == vertex]
        return vertices.alterations.ids[own[0]] if own else anchors(vertices)[vertex]

    def __repr__(self) -> str:
        return f"<Sweep over {self.over}: {len(self.runs)} runs>"
