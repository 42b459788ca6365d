"""Telling a direct cause from a hidden common cause, and choosing the experiment that will."""

from pages.parts import ask
from pages.parts.hidden_causes import genes, known, own_table, pair_lesson
from pages.parts.widgets import header

TABS = {
    "A known network": known.show,
    "Two variables": pair_lesson.show,
    "Your genes": genes.show,
    "Your table": own_table.show,
}

header("Hidden causes", "Observation cannot tell a direct cause from a hidden common one. Experiments can.")
with ask.tabs(list(TABS), key="hidden_causes") as name:
    TABS[name]()
