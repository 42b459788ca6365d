"""Charts of diagnostic panels: how they did, and which samples they cover."""

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from cchains_core.analysis.panels.fitting import PanelKind
from cchains_core.analysis.panels.validation import Panels
from cchains_core.figures.charts.annotation import add_key, as_grid, stepped
from cchains_core.figures.theme import ACCENT, NEUTRAL, NORMAL, TUMOUR, escape, faded, styled

PANEL_NAMES: dict[PanelKind, str] = {
    "recommended": "Recommended",
    "any": "Any of these",
    "at least k": "At least k of these",
}
_STATES = {
    "no vote": faded(NEUTRAL, 0.15),
    "votes for tumour": "#737d8c",
    "called normal": NORMAL,
    "called tumour": TUMOUR,
}


def validation_chart(panels: Panels) -> go.Figure:
    """Chart each panel's cross-validated figures, with their intervals, beside those on its own samples."""
    table = panels.validation
    names = [f"<b>{PANEL_NAMES[kind]}</b><br>{panels.rule(kind)}" for kind in panels.fits]
    figure = make_subplots(cols=2, shared_yaxes=True, horizontal_spacing=0.05)
    least = table[["sensitivity_low", "specificity_low"]].to_numpy().min()
    for column, (measure, group) in enumerate((("sensitivity", "tumours"), ("specificity", "normals")), 1):
        value, low, high = (table[measure + suffix] for suffix in ("", "_low", "_high"))
        common = {"y": names, "showlegend": column == 1, "row": 1, "col": column}
        figure.add_scatter(
            x=value,
            error_x={"array": high - value, "arrayminus": value - low, "width": 0, "thickness": 2.5},
            mode="markers+text",
            texttemplate="%{x:.2f}",
            textposition="top center",
            marker={"color": ACCENT, "size": 11},
            name="held-out patients, with 95% interval",
            legendgroup="held out",
            customdata=np.column_stack([low, high]),
            hovertemplate="%{x:.2f} (%{customdata[0]:.2f} to %{customdata[1]:.2f})<extra></extra>",
            **common,
        )
        figure.add_scatter(
            x=table[f"own_{measure}"],
            mode="markers",
            marker={"color": NEUTRAL, "size": 10, "symbol": "diamond-open", "line_width": 2},
            name="the samples that chose it",
            legendgroup="own",
            hovertemplate="%{x:.2f}<extra></extra>",
            **common,
        )
        title = f"{measure.capitalize()}, in {table[group][0]:,} {group}"
        figure.update_xaxes(title_text=title, range=[min(least, 0.5) - 0.04, 1.04], showgrid=True, col=column)
    figure.update_yaxes(range=[len(names) - 0.5, -0.6], showgrid=False)
    return _finished(figure, panels, 270)


def coverage_chart(panels: Panels, kind: PanelKind) -> go.Figure:
    """Chart a panel's genes across the tumours and the normals, above its calls and the held-out calls."""
    fit, samples = panels.fits[kind], np.array([escape(name) for name in panels.fitter.cohort.samples])
    codes = np.vstack([fit.matrix, fit.calls + 2, panels.held_out_calls(kind) + 2])
    labels = [*map(escape, panels.labels(kind)), "<b>this panel's call</b>", "<b>call when held out</b>"]
    order = np.lexsort((-codes[-1], *~fit.matrix[::-1], ~fit.calls))
    share = float(np.clip(panels.split.tumour.sum() / (panels.fold >= 0).sum(), 0.25, 0.75))
    figure = make_subplots(
        cols=2, shared_yaxes=True, column_widths=[share, 1 - share], horizontal_spacing=0.02
    )
    states = np.array(list(_STATES))
    for column, (group, name) in enumerate(zip(panels.split, ("tumours", "normals"), strict=True), 1):
        shown = order[group[order]]
        figure.add_heatmap(
            z=codes[:, shown],
            text=np.char.add(np.char.add(samples[shown], ": "), states[codes[:, shown]]),
            hoverinfo="text",
            colorscale=stepped(_STATES.values()),
            zmin=-0.5,
            zmax=3.5,
            xgap=int(len(shown) <= 120),
            ygap=4,
            showscale=False,
            row=1,
            col=column,
        )
        title = f"{len(shown):,} {name}: {fit.calls[shown].sum():,} called tumour"
        figure.update_xaxes(title_text=title, range=[-0.5, len(shown) - 0.5], col=column)
    for state, colour in _STATES.items():
        add_key(figure, state, colour)
    figure.update_xaxes(showticklabels=False)
    figure.update_yaxes(tickvals=list(range(len(labels))), ticktext=labels, range=[len(labels) - 0.5, -0.5])
    return _finished(as_grid(figure), panels, 90 + (30 if len(labels) < 12 else 20) * len(labels))


def _finished(figure: go.Figure, panels: Panels, height: int) -> go.Figure:
    if panels.shuffled:
        mark = {"text": "Shuffled labels", "font": {"size": 30}, "opacity": 0.35, "showarrow": False}
        figure.add_annotation(x=0.5, y=0.5, xref="paper", yref="paper", **mark)
    return styled(figure, height=height)
