"""A plotly chart, painted again by matplotlib. It knows the parts of plotly that our charts use."""

import html
import re
from collections import defaultdict
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import FixedLocator, NullFormatter
from matplotlib.transforms import blended_transform_factory

from cchains_core.errors import InputError
from cchains_core.figures.printing.graphs import POINTS
from cchains_core.figures.theme import NEUTRAL, SERIES

_WIDTH = 860
_DASHES = {"dash": "--", "dot": ":", "dashdot": "-."}
_SYMBOLS = {
    "square": "s",
    "diamond": "D",
    "x": "X",
    "star": "*",
    "hourglass": "h",
    "line-ns": "|",
    "cross": "P",
}
_SYMBOLS |= {"triangle-up": "^", "triangle-down": "v", "triangle-left": "<", "triangle-right": ">"}
_SUPERSCRIPTS = str.maketrans("−0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def paint_chart(chart: go.Figure) -> Figure:
    """Return a chart of lines, markers, bars, histograms and heat maps, in one panel or a grid of them."""
    layout = chart.layout
    figure = Figure((_WIDTH / POINTS, (layout.height or 400) / POINTS), layout="constrained")
    panels: dict[tuple[str, str], list[Any]] = defaultdict(list)
    for trace, colour in zip(chart.data, cycle(SERIES)):
        panels[trace.xaxis or "x", trace.yaxis or "y"].append((trace, colour))
    settings = {name: layout[f"{name[0]}axis{name[1:]}"] for pair in panels for name in pair}
    across, down = (
        sorted(
            {axis.domain or (0, 1) for name, axis in settings.items() if name[0] == way}, reverse=way == "y"
        )
        or [(0, 1)]
        for way in "xy"
    )
    widths, heights = (np.ptp(domains, axis=1) for domains in (across, down))
    grid = figure.add_gridspec(len(down), len(across), width_ratios=widths, height_ratios=heights)
    # Shapes and notes may be placed on the "paper", which spans all panels.
    paper = figure.add_subplot(grid[:, :], zorder=1)
    paper.set_axis_off()
    scales: dict[str, Any] = {}
    leaders: dict[str, Axes] = {}
    keys = {}
    for (x, y), traces in panels.items():
        cell = grid[down.index(settings[y].domain or (0, 1)), across.index(settings[x].domain or (0, 1))]
        shared = {f"share{name[0]}": leaders.get(settings[name].matches) for name in (x, y)}
        leaders[x] = leaders[y] = figure.add_subplot(cell, **shared)
        panel = _Panel(leaders[x], [trace for trace, _ in traces], layout.barmode)
        for trace, colour in traces:
            if (mark := panel.paint(trace, colour)) and trace.name and trace.showlegend is not False:
                keys[_text(trace.name)] = mark
        for name in (x, y):
            panel.set_axis(name[0], settings[name])
            scales |= {name: panel.axes.transData, f"{name} domain": panel.axes.transAxes}

    def frame(item: Any) -> Any:
        return blended_transform_factory(
            *(scales.get(name, paper.transAxes) for name in (item.xref or "x", item.yref or "y"))
        )

    for shape in layout.shapes:
        look = _line(shape.line, NEUTRAL, 1.5) | {"transform": frame(shape), "clip_on": False}
        if shape.type == "line":
            (drawn,) = paper.plot(
                [shape.x0, shape.x1], [shape.y0, shape.y1], scalex=False, scaley=False, **look
            )
        else:
            fill = {"edgecolor": look.pop("color"), "facecolor": _colour(shape.fillcolor or "none")}
            size = shape.x1 - shape.x0, shape.y1 - shape.y0
            drawn = paper.add_artist(Rectangle((shape.x0, shape.y0), *size, **fill, **look))
        if shape.showlegend:
            keys[_text(shape.name)] = drawn
    for note in layout.annotations:
        vertical = {"top": "top", "bottom": "bottom"}.get(note.yanchor, "center")
        place = {"ha": note.xanchor or "center", "va": vertical, "transform": frame(note)}
        paper.text(note.x, note.y, _text(note.text), **place)
    if keys and layout.showlegend is not False:
        columns = max(1, int(_WIDTH / (7 * max(map(len, keys)) + 50)))
        figure.legend(keys.values(), keys, loc="outside upper left", ncols=columns, frameon=False)
    return figure


class _Panel:
    """One pair of axes, with the places of its categories and of its bars."""

    def __init__(self, axes: Axes, traces: list[Any], barmode: str | None) -> None:
        self.axes, self.stacked = axes, barmode in ("stack", "relative")
        self.abreast = [trace for trace in traces if trace.type == "bar" and barmode in (None, "group")]
        self.categories: dict[str, dict[str, int]] = {"x": {}, "y": {}}
        self.tops: dict[float, float] = defaultdict(float)
        self.ruled = not any(trace.type == "heatmap" for trace in traces)

    def numbers(self, way: str, values: Any) -> Any:
        """Return the places of some values along an axis. Each new text takes the next whole number."""
        known = self.categories[way]
        places = [
            known.setdefault(value, len(known)) if isinstance(value, str) else value for value in values
        ]
        return pd.array(places, "Float64").to_numpy(float, na_value=np.nan)

    def paint(self, trace: Any, colour: str) -> Any:
        """Paint a trace, in `colour` if it names none, and return its mark for the legend."""
        if trace.type not in ("scatter", "bar", "histogram", "heatmap"):
            raise InputError(f"A chart of the kind {trace.type!r} cannot be saved as a picture.")
        if trace.type == "histogram":
            _, _, bars = self.axes.hist(
                trace.x, trace.nbinsx or 30, color=_colour(trace.marker.color or colour)
            )
            return bars[0]
        if trace.type == "heatmap":
            return self._heatmap(trace)
        x, y = self.numbers("x", trace.x), self.numbers("y", trace.y)
        return self._bars(trace, x, y, colour) if trace.type == "bar" else self._scatter(trace, x, y, colour)

    def _scatter(self, trace: Any, x: Any, y: Any, colour: str) -> Any:
        axes, marker, mode, mark = self.axes, trace.marker, trace.mode or "lines", None
        colour = trace.line.color or colour
        if trace.fill:
            fill = {"color": _colour(trace.fillcolor), "linewidth": 0}
            mark = axes.fill(x, y, **fill)[0] if trace.fill == "toself" else axes.fill_between(x, y, **fill)
        if "markers" in mode:
            fills = np.broadcast_to(_colours(colour if marker.color is None else marker.color), (len(x), 4))
            symbols = np.broadcast_to("circle" if marker.symbol is None else marker.symbol, len(x))
            areas = np.broadcast_to(6 if marker.size is None else marker.size, len(x)) ** 2 * 0.8
            for symbol in sorted(set(symbols), reverse=True):
                some, form = symbols == symbol, _SYMBOLS.get(symbol.removesuffix("-open"), "o")
                hollow = symbol.endswith("-open") and form != "|"
                paint = {"facecolors": "none", "edgecolors": fills[some]} if hollow else {"c": fills[some]}
                mark = axes.scatter(x[some], y[some], areas[some], marker=form, zorder=3, **paint)
        if "lines" in mode:
            steps = "steps-post" if trace.line.shape == "hv" else "default"
            (mark,) = axes.plot(x, y, drawstyle=steps, **_line(trace.line, colour, 2))
        if (error := trace.error_x).array is not None:
            axes.errorbar(x, y, xerr=[error.arrayminus, error.array], fmt="none", color=_colour(marker.color))
        if "text" in mode:
            for words, point in zip(_labels(trace), zip(x, y, strict=True), strict=False):
                axes.annotate(words, point, (0, 8), textcoords="offset points", ha="center")
        return mark

    def _bars(self, trace: Any, x: Any, y: Any, colour: str) -> Any:
        at, length = (y, x) if trace.orientation == "h" else (x, y)
        width = trace.width or 0.85 * min(np.diff(np.unique(at)), default=1) / max(len(self.abreast), 1)
        if self.abreast:
            at = at + width * (
                [id(bar) for bar in self.abreast].index(id(trace)) - (len(self.abreast) - 1) / 2
            )
        starts = [self.tops[place] for place in at]
        if self.stacked:
            self.tops.update(zip(at, starts + length, strict=True))
        fills = _colours(colour if trace.marker.color is None else trace.marker.color)
        draw = self.axes.barh if trace.orientation == "h" else self.axes.bar
        bars = draw(at, length, width, starts, color=fills)
        if labels := _labels(trace):
            self.axes.bar_label(bars, labels, padding=3)
        return bars

    def _heatmap(self, trace: Any) -> None:
        cells, edges = np.array(trace.z, float), []
        for way, count in zip("xy", cells.shape[::-1], strict=True):
            given = self.numbers(way, range(count) if trace[way] is None else trace[way])
            edges += [given[0], given[-1]] if len(given) > count else [given[0] - 0.5, given[-1] + 0.5]
        stops = [(stop, _colour(colour)) for stop, colour in trace.colorscale]
        image = self.axes.imshow(
            cells,
            LinearSegmentedColormap.from_list("", stops),
            vmin=trace.zmin,
            vmax=trace.zmax,
            extent=(edges[0], edges[1], edges[2], edges[3]),
            origin="lower",
            aspect="auto",
            interpolation="nearest",
        )
        if trace.ygap and len(cells) > 1:
            rules = np.linspace(edges[2], edges[3], len(cells) + 1)
            self.axes.hlines(rules, edges[0], edges[1], "white", linewidth=trace.ygap)
        if trace.showscale is not False:
            self.axes.figure.colorbar(image, format=lambda at, _: _number(at, trace.colorbar.tickformat))

    def set_axis(self, way: str, axis: Any) -> None:
        """Give the ``x`` or ``y`` axis the scale, ticks and title of plotly's `axis`."""
        axes, line = self.axes, getattr(self.axes, f"{way}axis")
        line.set_label_text(_text(axis.title.text or ""))
        if log := axis.type == "log" and np.isfinite(line.get_minpos()):
            axes.set(**{f"{way}scale": "log"})
        if (span := axis.range) and span[0] != span[1]:
            axes.set(**{f"{way}lim": np.power(10.0, span) if log else span})
        elif axis.rangemode == "tozero":
            axes.set(**{f"{way}lim": (0, None)})
        if axis.autorange == "reversed":
            line.set_inverted(True)
        aliases = axis.labelalias or {}
        names = {place: aliases.get(name, name) for name, place in self.categories[way].items()}
        if axis.ticktext is not None:
            names = dict(zip(axis.tickvals, axis.ticktext, strict=True))
        if names or axis.tickvals is not None:
            line.set_major_locator(FixedLocator(list(names) or axis.tickvals))
        line.set_tick_params(label1On=axis.showticklabels is not False)
        line.set_major_formatter(
            lambda at, _: _text(names[at]) if at in names else _number(at, axis.tickformat)
        )
        line.set_minor_formatter(NullFormatter())
        if way == "x" and sum(map(len, names.values())) > 110:
            line.set_tick_params(labelrotation=90)
        line.grid(self.ruled and (way == "y" if axis.showgrid is None else axis.showgrid))


def _text(markup: str) -> str:
    """Return plotly's text without its tags."""
    markup = re.sub("<sup>(.*?)</sup>", lambda match: match[1].translate(_SUPERSCRIPTS), markup)
    return html.unescape(re.sub("<.*?>", "", markup.replace("<br>", "\n"))).replace("\u200b", "")


def _number(value: float, form: str | None) -> str:
    return f"{100 * value:g}%" if form and "%" in form else f"{round(value, 9) + 0:,.9g}"


def _labels(trace: Any) -> list[str]:
    if match := re.fullmatch(r"%\{([xy]):(.+)\}", trace.texttemplate or ""):
        return [format(value, match[2]) for value in trace[match[1]]]
    return [] if trace.text is None else [_text(str(words)) for words in trace.text]


def _line(line: Any, colour: str, width: float) -> dict[str, Any]:
    width = width if line.width is None else line.width
    return {
        "color": _colour(line.color or colour),
        "linewidth": width,
        "linestyle": _DASHES.get(line.dash, "-"),
    }


def _colour(colour: str) -> tuple[float, ...]:
    if not colour.startswith("rgb"):
        return to_rgba(colour)
    red, green, blue, *opacity = map(float, re.findall(r"[\d.]+", colour))
    return red / 255, green / 255, blue / 255, *(opacity or [1])


def _colours(colours: Any) -> Any:
    return np.array([_colour(colour) for colour in np.atleast_1d(colours)]).reshape(-1, 4)
