"""A few vertices as strips across the samples, which show their 2x2 tables as blocks; and the oncoprint."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from cchains_core.analysis.rankings.genes import gene_table
from cchains_core.cohort.fold_change import fold_changes
from cchains_core.cohort.mutations import KINDS
from cchains_core.cohort.outcome import variable
from cchains_core.errors import InputError
from cchains_core.figures.charts.annotation import (
    GROUP_STRIP,
    add_key,
    add_strips,
    as_grid,
    stepped,
    usual_strips,
)
from cchains_core.figures.theme import DOWN, MUTATED, NEUTRAL, UP, escape, faded, styled
from cchains_core.method.network import Network, require_network
from cchains_core.wording import counted

MOST_ROWS = 100

_USUAL_ROWS = 12
_COLOURS = {
    "not altered": faded(NEUTRAL, 0.15),
    "altered": "#737d8c",
    "over-expressed": UP,
    "under-expressed": DOWN,
    "mutated": MUTATED,
    "missense": MUTATED,
    "in-frame": "#56B4E9",
    "splice": "#E69F00",
    "truncating": "#8C5A44",
    **GROUP_STRIP,
}
_CODE = {state: code for code, state in enumerate(_COLOURS)}


def sample_strips(network: Network, vertices: Sequence[int]) -> go.Figure:
    """Chart each vertex, by number, in each sample. The samples are sorted by each strip in turn."""
    vertex_set, alterations = network.vertex_set, network.alterations
    states = _states(network, vertices)
    order = np.lexsort((*states[::-1], ~alterations.tumour, *(states == 0)[::-1]))
    strips = [
        (f"{escape(vertex_set.labels[vertex])} ({vertex_set.counts[vertex]:,})", row, 0.4)
        for vertex, row in zip(vertices, states, strict=True)
    ]
    if alterations.has_cancer and vertex_set.cancer not in vertices:
        strips.append(("group", np.where(alterations.tumour, _CODE["tumour"], _CODE["normal"]), 0.13))
    figure = _draw(network, strips, order, pd.DataFrame())
    return styled(figure, height=85 + 36 * len(strips), x=f"{len(order):,} samples, sorted by these strips")


def draw_oncoprint(
    network: Network, genes: str | Iterable[str | int] | None = None, *, strips: Iterable[str] | None = None
) -> go.Figure:
    """Draw an oncoprint: a row for each alteration and a column for each tumour, sorted by each row in turn.

    Alterations that go together line up, and those that exclude each other form steps. A mutation is coloured
    by its kind.

    Parameters
    ----------
    genes
        Genes, mutations, modules or vertex numbers. By default the commonest mutations, known cancer genes
        first, or else the top of the gene list.
    strips
        The clinical variables to show underneath. By default the first few.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> from cchains_core import Cohort, discover
    >>> network = discover(Cohort.from_array([[1, 0, 0, 0], [0, 1, 1, 0]], genes=["A", "B"], binary=True))
    >>> draw_oncoprint(network, ["B", "A"]).layout.yaxis.ticktext
    ('B (50%)', 'A (25%)')
    """
    vertex_set, alterations = require_network(network).vertex_set, network.alterations
    vertices = usual_oncoprint(network) if genes is None else vertex_set.find_all(genes)
    if not 0 < len(vertices) <= MOST_ROWS:
        raise InputError(f"An oncoprint shows 1 to {MOST_ROWS} alterations, not {len(vertices):,}.")
    states, cohort = _states(network, vertices), alterations.cohort
    order = np.lexsort((*-states[::-1], *(states == 0)[::-1]))
    order = order[alterations.counts_as_tumour[order]]
    rows = [
        (f"{escape(vertex_set.labels[vertex])} ({np.mean(row[order] > 0):.0%})", row, 0.42)
        for vertex, row in zip(vertices, states, strict=True)
    ]
    names = (
        usual_strips(cohort).columns if strips is None else [strips] if isinstance(strips, str) else strips
    )
    facts = pd.DataFrame({name: variable(cohort, name).iloc[alterations.columns[order]] for name in names})
    height = 120 + 24 * (len(rows) + facts.shape[1])
    return styled(_draw(network, rows, order, facts), height=height, x=counted(len(order), "tumour"))


def usual_oncoprint(network: Network) -> list[int]:
    """Return the vertices of an oncoprint when none are chosen."""
    vertices = network.vertex_set
    if len(mutations := np.flatnonzero(vertices.is_mutation)[::-1]):
        known = network.alterations.facts.cancer_gene.to_numpy()[vertices.naming_rows[mutations]] != ""
        return sorted(mutations[np.argsort(~known, kind="stable")][:_USUAL_ROWS].tolist(), reverse=True)
    best = gene_table(network).vertex.drop_duplicates()
    return [vertices.of_id[name] for name in best[best != ""].head(_USUAL_ROWS)] or [0]


def _states(network: Network, vertices: Sequence[int]) -> NDArray[np.int64]:
    """Return the place in `_COLOURS` of each vertex in each sample."""
    vertex_set, alterations = network.vertex_set, network.alterations
    cohort, states = alterations.cohort, np.full((len(vertices), vertex_set.n_samples), _CODE["altered"])
    for place, row in enumerate(vertex_set.naming_rows[list(vertices)]):
        if (way := alterations.directions[row]) in ("up", "down"):
            states[place] = _CODE["over-expressed" if way == "up" else "under-expressed"]
        elif way == "mut" and (mutations := cohort.mutations):
            kinds = mutations.kinds[mutations.genes.index(alterations.symbols[row]), alterations.columns]
            states[place] = np.array([_CODE.get(kind, 0) for kind in KINDS])[kinds]
        elif alterations.up[row] + alterations.down[row]:
            changes = fold_changes(cohort, alterations.settings, alterations.gene_rows[[row]])
            up = changes[0, alterations.columns] > 0
            states[place] = np.where(up, _CODE["over-expressed"], _CODE["under-expressed"])
    states[[vertex == vertex_set.cancer for vertex in vertices]] = _CODE["tumour"]
    return states * vertex_set.matrix(list(vertices))


def _draw(
    network: Network, strips: Sequence[tuple[str, Any, float]], order: NDArray[np.intp], facts: pd.DataFrame
) -> go.Figure:
    """Draw strips, each given by its label, states and half height, and the clinical `facts` below them."""
    samples = np.array([escape(sample) for sample in network.alterations.samples])[order]
    names = np.array(list(_COLOURS))
    figure = go.Figure()
    for place, (_, row, half) in enumerate(strips):
        figure.add_heatmap(
            z=row[None, order],
            y=[place - half, place + half],
            text=[np.char.add(np.char.add(samples, ": "), names[row[order]])],
            hoverinfo="text",
            colorscale=stepped(_COLOURS.values()),
            zmin=-0.5,
            zmax=len(names) - 0.5,
            xgap=int(len(samples) <= 120),
            showscale=False,
        )
    for state in names[np.unique([row[order] for _, row, _ in strips])]:
        add_key(figure, state, _COLOURS[state])
    labels = [*(label for label, _, _ in strips), *add_strips(figure, facts, len(strips) + 0.4)]
    places = [place + 0.4 * (place >= len(strips)) for place in range(len(labels))]
    figure.update_yaxes(tickvals=places, ticktext=labels, range=[places[-1] + 0.45, -0.5])
    figure.update_xaxes(showticklabels=False, ticks="", range=[-0.5, len(samples) - 0.5])
    return as_grid(figure)
