"""Chains to cancer, diagnostic panels, targets and one sample's path."""

from pages.parts import ask
from pages.parts.chains import causal_chains, one_sample, panels, targets
from pages.parts.widgets import header

TABS = {
    "Causal chains": causal_chains.show,
    "Diagnostic panels": panels.show,
    "Targets": targets.show,
    "One sample": one_sample.show,
}

header(
    "Chains and panels", "Which routes lead to cancer, which few genes reveal it, and what hangs on a gene."
)
with ask.tabs(list(TABS), key="chains") as name:
    TABS[name]()
