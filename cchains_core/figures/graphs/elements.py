"""The parts of a drawing: nodes, edges and legend entries.

All text is shown as it is, never as markup. Colours are ``#rrggbb``, and should read on light and on dark.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from cchains_core.figures.theme import NEUTRAL

Mark = Literal["arrow", "hollow", "bar", "circle", "tail", "none"]
"""What an edge has at one end. ``hollow`` is an empty arrowhead; ``tail`` and ``none`` are a bare line."""

ARROWS: tuple[Mark, ...] = "arrow", "hollow"

Attributes = Mapping[str, str | int | float | bool]


@dataclass(frozen=True)
class Node:
    """A labelled box.

    Attributes
    ----------
    id, label
        A distinct name, and what to show if not that.
    size
        Scales the box and its text.
    shape
        A ``card`` has its note under its label, as has any `solid` box. A ``dot`` has no text.
    position
        Its centre, in pixels to the right and down. The layout is automatic unless every node has one.
    shift
        The pixels by which the user has dragged it.
    note, bars
        A small figure beside the label, and the stretches of a bar under it as (share of the width, colour).
    solid, dashed, highlight
        Fill the box with its colour, dash its outline, or make it glow in its own colour or the one given.
    data
        Attributes for GraphML.
    """

    id: str
    label: str = ""
    colour: str = NEUTRAL
    size: float = 1.0
    shape: Literal["box", "card", "dot"] = "box"
    position: tuple[float, float] | None = None
    tooltip: str = ""
    note: str = ""
    bars: Sequence[tuple[float, str]] = ()
    solid: bool = False
    dashed: bool = False
    highlight: bool | str = False
    shift: tuple[float, float] = (0, 0)
    data: Attributes = field(default_factory=dict)

    @property
    def two_lines(self) -> bool:
        """Whether the note goes under the label."""
        return bool(self.note) and (self.solid or self.shape == "card")


@dataclass(frozen=True)
class Edge:
    """A line between two nodes, by id."""

    source: str
    target: str
    colour: str = NEUTRAL
    dashes: bool = False
    width: float = 1.5
    highlight: bool = False
    source_mark: Mark = "tail"
    target_mark: Mark = "arrow"
    label: str = ""
    tooltip: str = ""
    data: Attributes = field(default_factory=dict)

    @property
    def id(self) -> str:
        """A name that recolouring does not change."""
        return repr((self.source, self.target, self.source_mark, self.target_mark))


@dataclass(frozen=True)
class Key:
    """One entry of a legend. Marks and width suit a ``line`` or ``dashes``; ``words`` have no sample."""

    text: str
    colour: str = NEUTRAL
    kind: Literal["line", "dashes", "box", "solid", "dot", "bar", "words"] = "line"
    source_mark: Mark = "tail"
    target_mark: Mark = "arrow"
    width: float = 1.8
