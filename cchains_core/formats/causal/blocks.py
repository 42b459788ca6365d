"""The syntax that BIF and Netica files share: statements ending in ``;``, and nested ``{ }`` blocks."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from cchains_core.errors import InputError

MAX_NODES = 5_000
MAX_STATEMENTS = 500_000
MAX_PROBABILITIES = 10_000_000
"""The most numbers in all the tables of a network together."""
QUOTED = r'"(?:[^"\\]|\\.)*+"?'
_COMMENT = re.compile(rf"({QUOTED})|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_STATEMENT = re.compile(rf'((?:[^"{{}};]++|{QUOTED})*+)([{{}};]|\Z)', re.DOTALL)
_WORD = re.compile(rf'{QUOTED}|[^\s()\[\]|,="]+', re.DOTALL)


@dataclass(slots=True)
class Statement:
    """The text up to a ``;`` or ``{``, and the statements in the block that follows it."""

    text: str = ""
    block: list["Statement"] = field(default_factory=list)

    @property
    def keyword(self) -> str:
        """The first word."""
        return found[0] if (found := _WORD.search(self.text)) else ""

    @property
    def rest(self) -> str:
        """The text after the first word."""
        return self.text.removeprefix(self.keyword).strip()


def parse_blocks(text: str) -> list[Statement]:
    """Return the top-level statements, without comments.

    >>> words(parse_blocks('node A { states = (on, "off"); } // two states')[0].block[0].rest)
    ('on', 'off')
    """
    if sum(map(text.count, ";{}")) > MAX_STATEMENTS:
        raise InputError(f"The network has over {MAX_STATEMENTS:,} statements; use a smaller one.")
    open_blocks = [Statement()]
    for content, ending in _STATEMENT.findall(_COMMENT.sub(r"\1", text)):
        statement = Statement(content.strip())
        if statement.text:
            open_blocks[-1].block.append(statement)
        if ending == "{":
            open_blocks.append(statement)
        elif ending == "}":
            open_blocks.pop()
            if not open_blocks:
                raise InputError("A '}' closes no block; check the braces.")
        elif not ending and (len(open_blocks) > 1 or statement.text):
            inside = " ".join((open_blocks[-1].text or statement.text)[:60].split())
            raise InputError(f"The text ends in the middle of {inside!r}; the file may be cut short.")
    return open_blocks[0].block


def words(text: str) -> tuple[str, ...]:
    """Return the entries of a list, however its brackets nest."""
    return tuple(word.strip('"') for word in _WORD.findall(text))


def node_blocks(statements: Sequence[Statement], keyword: str) -> dict[str, list[Statement]]:
    """Return the block of each node that is declared with `keyword`."""
    nodes = {}
    for statement in statements:
        if statement.keyword == keyword:
            if (name := statement.rest.strip('"')) in nodes:
                raise InputError(f"Node {name!r} is defined twice; rename or remove one.")
            nodes[name] = statement.block
    if len(nodes) > MAX_NODES:
        raise InputError(f"The network has {len(nodes):,} nodes; the limit is {MAX_NODES:,}.")
    return nodes


def table_shapes(
    parents: Mapping[str, Sequence[str]], states: Mapping[str, tuple[str, ...]]
) -> dict[str, tuple[int, ...]]:
    """Return the shape of each node's table: the number of states of each parent, then of the node.

    Tables that are too large together are refused here, before any is made.
    """
    sizes = {name: len(found) for name, found in states.items() if len(set(found)) == len(found)}
    shapes, total = {}, 0
    for node, causes in parents.items():
        for name in (*causes, node):
            if name not in states:
                raise InputError(
                    f"The table of {node!r} names {name!r}, which is not a node; add or remove it."
                )
            if not sizes.get(name):
                raise InputError(f"Node {name!r} needs a list of states, each named once.")
        shapes[node] = tuple(sizes[name] for name in (*causes, node))
        if len(causes) > 31 or (total := total + math.prod(shapes[node])) > MAX_PROBABILITIES:
            raise InputError(
                f"The tables are too large: with that of {node!r} they pass {MAX_PROBABILITIES:,} "
                "probabilities. Give the nodes fewer parents or states."
            )
    return shapes


def probabilities(node: str, text: str, shape: tuple[int, ...]) -> NDArray[np.float64]:
    """Return the listed numbers in that shape, the last axis varying fastest."""
    try:
        values = np.fromiter((float(word[0]) for word in _WORD.finditer(text)), np.float64)
    except ValueError as error:
        raise InputError(f"The probabilities of {node!r} must be numbers: {error}.") from error
    if values.size != math.prod(shape):
        raise InputError(
            f"Node {node!r} lists {values.size} probabilities where it needs {math.prod(shape)}."
        )
    return values.reshape(shape)
