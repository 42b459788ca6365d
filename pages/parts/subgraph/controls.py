"""What the user asks of the subgraph and of its picture."""

import re
from functools import partial
from typing import Any

import streamlit as st

from cchains_core.analysis.tracing.subgraph import (
    MOST_LISTED,
    Subgraph,
    SubgraphOptions,
    subgraph,
    usual_limit,
)
from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.network import edge_ends, weighted
from cchains_core.figures.theme import STAGE_NAMES
from cchains_core.method.network import Network
from cchains_core.settings import STAGES, Stage
from pages.parts import ask
from pages.parts.background import cached
from pages.parts.columns import STABILITY_HELP
from pages.parts.gene_picker import current_centre, gene_picker, say_if_merged
from pages.parts.sensitivity.results import finished_bootstrap
from pages.parts.state import session

_USUAL = SubgraphOptions()
_CONTRAST = round(100 * _USUAL.contrast)
_READINGS = {"rings": "Those in an earlier ring", "literal": "The centre and all its ancestors"}


def subgraph_choices(network: Network) -> SubgraphOptions:
    """Return the subgraph as the user last set it."""
    centre = session().centre if session().centre in network.vertex_set.of_id else None
    fields = {
        name: ask.chosen(f"subgraph.{name}", getattr(_USUAL, name))
        for name in ("radius", "reading", "side", "limit")
    }
    return SubgraphOptions(
        centre, ask.chosen("subgraph.contrast", _CONTRAST) / 100, draw=_listed()[:MOST_LISTED], **fields
    )


def ask_for_subgraph(network: Network) -> tuple[Subgraph, dict[str, Any]]:
    """Draw the controls. Return the subgraph that is asked for, and the keywords for `draw_subgraph`."""
    columns = st.columns([3.2, 2, 1.5, 2, 1.7, 1.4], vertical_alignment="bottom", gap="small")
    own = bool(_listed())
    with columns[0]:
        centre, store = current_centre(network), partial(setattr, session(), "centre")
        gene_picker("Centre", network.vertex_set, key="centre", default=centre, store=store, in_network=True)
    with columns[1]:
        meaning = "The share of a gene's direct effects that lie nearer to the centre."
        ask.slider(
            "Contrast above",
            0,
            99,
            key="subgraph.contrast",
            default=_CONTRAST,
            format="%d%%",
            help=meaning,
            disabled=own,
        )
    with columns[2]:
        ask.slider(
            "Radius",
            1,
            6,
            key="subgraph.radius",
            default=_USUAL.radius,
            help="The most arcs from the centre.",
            disabled=own,
        )
    with columns[3]:
        ask.slider(
            "Vertices to draw", 2, 120, 2, key="subgraph.limit", default=usual_limit(network), disabled=own
        )
    with columns[4].popover("Your genes", width="stretch", type="primary" if own else "secondary"):
        ask.text(
            "Ids or symbols to draw; empty for the usual picture",
            key="subgraph.draw",
            lines=True,
            placeholder="GSTP1, AMACR, ERG:up",
        )
    with columns[5].popover("More", width="stretch"):
        ask.radio("Show the centre's", ["causes", "effects"], key="subgraph.side", horizontal=True)
        ask.radio(
            "Effects that count towards contrast",
            _READINGS,
            key="subgraph.reading",
            captions=["A focused picture.", "The thesis's literal wording, which few genes fail."],
        )
        side_arcs = ask.toggle(
            "Draw arcs that lead no nearer the centre", key="subgraph.side_arcs", default=True
        )
        most_removed = ask.slider(
            "Removed arcs to overlay, for each stage", 1, 30, key="subgraph.most_removed", default=4
        )
    asked = subgraph_choices(network)
    if len(_listed()) > MOST_LISTED:
        st.warning(f"Only the first {MOST_LISTED} of your {len(_listed()):,} genes are drawn.")
    say_if_merged(network.vertex_set, session().centre, *asked.draw)
    found = cached("subgraph", (network, asked), lambda: subgraph(network, **vars(asked)))
    return found, {"side_arcs": side_arcs, "most_removed": most_removed}


def ask_for_overlay() -> list[Stage]:
    """Return the stages whose removed arcs to draw."""
    words = "Overlay removed arcs"
    st.markdown(words, width="content")
    names = STAGE_NAMES | {"robustness": "Not robust"}
    offered = {stage: names[stage] for stage in STAGES[1:]}
    chosen = ask.several(words, offered, key="subgraph.overlay", pills=True, label_visibility="collapsed")
    return [stage for stage in STAGES if stage in chosen]


def offer_stability(network: Network, drawing: Drawing) -> Drawing:
    """Return the drawing, with the arcs' stability as their width if it is known and the user wants it."""
    bootstrap = finished_bootstrap(network)
    words = STABILITY_HELP if bootstrap else "Run the bootstrap on the Sensitivity page first."
    wanted = ask.toggle("Stability", key="subgraph.stability", disabled=not bootstrap, help=words)
    if not (wanted and bootstrap):
        return drawing
    return weighted(drawing, "stability", bootstrap.kept_support(*edge_ends(network, drawing)).tolist())


def _listed() -> list[str]:
    """Return the user's own genes, however they were parted. "ERG up" is one of them."""
    text = re.sub(r" +(up|down|mut)\b", r":\1", ask.chosen("subgraph.draw", ""))
    return list(dict.fromkeys(re.findall(r"[^\s,;\"']+", text)))
