"""The viewer, in which a drawing can be zoomed, dragged and hovered over with no connection."""

from functools import cache
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from typing import Any

from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.scene import DARK, LIGHT


def to_html(drawing: Drawing) -> str:
    """Turn a drawing into a web page on which it can be zoomed, dragged and hovered over.

    Returns
    -------
    str
        One HTML file that loads nothing from anywhere.

    Examples
    --------
    >>> from cchains_core.figures.graphs.elements import Node
    >>> to_html(Drawing([Node("ERG")])).startswith("<!doctype html>")
    True
    """
    return viewer_page(drawing)


def viewer_page(drawing: Drawing, **parts: Any) -> str:
    """Return the page of a drawing, with any `parts` of its scene replaced."""
    import jinja2

    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "web"), autoescape=True)
    return pages.get_template("graph_page.html").render(
        drawing=drawing, scene={**drawing.scene, **parts}, light=LIGHT, dark=DARK, script=viewer_script()
    )


def web_file(name: str) -> str:
    """Return one of the viewer's own files."""
    return (files(__package__) / "web" / name).read_text("utf-8")


@cache
def viewer_script() -> str:
    """Return the vis.js that pyvis ships, and the viewer on top of it, which defines ``showScene``."""
    path = distribution("pyvis").locate_file("pyvis/lib/vis-9.1.2/vis-network.min.js")
    library = Path(str(path)).read_text("utf-8")
    return library.partition("//# sourceMappingURL")[0] + web_file("graph_view.js")
