"""The data, the genes and the threshold in force, on every page."""

import streamlit as st

from cchains_core.cohort.cohort import Cohort
from cchains_core.settings import DEFAULTS, Settings
from cchains_core.wording import counted
from pages.parts import ask
from pages.parts.gene_subset import describe_subset, subset_controls
from pages.parts.state import session
from pages.parts.widgets import plain


def in_force() -> None:
    """Say what every page is working from, and let the user change the genes and the threshold."""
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
        with st.popover(describe_subset(cohort, settings), width="stretch", key="sidebar.subset-menu"):
            subset_controls("sidebar")
        label, most = f"Threshold on {settings.metric}", max(0.99, settings.threshold)
        ask.slider(label, 0.0, most, 0.01, format="%g", **ask.setting("threshold", "sidebar"))
        if changed := _departures(settings):
            st.caption(f"Also: {', '.join(changed)}.")


def describe_samples(cohort: Cohort) -> str:
    """Return the sizes of a cohort's groups."""
    if not any(cohort.groups):
        return f"{counted(len(cohort.samples), 'sample')}, no groups"
    return f"{counted(cohort.groups.count('tumour'), 'tumour')}, {cohort.groups.count('normal'):,} normal"


def _departures(settings: Settings) -> list[str]:
    """Return the other settings that are not the defaults."""
    words = {
        "offset": f"offset {settings.offset:g}",
        "cutoff": f"cut-off {settings.cutoff:g}",
        "direction": "up and down apart"
        if settings.direction == "separate"
        else f"{settings.direction} only",
        "tumours_only": "tumours only",
        "min_altered": f"genes altered in {settings.min_altered} or more",
        "excluded": f"{counted(len(settings.excluded), 'sample')} excluded",
        "skip": f"no {' or '.join(settings.skip)} stage",
    }
    return [text for name, text in words.items() if getattr(settings, name) != getattr(DEFAULTS, name)]
