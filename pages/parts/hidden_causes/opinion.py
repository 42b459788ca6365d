"""Showing PC and FCI beside the CChains arcs, and the experiments to do next."""

from collections.abc import Callable, Hashable

import pandas as pd
import streamlit as st

from cchains_core.analysis.second_opinion import SecondOpinion
from cchains_core.figures.graphs.causal import draw_findings, draw_marks, draw_review, opinion_nodes
from cchains_core.wording import counted
from pages.parts import ask
from pages.parts.background import background
from pages.parts.hidden_causes.results import (
    show_downloads,
    show_effect,
    show_experiment,
    show_pictures,
    show_remarks,
)
from pages.parts.tables import table
from pages.parts.widgets import plain


def show_opinion(key: str, inputs: tuple[Hashable, ...], review: Callable[..., SecondOpinion]) -> None:
    """Run `review`, which `inputs` stand for, in the background, and show what it finds."""
    run = background(key, inputs, lambda job: review(progress=job.progress), label="Testing independence")
    if run.result:
        _show(run.result, key, inputs)


def _show(opinion: SecondOpinion, key: str, inputs: Hashable) -> None:
    findings, arcs, nodes = opinion.findings, opinion.arcs, opinion_nodes(opinion)
    (st.success if findings.prospects else st.info)(plain(findings.advice), icon=":material/science:")
    show_remarks(findings)

    pictures = []
    if findings.experiments:
        counts = f"{len(findings.having('present'))} present, {len(findings.having('unknown'))} unknown"
        pictures.append((draw_findings(findings, nodes), counts))
    if arcs is not None:
        verdicts = ", ".join(f"{verdict} ({count})" for verdict, count in arcs.verdict.value_counts().items())
        caption = f"{counted(len(arcs), 'arc')}: {verdicts}" if verdicts else "No arcs"
        pictures.append((draw_review(arcs, nodes), caption))
    pictures += [
        (draw_marks(findings.observed, nodes, "Observation alone (FCI)"), "Allows hidden causes"),
        (draw_marks(opinion.pc, nodes, "Observation alone (PC)"), "Assumes that nothing is hidden"),
    ]
    show_pictures(pictures, key)
    show_effect(findings, key, inputs)

    if arcs is not None:
        _show_arcs(arcs, key)
    left, right = st.columns([3, 2])
    with left:
        st.markdown("**Edges that remain**")
        table(findings.edge_table(), f"{key}-found")
    with right:
        st.markdown("**What to perturb next**")
        if findings.prospects:
            table(findings.tables()["next"], f"{key}-next")
        else:
            st.caption("Nothing.")
    st.caption(
        "An open question is an edge whose direction or hidden cause that experiment would test. "
        "A missing edge means that no dependence was found: the link is indirect, or too weak to see here. "
        "With a few hundred samples, take every verdict as a lead, not a proof."
    )
    if findings.experiments:
        steps = {f"{step}: {done.variable}": step for step, done in enumerate(findings.experiments, 1)}
        show_experiment(findings, steps[ask.select("Experiment", list(steps), key=f"{key}.experiment")], key)
    show_downloads(findings, pictures, key)


def _show_arcs(arcs: pd.DataFrame, key: str) -> None:
    st.markdown("**Each CChains arc**")
    table(
        arcs.sort_values("verdict", kind="stable"),
        f"{key}-arcs",
        opens=("source_id", "target_id") if "source_id" in arcs else (),
        columns={"source": "Cause", "target": "Effect", "both": "Altered in both"}
        | {name: name for name in ("verdict", "PC", "FCI", "why")}
        | {"source_id": "Cause id", "target_id": "Effect id"},
        only=True,
    )
