"""Charts of a sweep. They take its tables, whose first column is the choice that was varied."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cchains_core.figures.theme import (
    ACCENT,
    CANCER,
    CHANCE,
    NEUTRAL,
    SERIES,
    STAGE_COLOURS,
    STAGE_NAMES,
    escape,
    faded,
    styled,
)
from cchains_core.method.fates import FATE_NAMES, Fate

AXIS_NAMES = {
    "threshold": "Threshold",
    "cutoff": "Fold-change cut-off (log2)",
    "tumour_share": "Share of tumours",
    "patient_share": "Share of patients",
}
_CHANCES = {"burden_aware": ("Chance, burden-aware", "dash"), "plain": ("Chance, plain", "dot")}
_FATE_MARKS: dict[Fate, tuple[str, str]] = {
    "kept": (STAGE_COLOURS["robustness"], "circle"),
    "oriented": (STAGE_COLOURS["robustness"], "triangle-right"),
    "undirected": (STAGE_COLOURS["robustness"], "hourglass"),
    "not_robust": (STAGE_COLOURS["robustness"], "x"),
    "reversed": (ACCENT, "triangle-left"),
    "redundant": (STAGE_COLOURS["redundant"], "diamond"),
    "spurious": (STAGE_COLOURS["spurious"], "square"),
    "merged": (NEUTRAL, "star"),
    "left_out": (NEUTRAL, "x-open"),
}


def arc_curve_chart(
    curve: pd.DataFrame,
    current: float | None = None,
    *,
    stages: pd.DataFrame | None = None,
    height: int = 260,
) -> go.Figure:
    """Draw the chance arcs of an `arc_curve` or of `Sweep.summary`, and mark the `current` value.

    The built arcs come from the curve if it has them, and the other lines from `Sweep.stages`.
    """
    axis, figure = str(curve.columns[0]), go.Figure()
    if "arcs" in curve:
        line = {"color": STAGE_COLOURS["build"], "width": 3}
        figure.add_scatter(x=curve[axis], y=curve["arcs"], name="Built", mode="lines", line=line)
    for stage, colour in STAGE_COLOURS.items():
        if stages is not None and not (stage == "build" and "arcs" in curve):
            rows = stages[stages["stage"] == stage]
            figure.add_scatter(
                x=rows[axis],
                y=rows["arcs"],
                name="Built" if stage == "build" else f"After {STAGE_NAMES[stage].lower()}",
                mode="lines+markers",
                # The last stage changes little, so it is drawn thin enough to show the one before.
                line={"color": colour, "width": 1.5 if stage == "robustness" else 3},
                marker={"size": 4 if stage == "robustness" else 8},
            )
    for column, (name, dash) in _CHANCES.items():
        line = {"color": CHANCE, "dash": dash, "width": 2}
        seen = curve[column].where(curve[column] >= 0.5)
        figure.add_scatter(x=curve[axis], y=seen, name=name, mode="lines", line=line)
    figure.update_traces(hovertemplate="%{y:,.0f}").update_layout(hovermode="x unified")
    drawn = pd.concat([pd.Series(trace.y, dtype=float) for trace in figure.data])
    narrow = drawn.max() < 1000 * drawn[drawn > 0].min()  # only then is there room to mark each 2 and 5
    figure.update_yaxes(type="log", tickformat=",~r", dtick="D2" if narrow else 1)
    return _along(figure, axis, current, height, "Arcs")


def overlap_chart(overlap: pd.DataFrame) -> go.Figure:
    """Draw `Sweep.overlap` as a heat map."""
    axis = str(overlap.columns[0])
    grid = overlap.pivot(index=axis, columns="other", values="share")
    arcs = overlap.pivot(index=axis, columns="other", values="arcs")
    names = [f"{value:g}" for value in grid.index]
    heatmap = go.Heatmap(
        x=names,
        y=names,
        z=grid,
        customdata=arcs,
        zmin=0,
        zmax=1,
        colorscale=[faded(ACCENT, 0.04), ACCENT],
        colorbar={"tickformat": ".0%", "thickness": 12, "outlinewidth": 0},
        hovertemplate="%{z:.0%} of the %{customdata:,} arcs at %{y} are there at %{x}<extra></extra>",
        xgap=1,
        ygap=1,
    )
    figure = go.Figure(heatmap).update_xaxes(type="category", dtick=1 + len(names) // 8)
    figure.update_yaxes(type="category", showgrid=False)
    return styled(figure, height=420, x="…that are also there at", y="Share of the final arcs at…")


def rank_chart(ranks: pd.DataFrame, current: float | None = None) -> go.Figure:
    """Draw one ranking of `Sweep.ranks`, a line for each gene. A gap is a value at which it has no rank."""
    axis, figure = str(ranks.columns[0]), go.Figure()
    for place, (_, rows) in enumerate(ranks.groupby("vertex", sort=False)):
        figure.add_scatter(
            x=rows[axis],
            y=rows["rank"],
            name=escape(rows["label"].iloc[0]),
            mode="lines+markers",
            line={"color": SERIES[place % len(SERIES)], "dash": ("solid", "dot")[place // len(SERIES) % 2]},
            marker={"size": 5},
            hovertemplate="rank %{y:,} at %{x}",
            hoverlabel={"namelength": -1},
        )
    figure.update_yaxes(
        type="log", autorange="reversed", tickvals=np.outer(10 ** np.arange(6), [1, 2, 5]).ravel()
    )
    _along(figure, axis, current, 420, "Rank (a gap is no rank)")
    return figure.update_layout(legend={"orientation": "v", "x": 1.02, "y": 1, "yanchor": "top"})


def fate_chart(fates: Mapping[str, pd.DataFrame], current: float | None = None) -> go.Figure:
    """Draw a row of marks for each named table of `Sweep.fates`."""
    rows = pd.concat([table.assign(row=row) for row, table in enumerate(fates.values())])
    axis, metric, figure = str(rows.columns[0]), rows.columns[2], go.Figure()
    for fate, name in reversed(FATE_NAMES.items()):
        colour, symbol = _FATE_MARKS.get(fate, (NEUTRAL, "circle-open"))
        if len(found := rows[rows["fate"] == fate]):
            counts = f"{metric} = %{{customdata[0]:.3f}}; both in %{{customdata[3]}} samples, "
            counts += "the cause in %{customdata[1]}, the effect in %{customdata[2]}"
            figure.add_scatter(
                x=found[axis],
                y=found["row"],
                name=name,
                mode="markers",
                marker={"color": colour, "symbol": symbol, "size": 15},
                customdata=found.iloc[:, 2:6],
                hovertemplate="%{x}" if fate == "left_out" else "%{x}: " + counts,
                showlegend=True,
            )
    names = list(map(escape, fates))
    figure.update_yaxes(tickvals=list(range(len(names))), ticktext=names, range=[len(names) - 0.4, -0.9])
    return _along(figure.update_yaxes(zeroline=False), axis, current, 130 + 45 * len(names), None)


def cancer_arcs_chart(summary: pd.DataFrame, current: float | None = None) -> go.Figure:
    """Draw the final arcs into and out of the cancer vertex, from `Sweep.summary`."""
    axis, figure = str(summary.columns[0]), go.Figure()
    for column, name, colour in (
        ("into_cancer", "Into cancer", CANCER),
        ("out_of_cancer", "Out of it", ACCENT),
    ):
        figure.add_scatter(
            x=summary[axis],
            y=summary[column],
            name=name,
            mode="lines+markers",
            line_color=colour,
            customdata=summary[["tumours", "samples"]],
            hovertemplate="%{y:,} arcs, with %{customdata[0]:,} tumours in %{customdata[1]:,} samples",
        )
    return _along(figure.update_yaxes(rangemode="tozero"), axis, current, 300, "Final arcs")


def convergence_chart(convergence: pd.DataFrame) -> go.Figure:
    """Draw `Sweep.convergence` against the number of samples."""
    figure = go.Figure()
    for column, name in (
        ("found", "Share of the whole cohort's arcs that it has"),
        ("confirmed", "Share of its arcs that the whole cohort has"),
    ):
        figure.add_scatter(x=convergence["samples"], y=convergence[column], name=name, mode="lines+markers")
    figure.update_traces(hovertemplate="%{y:.0%} with %{x:,} samples<extra></extra>")
    figure.update_yaxes(range=[0, 1.04], tickformat=".0%").update_xaxes(rangemode="tozero")
    return styled(figure, height=380, x="Samples in the smaller set", y="Final arcs in common")


def _along(figure: go.Figure, axis: str, current: float | None, height: int, y: str | None) -> go.Figure:
    if current is not None:
        figure.add_vline(current, line={"color": NEUTRAL, "width": 1}, layer="below")
        figure.add_annotation(
            x=current,
            y=1,
            yref="paper",
            text=f"now {current:.3g}",
            showarrow=False,
            xanchor="left",
            yanchor="top",
        )
    return styled(figure, height=height, x=AXIS_NAMES[axis], y=y)
