"""A drawing or a chart as a file."""

import io
import threading
from pathlib import Path

import matplotlib as mpl
import plotly.graph_objects as go
from matplotlib.font_manager import get_font_names

from cchains_core.errors import InputError
from cchains_core.figures.graphs.drawing import Drawing, to_svg
from cchains_core.figures.graphs.scene import LIGHT
from cchains_core.figures.printing.charts import paint_chart
from cchains_core.figures.printing.graphs import paint_drawing
from cchains_core.settings import require_choice

_FORMS = "png", "pdf", "svg"
_ARIALS = "Arial", "Liberation Sans", "Helvetica"
_DPI, _MOST_PIXELS = 216, 8000
_STYLE = {
    "font.size": 13,
    "font.sans-serif": [*_ARIALS, "DejaVu Sans"],  # for whoever opens an SVG file
    "text.parse_math": False,
    "text.color": LIGHT["ink"],
    "axes.axisbelow": True,
    "axes.edgecolor": "#c5cbd6",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "grid.color": "#e6e9ef",
    "pdf.fonttype": 42,  # journals ask for text that can be edited
    "svg.fonttype": "none",
    "svg.hashsalt": "cchains",
}
_ONE_AT_A_TIME = threading.Lock()  # matplotlib's style is global


def picture_bytes(picture: Drawing | go.Figure, form: str) -> bytes:
    """Return a drawing or a chart as the content of a ``png``, ``pdf`` or ``svg`` file."""
    require_choice("picture's format", form, _FORMS)
    if not isinstance(picture, Drawing | go.Figure):
        raise InputError(f"A picture is a drawing or a plotly chart, not a {type(picture).__name__}.")
    if isinstance(picture, Drawing) and form == "svg":
        return to_svg(picture).encode()
    fonts, file = [name for name in _ARIALS if name in get_font_names()], io.BytesIO()
    with _ONE_AT_A_TIME, mpl.rc_context(_STYLE | {"font.family": [*fonts, "sans-serif", "DejaVu Sans"]}):
        if isinstance(picture, Drawing):
            figure = paint_drawing(picture, text_scale=1 if fonts else 0.87)
        else:
            figure = paint_chart(picture)
        undated = {"pdf": {"CreationDate": None}, "svg": dict.fromkeys(["Date", "Creator", "Type", "Format"])}
        dpi = min(_DPI, _MOST_PIXELS / max(figure.get_size_inches()))
        figure.savefig(file, format=form, dpi=dpi, metadata=undated.get(form))
    return file.getvalue()


def write_picture(picture: Drawing | go.Figure, path: str | Path) -> None:
    """Save a drawing or a chart for a paper or a slide, with no browser and no connection.

    The name's ending chooses PNG, PDF or SVG. Text stays text in the last two.

    Returns
    -------
    None

    Examples
    --------
    >>> folder = getfixture("tmp_path")
    >>> write_picture(go.Figure(go.Bar(x=["ERG", "SPOP"], y=[215, 57])), folder / "counts.pdf")
    >>> (folder / "counts.pdf").read_bytes()[:4]
    b'%PDF'
    """
    Path(path).write_bytes(picture_bytes(picture, Path(path).suffix.lower().removeprefix(".")))
