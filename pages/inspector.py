"""Why any two genes are, or are not, linked; and what each stage did."""

from pages.parts import ask
from pages.parts.clinical import show_oncoprint
from pages.parts.inspector.arcs import show_arcs
from pages.parts.inspector.paths import show_paths
from pages.parts.inspector.verdict import show_pair
from pages.parts.network import current_network
from pages.parts.state import INSPECTOR_TAB
from pages.parts.widgets import header

TABS = ["Any two genes", "Arcs by stage", "Triangles", "Non-transitive paths", "Oncoprint"]

header("Inspector", "What became of the arc between any two genes, and the counts that decided it.")
network = current_network()

with ask.tabs(TABS, key=INSPECTOR_TAB) as tab:
    if tab == "Any two genes":
        show_pair(network)
    elif tab == "Arcs by stage":
        show_arcs(network)
    elif tab == "Oncoprint":
        show_oncoprint(network)
    else:
        show_paths(network, closed=tab == "Triangles")
