"""Charts of the data on its way to a 0/1 matrix."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cchains_core.figures.charts.annotation import add_key, add_strips, as_grid, sample_facts
from cchains_core.figures.theme import (
    ACCENT,
    DOWN,
    GROUP_COLOURS,
    MUTATED,
    NEUTRAL,
    UP,
    escape,
    faded,
    styled,
)
from cchains_core.method.vertices import VertexSet
from cchains_core.settings import Settings

_GROUP_NAMES = {"normal": "Normal samples", "tumour": "Tumours", "": "Samples"}
_FOLD_CHANGE = "log2 fold change against the normal samples"
_LABELLED = 40  # the most rows or columns that get their names on the axis
_SPIKE = 0.15  # silent genes put more than this share in one bin, which would flatten the tails
_DASHED = {"color": NEUTRAL, "width": 1.5, "dash": "dash"}


def fold_change_chart(histogram: pd.DataFrame, settings: Settings) -> go.Figure:
    """Draw a `fold_change_histogram`, with the altered ranges shaded."""
    shares = (histogram / histogram.sum()).dropna(axis=1)
    middles, total = histogram.index.to_numpy(), histogram.sum(axis=1).cumsum().to_numpy()
    tails = middles[np.searchsorted(total, total[-1] * np.array([0.002, 0.998]))]
    reach = max(abs(tails).max(), settings.cutoff + 1)
    figure = go.Figure()
    for group in shares.columns:
        figure.add_scatter(
            x=middles,
            y=shares[group].to_numpy(),
            name=_GROUP_NAMES[group],
            line={"color": GROUP_COLOURS[group], "width": 2},
            fill="tozeroy",
            fillcolor=faded(GROUP_COLOURS[group], 0.12),
            hovertemplate="%{y:.2%} of values",
        )
    shapes, notes = [], []
    for sign, colour, words in _altered_sides(settings):
        edge, across = sign * settings.cutoff, {"yref": "paper", "y0": 0, "y1": 1}
        shade = {"fillcolor": faded(colour, 0.13), "line_width": 0, "layer": "below"}
        shapes += [{"type": "rect", "x0": edge, "x1": sign * reach, **across, **shade}]
        shapes += [{"type": "line", "x0": edge, "x1": edge, "line": _DASHED, **across}]
        notes += [
            {"x": (edge + sign * reach) / 2, "y": 0.97, "yref": "paper", "text": words, "showarrow": False}
        ]
    figure.update_layout(shapes=shapes, annotations=notes, hovermode="x", xaxis_range=[-reach, reach])
    figure.update_yaxes(tickformat=".2~%", rangemode="tozero")
    if (peak := shares.to_numpy().max()) > _SPIKE:
        figure.update_yaxes(type="log", dtick=1, range=[np.log10(peak) - 3.5, np.log10(peak) + 0.3])
    return styled(
        figure,
        height=380,
        x=_FOLD_CHANGE,
        y="Share of values (log scale)" if peak > _SPIKE else "Share of values",
    )


def gene_chart(profile: pd.DataFrame, settings: Settings) -> go.Figure:
    """Draw a `gene_profile`: a dot for each sample, filled where the gene is altered."""
    ordered = profile.sort_values(["group", "log2_fold_change"], ignore_index=True)
    figure = go.Figure()
    for group, part in ordered.groupby("group"):
        figure.add_scatter(
            x=part.index.to_numpy(),
            y=part["log2_fold_change"].to_numpy(),
            mode="markers",
            name=f"{_GROUP_NAMES[str(group)]}: altered in {part['altered'].sum():,} of {len(part):,}",
            marker={
                "color": GROUP_COLOURS[str(group)],
                "size": 9 if len(profile) < 150 else 6,
                "symbol": np.where(part["altered"], "circle", "circle-open").tolist(),
            },
            text=[escape(sample) for sample in part["sample"]],
            hovertemplate="%{text}<br>log2 fold change %{y:.2f}<extra></extra>",
        )
    across = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": _DASHED}
    edges = [sign * settings.cutoff for sign, _, _ in _altered_sides(settings)]
    figure.update_layout(shapes=[{"y0": edge, "y1": edge, **across} for edge in edges], showlegend=True)
    figure.update_xaxes(showticklabels=False)
    return styled(figure, x="Samples, by group and fold change", y="log2 fold change")


def burden_chart(burden: pd.DataFrame) -> go.Figure:
    """Draw a `sample_burden`: a bar for each sample, with the outliers marked."""
    ordered = burden.sort_values(["group", "altered"], ignore_index=True)
    figure = go.Figure()
    for group, part in ordered.groupby("group"):
        figure.add_bar(
            x=part.index.to_numpy(),
            y=part["altered"].to_numpy(),
            name=_GROUP_NAMES[str(group)],
            marker={"color": GROUP_COLOURS[str(group)], "line_width": 0},
            hovertext=[escape(sample) for sample in part["sample"]],
            customdata=part["alone"].to_numpy(),
            hovertemplate="%{hovertext}<br>%{y:,} altered, %{customdata:,} only here<extra></extra>",
        )
    if len(outliers := ordered[ordered["outlier"]]):
        figure.add_scatter(
            x=outliers.index.to_numpy(),
            y=outliers["altered"].to_numpy() + ordered["altered"].max() * 0.04,
            mode="markers",
            name="Outlier in its group",
            marker={"color": NEUTRAL, "symbol": "triangle-down", "size": 10},
            hoverinfo="skip",
        )
    figure.update_layout(bargap=0.15 if len(burden) < 150 else 0, barmode="overlay")
    figure.update_xaxes(showticklabels=False)
    return styled(figure, x="Samples, by group and number of alterations", y="Genes altered")


def matrix_chart(vertices: VertexSet, excerpt: pd.DataFrame, strips: pd.DataFrame | None = None) -> go.Figure:
    """Draw a `matrix_excerpt` as a heat map, under strips of each sample's group and of further facts."""
    alterations, (n_rows, n_columns) = vertices.alterations, excerpt.shape
    facts = sample_facts(alterations, excerpt.columns.to_numpy(), strips)
    labels = [f"{escape(vertices.labels[v])} ({vertices.counts[v]:,})" for v in excerpt.index]
    names = [escape(sample) for sample in facts.index]
    keys = (
        {"Altered": ACCENT} if alterations.cohort.binary else {"Over-expressed": UP, "Under-expressed": DOWN}
    )
    colours = [DOWN, faded(NEUTRAL, 0.1), next(iter(keys.values())), MUTATED]
    mutated = vertices.is_mutation[excerpt.index]
    if mutated.any():
        keys = (keys if not mutated.all() else {}) | {"Mutated": MUTATED}
    gap = int(max(excerpt.shape) <= _LABELLED)
    step = min(1, 20 / n_rows)  # many rows are thinner than a strip
    figure, places = go.Figure(), (np.arange(n_rows) + 0.5) * step - 0.5
    figure.add_heatmap(
        z=excerpt.to_numpy() * (1 + mutated[:, None]).astype(np.int8),
        y=places,
        text=[[f"{label}<br>{name}" for name in names] for label in labels],
        hoverinfo="text",
        zmin=-1,
        zmax=2,
        colorscale=colours,
        showscale=False,
        xgap=gap,
        ygap=gap,
    )
    for name, colour in keys.items():
        add_key(figure, name, colour)
    first, named = -0.2 - facts.shape[1], n_rows <= _LABELLED
    ticks = [*(first + np.arange(facts.shape[1])), *(places if named else ())]
    texts = [*add_strips(figure, facts, first), *(labels if named else ())]
    figure.update_yaxes(tickvals=ticks, ticktext=texts, range=[n_rows * step - 0.5, first - 0.5])
    shown = names if n_columns <= _LABELLED else []
    figure.update_xaxes(tickvals=list(range(len(shown))), ticktext=shown, range=[-0.5, n_columns - 0.5])
    height = min(480, 160 + 28 * n_rows) + 20 * facts.shape[1]
    return styled(as_grid(figure), height=height, x="Samples", y="Vertices, commonest at the top")


def _altered_sides(settings: Settings) -> list[tuple[int, str, str]]:
    sides = {"down": (-1, DOWN, "under-expressed"), "up": (1, UP, "over-expressed")}
    return [sides[settings.direction]] if settings.direction in sides else list(sides.values())
