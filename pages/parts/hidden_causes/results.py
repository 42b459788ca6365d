"""Showing pictures side by side, one experiment, and the tables of a study."""

from collections.abc import Iterable, Sequence

import streamlit as st

from cchains_core.constraint.findings import Findings
from cchains_core.constraint.model import Edge
from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.layout import PAGE
from cchains_core.wording import counted
from pages.parts import ask
from pages.parts.graph_view import drawing_downloads, show_drawing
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


def show_pictures(pictures: Sequence[tuple[Drawing, str]], key: str) -> None:
    """Show drawings with their captions: side by side if they fit, or else one under another."""
    _, _, width, height = pictures[0][0].scene["bounds"]
    beside = (width + 40) * len(pictures) <= PAGE
    places = st.columns(len(pictures), border=True) if beside else [st.container() for _ in pictures]
    for number, (place, (drawing, caption)) in enumerate(zip(places, pictures, strict=True)):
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


def show_remarks(findings: Findings) -> None:
    """Show conflicts between tests, and the notes on the data."""
    if findings.conflicts:
        first = plain(next(iter(findings.conflicts.values())))
        st.warning(
            f"The tests conflict on {counted(len(findings.conflicts), 'pair')}; no answer was overwritten. "
            f"{first} All are listed under Tables and downloads.",
            icon=":material/warning:",
        )
    if findings.notes:
        st.caption(plain(" ".join(findings.notes)))


def show_downloads(findings: Findings, pictures: Sequence[tuple[Drawing, str]], key: str) -> None:
    """Offer the tables of the whole study, and each picture as a file."""
    with st.expander("Tables and downloads"):
        name = ask.select("Table", _TITLES, key=f"{key}.table")
        colliders = name == "triplets" and ask.toggle("Also every two causes of one effect", key=f"{key}.all")
        table(findings.tables(colliders=colliders)[name], f"{key}-{name}", columns={"p_value": _P_VALUE})
        drawings = {drawing.title: drawing for drawing, _ in pictures}
        title = ask.select("Picture", list(drawings), key=f"{key}.picture")
        drawing_downloads(drawings[title], f"{key}-{title.lower().replace(' ', '-')}")


def _listed(edges: Iterable[Edge], most: int = 12) -> str:
    texts = [str(edge) for edge in edges]
    more = f", and {len(texts) - most} more" if len(texts) > most else ""
    return plain(", ".join(texts[:most]) + more) or "nothing new"
