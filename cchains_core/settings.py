"""Every choice that shapes a network, as one frozen value: the cache key and the saved recipe."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypedDict, get_args

from cchains_core.errors import InputError

Direction = Literal["either", "up", "down", "separate"]
Subset = Literal["all", "variable", "specific", "list"]
Metric = Literal["H", "r", "pc1", "pc2"]
Stage = Literal["build", "spurious", "redundant", "robustness"]

DIRECTIONS: tuple[Direction, ...] = get_args(Direction)
SUBSETS: tuple[Subset, ...] = get_args(Subset)
METRICS: tuple[Metric, ...] = get_args(Metric)
STAGES: tuple[Stage, ...] = get_args(Stage)


class MatrixOptions(TypedDict, total=False):
    """The settings that `discretize` reads."""

    offset: float
    cutoff: float
    direction: Direction
    tumours_only: bool
    min_altered: int
    excluded: Sequence[str]
    subset: Subset
    subset_size: int
    genes: Sequence[str]


class MethodOptions(TypedDict, total=False):
    """The settings that `discover` reads."""

    metric: Metric
    threshold: float
    skip: Sequence[Stage]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How a cohort becomes a network. The defaults are the thesis's.

    Attributes
    ----------
    offset
        Added to linear expression before any ratio is taken.
    cutoff
        A gene is altered in a sample when its log2 fold change is beyond this.
    direction
        Which changes count. ``separate`` gives each gene two rows, ``GENE:up`` and ``GENE:down``.
    tumours_only
        Use the normal samples as the reference alone. There is then no cancer vertex.
    min_altered
        Drop genes altered in fewer samples than this.
    excluded
        Names of samples to leave out, of the reference too.
    subset, subset_size, genes
        Use all genes, the `subset_size` most ``variable`` or most tumour-``specific``, or the ``list`` of
        ids and symbols in `genes`.
    metric, threshold
        A pair holds when its metric is strictly above the threshold, read as the decimal it prints as.
    skip
        Stages to switch off. The build stage always runs.
    """

    offset: float = 0.1
    cutoff: float = 1.0
    direction: Direction = "either"
    tumours_only: bool = False
    min_altered: int = 1
    excluded: Sequence[str] = ()
    subset: Subset = "all"
    subset_size: int = 2000
    genes: Sequence[str] = ()
    metric: Metric = "H"
    threshold: float = 0.5
    skip: Sequence[Stage] = ()

    def __post_init__(self) -> None:
        # Equal choices must give equal, hashable values, however they were spelled.
        for name in ("excluded", "genes", "skip"):
            given = getattr(self, name)
            object.__setattr__(self, name, tuple(sorted({given} if isinstance(given, str) else set(given))))
        for name in ("offset", "cutoff", "threshold"):
            object.__setattr__(self, name, float(str(getattr(self, name))))

        _require_choice("direction", self.direction, DIRECTIONS)
        _require_choice("gene subset", self.subset, SUBSETS)
        _require_choice("metric", self.metric, METRICS)
        for stage in self.skip:
            _require_choice("stage to skip", stage, STAGES[1:])
        if not 0 <= self.threshold < 1:
            raise InputError(f"The threshold must be at least 0 and below 1, not {self.threshold:g}.")
        if not 0 < self.offset < math.inf:
            raise InputError(f"The offset must be a number above 0, not {self.offset:g}.")
        if not 0 <= self.cutoff < math.inf:
            raise InputError(f"The cut-off must be a number of 0 or more, not {self.cutoff:g}.")
        if self.min_altered < 0:
            raise InputError(f"The least number of altered samples cannot be {self.min_altered}.")
        if self.subset_size < 1:
            raise InputError(f"A gene subset needs at least 1 gene, not {self.subset_size}.")

    def replace(self, **changes: Any) -> Self:
        """Return these settings with some of them changed."""
        return replace(self, **changes)

    def for_matrix(self) -> Self:
        """Return these settings with the method's part at its defaults: the key of a 0/1 matrix."""
        return type(self)(**{name: getattr(self, name) for name in MatrixOptions.__annotations__})


def _require_choice(what: str, given: str, choices: Sequence[str]) -> None:
    if given not in choices:
        raise InputError(f"The {what} must be one of {', '.join(choices)}, not {given!r}.")


DEFAULTS = Settings()
