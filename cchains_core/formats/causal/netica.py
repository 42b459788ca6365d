"""Netica's ``.dne`` text format, the input of the thesis's program."""

import math

import numpy as np
from numpy.typing import NDArray

from cchains_core.constraint.model import CausalModel
from cchains_core.errors import InputError
from cchains_core.formats.causal.blocks import Statement, node_blocks, probabilities, table_shapes, words

_NUMBERED_STATES = tuple(map(str, range(1_000)))
_CONSTANT_KINDS = (("CONSTANT",), ("ASSUME",))
"""The kinds of titles, notes and the constants of equations, which are not variables."""


def netica_model(network: Statement) -> CausalModel:
    """Read a ``bnet`` block. Nodes without a table give a structure that cannot be sampled."""
    nodes = {}
    for name, block in node_blocks(network.block, "node").items():
        keys = {entry.keyword: entry.rest for entry in block}
        kind, discrete = (words(keys.get(key, "")) for key in ("kind", "discrete"))
        if kind in _CONSTANT_KINDS:
            continue
        if kind != ("NATURE",) or discrete != ("TRUE",):
            raise InputError(
                f"Node {name!r} must have kind = NATURE and discrete = TRUE; change or remove it."
            )
        nodes[name] = keys
    parents = {name: words(keys.get("parents", "")) for name, keys in nodes.items()}
    states = {name: _states(keys) for name, keys in nodes.items()}
    tabled = {name: parents[name] for name, keys in nodes.items() if {"probs", "functable"} & keys.keys()}
    tables = {
        name: probabilities(name, nodes[name]["probs"], shape)
        if "probs" in nodes[name]
        else _function_table(name, nodes[name], shape)
        for name, shape in table_shapes(tabled, states).items()
    }
    return CausalModel(parents, states, tables)


def _states(keys: dict[str, str]) -> tuple[str, ...]:
    """Netica lets states go unnamed, and then gives only their titles, numeric levels or number."""
    names, titles, levels, count = (
        words(keys.get(key, "")) for key in ("states", "statetitles", "levels", "numstates")
    )
    for labels in (titles, levels):
        if not names and all(labels) and len(set(labels)) == len(labels):
            names = labels
    stated = int(count[0][:9]) if count and count[0].isdecimal() else 0
    return names or _NUMBERED_STATES[: stated or len(titles or levels)]


def _function_table(node: str, keys: dict[str, str], shape: tuple[int, ...]) -> NDArray[np.float64]:
    """Read a determined node. An entry is a state's name, its level, or ``#`` and its place."""
    spellings = words(keys.get("levels", "")), [f"#{place}" for place in range(shape[-1])], _states(keys)
    places = {word: place for spelling in spellings for place, word in enumerate(spelling[: shape[-1]])}
    entries = words(keys["functable"])
    if len(entries) != math.prod(shape[:-1]) or not places.keys() >= set(entries):
        raise InputError(
            f"The functable of {node!r} must give one of its states for each row of its parents."
        )
    chosen = np.reshape([places[entry] for entry in entries], (*shape[:-1], 1))
    return (chosen == np.arange(shape[-1])).astype(np.float64)
