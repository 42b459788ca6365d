"""The syntax that BIF and Netica files share: statements ending in ``;``, and nested ``{ }`` blocks."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from cchains_core.errors import InputError

MAX_PROBABILITIES = 10_000_000
_TOKEN = re.compile(
    r"""//[^\r\n]* | /\*.*?(?:\*/|\Z)
      | ("(?:[^"\\]|\\.)*+"? | [{}()\[\];|] | (?:[<>]=|[^\s{}()\[\];|,="/]|/(?![/*]))+)""",
    re.VERBOSE | re.DOTALL,
)


@dataclass
class Statement:
    """The words up to a ``;`` or ``{``, without commas and equals signs, and the statements in its block."""

    words: list[str] = field(default_factory=list)
    block: list["Statement"] = field(default_factory=list)


def parse_blocks(text: str) -> list[Statement]:
    """Return the top-level statements, without comments.

    >>> parse_blocks('node A { states = (on, "off"); } // two states')[0].block[0].words
    ['states', '(', 'on', 'off', ')']
    """
    open_blocks = [Statement()]
    current = Statement()
    for token in filter(None, _TOKEN.findall(text)):
        if token not in ("{", "}", ";"):
            current.words.append(token.strip('"'))
            continue
        if current.words:
            open_blocks[-1].block.append(current)
        if token == "{":
            open_blocks.append(current)
        elif token == "}":
            open_blocks.pop()
            if not open_blocks:
                raise InputError("A '}' closes no block; check the braces.")
        current = Statement()
    if len(open_blocks) > 1 or current.words:
        inside = " ".join((open_blocks[-1].words or current.words)[:3])
        raise InputError(f"The text ends in the middle of {inside!r}; the file may be cut short.")
    return open_blocks[0].block


def items(words: Iterable[str]) -> tuple[str, ...]:
    """Return the entries of a list, however its brackets nest."""
    return tuple(word for word in words if word not in ("(", ")", "[", "]", "|"))


def table_shape(node: str, parents: Sequence[str], states: dict[str, tuple[str, ...]]) -> tuple[int, ...]:
    """Return the number of states of each parent, then of the node."""
    for name in (*parents, node):
        if name not in states:
            raise InputError(f"The table of {node!r} names {name!r}, which is not a node; add or remove it.")
        if not states[name] or len(set(states[name])) < len(states[name]):
            raise InputError(f"Node {name!r} needs a list of states, each named once.")
    shape = tuple(len(states[name]) for name in (*parents, node))
    if math.prod(shape) > MAX_PROBABILITIES or len(shape) > 32:
        raise InputError(f"The table of {node!r} is too large; give the node fewer parents or states.")
    return shape


def probabilities(node: str, words: Iterable[str], shape: tuple[int, ...]) -> NDArray[np.float64]:
    """Return the listed numbers in that shape, the last axis varying fastest."""
    try:
        values = np.array(items(words), dtype=np.float64)
    except ValueError as error:
        raise InputError(f"The probabilities of {node!r} must be numbers: {error}.") from error
    if values.size != math.prod(shape):
        raise InputError(
            f"Node {node!r} lists {values.size} probabilities where it needs {math.prod(shape)}."
        )
    return values.reshape(shape)
