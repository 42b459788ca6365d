"""Editing which samples are normal and which are tumours."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from cchains_core.errors import InputError
from cchains_core.wording import counted
from pages.parts import ask
from pages.parts.background import fingerprint
from pages.parts.state import session
from pages.parts.widgets import plain

GROUPS = ["normal", "tumour", "neither"]
_TABLE = "groups.table"


def show_groups() -> None:
    """Show the groups, to be changed by part of a name or one by one."""
    state = session()
    cohort = state.cohort
    st.caption(
        "The normal samples are the reference. Once any sample has a group, those in neither are left out."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ask.text("Samples whose name contains", placeholder="any name", live=True, key="groups.text")
        ask.select("belong to", GROUPS, key="groups.group", width=130)
        matching = _matching()
        st.button(
            f"Move {counted(len(matching), 'sample')}",
            "groups.move",
            disabled=not matching,
            on_click=lambda: _move(dict.fromkeys(_matching(), ask.chosen("groups.group", "normal"))),
        )

    names = [group or "neither" for group in cohort.groups]
    # The table keeps its place through its own edits, and is replaced when the groups change in another way.
    edition, shown = ask.chosen(_TABLE, (0, None))
    edition += shown != fingerprint(cohort)
    ask.choose(_TABLE, (edition, fingerprint(cohort)))
    key = f"{_TABLE}.{edition}"
    st.data_editor(
        pd.DataFrame({"sample": cohort.samples, "patient": cohort.patients, "group": names}),
        key=key,
        height=min(340, 38 + 35 * len(names)),
        hide_index=True,
        disabled=("sample", "patient"),
        column_config={"group": st.column_config.SelectboxColumn(options=GROUPS, required=True)},
        on_change=_take_edits,
        args=(key,),
    )
    if state.regrouped:
        as_read = dict(zip(cohort.samples, cohort.groups_as_read, strict=True))
        st.button("Restore the groups that were read", on_click=_move, args=(as_read,))


def _matching() -> list[str]:
    text = ask.chosen("groups.text", "").strip().casefold()
    return [sample for sample in session().cohort.samples if text in sample.casefold()]


def _take_edits(key: str) -> None:
    samples, edits = session().cohort.samples, ask.reported(key)["edited_rows"]
    _move({samples[int(row)]: edit["group"] for row, edit in edits.items() if edit.get("group") in GROUPS})
    ask.choose(_TABLE, (ask.chosen(_TABLE)[0], fingerprint(session().cohort)))


def _move(groups: Mapping[str, str]) -> None:
    state = session()
    try:
        state.cohort = state.cohort.with_groups(groups)
    except InputError as error:  # counts may not allow it
        st.toast(plain(error.without_options), icon=":material/error:")
