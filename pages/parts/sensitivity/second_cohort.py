"""Uploading a second cohort, and what holds in it."""

from functools import partial

import streamlit as st
from streamlit.column_config import NumberColumn

from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.questions import Question
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.method.network import Network
from cchains_core.sensitivity.replication.second_cohort import MEASURES, SecondCohort, replicate_in
from pages.parts import ask
from pages.parts.background import background
from pages.parts.columns import arc_columns
from pages.parts.data.questions import ask_about
from pages.parts.data.reading import read_files
from pages.parts.sensitivity.replication import show_answer
from pages.parts.state import PendingFiles
from pages.parts.tables import table
from pages.parts.widgets import plain

_SHARE = partial(NumberColumn, format="percent", step=0.01)
_COLUMNS = {
    "status": "In the second cohort",
    "chance": _SHARE("Chance", help="The share of the shuffles of the second cohort in which it holds."),
    "agreement_there": NumberColumn("Agreement there", format="%.2f", help="Its genes' mean correlation."),
    "tumour_share": _SHARE("Tumours"),
    "normal_share": _SHARE("Normals"),
    "tumour_share_there": _SHARE("Tumours there"),
    "normal_share_there": _SHARE("Normals there"),
    "p_there": NumberColumn("p there", format="%.1e"),
}


def show_second_cohort(network: Network) -> None:
    if not (other := _uploaded_cohort()):
        return
    result = background(
        "second-cohort",
        (network, other),
        lambda job: replicate_in(network, other, progress=job.progress),
        label="Testing in the second cohort",
    ).result
    if result:
        show_answer(result.sentence, result.table, MEASURES, "second-cohort")
        st.caption(
            "Genes are matched by id or symbol, and the second cohort's own normal samples are its "
            "reference. *Chance* is noise for arcs between genes and for modules, and shuffled labels for "
            "the rest. Another platform often shrinks fold changes, and then less holds. "
            f"{plain(result.why_no_panel)}"
        )
        _show_findings(network, result)


def _uploaded_cohort() -> Cohort | None:
    left, middle, right = st.columns(3)
    with left:
        data = ask.files("The second cohort's expression, or 0/1 matrix", key="second.data")
    with middle:
        samples = ask.file("Its sample sheet", key="second.samples")
    with right:
        annotation = ask.file("Its gene symbols (optional)", key="second.annotation")
    if not data:
        return None
    answers = f"second.answers.{data[0].id}.{samples and samples.id}"
    options = DataOptions(**ask.chosen(answers, {}))
    files = PendingFiles.named(options, data=data, samples=samples, annotation=annotation)
    key = files.uploads, files.options
    run = background("second-reading", key, partial(read_files, files), label="Reading", show_error=False)
    if isinstance(run.error, Question):
        answer = ask_about(run.error, files)
        if st.button("Go on", type="primary", disabled=not answer):
            ask.choose(answers, ask.chosen(answers, {}) | answer)
            st.rerun()
    elif run.error:
        st.error(plain(run.error.without_options), icon=":material/error:")
    elif run.result:
        cohort = run.result[0]
        if not (cohort.binary or any(cohort.groups)):
            st.info("Add its sample sheet, which says which samples are normal and which are tumours.")
            return None
        st.caption(plain(" ".join(note.text for note in cohort.notes)))
        return cohort
    return None


def _show_findings(network: Network, result: SecondCohort) -> None:
    tables = {
        "Arcs": result.arcs,
        "Modules": result.modules,
        "Top genes": result.genes,
        "Panel": result.panel,
    }
    offered = [name for name, rows in tables.items() if len(rows)]
    if not offered:
        return
    name = ask.buttons("Show", offered, key="second.table", label_visibility="collapsed")
    if name != "Arcs":
        table(tables[name], f"second-{name.split()[-1].lower()}", columns=_COLUMNS)
        return
    metric = network.settings.metric
    columns = {
        "cause_label": "Cause",
        "effect_label": "Effect",
        metric: arc_columns(network)[metric],
        f"{metric}_there": NumberColumn(f"{metric} there", format="%.3f"),
        **_COLUMNS,
        "cause": "Cause id",
        "effect": "Effect id",
    }
    table(
        result.arcs,
        "second-arcs",
        columns=columns,
        only=True,
        opens=("cause", "effect"),
        rule="those that hold first",
    )
