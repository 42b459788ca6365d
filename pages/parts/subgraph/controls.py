"""What the user asks of the subgraph and of its picture."""

from dataclasses import replace
from typing import Any

import streamlit as st

from cchains_core.analysis.tracing.subgraph import SubgraphOptions, default_centre
from cchains_core.cohort.alterations import CANCER
from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.network import edge_ends, weighted
from cchains_core.figures.theme import STAGE_NAMES
from cchains_core.method.network import Network
from cchains_core.settings import STAGES, Stage
from pages.parts.columns import STABILITY_HELP
from pages.parts.gene_picker import gene_picker
from pages.parts.sensitivity.results import finished_bootstrap
from pages.parts.state import session

_USUAL = SubgraphOptions()
_READINGS = {"rings": "Those in an earlier ring", "literal": "The centre and all its ancestors"}


def subgraph_choices(network: Network) -> SubgraphOptions:
    """Return the subgraph as the user last set it."""
    centre = session().centre if session().centre in network.vertex_set.of_id else None
    return replace(st.session_state.get("subgraph.asked", _USUAL), centre=centre)


def ask_for_subgraph(network: Network) -> tuple[SubgraphOptions, dict[str, Any]]:
    """Draw the controls. Return the subgraph that is asked for, and the keywords for `draw_subgraph`."""
    columns = st.columns([3.2, 2, 1.5, 2, 1.4], vertical_alignment="bottom", gap="medium")
    with columns[0]:
        centre = _centre(network)
    contrast = columns[1].slider(
        "Contrast above",
        0,
        99,
        round(100 * _USUAL.contrast),
        format="%d%%",
        help="The share of a gene's direct effects that lie towards the centre.",
        **_kept("contrast"),
    )
    radius = columns[2].slider(
        "Radius", 1, 6, _USUAL.radius, help="The most arcs from the centre.", **_kept("radius")
    )
    limit = columns[3].slider("Vertices to draw", 2, 120, _USUAL.limit, 2, **_kept("limit"))
    with columns[4].popover("More", width="stretch"):
        side = st.radio("Show the centre's", ["causes", "effects"], horizontal=True, **_kept("side"))
        reading = st.radio(
            "Effects that count towards contrast",
            list(_READINGS),
            format_func=_READINGS.__getitem__,
            captions=["A focused picture.", "The thesis's literal wording, which few genes fail."],
            **_kept("reading"),
        )
        side_arcs = st.toggle("Draw arcs that lead no nearer the centre", True, **_kept("side_arcs"))
        most_removed = st.slider("Removed arcs to overlay, for each stage", 1, 30, 4, **_kept("most_removed"))
    st.session_state["subgraph.asked"] = SubgraphOptions(centre, contrast / 100, radius, reading, side, limit)
    return subgraph_choices(network), {"side_arcs": side_arcs, "most_removed": most_removed}


def ask_for_overlay() -> list[Stage]:
    """Return the stages whose removed arcs to draw."""
    words = "Overlay removed arcs"
    st.markdown(words, width="content")
    names = STAGE_NAMES | {"robustness": "Not robust"}
    chosen = st.pills(
        words,
        STAGES[1:],
        selection_mode="multi",
        format_func=names.__getitem__,
        label_visibility="collapsed",
        **_kept("overlay"),
    )
    return [stage for stage in STAGES if stage in chosen]


def offer_stability(network: Network, drawing: Drawing) -> Drawing:
    """Return the drawing, with the arcs' stability as their width if it is known and the user wants it."""
    bootstrap = finished_bootstrap(network)
    words = STABILITY_HELP if bootstrap else "Run the bootstrap on the Sensitivity page first."
    if not st.toggle("Stability", disabled=not bootstrap, help=words, **_kept("stability")) or not bootstrap:
        return drawing
    return weighted(drawing, "stability", bootstrap.kept_support(*edge_ends(network, drawing)).tolist())


def _kept(name: str) -> dict[str, Any]:
    return {"key": f"subgraph.{name}", "persist_state": "session"}


def _centre(network: Network) -> str:
    state, vertices = session(), network.vertex_set
    usual = CANCER if vertices.cancer is not None else vertices.names[default_centre(network)]
    held = state.centre if state.centre in vertices.of_id else usual
    centre = gene_picker("Centre", vertices, held, key="centre", in_network=True) or usual
    state.centre = None if centre == usual else centre
    return centre
