"""Charts of the gene list, of the PageRank rankings, and of their comparison with principal components."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cchains_core.analysis.rankings.pca import Components
from cchains_core.figures.graphs.network import vertex_label
from cchains_core.figures.theme import ACCENT, CANCER, GROUP_COLOURS, NEUTRAL, escape, faded, styled
from cchains_core.method.network import Network
from cchains_core.wording import counted


def top_genes_chart(top: pd.DataFrame) -> go.Figure:
    """Chart how often some rows of `gene_table` are altered, in tumours and in normal samples."""
    figure, places = go.Figure(), np.arange(len(top))
    labels = [escape(f"{row['rank']}. {row.symbol or row.gene} {row.direction}") for _, row in top.iterrows()]
    for group, name, width in (("tumour", "tumours", 0.75), ("normal", "normal samples", 0.35)):
        if top[f"{group}_share"].notna().any():
            figure.add_bar(
                x=top[f"{group}_share"],
                y=places,
                orientation="h",
                width=width,
                name=name,
                marker_color=GROUP_COLOURS[group],
                customdata=labels,
                hovertemplate=f"%{{customdata}}<br>%{{x:.0%}} of {name}<extra></extra>",
            )
    figure.update_yaxes(tickvals=places, ticktext=labels, range=[len(top) - 0.5, -0.5], showgrid=False)
    figure.update_layout(barmode="overlay").update_xaxes(range=[0, 1.02], tickformat=".0%")
    return styled(figure, height=90 + 22 * len(top), x="Share of samples in which it is altered")


def ranking_chart(network: Network, top: pd.DataFrame, rare: int, by: str, meaning: str) -> go.Figure:
    """Chart the column `by` of some ranked vertices. Those altered in fewer than `rare` samples are grey."""
    figure, places = go.Figure(), np.arange(len(top))
    labels = np.array([escape(vertex_label(network, vertex)) for vertex in top.index], object)
    cancer, seldom = top.index == network.vertex_set.cancer, (top.altered < rare).to_numpy()
    kinds = [
        (f"altered in {rare:,} samples or more", ACCENT, ~seldom & ~cancer),
        (f"altered in fewer than {rare:,}", faded(NEUTRAL, 0.7), seldom & ~cancer),
        ("the cancer vertex", CANCER, cancer),
    ]
    for name, colour, chosen in kinds:
        if chosen.any():
            figure.add_bar(
                x=top[by][chosen],
                y=places[chosen],
                orientation="h",
                width=0.75,
                name=name,
                marker_color=colour,
                text=[counted(count, "sample") for count in top.altered[chosen]],
                textposition="outside",
                cliponaxis=False,
                customdata=labels[chosen],
                hovertemplate="%{customdata}<br>%{x}<br>%{text}<extra></extra>",
            )
    ticks = [f"{rank:,}. {label}" for rank, label in zip(top["rank"], labels, strict=True)]
    figure.update_yaxes(tickvals=places, ticktext=ticks, range=[len(top) - 0.5, -0.5], showgrid=False)
    figure.update_xaxes(range=[0, 1.14 * top[by].max()])
    figure.update_layout(barmode="overlay", showlegend=True)
    return styled(figure, height=90 + 22 * len(top), x=meaning)


def components_chart(components: Components) -> go.Figure:
    """Chart the samples on the first two components."""
    figure = go.Figure()
    for group, symbol in (("tumour", "circle"), ("normal", "diamond")):
        samples = components.samples[components.samples.group == group]
        figure.add_scatter(
            x=samples.PC1,
            y=samples.PC2,
            mode="markers",
            name=f"{group} ({len(samples):,})",
            marker={"color": GROUP_COLOURS[group], "symbol": symbol, "size": 7, "opacity": 0.75},
            text=[escape(sample) for sample in samples["sample"]],
            hoverinfo="text",
        )
    x, y = (f"PC{k} ({share:.0%} of the squared fold change)" for k, share in enumerate(components.shares, 1))
    return styled(figure, height=400, x=x, y=y)


def rank_comparison_chart(top: pd.DataFrame, n_vertices: int) -> go.Figure:
    """Chart where some rows of `compare_with_pca` stand as drivers and as indicators."""
    figure = go.Figure()
    labels = [escape(symbol or gene) for symbol, gene in zip(top.symbol, top.gene, strict=True)]
    for ranking, colour, symbol in (("indicator", ACCENT, "circle"), ("driver", NEUTRAL, "x")):
        figure.add_scatter(
            x=top.pca_rank,
            y=top[f"{ranking}_rank"],
            mode="markers",
            name=f"as {ranking}s",
            marker={"color": colour, "symbol": symbol, "size": 8},
            text=labels,
            hovertemplate="%{text}<br>PCA rank %{x}<br>PageRank place %{y:,}<extra></extra>",
        )
    figure.update_yaxes(type="log", range=[np.log10(n_vertices) + 0.15, -0.15], dtick=1, tickformat=",")
    return styled(figure, height=400, x="Rank by PCA", y=f"Place by PageRank, of {n_vertices:,}")
