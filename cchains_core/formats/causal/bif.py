"""The Bayesian Interchange Format, as the bnlearn repository and pgmpy write it."""

import numpy as np
from numpy.typing import NDArray

from cchains_core.constraint.model import CausalModel
from cchains_core.errors import InputError
from cchains_core.formats.causal.blocks import Statement, items, probabilities, table_shape


def bif_model(statements: list[Statement]) -> CausalModel:
    """Read the ``variable`` and ``probability`` blocks."""
    states: dict[str, tuple[str, ...]] = {}
    for statement in statements:
        if statement.words[0] == "variable":
            name = " ".join(statement.words[1:])
            if name in states:
                raise InputError(f"Node {name!r} is defined twice; rename or remove one.")
            kinds = [entry for entry in statement.block if entry.words[:2] == ["type", "discrete"]]
            if not kinds or not kinds[0].block:
                raise InputError(f"Node {name!r} needs a line 'type discrete' with a list of its states.")
            states[name] = tuple(kinds[0].block[0].words)

    parents, tables = {}, {}
    for statement in statements:
        if statement.words[0] == "probability":
            name, *causes = items(statement.words[1:]) or [""]
            if name in tables:
                raise InputError(f"Node {name!r} has two probability blocks; remove one.")
            parents[name] = tuple(causes)
            tables[name] = _table(name, causes, states, statement.block)
    if lacking := states.keys() - tables.keys():
        raise InputError(f"Node {min(lacking)!r} has no probability block, which names its parents; add one.")
    return CausalModel({name: parents[name] for name in states}, states, tables)


def _table(
    node: str, parents: list[str], states: dict[str, tuple[str, ...]], entries: list[Statement]
) -> NDArray[np.float64]:
    shape = table_shape(node, parents, states)
    table = np.full(shape, np.nan)
    for entry in sorted(entries, key=lambda entry: entry.words[0] != "default"):
        match entry.words:
            case ["default", *numbers]:
                table[...] = probabilities(node, numbers, shape[-1:])
            case ["table", *numbers]:  # here the node's own state varies slowest
                table[...] = np.moveaxis(probabilities(node, numbers, (shape[-1], *shape[:-1])), 0, -1)
            case ["(", *rest] if ")" in rest:
                context, numbers = rest[: rest.index(")")], rest[rest.index(")") :]
                try:
                    row = tuple(
                        states[name].index(state) for name, state in zip(parents, context, strict=True)
                    )
                except ValueError as error:
                    raise InputError(
                        f"The row ({', '.join(context)}) of node {node!r} must name one state of each parent."
                    ) from error
                table[row] = probabilities(node, numbers, shape[-1:])
    if np.isnan(table).any():
        raise InputError(f"Node {node!r} lacks probabilities for some states of its parents; add those rows.")
    return table
