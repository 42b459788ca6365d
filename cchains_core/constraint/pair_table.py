"""The four tests that tell apart every way in which two variables can be linked (Fell 2006, Table 1)."""

from cchains_core.constraint.model import CausalModel
from cchains_core.constraint.sampling import with_binary_tables
from cchains_core.constraint.source import IndependenceSource

PAIR_MODELS = {
    "a": "",
    "b": "A->B",
    "c": "A->B L->B",
    "d": "A->L L->B",
    "e": "B->A",
    "f": "B->A L->A",
    "g": "B->L L->A",
    "h": "L->A L->B",
    "i": "L->A L->B A->B",
    "j": "L->A L->B B->A",
}
"""The table's models, in which L is hidden."""
PAIR_TESTS = ("I_A, B", "I_A, B given A", "I_B, A", "I_B, A given B")


def pair_model(letter: str) -> CausalModel:
    """Return one of the table's models, ready to sample."""
    model = CausalModel.from_edges(PAIR_MODELS[letter], "AB")
    return with_binary_tables(model.hide(model.parents.keys() - {"A", "B"}))


def pair_tests(source: IndependenceSource) -> dict[str, float]:
    """Return the p-value of each of the four tests on a source with two variables.

    >>> from cchains_core.constraint.oracle import Oracle
    >>> pair_tests(Oracle(pair_model("h")))
    {'I_A, B': 1.0, 'I_A, B given A': 0.0, 'I_B, A': 1.0, 'I_B, A given B': 0.0}
    """
    p_values = [source.response_p_value(1 << x, 1 - x, given) for x in (0, 1) for given in (0, 1 << x)]
    return dict(zip(PAIR_TESTS, p_values, strict=True))
