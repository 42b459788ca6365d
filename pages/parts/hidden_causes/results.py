"""Showing pictures side by side, one experiment, and the tables of a study."""

import re
from collections.abc import Hashable, Iterable, Sequence

import streamlit as st

from cchains_core.cohort.alterations import CANCER
from cchains_core.constraint.effects import effect_size
from cchains_core.constraint.findings import Findings
from cchains_core.constraint.model import CausalEdge
from cchains_core.errors import InputError
from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.layout import PAGE
from cchains_core.wording import counted
from pages.parts import ask
from pages.parts.background import cached
from pages.parts.graph_view import as_dragged, drawing_downloads, show_drawing
from pages.parts.tables import table
from pages.parts.widgets import plain

_TITLES = {
    "edges": "Edges",
    "experiments": "Experiments",
    "tests": "Tests",
    "observed": "Marks from observation",
    "triplets": "Triplets that may share one hidden node",
    "conflicts": "Conflicts",
}
_P_VALUE = st.column_config.NumberColumn("p", format="%.2g")
_SIZES = {"size": "Size", "low": "95% from", "high": "95% to", "true_size": "True size"}
_EFFECT_COLUMNS = (
    {name: name for name in ("cause", "change", "outcome")}
    | {name: st.column_config.NumberColumn(title, format="%.3g") for name, title in _SIZES.items()}
    | {"method": "From", "experiment": "Experiment", "adjusted_for": "Adjusted for"}
)


def show_pictures(pictures: Sequence[tuple[Drawing, str]], key: str, first: int = 0) -> None:
    """Show drawings with their captions: side by side if they fit, or else one at a time, from `first`."""
    _, _, width, height = pictures[0][0].scene["bounds"]
    titles = [drawing.title for drawing, _ in pictures]
    shown = list(range(len(pictures)))
    if (width + 40) * len(pictures) > PAGE:
        title = ask.buttons(
            "Show", titles, key=f"{key}.shown", default=titles[first], label_visibility="collapsed"
        )
        shown = [titles.index(title)]
    for number, place in zip(shown, st.columns(len(shown), border=True), strict=True):
        drawing, caption = pictures[number]
        with place:
            st.markdown(f"**{drawing.title}**  \n:gray[:small[{caption}]]")
            show_drawing(drawing, key=f"{key}-picture-{number}", height=round(height))


def show_experiment(findings: Findings, step: int, key: str) -> None:
    """Show one experiment's tests and what they settled. Step 0 is observation."""
    with st.container(border=True):
        if step:
            experiment = findings.experiments[step - 1]
            held = f", with {plain(', '.join(experiment.clamped))} clamped" if experiment.clamped else ""
            st.markdown(f"**Experiment {step}: intervene on {plain(experiment.variable)}{held}**")
        else:
            st.markdown("**Before any experiment**")
        present, absent = (_listed(findings.settled(step, present=present)) for present in (True, False))
        st.markdown(f"Found present: {present}  \nRuled out: {absent}")
        if step:
            tests = findings.test_table().query(f"step == {step}").drop(columns=["step", "variable"])
            if tests.p_value.isin([0, 1]).all():  # an oracle's
                tests = tests.drop(columns="p_value")
            outcome = "Tested against"
            table(tests, f"{key}-experiment-tests", columns={"p_value": _P_VALUE, "outcome": outcome})


def show_effect(findings: Findings, key: str, inputs: Hashable) -> None:
    """Ask for a cause and an effect, and say what changing the one would do to the other."""
    names = findings.source.names
    arcs = [edge for edge in findings.statuses() if edge.kind == "directed" and edge.source != CANCER]
    usual = min(findings.having("present").intersection(arcs) or arcs)[:2] if arcs else names
    with st.container(border=True):
        title, left, right = st.columns(3, vertical_alignment="center")
        title.markdown("**What would an intervention do?**")
        with left:
            cause = ask.select("Change", names, key=f"{key}.cause", default=usual[0])
        with right:
            others = [name for name in names if name != cause]
            effect = ask.select("And watch", others, key=f"{key}.effect", default=usual[1])
        try:
            sizes = cached(
                f"{key}.effect", (inputs, cause, effect), lambda: effect_size(findings, cause, effect)
            )
        except InputError as error:
            st.caption(plain(str(error)))
            return
        st.markdown(plain(sizes.sentence.iloc[0]))
        if sizes.method.iloc[0] in ("experiment", "adjustment"):
            filled = [name for name, cells in sizes.items() if (cells.notna() & (cells != "")).any()]
            table(sizes[filled], f"{key}-effect", columns=_EFFECT_COLUMNS, only=True)


def show_remarks(findings: Findings) -> None:
    """Show conflicts between tests, and the notes on the data."""
    if findings.conflicts:
        first = plain(next(iter(findings.conflicts.values())))
        st.warning(
            f"The tests conflict on {counted(len(findings.conflicts), 'pair')}, whose edges are doubtful. "
            f"{first} All are listed under Tables and downloads.",
            icon=":material/warning:",
        )
    if findings.notes:
        st.caption(plain(" ".join(findings.notes)))


def show_downloads(
    findings: Findings, pictures: Sequence[tuple[Drawing, str]], key: str, step: int | None = None
) -> None:
    """Offer the tables of the study, as of `step` experiments, and each picture as a file."""
    with st.expander("Tables and downloads"):
        name = ask.select("Table", _TITLES, key=f"{key}.table")
        colliders = name == "triplets" and ask.toggle("Also every two causes of one effect", key=f"{key}.all")
        table(
            findings.tables(step, colliders=colliders)[name], f"{key}-{name}", columns={"p_value": _P_VALUE}
        )
        drawings = {drawing.title: drawing for drawing, _ in pictures}
        title = ask.select("Picture", list(drawings), key=f"{key}.picture")
        drawing = as_dragged(drawings[title], f"{key}-picture-{list(drawings).index(title)}")
        drawing_downloads(drawing, "-".join([key, *re.findall(r"\w+", title.lower())]))


def _listed(edges: Iterable[CausalEdge], most: int = 12) -> str:
    texts = [str(edge) for edge in edges]
    more = f", and {len(texts) - most} more" if len(texts) > most else ""
    return plain(", ".join(texts[:most]) + more) or "nothing new"
