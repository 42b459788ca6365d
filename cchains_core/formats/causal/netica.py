"""Netica's ``.dne`` text format, the input of the thesis's program."""

from cchains_core.constraint.model import CausalModel
from cchains_core.errors import InputError
from cchains_core.formats.causal.blocks import Statement, items, probabilities, table_shape

MAX_NUMBERED_STATES = 1_000


def netica_model(network: Statement) -> CausalModel:
    """Read a ``bnet`` block. Nodes without ``probs`` give a structure that cannot be sampled."""
    nodes: dict[str, dict[str, tuple[str, ...]]] = {}
    for statement in network.block:
        match statement.words:
            case ["node", name]:
                if name in nodes:
                    raise InputError(f"Node {name!r} is defined twice; rename or remove one.")
                nodes[name] = {entry.words[0]: items(entry.words[1:]) for entry in statement.block}
    for name, keys in nodes.items():
        if keys.get("kind") != ("NATURE",) or keys.get("discrete") != ("TRUE",):
            raise InputError(
                f"Node {name!r} must have kind = NATURE and discrete = TRUE; change or remove it."
            )
    parents = {name: keys.get("parents", ()) for name, keys in nodes.items()}
    states = {name: _states(keys) for name, keys in nodes.items()}
    tables = {
        name: probabilities(name, keys["probs"], table_shape(name, parents[name], states))
        for name, keys in nodes.items()
        if "probs" in keys
    }
    return CausalModel(parents, states, tables)


def _states(keys: dict[str, tuple[str, ...]]) -> tuple[str, ...]:
    """Netica lets states go unnamed, and then gives only their numeric levels or their number."""
    count = "".join(keys.get("numstates", ()))
    numbered = range(min(int(count[:9]), MAX_NUMBERED_STATES) if count.isdecimal() else 0)
    return keys.get("states") or keys.get("levels") or tuple(map(str, numbered))
