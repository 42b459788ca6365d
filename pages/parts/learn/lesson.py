"""What a lesson is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from plotly.graph_objects import Figure

from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.method.explanation import explain
from cchains_core.method.metrics import PairTable
from cchains_core.method.network import Network
from cchains_core.settings import Stage


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """An idea, a question about a small case, and one thing to change in it. The texts are Markdown.

    Attributes
    ----------
    case, knob, values, start
        The case at each value of the knob, the knob's label and values, and the value that is asked about.
    given
        Another value, whose result the student sees before predicting. Without it they see only the data.
    right
        The place of the right answer among `choices`.
    pair, stage
        The genes, and the stage, whose evidence is shown.
    picture, drawing, remark
        What to show for a value in place of the matrix, the final graph and the pair's evidence.
    wide
        Whether the graph needs the whole width of the page.
    """

    idea: str
    formula: str
    question: str
    choices: Sequence[str]
    right: int
    answer: str
    case: Callable[[Any], Network]
    knob: str
    values: Sequence[Any]
    start: Any
    hint: str
    given: Any = None
    pair: tuple[str, str] = ("A", "B")
    stage: Stage = "build"
    picture: Callable[[Any], Figure] | None = None
    drawing: Callable[[Any], Drawing] | None = None
    remark: Callable[[Any], str] | None = None
    wide: bool = False


def table_of(network: Network, cause: str = "A", effect: str = "B") -> PairTable:
    """Return the 2x2 table of two genes that are known to differ."""
    table = explain(network, cause, effect).table
    assert table
    return table
