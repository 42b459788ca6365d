"""Pictures of simulations: the truth beside a result, and scores."""

from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from cchains_core.cohort.alterations import CANCER
from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.elements import Edge, Key, Node
from cchains_core.figures.graphs.layout import on_circle, pinned
from cchains_core.figures.theme import (
    ACCENT,
    NEUTRAL,
    SERIES,
    STAGE_COLOURS,
    STAGE_NAMES,
    TUMOUR,
    faded,
    styled,
)
from cchains_core.simulation.comparison import Axis
from cchains_core.simulation.planted import CASCADES, SIDE_EFFECTS, planted_arcs
from cchains_core.simulation.rivals import METHODS
from cchains_core.simulation.scales import Matrix
from cchains_core.simulation.scenario import Simulated
from cchains_core.simulation.scoring import verdicts

_VERDICTS = {
    "right": Key("right", ACCENT),
    "undirected": Key("true, but undirected", SERIES[2], target_mark="none"),
    "reversed": Key("reversed", SERIES[5]),
    "shortcut": Key("shortcut", STAGE_COLOURS["redundant"]),
    "false": Key("false", STAGE_COLOURS["spurious"]),
    "missed": Key("missed", NEUTRAL, "dashes"),
}
_MOST_ROWS = 7  # a deeper graph goes round a circle, where its shortcuts can be told apart
_UNTRUE = ("shortcut", "false")
_COLOURS = dict(zip(METHODS, SERIES, strict=False))
_DASHES = dict(zip(METHODS, ("solid", "dash", "dot"), strict=True))
_KINDS = {"link": "Links: direction ignored", "arc": "Arcs: direction counts"}
_AXES = {"threshold": "Threshold on H or r", "noise": "Chance that a cell is misread", "samples": "Samples"}


def draw_truth_and_result(simulated: Simulated, found: Matrix, limit: int = 200) -> tuple[Drawing, Drawing]:
    """Draw the true graph and a found one, with each gene in the same place in both.

    Beyond `limit` links, false ones are left out, and the caption says so.
    """
    genes, truth = simulated.cohort.genes, simulated.truth
    nodes = [
        Node(gene, tooltip=f"{gene}\nAltered in {count:,} samples")
        for gene, count in zip(genes, simulated.cohort.values.sum(axis=1), strict=True)
    ]
    nodes = pinned(nodes, [(genes[i], genes[j]) for i, j in np.argwhere(truth)], abreast=2)
    if len({node.position[1] for node in nodes if node.position}) > _MOST_ROWS:
        nodes = on_circle(nodes, range(len(nodes)), len(nodes))
    links = verdicts(found, truth, genes)
    false = links["verdict"].isin(_UNTRUE)
    shown = links[~false | (false.cumsum() <= limit - truth.sum())]
    cut = f"{len(shown):,} of {len(links):,} links shown: the true ones, then false ones in gene order."
    true_edges, found_edges = [], []
    for cause, effect, directed, verdict in shown.itertuples(index=False):
        key, wrong = _VERDICTS[verdict], verdict in _UNTRUE
        edge = Edge(cause, effect, key.colour, key.kind == "dashes", 1.1 if wrong else 2)
        found_edges.append(replace(edge, target_mark="arrow" if directed else "none", tooltip=key.text))
        ends = (effect, cause) if verdict == "reversed" else (cause, effect)
        true_edges += [] if wrong else [Edge(*ends, ACCENT, width=2)]
    tally = links["verdict"].value_counts()
    legend = [
        replace(key, text=f"{key.text}: {tally[name]}") for name, key in _VERDICTS.items() if name in tally
    ]
    return (
        Drawing(nodes, true_edges, [Key(f"true: {truth.sum()}", ACCENT)], "Simulated truth"),
        Drawing(
            nodes, found_edges, legend, "Result on simulated data", cut if len(shown) < len(links) else ""
        ),
    )


def draw_planted() -> Drawing:
    """Draw the truth of the simulated cohort."""
    nodes = [Node(gene, colour=ACCENT) for genes in CASCADES for gene in genes]
    nodes += [*map(Node, SIDE_EFFECTS), Node(CANCER, colour=TUMOUR, solid=True)]
    colours = {"cascade": ACCENT, "side effect": NEUTRAL}
    edges = [Edge(cause, effect, colours[kind]) for cause, effect, kind in planted_arcs().to_numpy()]
    return Drawing(nodes, edges, [Key(*entry) for entry in colours.items()], "Simulated cohort: the truth")


def stage_scores_chart(scores: pd.DataFrame) -> go.Figure:
    """Plot the precision and recall of the arcs after each stage."""
    figure = go.Figure()
    for stage, precision, recall in scores[["stage", "arc_precision", "arc_recall"]].itertuples(index=False):
        figure.add_bar(
            x=["Precision: found arcs that are true", "Recall: true arcs that are found"],
            y=[precision, recall],
            name=STAGE_NAMES[stage],
            marker_color=STAGE_COLOURS[stage],
            texttemplate="%{y:.0%}",
            textposition="outside",
        )
    return styled(figure.update_yaxes(range=[0, 1.12], tickformat=".0%"), height=280)


def comparison_chart(table: pd.DataFrame) -> go.Figure:
    """Plot each tuned method's precision, recall and F1, from `compare`."""
    figure = _panels()
    for _, row in table[table["setting"] == "tuned"].iterrows():
        method = row["method"]
        for column, kind in enumerate(_KINDS, 1):
            bar = go.Bar(
                x=["Precision", "Recall", "F1"],
                y=row[[f"{kind}_precision", f"{kind}_recall", f"{kind}_f1"]].tolist(),
                name=f"{method} ({METHODS[method].knob} {row['knob']:g})",
                legendgroup=method,
                showlegend=column == 1,
                marker_color=_COLOURS[method],
                texttemplate="%{y:.2f}",
                textposition="outside",
            )
            figure.add_trace(bar, 1, column)
    return figure.update_yaxes(range=[0, 1.12])


def curve_chart(table: pd.DataFrame, axis: Axis, measure: str = "f1") -> go.Figure:
    """Plot ``f1``, ``precision`` or ``recall`` along a `curve`. F1 has a band of one standard error."""
    figure = _panels()
    for column, kind in enumerate(_KINDS, 1):
        for method, colour in _COLOURS.items():
            rows = table[table["method"] == method]
            x, y = rows[axis].to_numpy(), rows[f"{kind}_{measure}"].to_numpy()
            if measure == "f1":
                error = rows[f"{kind}_f1_se"].fillna(0).to_numpy()
                outline = {"x": np.r_[x, x[::-1]], "y": np.r_[y + error, (y - error)[::-1]], "mode": "none"}
                band = go.Scatter(**outline, fill="toself", fillcolor=faded(colour, 0.15), hoverinfo="skip")
                figure.add_trace(band.update(legendgroup=method, showlegend=False), 1, column)
            line = go.Scatter(
                x=x,
                y=y,
                name=method,
                legendgroup=method,
                showlegend=column == 1,
                mode="lines" if axis == "threshold" else "lines+markers",
                line={"color": colour, "dash": _DASHES[method]},
                customdata=rows["knob"],
                hovertemplate=f"%{{y:.2f}} at {METHODS[method].knob} %{{customdata}}",
            )
            figure.add_trace(line, 1, column)
    if axis == "samples":
        figure.update_xaxes(type="log", tickvals=table[axis].unique())
    figure.update_yaxes(title_text=measure.capitalize(), col=1)
    return figure.update_xaxes(title_text=_AXES[axis]).update_yaxes(range=[0, 1.04])


def _panels() -> go.Figure:
    figure = make_subplots(
        1, 2, shared_yaxes=True, subplot_titles=list(_KINDS.values()), horizontal_spacing=0.05
    )
    return (
        styled(figure, height=390).update_layout(legend_y=1.12, margin_t=70).update_annotations(font_size=14)
    )
