"""Fitting panels to training samples. Nothing here sees a held-out sample except to call it."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cchains_core.analysis.panels.markers import choose_markers
from cchains_core.analysis.panels.search import (
    Flags,
    Split,
    Vote,
    best_alone,
    cover_order,
    smallest,
    vote_order,
)
from cchains_core.bits import Words, unpack, words_for
from cchains_core.cohort.alterations import discretize
from cchains_core.cohort.bounds import Bounds
from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.fold_change import Indices
from cchains_core.parallel import slices
from cchains_core.settings import Settings

PanelKind = Literal["recommended", "any", "at least k"]

INNER_FOLDS = 5
MAX_PANEL = 30
GOOD_ENOUGH = 0.2**2
"""The `_miss` within which the markers need no rival. Between close rivals, luck would choose."""


class Fit(NamedTuple):
    """A panel, which calls a sample a tumour when at least `k` of its genes are beyond their `bounds`.

    `genes` are rows of the cohort, and `matrix` has their votes in every sample. `proved` says that no
    smaller panel does as well in training, and `own_cutoffs` that the bounds are not the network's.
    """

    genes: Indices
    bounds: Bounds
    k: int
    matrix: Flags
    proved: bool = False
    own_cutoffs: bool = False

    @property
    def calls(self) -> Flags:
        return self.matrix.sum(axis=0) >= self.k

    @property
    def changes(self) -> list[tuple[int, str]]:
        """Each gene, with the change that makes it vote: ``up``, ``down`` or ``either``."""
        low, high = (np.isinf(bound).ravel() for bound in (self.bounds.low, self.bounds.high))
        ways = np.select([low, high], ["up", "down"], "either")
        return list(zip(self.genes.tolist(), ways.tolist(), strict=True))


def assign_folds(cohort: Cohort, split: Split, folds: int, seed: int) -> Indices:
    """Deal the patients to at most `folds` folds, spreading both groups evenly. Other samples get -1.

    Every fold gets both groups. The deal goes by patients' names, so the order of the samples does not
    matter.
    """
    used = split.tumour | split.normal
    names, patient = np.unique(np.array(cohort.patients)[used], return_inverse=True)
    tumour, normal = (np.bincount(patient, group[used]) > 0 for group in split)
    # Patients with both kinds of sample stand between the others, so each group is one run of the deal.
    order = np.lexsort((np.random.default_rng(seed).permutation(len(names)), tumour.astype(int) - normal))
    fold = np.full(len(used), -1)
    fold[used] = (np.argsort(order) % min(folds, tumour.sum(), normal.sum()))[patient]
    return fold


def hold_out(split: Split, samples: Flags) -> Split:
    return Split(split.tumour & ~samples, split.normal & ~samples)


@dataclass(frozen=True)
class Fitter:
    """The whole procedure, from expression to panels."""

    cohort: Cohort
    settings: Settings
    max_genes: int
    own_cutoffs: bool
    seed: int

    def fit(self, split: Split) -> dict[PanelKind, Fit]:
        """Return a panel of each kind.

        With `own_cutoffs` the recommended one is a vote of half of the best markers. That fails where the
        tumours fall into kinds with no marker in common, and the tuned panel then takes its place if it can
        do better.
        """
        genes, directions = self._candidates(split)
        (bits,) = self._alterations(genes, directions, [split])

        def as_fit(vote: Vote, proved: bool) -> Fit:
            rows, n = list(vote.rows), len(split.tumour)
            bounds = self._bounds(self.cohort.values[genes[rows]], directions[rows], split)
            return Fit(genes[rows], bounds, vote.k, unpack(bits[rows], n), proved and bool(rows))

        best = self._markers(genes, directions, split) if self.own_cutoffs else None
        miss = _miss(split, *split.errors(best.calls)) if best else np.inf
        if best is None or miss > GOOD_ENOUGH:
            tuned, tuned_miss = self._tune(genes, directions, bits, split)
            if best is None or tuned_miss < miss:
                best = as_fit(*_shrink(bits, split, tuned, range(1, self.max_genes)))
        return {
            "recommended": best,
            "any": as_fit(*_separate_any(bits, split)),
            "at least k": as_fit(*_separate_by_vote(bits, split)),
        }

    def _candidates(self, split: Split) -> tuple[Indices, NDArray[np.str_]]:
        """Return the gene and direction of each row of the training samples' 0/1 matrix, in order of id."""
        settings = self.settings.replace(tumours_only=False, min_altered=max(self.settings.min_altered, 1))
        found = discretize(self.cohort, settings, columns=np.flatnonzero(split.tumour | split.normal))
        rows = np.flatnonzero((found.gene_rows >= 0) & (found.directions != "mut"))
        rows = rows[np.argsort(np.array(self.cohort.genes)[found.gene_rows[rows]], kind="stable")]
        return found.gene_rows[rows], found.directions[rows]

    def _bounds(self, values: NDArray[Any], directions: NDArray[np.str_], split: Split) -> Bounds:
        """Return the network's bounds against the normals of `split`, in each row's direction alone."""
        both, way = Bounds.fit(values, np.flatnonzero(split.normal), self.settings), directions[:, None]
        return Bounds(np.where(way == "up", -np.inf, both.low), np.where(way == "down", np.inf, both.high))

    def _alterations(self, genes: Indices, directions: NDArray[np.str_], splits: list[Split]) -> Words:
        """Return each candidate's alterations in every sample, against the normals of each split in turn."""
        n = len(self.cohort.samples)
        bits = np.zeros((len(splits), len(genes), words_for(n)), np.int64)
        for low, high in slices(len(genes), 1 + 100_000 // n):  # each block fits the cache
            block = self.cohort.values[genes[low:high]]
            for packed, split in zip(bits.view(np.uint8), splits, strict=True):
                up, down = self._bounds(block, directions[low:high], split).apply(block)
                packed[low:high, : -(-n // 8)] = np.packbits(up | down, axis=1, bitorder="little")
        return bits

    def _markers(self, genes: Indices, directions: NDArray[np.str_], split: Split) -> Fit | None:
        values = self.cohort.values
        genes, bounds = choose_markers(values, genes, directions, split, self.settings.offset, self.max_genes)
        votes = np.logical_or(*bounds.apply(values[genes]))
        return Fit(genes, bounds, (len(genes) + 1) // 2, votes, own_cutoffs=True) if len(genes) else None

    def _tune(self, genes: Indices, ways: NDArray[np.str_], bits: Words, split: Split) -> tuple[Vote, float]:
        """Return the panel whose size and k do best in a cross-validation within `split`, and its `_miss`."""
        inner = assign_folds(self.cohort, split, INNER_FOLDS, self.seed)
        trainings = [hold_out(split, inner == fold) for fold in range(inner.max() + 1)]
        errors = np.zeros((self.max_genes + 1, self.max_genes + 1, 2))
        for fold, own in enumerate(self._alterations(genes, ways, trainings)):
            for shape, vote in self._short_panels(own, trainings[fold]).items():
                errors[shape] += vote.errors(own, hold_out(split, inner != fold))
        short = self._short_panels(bits, split)
        miss, shape = min((_miss(split, *errors[shape]), shape) for shape in short)
        return short[shape], miss

    def _short_panels(self, bits: Words, split: Split) -> dict[tuple[int, int], Vote]:
        """Return a panel for each size and k."""
        pool = best_alone(bits, split)
        cover = pool[cover_order(bits[pool], split, self.max_genes) or [0]].tolist()
        vote = pool[vote_order(bits[pool], split, self.max_genes)].tolist()
        return {
            (size, k): Vote(tuple((vote if k > 1 else cover)[:size]), k)
            for size in range(1, min(self.max_genes, len(bits)) + 1)
            for k in range(1, size + 1)
        }


def _miss(split: Split, missed: float, false: float) -> float:
    """Return the squared distance from perfect sensitivity and specificity, which balances the two."""
    return float((missed / split.tumour.sum()) ** 2 + (false / split.normal.sum()) ** 2)


def _shrink(bits: Words, split: Split, vote: Vote, ks: range) -> tuple[Vote, bool]:
    """Return the smallest panel found with no more errors of either kind, and whether it is proved so."""
    smaller, proved = smallest(bits, split, ks, len(vote.rows) - 1, *vote.errors(bits, split))
    return smaller or vote, proved


def _separate_any(bits: Words, split: Split) -> tuple[Vote, bool]:
    """Cover every tumour that genes altered in no normal can cover, within `MAX_PANEL` genes."""
    greedy = Vote(tuple(cover_order(bits, split, MAX_PANEL, flawless=True)), 1)
    return _shrink(bits, split, greedy, range(1, 2))


def _separate_by_vote(bits: Words, split: Split) -> tuple[Vote, bool]:
    """Separate the groups with k of 2 or more, or failing that come as near as a greedy vote does."""
    pool = best_alone(bits, split)
    order = pool[vote_order(bits[pool], split, MAX_PANEL)].tolist()
    sizes = np.array([split.normal.sum(), split.tumour.sum()])
    votes = [Vote(tuple(order[:size]), k) for size in range(len(order) + 1) for k in range(2, size + 1)]
    greedy = min(votes, key=lambda vote: sizes @ vote.errors(bits, split), default=Vote((), 2))
    ks = range(2, MAX_PANEL + 1)
    if not any(greedy.errors(bits, split)):
        return _shrink(bits, split, greedy, ks)
    perfect, settled = smallest(bits, split, ks, min(MAX_PANEL, len(bits)))
    if perfect:
        return perfect, settled
    vote, proved = _shrink(bits, split, greedy, ks)
    return vote, proved and settled
