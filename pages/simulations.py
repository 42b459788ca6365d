"""The method on simulated data, where the truth is known."""

from pages.parts import ask
from pages.parts.simulations import curves, methods, one_run, planted
from pages.parts.simulations.controls import scenario_controls
from pages.parts.widgets import header

header(
    "Simulations",
    "We make up the data, so the true graph is known and every arc can be marked right or wrong.",
)
TABS = {"Truth and result": one_run.show, "Against other methods": methods.show, "Curves": curves.show}

with ask.tabs([*TABS, "Simulated cohort"], key="simulations") as name:
    if name in TABS:
        TABS[name](scenario_controls())
    else:
        planted.show()
