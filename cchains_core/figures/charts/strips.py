"""A few vertices as strips across the samples, so that their 2x2 tables can be seen as blocks."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from cchains_core.cohort.fold_change import fold_changes
from cchains_core.figures.theme import DOWN, NEUTRAL, TUMOUR, UP, escape, faded, styled
from cchains_core.method.network import Network

_COLOURS = {
    "not altered": faded(NEUTRAL, 0.15),
    "altered": "#737d8c",
    "over-expressed": UP,
    "under-expressed": DOWN,
    "normal": faded(NEUTRAL, 0.5),  # the usual blue would pass for under-expressed
    "tumour": TUMOUR,
}
_CODE = {state: code for code, state in enumerate(_COLOURS)}


def sample_strips(network: Network, vertices: Sequence[int]) -> go.Figure:
    """Chart each vertex, by number, in each sample. The samples are sorted by each strip in turn."""
    vertex_set, alterations = network.vertex_set, network.alterations
    altered, cohort = vertex_set.matrix(list(vertices)), alterations.cohort
    states = np.full(altered.shape, _CODE["altered"])
    for place, row in enumerate(vertex_set.naming_rows[list(vertices)]):
        if (way := alterations.directions[row]) in ("up", "down"):
            states[place] = _CODE["over-expressed" if way == "up" else "under-expressed"]
        elif alterations.up[row] + alterations.down[row]:
            changes = fold_changes(cohort, alterations.settings, alterations.gene_rows[[row]])[
                0, alterations.columns
            ]
            states[place] = np.where(changes > 0, _CODE["over-expressed"], _CODE["under-expressed"])
    states[[vertex == vertex_set.cancer for vertex in vertices]] = _CODE["tumour"]
    states *= altered
    order = np.lexsort((*states[::-1], ~alterations.tumour, *~altered[::-1]))
    samples = np.array([escape(sample) for sample in alterations.samples])[order]
    strips = [
        (f"{escape(vertex_set.labels[vertex])} ({vertex_set.counts[vertex]:,})", row, 0.4)
        for vertex, row in zip(vertices, states, strict=True)
    ]
    if alterations.has_cancer and vertex_set.cancer not in vertices:
        strips.append(("group", np.where(alterations.tumour, _CODE["tumour"], _CODE["normal"]), 0.13))

    names, steps = np.array(list(_COLOURS)), len(_COLOURS)
    scale = [
        ((code + edge) / steps, colour) for code, colour in enumerate(_COLOURS.values()) for edge in (0, 1)
    ]
    figure = go.Figure()
    for place, (_, row, half) in enumerate(strips):
        figure.add_heatmap(
            z=row[None, order],
            y=[place - half, place + half],
            text=[np.char.add(np.char.add(samples, ": "), names[row[order]])],
            hoverinfo="text",
            colorscale=scale,
            zmin=-0.5,
            zmax=steps - 0.5,
            xgap=int(len(samples) <= 120),
            showscale=False,
        )
    for state in names[np.unique([row for _, row, _ in strips])]:
        marker = {"symbol": "square", "size": 11, "color": _COLOURS[state]}
        figure.add_scatter(x=[None], y=[None], mode="markers", marker=marker, name=state)
    labels = [label for label, _, _ in strips]
    figure.update_yaxes(tickvals=list(range(len(strips))), ticktext=labels, range=[len(strips) - 0.55, -0.5])
    figure.update_xaxes(showticklabels=False, ticks="", range=[-0.5, len(samples) - 0.5])
    styled(figure, height=85 + 36 * len(strips), x=f"{len(samples):,} samples, sorted by these strips")
    figure.update_layout(legend={"itemclick": False, "itemdoubleclick": False})
    return figure.update_xaxes(showgrid=False, zeroline=False).update_yaxes(showgrid=False, zeroline=False)
