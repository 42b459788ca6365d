"""Charts of how many parents and children the vertices have."""

import numpy as np
import plotly.graph_objects as go

from cchains_core.figures.theme import SERIES, faded, styled
from cchains_core.method.graph import Graph
from cchains_core.method.vertices import Numbers

MOST_CLASSES = 60


def degree_chart(graph: Graph) -> go.Figure:
    """Draw the distributions of both degrees, in classes that double: 0, 1, 2–3, 4–7 and so on."""
    n_classes = int(max(graph.in_degree.max(), graph.out_degree.max())).bit_length() + 1
    names = ["0", "1", *(f"{2**k:,}–{2 ** (k + 1) - 1:,}" for k in range(1, n_classes))][:n_classes]
    figure = go.Figure()
    for name, degree, colour in _degrees(graph):
        figure.add_bar(
            x=names,
            y=np.bincount(np.frexp(degree)[1], minlength=n_classes),
            name=name,
            marker_color=colour,
            hovertemplate=f"%{{y:,}} vertices have %{{x}} {name.lower()}<extra></extra>",
        )
    # A class is marked by its start, since the ranges of a large graph do not fit side by side.
    starts = [name.partition("–")[0] for name in names]
    figure.update_xaxes(type="category", labelalias=dict(zip(names, starts, strict=True)), tickangle=0)
    return styled(figure, height=320, x="Parents or children, in classes that double", y="Vertices")


def degree_frequency_chart(graph: Graph) -> go.Figure:
    """Draw both degrees against the samples altered: the median, and the 10th to 90th centiles."""
    vertices = graph.vertices
    step = -(-vertices.n_samples // MOST_CLASSES)
    genes = np.arange(len(vertices)) != vertices.cancer  # its many parents would flatten every other line
    classes = np.flatnonzero(np.diff(-(-vertices.counts[genes] // step))) + 1
    middles = [float(np.median(counts)) for counts in np.split(vertices.counts[genes], classes)]
    figure = go.Figure()
    for name, degree, colour in _degrees(graph):
        low, median, high = np.transpose(
            [np.quantile(part, (0.1, 0.5, 0.9)) for part in np.split(degree[genes], classes)]
        )
        figure.add_scatter(
            x=middles + middles[::-1],
            y=np.concatenate([high, low[::-1]]),
            mode="none",
            fill="toself",
            fillcolor=faded(colour, 0.18),
            hoverinfo="skip",
            legendgroup=name,
            showlegend=False,
        )
        figure.add_scatter(
            x=middles,
            y=median,
            name=name,
            legendgroup=name,
            line={"color": colour, "width": 2},
            hovertemplate=f"About %{{x:,.0f}} samples<br>median %{{y:,}} {name.lower()}<extra></extra>",
        )
    return styled(figure, height=320, x="Samples altered", y="Parents or children")


def _degrees(graph: Graph) -> list[tuple[str, Numbers, str]]:
    return [("Parents", graph.in_degree, SERIES[0]), ("Children", graph.out_degree, SERIES[1])]
