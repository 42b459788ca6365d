"""A drawing, painted by matplotlib. One of its pixels is one point on paper."""

import re

from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.scene import LIGHT, sheet

POINTS = 72
_CODES = {"M": Path.MOVETO, "L": Path.LINETO, "C": Path.CURVE4, "Z": Path.CLOSEPOLY}
_ANCHORS = {"start": "left", "middle": "center", "end": "right"}


def paint_drawing(drawing: Drawing, text_scale: float) -> Figure:
    """Return a drawing as it is in its SVG file. `text_scale` makes up for a font wider than Arial."""
    width, height, groups = sheet(drawing.scene, drawing.title, drawing.caption)
    figure = Figure((width / POINTS, height / POINTS))
    for shapes, origin, _ in groups:
        place = Affine2D().translate(origin.real, origin.imag - height).scale(1 / width, -1 / height)
        for shape in shapes:
            fill, stroke = (LIGHT.get(name, name) for name in (shape["fill"], shape.get("stroke", "none")))
            common = {"transform": place + figure.transFigure, "alpha": shape.get("opacity"), "zorder": 1}
            if "text" in shape:
                font = {"size": shape["font-size"] * text_scale, "weight": shape.get("font-weight", "normal")}
                anchor = _ANCHORS[shape["text-anchor"]]
                figure.add_artist(
                    Text(shape["x"], shape["y"], shape["text"], color=fill, ha=anchor, **font, **common)
                )
            else:
                thickness = shape.get("stroke-width", 1)
                dashes = (0, (6 / thickness, 4 / thickness)) if "stroke-dasharray" in shape else "solid"
                line = {"edgecolor": stroke, "linewidth": thickness, "linestyle": dashes}
                figure.add_artist(PathPatch(_path(shape["d"]), facecolor=fill, **line, **common))
    return figure


def _path(outline: str) -> Path:
    steps = [
        ([float(number) for number in point.split(",")], _CODES[command])
        for command, points in re.findall("([MLCZ])([^MLCZ]*)", outline)
        for point in points.split() or ["0,0"]
    ]
    return Path(*zip(*steps, strict=True))
