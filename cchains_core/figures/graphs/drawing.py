"""A picture of a small graph, as a plain value. `drawing_files` and the dashboard lay it out and paint it.

All text is shown as it is, never as markup. Colours are ``#rrggbb``, and should read on light and on dark.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from cchains_core.figures.theme import NEUTRAL

Mark = Literal["arrow", "circle", "tail", "none"]
"""What an edge has at one end. A ``tail`` and ``none`` are both a bare line."""

Attributes = Mapping[str, str | int | float | bool]

GREY = NEUTRAL


@dataclass(frozen=True)
class Node:
    """A labelled box.

    Attributes
    ----------
    id, label
        A distinct name, and what to show if not that.
    size
        Scales the box and its text.
    layer, position
        The layout is automatic, unless every node has a `layer`, its column from the left, or every node
        has a `position` in grid steps to the right and down. Positions give straight edges.
    shift
        The pixels by which to move it from there, to the right and down.
    note, bars
        A small figure beside the label, and the stretches of a bar under it as (share of the width, colour).
    solid, dashed, highlight
        Fill the box with its colour, dash its outline, or make it glow in its own colour or the one given.
    data
        Attributes for GraphML.
    """

    id: str
    label: str = ""
    colour: str = GREY
    size: float = 1.0
    layer: int | None = None
    position: tuple[float, float] | None = None
    tooltip: str = ""
    note: str = ""
    bars: Sequence[tuple[float, str]] = ()
    solid: bool = False
    dashed: bool = False
    highlight: bool | str = False
    shift: tuple[float, float] = (0, 0)
    data: Attributes = field(default_factory=dict)


@dataclass(frozen=True)
class Edge:
    """A line between two nodes, by id. A `hidden` edge shapes the layout, and is not drawn."""

    source: str
    target: str
    colour: str = GREY
    dashes: bool = False
    width: float = 1.5
    highlight: bool = False
    source_mark: Mark = "tail"
    target_mark: Mark = "arrow"
    label: str = ""
    tooltip: str = ""
    hidden: bool = False
    data: Attributes = field(default_factory=dict)


@dataclass(frozen=True)
class Key:
    """One entry of a legend. Marks and width suit a ``line`` or ``dashes``; ``words`` have no sample."""

    text: str
    colour: str = GREY
    kind: Literal["line", "dashes", "box", "solid", "bar", "words"] = "line"
    source_mark: Mark = "tail"
    target_mark: Mark = "arrow"
    width: float = 1.8


@dataclass(frozen=True)
class Drawing:
    """Nodes, edges and what they mean. The title and caption go into files; a page words its own."""

    nodes: Sequence[Node]
    edges: Sequence[Edge] = ()
    legend: Sequence[Key] = ()
    title: str = ""
    caption: str = ""

    def _repr_svg_(self) -> str:
        from cchains_core.figures.graphs.files import to_svg

        return to_svg(self)
