"""Strips above a heat map that show what is known of each sample, such as its group or its stage."""

from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cchains_core.cohort.cohort import Cohort
from cchains_core.figures.theme import NEUTRAL, TUMOUR, escape, faded

_GROUPS = {"normal": faded(NEUTRAL, 0.5), "tumour": TUMOUR}  # the usual blue would pass for under-expressed
_RAMPS = "#7B52AB", "#00876C", "#B8860B", "#C2549A", "#2B7BBA", "#8C6D46"
_MOST_KEYS = 8


def usual_strips(cohort: Cohort) -> pd.DataFrame:
    """Return the first few clinical variables that a strip can show: numbers, or a few categories."""
    if cohort.clinical is None:
        return pd.DataFrame(index=list(cohort.samples))
    clinical = cohort.clinical.drop(columns=list(cohort.outcome[:1]))
    return clinical.loc[:, (clinical.dtypes == "float64") | (clinical.nunique() <= _MOST_KEYS)].iloc[:, :5]


def add_strips(figure: go.Figure, facts: pd.DataFrame, first: float) -> list[str]:
    """Draw each column of `facts`, whose rows are the samples in order, at the heights from `first` on.

    Each strip has a colour, which goes from pale to strong in the order of its values.
    Return the strips' labels.
    """
    labels, ramps = [], cycle(_RAMPS)
    for place, (name, column) in enumerate(facts.items()):
        label, ramp = escape(str(name)), NEUTRAL if set(column) <= _GROUPS.keys() else next(ramps)
        if pd.api.types.is_numeric_dtype(column):
            values = column.to_numpy(float, na_value=np.nan)
            scale = [(0.0, faded(ramp, 0.12)), (1.0, ramp)]
            label += f" ({column.min():.4g} to {column.max():.4g})"
        else:
            codes, kinds = pd.factorize(column, sort=True)
            values, scale = np.where(codes < 0, np.nan, (codes + 0.5) / max(len(kinds), 1)), []
            for code, kind in enumerate(map(str, kinds)):
                colour = _GROUPS.get(kind) or faded(
                    ramp, round(0.15 + 0.85 * code / max(len(kinds) - 1, 1), 2)
                )
                scale += [((code + edge) / len(kinds), colour) for edge in (0, 1)]
                if len(kinds) <= _MOST_KEYS:
                    add_key(figure, kind if kind in _GROUPS else f"{label}: {escape(kind)}", colour)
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


def add_key(figure: go.Figure, name: str, colour: str) -> None:
    """Add a square of colour to the legend."""
    marker = {"symbol": "square", "size": 11, "color": colour}
    figure.add_scatter(x=[None], y=[None], mode="markers", marker=marker, name=name, showlegend=True)
