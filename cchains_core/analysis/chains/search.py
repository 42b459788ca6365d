"""The search for the best chains: a beam that widens until its result is proved or its work runs out.

The problem holds that of the k sets with the largest intersection, which is NP-hard. So each round keeps only
the most promising chains of each length, and notes the best score that any dropped chain could have reached.
A list whose last score is at least that is proved best. Work is counted, not timed, so results repeat.
"""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from cchains_core.analysis.chains.steps import CHAIN, VERTEX, Score, Space, best_steps, score
from cchains_core.parallel import Progress

STEP = "chains"
FIRST_WIDTH, LAST_WIDTH = 256, 8
MAX_CELLS = 2**23
"""The most vertices that the chains of one beam may hold together."""
WORK = 1_000_000_000
"""The work allowed at an effort of 1. A unit is about one operation on a word of 64 samples."""
CALL, OBJECT = 30_000, 2_000
"""The work charged for the Python around one kernel call, and around one finished chain."""


class ScoredChain(NamedTuple):
    """A chain, with its vertices in the order they were taken. Better chains sort first."""

    minus_carriers: float
    minus_weakest: float
    path: tuple[int, ...]

    @property
    def score(self) -> Score:
        return -self.minus_carriers, -self.minus_weakest


@dataclass
class Search:
    """One search. `unseen` is the best score that a chain left out of the latest round could have."""

    space: Space
    top: int
    allowed: float
    progress: Progress
    spent: int = 0
    unseen: Score = (0.0, 0.0)
    found: list[ScoredChain] = field(default_factory=list)

    def run(self) -> tuple[list[ScoredChain], bool]:
        """Return the best chains found, and whether the search ruled out any better one."""
        width, kept = max(FIRST_WIDTH, self.top), 4 * self.top
        listed: list[ScoredChain] = []
        least = (float(self.space.min_carriers), 0.0)
        while True:
            before, self.unseen = self.spent, least
            self._sweep(width, kept)
            dropped = self.unseen
            latest = self._fold(self._in_order(kept))
            last = latest[-1].score if len(latest) == self.top else least
            if last >= self.unseen:
                return latest, True
            # A round that ran out of work may have done worse than the round before.
            listed = max(latest, listed, key=lambda chains: (len(chains), [chain.score for chain in chains]))
            if self.spent + 2 * (self.spent - before) > self.allowed or max(width, kept) > MAX_CELLS // 16:
                return listed, False
            kept *= 4 if self.unseen > dropped or len(latest) < self.top else 1
            width *= 4 if dropped > last else 1

    def _sweep(self, width: int, kept: int) -> None:
        """Add to `found`, up to `kept`, chains of the least length or, from a first gene, of any length."""
        space, grace = self.space, math.inf
        paths, scores = np.array([[space.origin]]), np.array([[space.n, math.inf, math.inf, 0, 0]])
        while len(paths):
            full = paths.shape[1] + 1 >= space.min_vertices
            if full:
                steps = self._steps(paths, scores, kept, self._floor(kept), closing=space.forward)
                self.spent += OBJECT * len(steps)
                self.found = heapq.nsmallest(kept, {*self.found, *_chains(paths, steps)})
                if not space.forward:
                    return
            if self.spent > self.allowed:
                # Out of work. A few chains go on for a while, so that long ones can still be completed.
                grace = min(grace, self.spent + self.allowed / 2)
                width = 0 if self.spent > grace else min(width, LAST_WIDTH)
                if len(paths) > width:
                    self.unseen = max(self.unseen, score(scores[width]))
                    paths = paths[:width]
                if not width:
                    return
            width = min(width, MAX_CELLS // paths.shape[1])
            scores = self._steps(paths, scores, width, self._floor(kept))
            if len(scores) == width:
                self.unseen = max(self.unseen, score(scores[-1]))
            paths = np.column_stack([paths[scores[:, CHAIN].astype(int)], scores[:, VERTEX].astype(int)])

    def _in_order(self, kept: int) -> Iterator[ScoredChain]:
        """Yield the chains found and, if they are free to grow, their extensions, best first."""
        heap, floor = list(self.found), self._floor(kept)
        self.unseen = max(self.unseen, floor)
        limit = max(self.allowed, self.spent + self.allowed / 2)
        while heap:
            yield (chain := heapq.heappop(heap))
            self.spent += OBJECT + 50 * self.top
            if self.space.forward:
                continue
            if self.spent > limit:
                self.unseen = max(self.unseen, chain.score)
                continue
            paths, (carriers, weakest) = np.array([chain.path]), chain.score
            steps = self._steps(paths, np.array([[carriers, weakest, weakest, 0, 0]]), kept, floor)
            self.spent += OBJECT * len(steps)
            for longer in _chains(paths, steps):
                heapq.heappush(heap, longer)
            if len(steps) == kept or len(heap) > 2 * kept:
                heap = heapq.nsmallest(kept, heap)
                floor = max(floor, heap[-1].score)
                self.unseen = max(self.unseen, floor)

    def _fold(self, chains: Iterator[ScoredChain]) -> list[ScoredChain]:
        """Go down the ranking while at most `top` chains are left that are not part of another."""
        listed: dict[frozenset[int], ScoredChain] = {}
        for chain in chains:
            genes = frozenset(chain.path)
            if any(map(genes.issubset, listed)):
                continue
            parts = list(filter(genes.issuperset, listed))
            if len(listed) == self.top and not parts:
                break
            for part in parts:
                del listed[part]
            listed[genes] = chain
        return list(listed.values())

    def _floor(self, kept: int) -> Score:
        """Return the score to beat."""
        return self.found[-1].score if len(self.found) == kept else (float(self.space.min_carriers), 0.0)

    def _steps(
        self, paths: np.ndarray, scores: np.ndarray, width: int, floor: Score, closing: bool = False
    ) -> np.ndarray:
        steps, work = best_steps(self.space, paths, scores, width, floor, closing)
        self.spent += work + CALL
        self.progress(STEP, min(self.spent / self.allowed, 1.0))
        return steps


def _chains(paths: np.ndarray, steps: np.ndarray) -> list[ScoredChain]:
    return [
        ScoredChain(-carriers, -weakest, (*paths[int(chain)].tolist(), int(vertex)))
        for carriers, _, weakest, chain, vertex in steps.tolist()
    ]
