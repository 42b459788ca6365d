"""The arcs after each stage, and those expected by chance, as bars. They are HTML, which redraws at once."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from cchains_core.analysis.arcs.structure import StageCount
from cchains_core.figures.theme import CHANCE, STAGE_COLOURS, STAGE_NAMES, faded
from cchains_core.settings import STAGES, Settings, Stage
from cchains_core.wording import counted

PURPOSES: dict[Stage, str] = {
    "build": "links every pair above the threshold",
    "spurious": "drops arcs that a common cause explains",
    "redundant": "drops shortcuts that a chain explains",
    "robustness": "orients or drops undirected edges",
}
CHANCES = {
    "burden_aware": ("Chance, burden-aware", "samples keep their number of alterations"),
    "plain": ("Chance, plain", "alterations fall on random samples"),
}


def show_funnel(settings: Settings, counts: Sequence[StageCount], chance: pd.Series | None) -> None:
    """Draw the stages counted so far, and the row of an `arc_curve` at this threshold, if it is known."""
    built = counts[0].arcs if counts else 0
    full = max(1, *(count.arcs for count in counts), *([0] if chance is None else chance[list(CHANCES)]))
    stages = []
    for place, stage in enumerate(STAGES):
        name, colour = STAGE_NAMES[stage], STAGE_COLOURS[stage]
        if place >= len(counts):
            stages.append(_row(stage, name, PURPOSES[stage], colour))
            continue
        count = counts[place]
        did = "switched off" if stage in settings.skip else _did(count) if place else ""
        note = " · ".join(filter(None, [counted(count.undirected, "undirected edge"), did]))
        bars = count.arcs / full, count.arcs_removed / full
        stages.append(_row(stage, name, PURPOSES[stage], colour, f"{count.arcs:,}", note, *bars))
    chances = []
    for column, (name, meaning) in CHANCES.items():
        if chance is None or not counts:
            chances.append(_row(column, name, meaning, CHANCE))
            continue
        arcs = chance[column]
        note = f"{arcs / built:.0%} as many as were built" if built else "none were built"
        figure = f"{arcs:,.0f}" if arcs >= 10 else f"{arcs:.2g}"
        chances.append(_row(column, name, meaning, CHANCE, figure, note, arcs / full))
    st.html(
        f'<div class="funnel" data-threshold="{settings.threshold}" data-stages="{len(counts)}">'
        f"<h6>Arcs left after each stage</h6>{''.join(stages)}"
        f"<h6>Arcs that would be built if the genes were unrelated</h6>{''.join(chances)}</div>"
    )


def _did(count: StageCount) -> str:
    removed = [
        counted(n, noun) for n, noun in ((count.arcs_removed, "arc"), (count.undirected_removed, "edge")) if n
    ]
    parts = [f"removed {' and '.join(removed)}"] * bool(removed)
    parts += [f"oriented {counted(count.oriented, 'edge')}"] * bool(count.oriented)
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
