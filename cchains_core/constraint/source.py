"""The one interface through which every search asks whether two things are independent."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from cchains_core.constraint.model import CausalModel, require_variables
from cchains_core.constraint.sets import Pair, members, set_of
from cchains_core.errors import InputError
from cchains_core.parallel import Progress, silent

ALPHA = 0.01
MAX_VARIABLES = 500

Pools = Mapping[Pair, Sequence[int]]
"""For each pair, the sets of variables from which a separating set may be drawn."""


class SearchTooLarge(InputError):
    """A search needs more tests than its budget allows."""


@dataclass
class SearchBudget:
    """The tests that one search has asked for, and how many of them the data could not answer."""

    limit: int
    progress: Progress = silent
    tests: int = 0
    unanswered: int = 0

    def spend(self, tests: int, depth: int) -> None:
        """Count tests of some depth before they are run, and refuse a search that would not finish."""
        self.tests += tests
        if self.tests > self.limit:
            raise SearchTooLarge(
                f"The search is too large to finish: it needs over {self.limit:,} independence tests. "
                f"Use fewer variables, or limit the depth (variables held fixed in a test) to {depth - 1}."
            )


class IndependenceSource(ABC):
    """Answers about independence, from a known network or from samples.

    Variables are numbered in name order, so the order in which they were given changes nothing.

    Attributes
    ----------
    names
        The observed variables.
    alpha
        A p-value above this means independent.
    intervenable
        The set of variables for which `response_p_value` has an answer.
    model
        The true network, if it is known.
    performed
        The set of targets of each experiment whose rows are already there.
    test_limit
        How many tests one search may ask for.
    precedence
        The variables in the order that breaks a tie between experiments: a network's own, or name order.
    notes
        What the user should know about how the data was read.
    """

    intervenable: int
    model: CausalModel | None = None
    performed: tuple[int, ...] = ()
    test_limit: int
    notes: tuple[str, ...] = ()

    def __init__(self, names: Iterable[str], alpha: float = ALPHA) -> None:
        self.names = tuple(sorted(names))
        self.precedence = list(range(len(self.names)))
        self.alpha = alpha
        if not 2 <= len(self.names) <= MAX_VARIABLES:
            raise InputError(f"The search takes 2 to {MAX_VARIABLES} variables, not {len(self.names):,}.")
        if not 0 < alpha < 1:
            raise InputError(f"The significance level must be above 0 and below 1, not {alpha:g}.")

    @abstractmethod
    def separators(self, pools: Pools, sizes: range, budget: SearchBudget, tried: Pools) -> dict[Pair, int]:
        """Return a set that makes each pair independent, for the pairs that have one.

        Each set lies within one of the pair's `pools`, and is no larger than the last of `sizes`. Smaller
        sets than the first of `sizes`, and sets within a pool of `tried`, are known to fail.
        """

    @abstractmethod
    def response_p_value(self, pushed: int, y: int, given: int = 0, clamped: int = 0) -> float:
        """Return the p-value for "the experiment on `pushed` tells nothing of `y`, once `given` is known".

        The intervention is soft: its targets keep their own causes. The set `clamped` is cut from its causes
        and held fixed meanwhile. The answer is NaN if the data cannot tell.
        """

    def moved_targets(self, pushed: int, clamped: int = 0) -> int:
        """Return the targets that their experiment measurably moved."""
        return pushed

    def would_show(self, pushed: int, moved: int, still: int) -> bool:
        """Return whether the experiment was strong enough to move `still`, were `moved` its cause."""
        return True

    def clampable(self, x: int, y: int, wanted: int) -> int | None:
        """Return the set nearest to `wanted` that can be clamped while `x` is pushed and `y` measured."""
        return wanted

    def restricted(self, allowed: int) -> Self:
        """Return this source without the rows of experiments on variables outside `allowed`."""
        return self

    def numbered(self, names: Iterable[str], purpose: str) -> list[int]:
        """Return the number of each named variable."""
        names = [names] if isinstance(names, str) else list(names)
        require_variables(names, self.names, purpose)
        return [self.names.index(name) for name in names]

    def set_named(self, names: Iterable[str], purpose: str) -> int:
        """Return the set of the named variables."""
        return set_of(set(self.numbered(names, purpose)))

    def named(self, variables: int) -> tuple[str, ...]:
        """Return the names in a set."""
        return tuple(self.names[variable] for variable in members(variables))
