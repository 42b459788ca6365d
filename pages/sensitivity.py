"""Which findings survive other patients, another threshold, and chance."""

from pages.parts import ask
from pages.parts.network import current_network
from pages.parts.sensitivity.bootstrap import show_bootstrap
from pages.parts.sensitivity.chance import show_chance
from pages.parts.sensitivity.compare import show_other_settings
from pages.parts.sensitivity.convergence import show_convergence
from pages.parts.sensitivity.groups import show_groups
from pages.parts.sensitivity.replication import show_halves
from pages.parts.sensitivity.second_cohort import show_second_cohort
from pages.parts.sensitivity.sweep import show_sweep
from pages.parts.widgets import header

TABS = {
    "Replication": {"In half of the patients": show_halves, "In a second cohort": show_second_cohort},
    "Sweep": {"": show_sweep},
    "Compare": {"Other settings": show_other_settings, "Groups of tumours": show_groups},
    "Chance": {"": show_chance},
    "Bootstrap": {"": show_bootstrap},
    "Convergence": {"": show_convergence},
}

header("Sensitivity", "Which findings survive other patients, another threshold, and chance.")
network = current_network()
with ask.tabs(list(TABS), key="sensitivity") as tab:
    views, view = TABS[tab], ""
    if len(views) > 1:
        view = ask.buttons(tab, list(views), key=f"{tab.lower()}.view", label_visibility="collapsed")
    views[view](network)
