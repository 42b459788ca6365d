"""Why any two genes are, or are not, linked; and what each stage did."""

from collections.abc import Callable
from functools import partial

from pages.parts import ask
from pages.parts.inspector.arcs import show_arcs
from pages.parts.inspector.oncoprint import show_oncoprint
from pages.parts.inspector.paths import show_paths
from pages.parts.inspector.verdict import show_pair
from pages.parts.network import current_network
from pages.parts.state import INSPECTOR_TAB
from pages.parts.widgets import header

TABS: dict[str, Callable[..., None]] = {
    "Any two genes": show_pair,
    "Arcs by stage": show_arcs,
    "Triangles": partial(show_paths, closed=True),
    "Non-transitive paths": partial(show_paths, closed=False),
    "Oncoprint": show_oncoprint,
}

header("Inspector", "What became of the arc between any two genes, and the counts that decided it.")
network = current_network()
with ask.tabs(list(TABS), key=INSPECTOR_TAB) as name:
    TABS[name](network)
