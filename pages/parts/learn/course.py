"""The lessons, in the order of the class."""

from collections.abc import Callable
from functools import cache

from pages.parts.learn import building, limits, pruning
from pages.parts.learn.lesson import Lesson

_MAKERS: dict[str, Callable[[], Lesson]] = {
    "Errors and the Loevinger coefficient": building.errors,
    "Why the rarer event is the cause": building.direction,
    "A spurious arc": pruning.spurious,
    "A redundant arc": pruning.redundant,
    "A chain that is not transitive": pruning.not_transitive,
    "Equal frequencies and robustness": pruning.robustness,
    "Why the order of removal matters": pruning.order,
    "From expression to a cancer network": building.expression,
    "What it cannot tell: chance arcs": limits.chance,
    "The test of sureness": limits.sureness,
    "What it cannot tell: hidden causes": limits.hidden_cause,
    "What it cannot tell: the cohort's share of tumours": limits.tumour_share,
    "What it cannot tell: mechanism": limits.mechanism,
}
LESSONS = {title: cache(make) for title, make in _MAKERS.items()}
