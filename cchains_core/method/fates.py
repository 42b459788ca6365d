"""What became of an arc. `explain`, the arc table, the pictures and the sweep all ask `fates`."""

from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike

from cchains_core.settings import STAGES, Stage

Fate = Literal[
    "left_out",  # a gene is in no vertex
    "merged",  # both genes are in one vertex
    "not_built",
    "spurious",
    "redundant",
    "reversed",  # an undirected edge that was oriented the other way
    "not_robust",  # an undirected edge that the robustness stage removed
    "oriented",  # an undirected edge that was oriented this way, and kept
    "undirected",
    "kept",
]

FATE_NAMES: dict[Fate, str] = {
    "left_out": "Not in the network",
    "merged": "Merged into one vertex",
    "not_built": "Never built",
    "spurious": "Removed as spurious",
    "redundant": "Removed as redundant",
    "reversed": "Oriented the other way",
    "not_robust": "Removed as not robust",
    "oriented": "Kept, and oriented this way",
    "undirected": "Kept as an undirected edge",
    "kept": "Kept",
}
FINAL_FATES: tuple[Fate, ...] = "oriented", "undirected", "kept"
REMOVED_BY: dict[Fate, Stage] = {"spurious": "spurious", "redundant": "redundant", "not_robust": "robustness"}


class Decisions(Protocol):
    """A record of what the stages did: a `Network`, or the small `ArcHistory` that a sweep keeps of one."""

    def stages_passed(self, cause: Any, effect: Any) -> Any:
        """Return how many stages each arc came through, from 0 if it was never built to 4 if it is final."""

    @property
    def turned(self) -> frozenset[tuple[int, int]]:
        """The arcs that the redundant stage dropped to orient an undirected edge the other way."""


def fates(decisions: Decisions, cause: ArrayLike, effect: ArrayLike) -> Any:
    """Return the `Fate` of each arc, by vertex number. The arguments broadcast, and -1 is no vertex."""
    i, j = np.broadcast_arrays(cause, effect)
    known = np.maximum(i, 0), np.maximum(j, 0)
    passed, mirror = decisions.stages_passed(*known), decisions.stages_passed(*known[::-1])
    turned = np.reshape([arc in decisions.turned for arc in zip(i.flat, j.flat, strict=True)], i.shape)
    final = len(STAGES)
    first_that_applies: dict[Fate, Any] = {
        "left_out": (i < 0) | (j < 0),
        "merged": i == j,
        "not_built": passed == 0,
        "spurious": passed == 1,
        "reversed": turned.astype(bool) | (passed == 3) & (mirror == final),
        "redundant": passed == 2,
        "not_robust": passed == 3,
        "undirected": mirror == final,
        "oriented": mirror >= 2,
        "kept": np.ones(i.shape, bool),
    }
    return np.array(list(first_that_applies), object)[np.argmax(list(first_that_applies.values()), axis=0)]
