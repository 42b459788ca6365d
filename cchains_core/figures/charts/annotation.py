"""Strips above a heat map that show what is known of each sample, such as its group or its stage."""

from collections.abc import Collection
from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cchains_core.cohort.alterations import Alterations
from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.fold_change import Indices
from cchains_core.figures.theme import NEUTRAL, TUMOUR, escape, faded

GROUP_STRIP = {
    "normal": faded(NEUTRAL, 0.5),
    "tumour": TUMOUR,
}  # the usual blue would pass for under-expressed
_RAMPS = "#7B52AB", "#00876C", "#B8860B", "#C2549A", "#2B7BBA", "#8C6D46"
_MOST_KEYS = 8


def usual_strips(cohort: Cohort) -> pd.DataFrame:
    """Return the first few clinical variables that a strip can show: numbers, or a few categories."""
    if cohort.clinical is None:
        return pd.DataFrame(index=list(cohort.samples))
    clinical = cohort.clinical.drop(columns=list(cohort.outcome[:1]))
    return clinical.loc[:, (clinical.dtypes == "float64") | (clinical.nunique() <= _MOST_KEYS)].iloc[:, :5]


def sample_facts(alterations: Alterations, columns: Indices, strips: pd.DataFrame | None) -> pd.DataFrame:
    """Return the group of some samples of a 0/1 matrix, if it has both groups, and their rows of `strips`."""
    samples = pd.Index(alterations.samples)[columns]
    facts = pd.DataFrame(index=samples) if strips is None else strips.reindex(samples)
    if not alterations.has_cancer:
        return facts
    groups = pd.Series(np.where(alterations.tumour[columns], "tumour", "normal"), samples, name="Group")
    return pd.concat([groups, facts], axis=1)


def stepped(colours: Collection[str]) -> list[tuple[float, str]]:
    """Return a colour scale of equal steps, with no blending."""
    return [((code + edge) / len(colours), colour) for code, colour in enumerate(colours) for edge in (0, 1)]


def add_strips(figure: go.Figure, facts: pd.DataFrame, first: float) -> list[str]:
    """Draw each column of `facts`, whose rows are the samples in order, at the heights from `first` on.

    Each strip has a colour, which goes from pale to strong in the order of its values.
    Return the strips' labels.
    """
    labels, ramps = [], cycle(_RAMPS)
    for place, (name, column) in enumerate(facts.items()):
        label, ramp = escape(str(name)), NEUTRAL if set(column) <= GROUP_STRIP.keys() else next(ramps)
        if pd.api.types.is_numeric_dtype(column):
            values = column.to_numpy(float, na_value=np.nan)
            scale = [(0.0, faded(ramp, 0.12)), (1.0, ramp)]
            label += f" ({column.min():.4g} to {column.max():.4g})"
        else:
            codes, kinds = pd.factorize(column, sort=True)
            values, colours = np.where(codes < 0, np.nan, (codes + 0.5) / max(len(kinds), 1)), []
            for kind, opacity in zip(map(str, kinds), np.linspace(0.15, 1, len(kinds)).round(2), strict=True):
                colours.append(GROUP_STRIP.get(kind) or faded(ramp, opacity))
                if len(kinds) <= _MOST_KEYS:
                    add_key(figure, kind if kind in GROUP_STRIP else f"{label}: {escape(kind)}", colours[-1])
            scale = stepped(colours)
        figure.add_heatmap(
            z=values[None],
            y=[first + place - 0.4, first + place + 0.4],
            text=[[escape(f"{sample}: {value}") for sample, value in column.items()]],
            hoverinfo="text",
            hoverongaps=False,
            colorscale=scale or None,
            showscale=False,
            **({} if pd.api.types.is_numeric_dtype(column) else {"zmin": 0, "zmax": 1}),
        )
        labels.append(label)
    return labels


def as_grid(figure: go.Figure) -> go.Figure:
    """Take from a heat map the lines behind its cells, and the clicks on its legend, which hide nothing."""
    figure.update_xaxes(showgrid=False, zeroline=False).update_yaxes(showgrid=False, zeroline=False)
    return figure.update_layout(legend={"itemclick": False, "itemdoubleclick": False})


def add_key(figure: go.Figure, name: str, colour: str) -> None:
    """Add a square of colour to the legend."""
    marker = {"symbol": "square", "size": 11, "color": colour}
    figure.add_scatter(x=[None], y=[None], mode="markers", marker=marker, name=name, showlegend=True)
