"""Which findings survive another threshold, other patients, and chance."""

from pages.parts import ask
from pages.parts.network import current_network
from pages.parts.sensitivity.bootstrap import show_bootstrap
from pages.parts.sensitivity.chance import show_chance
from pages.parts.sensitivity.compare import show_comparison
from pages.parts.sensitivity.convergence import show_convergence
from pages.parts.sensitivity.sweep import show_sweep
from pages.parts.widgets import header

TABS = {
    "Sweep": show_sweep,
    "Compare": show_comparison,
    "Chance": show_chance,
    "Bootstrap": show_bootstrap,
    "Convergence": show_convergence,
}

header("Sensitivity", "Which findings survive another threshold, other patients, and chance.")
network = current_network()
with ask.tabs(list(TABS), key="sensitivity") as tab:
    TABS[tab](network)
