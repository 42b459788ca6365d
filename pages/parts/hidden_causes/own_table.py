"""PC, FCI and the sound procedure on an uploaded table."""

from functools import partial

import streamlit as st

from cchains_core.analysis.second_opinion import review_table
from cchains_core.constraint.design import Design, split_design
from cchains_core.constraint.model import CausalModel
from cchains_core.constraint.sampling import sample_experiments, with_binary_tables
from cchains_core.errors import InputError
from cchains_core.formats.exports.tables import table_bytes
from pages.parts import ask
from pages.parts.hidden_causes.inputs import search_settings, uploaded_design
from pages.parts.hidden_causes.opinion import show_opinion
from pages.parts.state import session
from pages.parts.widgets import download

MAX_VARIABLES = 60


def show() -> None:
    design, identity = uploaded_design("table")
    bar = st.container(horizontal=True, vertical_alignment="center")
    if design is None:
        with bar:
            design = _example()
    with bar.popover("More", icon=":material/tune:"):
        alpha, depth = search_settings("table")
        clamp = ask.toggle(
            "The interventions were clamps",
            help="Each cut its variable off from its causes.",
            key="table.clamp",
        )
    if (width := design.table.shape[1]) > MAX_VARIABLES:
        raise InputError(
            f"This page draws up to {MAX_VARIABLES} variables, not {width:,}; "
            "leave some out under Columns. The command line takes more."
        )
    settings = session().teaching_settings
    review = partial(review_table, design, settings, clamp=clamp, alpha=alpha, depth=depth)
    show_opinion("table", (identity, settings, clamp, alpha, depth), review)


def _example() -> Design:
    model = with_binary_tables(CausalModel.from_edges("A->B B->C B->D D<->E E->F"))
    table = sample_experiments(model, 2_000, ["A", "E"]).astype(dict.fromkeys(model.observed, int))
    st.caption(
        "Until you upload one: simulated rows, with experiments on A and E. In truth A → B, B → C, B → D and "
        "E → F, and D and E share a hidden cause.",
        width="stretch",
    )
    download("Example table", lambda: table_bytes(table), "simulated-experiments.tsv")
    return split_design(table)
