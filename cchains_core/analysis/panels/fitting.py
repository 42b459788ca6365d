"""Fitting panels to training samples. Nothing here sees a held-out sample except to call it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

from cchains_core.analysis.panels.search import (
    Flags,
    Split,
    Vote,
    altered_in,
    best_alone,
    cover_order,
    smallest,
    vote_order,
)
from cchains_core.bits import Words, unpack, words_for
from cchains_core.cohort.bounds import Bounds
from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.fold_change import Indices
from cchains_core.cohort.subsets import choose_genes
from cchains_core.errors import InputError
from cchains_core.parallel import slices
from cchains_core.settings import Settings

PanelKind = Literal["recommended", "any", "at least k"]
PANEL_KINDS: tuple[PanelKind, ...] = get_args(PanelKind)

INNER_FOLDS = 5
MAX_PANEL = 30


class Fit(NamedTuple):
    """A panel, whether no smaller one does as well in training, and its genes in every sample."""

    vote: Vote
    proved: bool
    matrix: Flags

    @property
    def calls(self) -> Flags:
        return self.matrix.sum(axis=0) >= self.vote.k


def assign_folds(cohort: Cohort, split: Split, folds: int, seed: int) -> Indices:
    """Deal the patients to at most `folds` folds, spreading both groups evenly. Other samples get -1.

    Every fold gets both groups. The deal goes by patients' names, so the order of the samples does not
    matter.
    """
    used = split.tumour | split.normal
    names, patient = np.unique(np.array(cohort.patients)[used], return_inverse=True)
    tumour, normal = (np.bincount(patient, group[used]) > 0 for group in split)
    # Patients with both kinds of sample stand between the others, so each group is one run of the deal.
    order = np.lexsort((np.random.default_rng(seed).permutation(len(names)), tumour * 1 - normal))
    fold = np.full(len(used), -1)
    fold[used] = (np.argsort(order) % min(folds, tumour.sum(), normal.sum()))[patient]
    return fold


def hold_out(split: Split, samples: Flags) -> Split:
    return Split(split.tumour & ~samples, split.normal & ~samples)


@dataclass(frozen=True)
class Fitter:
    """The whole procedure, from expression to panels.

    The candidates are the genes in order of id: `genes` has the cohort's row of each. With the direction
    ``separate``, each gene is a candidate twice, up and then down.
    """

    cohort: Cohort
    settings: Settings
    genes: Indices
    max_genes: int
    seed: int

    def way(self, row: int) -> str:
        """Return what follows the gene's id in the name of a candidate."""
        return (":up", ":down")[row % 2] if self.settings.direction == "separate" else ""

    def fit(self, split: Split) -> dict[PanelKind, Fit]:
        """Return a panel of each kind. The recommended one is tuned by cross-validation within `split`."""
        inner = assign_folds(self.cohort, split, INNER_FOLDS, self.seed)
        splits = [hold_out(split, inner == fold) for fold in range(inner.max() + 1)]
        bits, *inner_bits = self._alterations([split, *splits])
        rows = self._candidates(bits, split)
        wrong = np.zeros((2, self.max_genes, self.max_genes))
        for fold, (training, own) in enumerate(zip(splits, inner_bits, strict=True)):
            own, held = own[rows], hold_out(split, inner != fold)
            for (size, k), vote in self._short_panels(own, training).items():
                wrong[:, size - 1, k - 1] += vote.errors(own, held)

        bits = bits[rows]
        short = self._short_panels(bits, split)
        # The point nearest to perfect on the ROC plane keeps sensitivity and specificity in balance.
        distance = (wrong[0] / split.tumour.sum()) ** 2 + (wrong[1] / split.normal.sum()) ** 2
        tuned = short[min(short, key=lambda shape: (distance[shape[0] - 1, shape[1] - 1], shape))]
        found = {
            "recommended": _shrink(bits, split, tuned, range(1, self.max_genes)),
            "any": _separate_any(bits, split),
            "at least k": _separate_by_vote(bits, split),
        }
        fits = {}
        for kind in PANEL_KINDS:
            (chosen, k), proved = found[kind]
            vote = Vote(tuple(rows[list(chosen)].tolist()), k)
            fits[kind] = Fit(vote, proved and bool(chosen), unpack(bits[list(chosen)], len(inner)))
        return fits

    def _alterations(self, splits: list[Split]) -> Words:
        """Return each candidate's alterations in every sample, against the normals of each split in turn."""
        values, direction = self.cohort.values, self.settings.direction
        n = values.shape[1]
        bits = np.zeros((len(splits), len(self.genes), words_for(n)), np.int64)
        references = [np.flatnonzero(split.normal) for split in splits]
        for low, high in slices(len(self.genes), 2 * (1 + 50_000 // n)):  # each block fits the cache
            block = values[self.genes[low:high]]
            for packed, normals in zip(bits.view(np.uint8), references, strict=True):
                up, down = Bounds.fit(block, normals, self.settings).apply(block)
                if direction == "separate":
                    up[1::2] = down[1::2]
                altered = up if direction == "separate" else up | down
                packed[low:high, : -(-n // 8)] = np.packbits(altered, axis=1, bitorder="little")
        return bits

    def _candidates(self, bits: Words, split: Split) -> Indices:
        """Return the candidates that the settings' filters keep, judged on the training samples."""
        used = split.tumour | split.normal
        keep = altered_in(bits, used) >= max(self.settings.min_altered, 1)
        if self.settings.subset != "all":
            columns, ways = np.flatnonzero(used), len(self.genes) // len(self.cohort.genes)
            by_gene = np.bitwise_or.reduce(bits.reshape(-1, ways, bits.shape[1]), axis=1)
            altered = unpack(by_gene[np.argsort(self.genes[::ways])]).take(columns, axis=1)
            keep &= choose_genes(self.cohort, self.settings, columns, split.tumour[columns], altered)[
                self.genes
            ]
        if not keep.any():
            raise InputError(
                "No gene is altered often enough in the training samples of a fold; "
                "lower the cut-off or the least number of altered samples, or use more genes."
            )
        return np.flatnonzero(keep)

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
