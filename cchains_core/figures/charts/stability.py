"""Charts that set a network beside chance: its replication, q-values, permuted labels, and the bootstrap."""

from typing import Literal

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cchains_core.figures.theme import ACCENT, CANCER, CHANCE, STAGE_COLOURS, escape, faded, styled
from cchains_core.sensitivity.null_models.permutation import LabelBaseline
from cchains_core.sensitivity.resampling.stability import Bootstrap
from cchains_core.wording import counted


def replication_chart(shares: pd.DataFrame) -> go.Figure:
    """Draw the ``value`` of each ``measure``, a share, beside its ``chance``."""
    figure = go.Figure()
    for column, name, colour in (("value", "Data", ACCENT), ("chance", "Chance", CHANCE)):
        figure.add_bar(
            x=shares[column],
            y=shares["measure"],
            name=name,
            orientation="h",
            marker_color=colour,
            texttemplate="%{x:.0%}",
            textposition="outside",
            textfont_size=12,
            constraintext="none",
            hoverinfo="skip",
        )
    figure.update_xaxes(range=[0, 1.13], visible=False).update_yaxes(autorange="reversed", showgrid=False)
    return styled(figure, height=60 + 40 * len(shares))


def strength_chart(curve: pd.DataFrame, max_q: float) -> go.Figure:
    """Draw `Significance.curve`: the built links at least so strong, in the data and in a shuffle."""
    figure = go.Figure()
    for column, name, line in (
        ("built", "Data", {"color": STAGE_COLOURS["build"], "width": 3}),
        ("shuffled", "Burden-aware shuffle", {"color": CHANCE, "dash": "dash", "width": 2}),
    ):
        figure.add_scatter(
            x=curve["strength"],
            y=curve[column].where(curve[column] > 0),
            name=name,
            mode="lines",
            line=line,
            customdata=np.column_stack([10 ** -curve["strength"], curve["q"]]),
            hovertemplate="%{y:,.3~r} arcs with p ≤ %{customdata[0]:.1e}, where q = %{customdata[1]:.2g}",
        )
    passing = curve.loc[curve["q"] <= max_q, "strength"]
    if len(passing):
        figure.add_scatter(
            x=[passing.min(), passing.max()],
            y=[curve["built"].max()] * 2,
            name=f"q ≤ {max_q:g}",
            mode="none",
            fill="tozeroy",
            fillcolor=faded(STAGE_COLOURS["robustness"], 0.13),
            hoverinfo="skip",
        )
    powers = 2, 5, 10, 20, 50, 100, 200, 500, 1000
    ticks = {0.301: "0.5", 1: "0.1"} | {power: f"10<sup>−{power}</sup>" for power in powers}
    figure.update_xaxes(type="log", tickvals=list(ticks), ticktext=list(ticks.values()))
    figure.update_yaxes(type="log", dtick=1, tickformat=",~r")
    figure.update_layout(legend_traceorder="normal")
    return styled(figure, x="p-value (stronger to the right)", y="Built arcs at least this strong")


def labels_chart(baseline: LabelBaseline) -> go.Figure:
    """Draw the number of arcs built into cancer under permuted labels, and under the true ones."""
    figure = go.Figure()
    figure.add_histogram(
        x=baseline.counts,
        name="Shuffled labels",
        marker_color=CHANCE,
        nbinsx=30,
        hovertemplate="%{y} shuffles build %{x} arcs<extra></extra>",
    )
    figure.add_scatter(
        x=[baseline.observed],
        y=[0],
        name="True labels",
        mode="markers",
        marker={"color": CANCER, "size": 14, "symbol": "diamond"},
        cliponaxis=False,
        hovertemplate="The true labels build %{x:,} arcs<extra></extra>",
    )
    figure.add_vline(baseline.observed, line={"color": CANCER, "width": 2})
    figure.update_layout(bargap=0.05).update_yaxes(rangemode="tozero")
    return styled(figure, height=280, x="Arcs built into the cancer vertex", y="Shuffles")


def support_chart(result: Bootstrap, kind: Literal["built", "kept"]) -> go.Figure:
    """Draw the share of the final arcs that have at least each support, on the data and on its shuffle."""
    figure, colour = go.Figure(), STAGE_COLOURS["build" if kind == "built" else "robustness"]
    for side, name, line in (
        (result.data, "Data", {"color": colour, "width": 3}),
        (result.shuffled, "Shuffled data", {"color": CHANCE, "dash": "dash", "width": 2}),
    ):
        if side.replicates and len(side.cause):
            counts = side.distribution[kind]
            figure.add_scatter(
                x=side.distribution["support"],
                y=counts[::-1].cumsum()[::-1] / counts.sum(),
                name=f"{name}: {counted(len(side.cause), 'arc')}",
                mode="lines",
                line=line,
                hovertemplate="%{y:.0%} of the arcs, in %{x:.0%} of the replicates or more",
            )
    figure.update_xaxes(range=[0, 1], tickformat=".0%").update_yaxes(range=[0, 1.03], tickformat=".0%")
    return styled(
        figure, height=300, x=f"{kind.title()} in this share of replicates, or more", y="Final arcs"
    )


def rank_interval_chart(ranks: pd.DataFrame) -> go.Figure:
    """Draw one ranking of `Bootstrap.ranks`. An arrow ends an interval that reaches "no rank"."""
    bounds = ranks[["rank", "rank_low", "rank_median", "rank_high"]].to_numpy(float)
    edge = 1.5 * bounds[np.isfinite(bounds)].max(initial=2)
    rank, low, median, high = np.minimum(bounds, edge).T
    rows, gaps, figure = np.arange(len(ranks)), np.full(len(ranks), np.nan), go.Figure()
    figure.add_scatter(
        x=np.column_stack([low, high, gaps]).ravel(),
        y=rows.repeat(3),
        name="Middle 90%",
        mode="lines",
        line={"color": faded(ACCENT, 0.35), "width": 7},
        hovertemplate="rank %{x:,.0f}<extra></extra>",
    )
    for name, x, shown, marker in (
        ("Median", median, median < edge, {"color": ACCENT, "size": 9}),
        (
            "In the data",
            rank,
            rank < edge,
            {"color": CANCER, "size": 13, "symbol": "line-ns-open", "line_width": 2},
        ),
        ("No rank in some", high, high == edge, {"color": CHANCE, "size": 12, "symbol": "triangle-right"}),
    ):
        figure.add_scatter(
            x=x[shown],
            y=rows[shown],
            name=name,
            mode="markers",
            marker=marker,
            customdata=ranks["ranked"][shown],
            hovertemplate="ranked in %{customdata:.0%} of the replicates" if x is high else "rank %{x:,}",
        )
    names = [
        f"{escape(label)} ({count:,})" for label, count in zip(ranks["label"], ranks["altered"], strict=True)
    ]
    figure.update_yaxes(
        tickvals=rows, ticktext=names, range=[len(rows) - 0.4, -0.6], zeroline=False, showgrid=False
    )
    figure.update_xaxes(type="log", showgrid=True, tickvals=np.outer(10 ** np.arange(6), [1, 2, 5]).ravel())
    return styled(figure, height=110 + 22 * len(rows), x="Rank", y="Gene (samples altered)")
