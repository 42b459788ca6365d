"""Which modules are altered in which samples."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cchains_core.figures.charts.annotation import add_key, add_strips, as_grid, sample_facts
from cchains_core.figures.overview.module_map import SIGNS, leading_modules
from cchains_core.figures.theme import ACCENT, NEUTRAL, escape, faded, styled
from cchains_core.interpretation.pathways import module_table
from cchains_core.method.network import Network

_UP, _DOWN = "#D9534F", "#2F74B5"  # stronger than the boxes' colours, since most cells are pale


def module_heat_map(modules: Network, strips: pd.DataFrame | None = None, most: int = 30) -> go.Figure:
    """Chart the share of each module's genes that is altered in each sample, for `most` leading modules.

    Alike modules stand together, and so do alike samples within each group. `strips` has further facts to
    show above them, in a row for each sample.
    """
    vertices, alterations, table = modules.vertex_set, modules.alterations, module_table(modules)
    shown = leading_modules(table, most)
    shares = np.array([alterations.matrix[vertices.members[vertex]].mean(axis=0) for vertex in shown.index])
    rows = _alike_together(shares - shares.mean(axis=1, keepdims=True), "cosine")
    groups = [np.flatnonzero(alterations.tumour == tumour) for tumour in (False, True)]
    columns = np.concatenate([group[_alike_together(shares.T[group], "euclidean")] for group in groups])
    shown, shares = shown.iloc[rows], shares[rows][:, columns]

    facts = sample_facts(alterations, columns, strips)
    samples = facts.index
    named = zip(shown["module"], shown["name"], shown["direction"], strict=True)
    labels = [f"{escape(name)} {SIGNS.get(way, '')}{module}" for module, name, way in named]
    signed = not alterations.cohort.binary
    figure = go.Figure()
    figure.add_heatmap(
        z=(shares * np.where(shown["direction"] == "down", -1, 1)[:, None]).round(2),
        customdata=np.tile([escape(sample) for sample in samples], (len(shown), 1)),
        hovertemplate="%{y}<br>%{customdata}: %{z:+.0%} of its genes<extra></extra>",
        zmin=-1,
        zmax=1,
        colorscale=[
            (0, _DOWN),
            (0.499, faded(_DOWN, 0.03)),
            (0.5, faded(NEUTRAL, 0.05)),
            (0.501, faded(_UP if signed else ACCENT, 0.03)),
            (1, _UP if signed else ACCENT),
        ],
        showscale=False,
        ygap=1,
    )
    keys = {"all its genes up": _UP, "all its genes down": _DOWN} if signed else {"all altered": ACCENT}
    for name, colour in keys.items():
        add_key(figure, name, colour)
    first = -0.4 - facts.shape[1]
    strip_labels = add_strips(figure, facts, first)
    places = [*(first + np.arange(facts.shape[1])), *range(len(shown))]
    figure.update_yaxes(
        tickvals=places, ticktext=strip_labels + labels, range=[len(shown) - 0.5, places[0] - 0.5]
    )
    figure.update_xaxes(showticklabels=False, ticks="", range=[-0.5, len(samples) - 0.5])
    title = (
        f"{len(samples):,} samples, by {len(shown):,} of {len(table):,} modules: the largest and commonest"
    )
    return styled(as_grid(figure), height=95 + 19 * len(places), x=title)


def _alike_together(rows: np.ndarray, metric: str) -> np.ndarray:
    """Return an order of the rows from their hierarchical clustering."""
    from scipy.cluster.hierarchy import leaves_list, linkage
    from scipy.spatial.distance import pdist

    if len(rows) < 3:
        return np.arange(len(rows))
    return leaves_list(linkage(np.nan_to_num(pdist(rows, metric)), "ward"))
