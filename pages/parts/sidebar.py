"""The data, the preset, the genes and the threshold in force, on every page."""

from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st

from cchains_core.cohort.cohort import Cohort
from cchains_core.settings import PRESETS, Settings
from cchains_core.wording import counted
from pages.parts import ask
from pages.parts.data.alteration import DIRECTION_NAMES
from pages.parts.gene_subset import describe_subset, subset_controls
from pages.parts.state import session
from pages.parts.widgets import plain

PRESET_HELP = """A preset fills in the settings on the Data and Threshold pages. You can change any of them.

- **Replicable** keeps only what is likely to come back in other patients.
- **Thesis** is the original method. It also keeps arcs that rest on a sample or two.
- **Modules** is Replicable on groups of genes that change together.
"""
METRIC_MEANINGS = {
    "H": "H = 1: one alteration always comes with another. H = 0: no relation.",
    "r": "r is the correlation of two alterations.",
    "pc1": "pc1 is how much likelier one alteration is with another than overall.",
    "pc2": "pc2 is how much likelier one alteration is with another than without it.",
}
_DEPARTURES: dict[str, Callable[[Any], str]] = {
    "offset": "offset {:g}".format,
    "cutoff": "cut-off {:g}".format,
    "direction": lambda way: DIRECTION_NAMES[way].lower(),
    "tumours_only": lambda on: "tumours only",
    "min_altered": "altered in {:,} samples or more".format,
    "min_share": lambda share: f"altered in {100 * share:g}% of tumours or more",
    "min_expression": "expression of {:g} or more".format,
    "min_mutated": lambda share: f"mutated in {100 * share:g}% of tumours or more",
    "protein_coding": lambda on: "protein-coding genes only",
    "sex_chromosomes": lambda on: "no X or Y genes",
    "excluded": lambda samples: f"{counted(len(samples), 'sample')} excluded",
    "repeats": lambda on: "every sample of a tumour" if on else "one sample of each tumour",
    "modules": lambda on: "modules" if on else "no modules",
    "likeness": "likeness {:g}".format,
    "confidence": lambda level: (
        "no test of sureness" if level == 0 else f"{100 * level:g}% sure" if level else "sure arcs"
    ),
    "tolerant": lambda on: "shortcuts judged loosely" if on else "shortcuts judged exactly",
    "skip": lambda stages: f"no {' or '.join(stages)} stage",
}
_IN_SIGHT = ("preset", "subset", "subset_size", "genes", "metric", "threshold")  # the sidebar's own controls


def in_force() -> None:
    """Say what every page is working from, and let the user change the main settings."""
    cohort, settings = session().cohort, session().settings
    with st.container(border=True, key="in-force", gap="xsmall"):
        with st.container(gap=None):
            st.markdown(f"**{plain(cohort.name)}**")
            st.caption(describe_samples(cohort))
            if earlier := session().replaced:
                st.button(
                    f"Back to {plain(earlier.cohort.name)}",
                    "undo",
                    help="Undo the last change of data. Its groups and settings come back too.",
                    on_click=session().undo,
                    type="tertiary",
                    icon=":material/undo:",
                )
        ask.buttons(
            "Preset",
            PRESETS.keys(),
            format_func=str.capitalize,
            help=PRESET_HELP,
            width="stretch",
            **ask.setting("preset", "sidebar"),
        )
        if changed := _departures(cohort, settings):
            st.caption(f"Changed: {', '.join(_in_words(*one) for one in changed.items())}.")
            st.button(
                "Reset to the preset",
                "preset.reset",
                type="tertiary",
                on_click=session().change,
                kwargs=_usual(cohort, settings, changed),
            )
        with st.popover(describe_subset(cohort, settings), width="stretch", key="sidebar.subset-menu"):
            subset_controls("sidebar")
        label, most = f"Threshold on {settings.metric}", max(0.99, settings.threshold)
        ask.slider(label, 0.0, most, 0.01, format="%g", **ask.setting("threshold", "sidebar"))
        st.caption(METRIC_MEANINGS[settings.metric])


def describe_samples(cohort: Cohort) -> str:
    """Return the sizes of a cohort's groups."""
    if not any(cohort.groups):
        return f"{counted(len(cohort.samples), 'sample')}, no groups"
    return f"{counted(cohort.groups.count('tumour'), 'tumour')}, {cohort.groups.count('normal'):,} normal"


def _departures(cohort: Cohort, settings: Settings) -> dict[str, Any]:
    """Return the settings that differ from the preset's, and that the sidebar does not show."""
    usual = _usual(cohort, settings, settings.departures.keys() - _IN_SIGHT)
    return {name: value for name, value in settings.departures.items() if usual.get(name, value) != value}


def _usual(cohort: Cohort, settings: Settings, names: Iterable[str]) -> dict[str, Any]:
    usual = cohort.settle(Settings(preset=settings.preset))
    return {name: getattr(usual, name) for name in names}


def _in_words(name: str, value: Any) -> str:
    return _DEPARTURES[name](value) if name in _DEPARTURES else plain(f"{name.replace('_', ' ')} {value}")
