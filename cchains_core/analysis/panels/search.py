"""Choosing a panel's genes on given samples: greedily, and then by an exact search for a smaller set.

Each function takes the candidates' alterations as bit sets, and a `Split` of the samples that it may look at.
Of equal candidates it takes the first.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cchains_core.bits import Words, ones, unpack
from cchains_core.cohort.fold_change import Indices
from cchains_core.parallel import kernel

Flags = NDArray[np.bool_]

POOL = 1000
"""How many genes, the best on their own, may join a vote."""
WORK = 40_000_000
"""The words that the exact search may read before it gives up."""
VISIT = 8_000
"""The work charged for the Python around each set that it visits."""


class Split(NamedTuple):
    """Which samples to take as tumours and which as normals. Any others are held out."""

    tumour: Flags
    normal: Flags

    def errors(self, calls: Flags) -> tuple[int, int]:
        """Return the number of tumours missed and of normals called tumours."""
        return int((self.tumour & ~calls).sum()), int((self.normal & calls).sum())


class Vote(NamedTuple):
    """A panel that calls a sample a tumour when at least `k` of the candidates `rows` are altered in it."""

    rows: tuple[int, ...]
    k: int

    def errors(self, bits: Words, split: Split) -> tuple[int, int]:
        return split.errors(unpack(bits[list(self.rows)], len(split.tumour)).sum(axis=0) >= self.k)


def altered_in(bits: Words, samples: Flags) -> Indices:
    """Return in how many of the marked samples each candidate is altered."""
    counts = np.empty(len(bits), np.intp)
    _count(bits, samples, np.zeros(-(-len(samples) // 64), np.int64), counts)
    return counts


def best_alone(bits: Words, split: Split) -> Indices:
    """Return the `POOL` candidates with the largest sensitivity plus specificity, best first."""
    hits, false = altered_in(bits, split.tumour), altered_in(bits, split.normal)
    return np.argsort(false * split.tumour.sum() - hits * split.normal.sum(), kind="stable")[:POOL]


def cover_order(bits: Words, split: Split, size: int, *, flawless: bool = False) -> list[int]:
    """Add genes to "any of these", each time the one that most raises sensitivity plus specificity.

    If `flawless`, only genes that are altered in no normal may join. It stops when no gene helps.
    """
    n_tumours, n_normals = split.tumour.sum(), split.normal.sum()
    cost = n_tumours * (n_normals if flawless else 1)
    called = np.zeros(len(split.tumour), bool)
    order: list[int] = []
    while len(order) < size:
        hits, false = (altered_in(bits, group & ~called) for group in split)
        gain = hits * n_normals - false * cost
        if gain.max() <= 0:
            break
        order.append(int(gain.argmax()))
        called |= unpack(bits[order[-1]], len(called))
    return order


def vote_order(bits: Words, split: Split, size: int) -> list[int]:
    """Add genes to a vote, each time the one with the largest weighted sensitivity plus specificity.

    Each vote that a tumour has halves its weight, and each that a normal has doubles it. So new genes make up
    for the earlier ones, and one order serves every k.
    """
    matrix = unpack(bits, len(split.tumour)).astype(np.float64)
    votes = np.zeros(len(split.tumour))
    order: list[int] = []
    for _ in range(min(size, len(bits))):
        # Sums of these powers of two are exact, so the order of the samples cannot decide a tie.
        tumours, normals = split.tumour * 0.5**votes, split.normal * 2.0**votes
        hits, false = (
            np.einsum("gs,s->g", matrix, weights) / weights.sum() for weights in (tumours, normals)
        )
        gain = hits - false
        gain[order] = -np.inf
        order.append(int(gain.argmax()))
        votes += matrix[order[-1]]
    return order


def smallest(
    bits: Words, split: Split, ks: Iterable[int], most: int, missed: int = 0, false: int = 0
) -> tuple[Vote | None, bool]:
    """Search for the smallest panel of at most `most` genes that stays within these errors.

    Return the smallest found, if any, and whether the search was complete. It branches on the genes of a
    tumour that lacks votes, and drops a set when its best genes could not supply the votes that are lacking.
    """
    search = _Exact.of(bits, split, missed, false)
    best = None
    for k in ks:
        while k <= most and (rows := search.find(k, most)) is not None:
            best, most = Vote(tuple(rows), k), len(rows) - 1
    return best, search.work >= 0


@dataclass
class _Exact:
    bits: Words
    split: Split
    missed: int
    false: int
    hardest: Indices
    work: int

    @classmethod
    def of(cls, bits: Words, split: Split, missed: int, false: int) -> Self:
        tumours = np.flatnonzero(split.tumour)
        some = unpack(bits[:: 1 + len(bits) // POOL], len(split.tumour))
        hardest = tumours[np.argsort(some.sum(axis=0)[tumours], kind="stable")]
        return cls(bits, split, missed, false, hardest, WORK)

    def find(self, k: int, most: int) -> list[int] | None:
        votes = np.zeros(len(self.split.tumour), np.intp)
        return self._grow([], np.arange(len(self.bits)), votes, self.split.tumour, k, most)

    def _grow(
        self, rows: Sequence[int], free: Indices, votes: Indices, wanted: Flags, k: int, most: int
    ) -> list[int] | None:
        """Add to `rows` from the candidates `free`. Tumours that are not `wanted` have been given up."""
        lack, left = k - votes, most - len(rows)
        if len(rows) >= k and np.count_nonzero(self.split.tumour & (lack > 0)) <= self.missed:
            return list(rows)
        wanted = wanted & (lack <= left)
        spare = self.missed - np.count_nonzero(self.split.tumour ^ wanted)
        self.work -= VISIT + 3 * len(free) * self.bits.shape[1]
        if self.work < 0 or spare < 0 or not left:
            return None
        bits, short = self.bits.take(free, axis=0), wanted & (lack > 0)
        room = self.false - np.count_nonzero(self.split.normal & (lack <= 0))
        safe = altered_in(bits, self.split.normal & (lack == 1)) <= room
        for tumour in self.hardest[short[self.hardest]][: spare + 1]:
            gains, lacking = altered_in(bits, short) * safe, np.sort(lack[short])
            need = lacking[: max(len(lacking) - spare, 0)].sum()
            tops = np.sort(gains)[::-1][:left]
            if tops.sum() < need:
                break
            has = bits[:, tumour >> 6] >> (tumour & 63) & 1 > 0
            able = np.flatnonzero(has & (gains > 0) & (gains + tops[: left - 1].sum() >= need))
            for place in able[np.argsort(-gains[able], kind="stable")]:
                safe[place] = False
                more = votes + unpack(bits[place], len(votes))
                found = self._grow([*rows, int(free[place])], free[safe & (gains > 0)], more, wanted, k, most)
                if found is not None or self.work < 0:
                    return found
            # No panel left has another gene of this tumour, so from here on it is missed.
            self.work -= VISIT + len(free) * self.bits.shape[1]
            safe &= ~has
            wanted[tumour] = short[tumour] = False
            spare -= 1
        return None


@kernel
def _count(bits: Words, samples: Flags, mask: Words, counts: Indices) -> None:
    for sample in range(len(samples)):
        mask[sample >> 6] |= np.int64(samples[sample]) << (sample & 63)
    for row in range(len(bits)):
        total = 0
        for word in range(len(mask)):
            total += ones(bits[row, word] & mask[word])
        counts[row] = total
