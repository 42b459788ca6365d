"""Clinical variables on the pages: associations, outcomes and strips."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.column_config import NumberColumn

from cchains_core.cohort.outcome import as_events
from cchains_core.figures.charts.annotation import usual_strips
from cchains_core.figures.charts.patients import association_chart
from cchains_core.interpretation.clinical import associations
from cchains_core.method.network import Network
from cchains_core.wording import counted
from pages.parts import ask
from pages.parts.background import background
from pages.parts.gene_picker import gene_picker
from pages.parts.state import page_path, session
from pages.parts.tables import table
from pages.parts.widgets import chart

_LEVEL = 0.05
_FIGURE = "The mean of a number, the share in the category, or the events seen for each one expected."
_COLUMNS = {
    "label": "Alteration",
    "variable": "Variable",
    "level": "Category or event",
    "in_altered": NumberColumn("If altered", format="%.2f", help=_FIGURE),
    "in_others": NumberColumn("If not", format="%.2f", help=_FIGURE),
    "altered": "Altered",
    "patients": "Of patients",
    "test": "Test",
    "p": NumberColumn("p", format="%.1e"),
    "q": NumberColumn("q", format="%.1e", help="The false-discovery rate, over all vertices and variables."),
}


def show_clinical(network: Network) -> None:
    """Show the strongest associations with clinical variables, and let the user name an outcome."""
    if (clinical := session().cohort.clinical) is None:
        st.info(
            "Add a clinical table to see which alterations go with stage, grade or the patients' outcome."
        )
        st.page_link(page_path("data"), label="Add one on the Data page", icon=":material/table_chart:")
        return
    gene, name, time, event = st.columns([1.5, 1, 1, 1])
    with gene:
        chosen = gene_picker(
            "Alteration", network.vertex_set, key="clinical.gene", in_network=True, optional=True
        )
    with name:
        variable = ask.select_or_none(
            "Variable", clinical.columns, key="clinical.variable", placeholder="All"
        )
    _ask_for_outcome(clinical, time, event)
    vertex = None if chosen is None else network.vertex_set.find(chosen)
    show_associations(network, vertex, variable, key="clinical")


def show_associations(network: Network, vertex: int | None, variable: str | None = None, *, key: str) -> None:
    """Chart one association, above the table of them: all, or those of one vertex or variable."""
    if network.alterations.cohort.clinical is None:
        return
    work = background(
        f"{key}.tests",
        network.vertex_set,
        lambda job: associations(network),
        label="Testing clinical variables",
    )
    if (found := work.result) is None:
        return
    if vertex is not None:
        found = found[found.vertex == network.vertex_set.names[vertex]]
    if variable is not None:
        found = found[(found.variable == variable) | ((found.level == variable) & (found.test == "log-rank"))]
    if found.empty:
        st.caption(
            "There is no clinical test here: one needs five patients with the alteration and five without."
        )
        return
    picture, clear = st.container(), int((found.q < _LEVEL).sum())
    picked = table(
        found,
        f"{key}-associations",
        columns=_COLUMNS,
        only=True,
        rule=f"best first; {counted(clear, 'association') if clear else 'none'} with q below {_LEVEL}",
        picks=("vertex", "variable"),
        in_view=8,
        alt="Associations with clinical variables",
    )
    with picture:
        chart(
            association_chart(network, picked),
            key=f"{key}-association",
            alt="The patients with it and without",
        )


def _ask_for_outcome(clinical: pd.DataFrame, *places: st.delta_generator.DeltaGenerator) -> None:
    """Ask for a time and an event. The cohort takes them once it has both, so the files follow."""
    state = session()
    chosen = list(state.cohort.outcome or ask.chosen("clinical.half", (None, None)))
    events = [name for name, values in clinical.items() if as_events(values) is not None]
    times = [name for name, values in clinical.items() if values.dtype == float and name not in events]

    def store(place: int, name: str | None) -> None:
        chosen[place] = name
        whole = chosen[0] in times and chosen[1] in events
        outcome = tuple(chosen) if whole else ()
        ask.choose("clinical.half", (None, None) if whole else tuple(chosen))
        state.cohort = replace(state.cohort, outcome=outcome)
        time, event = outcome or (None, None)
        state.options = state.options and replace(state.options, time=time, event=event)

    controls = (
        (
            "Time",
            times,
            "The time to the event, or to the last visit. With an event, it gives Kaplan-Meier curves.",
        ),
        ("Event", events, "Whether the event, such as death or progression, ended that time."),
    )
    for place, (label, names, meaning) in enumerate(controls):
        with places[place]:
            ask.select_or_none(
                label,
                names,
                key=f"clinical.{label.lower()}",
                default=chosen[place],
                store=partial(store, place),
                placeholder="None",
                help=meaning,
            )


def ask_for_strips(place: str) -> pd.DataFrame | None:
    """Ask which clinical variables to show above a heat map. One choice serves every page."""
    cohort = session().cohort
    if cohort.clinical is None:
        return None
    chosen = [name for name in ask.chosen("clinical.strips", ()) if name in cohort.clinical]
    names = ask.several(
        "Clinical strips",
        list(cohort.clinical),
        key=f"{place}.strips",
        default=chosen if chosen or ask.chosen("clinical.strips") == [] else list(usual_strips(cohort)),
        store=lambda names: ask.choose("clinical.strips", list(names)),
    )
    return cohort.clinical[names]
