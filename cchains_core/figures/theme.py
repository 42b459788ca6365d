"""The colours and the layout that every figure shares.

The colours are mid-tones from, or close to, the Okabe-Ito palette, so that colour-blind readers can tell them
apart and one set serves light and dark backgrounds.
"""

import html
from typing import TYPE_CHECKING

from cchains_core.settings import Stage

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

STAGE_COLOURS: dict[Stage, str] = {
    "build": "#56B4E9",
    "spurious": "#E69F00",
    "redundant": "#CC79A7",
    "robustness": "#009E73",
}
STAGE_NAMES: dict[Stage, str] = {
    "build": "Build",
    "spurious": "Spurious",
    "redundant": "Redundant",
    "robustness": "Robustness",
}
CANCER = TUMOUR = "#D55E00"
NORMAL = ACCENT = "#2B7BBA"
UP, DOWN = "#F28E8E", "#5B9BD5"  # any redder passes for cancer; any pinker, for grey to a red-blind reader
MUTATED, EXCLUSION = "#3DAE8B", "#9A6FD0"
CHANCE = NEUTRAL = "#8A919C"
GROUP_COLOURS: dict[str, str] = {"normal": NORMAL, "tumour": TUMOUR, "": NEUTRAL}
SERIES = (ACCENT, "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", NEUTRAL)
"""For series that stand for no stage or group."""


def faded(colour: str, opacity: float) -> str:
    """Return a see-through form of a ``#rrggbb`` colour.

    >>> faded("#FF8000", 0.2)
    'rgba(255,128,0,0.2)'
    """
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def escape(text: str) -> str:
    """Return text that plotly shows as it is, with no tag or formula taken from it.

    >>> escape("<b>$x$</b>")
    '&lt;b&gt;&#36;x&#36;&lt;/b&gt;'
    """
    return html.escape(text, quote=False).replace("$", "&#36;")


def styled(figure: "Figure", *, height: int = 340, x: str | None = None, y: str | None = None) -> "Figure":
    """Give a figure the common layout and its axis titles. Text colours are left to the page."""
    figure.update_layout(
        height=height,
        margin={"l": 8, "r": 8, "t": 32, "b": 8},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        colorway=SERIES,
        modebar={"bgcolor": "rgba(0,0,0,0)", "color": NEUTRAL, "activecolor": ACCENT},
        legend={"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
    )
    for update, title in ((figure.update_xaxes, x), (figure.update_yaxes, y)):
        update(automargin=True, **({"title_text": title} if title else {}))
    return figure
