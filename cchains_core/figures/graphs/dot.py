"""What Graphviz works out: columns, places, and curves round boxes. It sees numbers, never users' text."""

import json
import threading
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import pygraphviz

Link = tuple[int, int]
Size = tuple[float, float]

_INCH = 72
_ONE_AT_A_TIME = threading.Lock()  # Graphviz keeps global state


def columns(count: int, arcs: Iterable[Link]) -> list[int]:
    """Return a column for each node, so that arcs are short and point right unless they close a cycle.

    >>> columns(4, [(0, 1), (1, 2), (3, 2)])
    [0, 1, 2, 1]
    """
    return [int(node["rank"]) for node in _run("dot", "phase=1", [(1, 1)] * count, arcs)["objects"]]


def places(sizes: Sequence[Size], arcs: Iterable[Link], ranks: Sequence[int]) -> list[complex]:
    """Return the centres of boxes in the rows `ranks`, so that arcs from one row to the next seldom cross."""
    rows: dict[int, list[str]] = {}
    for node, rank in enumerate(ranks):
        rows.setdefault(rank, []).append(str(node))
    effort = min(2, (600 / len(sizes)) ** 2)  # the server waits while Graphviz runs
    settings = f"splines=none nodesep=0.02 ranksep=0.02 nslimit={effort:.3f} mclimit={effort:.3f}"
    same = " ".join(f"{{rank=same {' '.join(row)}}}" for row in rows.values())
    return [_point(node["pos"]) for node in _run("dot", settings, sizes, arcs, after=same)["objects"]]


def curves(centres: Sequence[complex], sizes: Sequence[Size], links: Sequence[Link]) -> list[list[complex]]:
    """Return a chain of Bézier curves for each link between fixed boxes, going round those in its way."""
    pins = " ".join(f'{node} [pos="{at.real:.1f},{-at.imag:.1f}"]' for node, at in enumerate(centres))
    settings = 'splines=true notranslate=true esep="+2" nodesep=0.3'
    edges = sorted(
        _run("nop", settings, sizes, links, after=pins).get("edges", []), key=lambda e: int(e["id"])
    )
    return [[_point(point) for point in edge["pos"].split()] for edge in edges]


def _run(program: str, settings: str, sizes: Sequence[Size], links: Iterable[Link], after: str = "") -> Any:
    lines = [
        f'graph [{settings}] node [shape=box fixedsize=true label=""] edge [dir=none]',
        *(f"{node} [width={w / _INCH:.3f} height={h / _INCH:.3f}]" for node, (w, h) in enumerate(sizes)),
        *(f"{tail} -> {head} [id={number}]" for number, (tail, head) in enumerate(links)),
        after,
    ]
    return _laid_out(program, "digraph {" + "\n".join(lines) + "}")


@lru_cache(maxsize=64)
def _laid_out(program: str, source: str) -> Any:
    with _ONE_AT_A_TIME:
        graph = pygraphviz.AGraph(string=source)
        found = json.loads(graph.draw(format="json0", prog=program))
        graph.close()
    found["objects"] = [item for item in found.get("objects", []) if item["name"].isdigit()]
    return found


def _point(text: str) -> complex:
    x, y = map(float, text.split(","))
    return complex(x, -y)
