"""The Bayesian Interchange Format, as the bnlearn repository and pgmpy write it."""

import re

import numpy as np
from numpy.typing import NDArray

from cchains_core.constraint.model import CausalModel
from cchains_core.errors import InputError
from cchains_core.formats.causal.blocks import (
    QUOTED,
    Statement,
    node_blocks,
    probabilities,
    table_shapes,
    words,
)

_UP_TO_COMMA = re.compile(rf"(?:{QUOTED}|[\[(][^\[\]()]*+[\])]|[^,])++")
_UP_TO_BLANK = re.compile(rf"{QUOTED}|[^\s,]+")


def bif_model(statements: list[Statement]) -> CausalModel:
    """Read the ``variable`` and ``probability`` blocks."""
    states = {}
    for name, block in node_blocks(statements, "variable").items():
        kinds = [entry for entry in block if words(entry.text)[:2] == ("type", "discrete")]
        if not kinds or not kinds[0].block:
            raise InputError(f"Node {name!r} needs a line 'type discrete' with a list of its states.")
        states[name] = _state_names(kinds[0].block[0].text, several=words(kinds[0].text)[2:] != ("1",))

    parents, entries = {}, {}
    for statement in statements:
        if statement.keyword == "probability":
            names = [name.strip() for name in re.split("[|,]", statement.rest[1:-1]) if name.strip()]
            name, *causes = (names if set(names) <= states.keys() else words(statement.rest)) or [""]
            if name in parents:
                raise InputError(f"Node {name!r} has two probability blocks; remove one.")
            parents[name], entries[name] = tuple(causes), statement.block
    shapes = table_shapes(parents, states)
    if lacking := states.keys() - parents.keys():
        raise InputError(f"Node {min(lacking)!r} has no probability block, which names its parents; add one.")
    numbers = {name: {state: place for place, state in enumerate(states[name])} for name in states}
    tables = {
        name: _table(name, shapes[name], [numbers[parent] for parent in parents[name]], entries[name])
        for name in states
    }
    return CausalModel({name: parents[name] for name in states}, states, tables)


def _state_names(text: str, *, several: bool) -> tuple[str, ...]:
    """Split a list of states at its commas or, as old files need, at its blanks.

    >>> _state_names("very low, [0, 1.5], (1.5,3]", several=True), _state_names('"a b" c', several=True)
    (('very low', '[0, 1.5]', '(1.5,3]'), ('a b', 'c'))
    """
    names = _UP_TO_COMMA.findall(text)
    if several and len(names) == 1:
        names = _UP_TO_BLANK.findall(text)
    return tuple(" ".join(name.split()).strip('"') for name in names)


def _table(
    node: str, shape: tuple[int, ...], parent_states: list[dict[str, int]], entries: list[Statement]
) -> NDArray[np.float64]:
    table = np.full(shape, np.nan)
    whole = {entry.keyword: entry.rest for entry in entries if not entry.text.startswith("(")}
    if "table" in whole:  # here the node's own state varies slowest
        table[...] = np.moveaxis(probabilities(node, whole["table"], (shape[-1], *shape[:-1])), 0, -1)
    elif "default" in whole:
        table[...] = probabilities(node, whole["default"], shape[-1:])
    for entry in entries:
        if entry.text.startswith("("):
            context, _, numbers = entry.text[1:].rpartition(")")
            names = _state_names(context, several=len(parent_states) > 1)
            try:
                row = tuple(places[name] for places, name in zip(parent_states, names, strict=True))
            except (KeyError, ValueError) as error:
                raise InputError(
                    f"The row ({', '.join(names)}) of node {node!r} must name one state of each parent."
                ) from error
            table[row] = probabilities(node, numbers, shape[-1:])
    if np.isnan(table).any():
        raise InputError(f"Node {node!r} lacks probabilities for some states of its parents; add those rows.")
    return table
