"""The arcs after each stage, and those expected by chance, as bars. They are HTML, which redraws at once."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from cchains_core.analysis.arcs.structure import StageCount
from cchains_core.figures.theme import CHANCE, STAGE_COLOURS, faded
from cchains_core.settings import STAGES, Settings, Stage
from cchains_core.wording import counted

STEPS: dict[Stage, tuple[str, str]] = {
    "build": ("Built", "every pair above the threshold"),
    "spurious": ("Left after Spurious", "without arcs that a common cause explains"),
    "redundant": ("Left after Redundant", "without shortcuts that a chain explains"),
    "robustness": ("Left after Robustness", "undirected edges are oriented or dropped"),
}
CHANCES = {
    "burden_aware": ("Chance, burden-aware", "samples keep their number of alterations"),
    "plain": ("Chance, plain", "alterations fall on random samples"),
}


def show_funnel(
    settings: Settings, counts: Sequence[StageCount], unsure: int | None, curve: pd.DataFrame | None
) -> None:
    """Draw the stages counted so far and, once known, the `unsure` pairs and the chance of an `arc_curve`."""
    built, tested = counts[0].arcs if counts else 0, settings.confidence != 0
    chance = None if curve is None else curve[curve["threshold"] == settings.threshold].iloc[0]
    full = max(1, *(count.arcs for count in counts), *([0] if chance is None else chance[list(CHANCES)]))
    stages = [_unsure_row(counts, unsure)] if tested else []
    for place, stage in enumerate(STAGES):
        (name, purpose), colour = STEPS[stage], STAGE_COLOURS[stage]
        if stage == "build" and tested:
            purpose = "the pairs that are sure"
        if place >= len(counts):
            stages.append(_row(stage, name, purpose, colour))
            continue
        count = counts[place]
        did = "switched off" if stage in settings.skip else _did(count) if place else ""
        note = " · ".join(filter(None, [counted(count.undirected, "undirected edge"), did]))
        bars = count.arcs / full, count.arcs_removed / full
        stages.append(_row(stage, name, purpose, colour, f"{count.arcs:,}", note, *bars))
    chances = []
    for column, (name, meaning) in CHANCES.items():
        if chance is None or not counts:
            chances.append(_row(column, name, meaning, CHANCE))
            continue
        arcs = chance[column]
        share = "under 0.1%" if 0 < 1000 * arcs < built else f"{arcs / (built or 1):.1%}"
        note = f"{share} as many as were built" if built else "none were built"
        figure = f"{arcs:,.0f}" if arcs >= 10 else f"{arcs:.2g}"
        chances.append(_row(column, name, meaning, CHANCE, figure, note, arcs / full))
    st.html(
        f'<div class="funnel" data-threshold="{settings.threshold}" data-stages="{len(counts)}">'
        f"<h6>From pairs of genes to the final arcs</h6>{''.join(stages)}"
        f"<h6>Arcs that would be built if the genes were unrelated</h6>{''.join(chances)}</div>"
    )


def _unsure_row(counts: Sequence[StageCount], unsure: int | None) -> str:
    words = "unsure", "Pairs above the threshold", "in these samples", CHANCE
    if unsure is None or not counts:
        return _row(*words)
    sure = counts[0].arcs + counts[0].undirected
    pairs = sure + unsure
    note = f"the test of sureness removed {unsure:,} ({unsure / pairs:.1%})" if pairs else ""
    return _row(*words, f"{pairs:,}", note)


def _did(count: StageCount) -> str:
    removed = [
        counted(n, noun) for n, noun in ((count.arcs_removed, "arc"), (count.undirected_removed, "edge")) if n
    ]
    parts = [f"removed {' and '.join(removed)}"] if removed else []
    if count.oriented:
        parts.append(f"oriented {counted(count.oriented, 'edge')}")
    return ", ".join(parts) or "no change"


def _row(
    key: str,
    name: str,
    purpose: str,
    colour: str,
    figure: str = "…",
    note: str = "",
    kept: float = 0,
    gone: float = 0,
) -> str:
    return (
        f'<div class="stage" data-row="{key}"><div><b>{name}</b><small>{purpose}</small></div>'
        f'<div class="figure">{figure}</div><div><div class="bar">'
        f'<i style="width:{kept:.2%};background:{colour}"></i>'
        f'<i style="width:{gone:.2%};background:{faded(colour, 0.22)}"></i></div>'
        f"<small>{note}&nbsp;</small></div></div>"
    )
