"""Hide nodes of a known network, and watch the experiments find them."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import streamlit as st

from cchains_core.constraint.findings import Findings
from cchains_core.constraint.model import CausalModel
from cchains_core.constraint.oracle import Oracle
from cchains_core.constraint.sampling import Simulation
from cchains_core.constraint.study import intervene
from cchains_core.errors import InputError
from cchains_core.figures.graphs.causal import draw_findings, draw_marks, draw_model, model_nodes
from cchains_core.formats.causal.causal_models import EXAMPLE_MODELS, example_model, read_model
from cchains_core.wording import counted
from pages.parts import ask
from pages.parts.background import background
from pages.parts.hidden_causes.inputs import ROWS, search_settings
from pages.parts.hidden_causes.results import (
    show_downloads,
    show_effect,
    show_experiment,
    show_pictures,
    show_remarks,
)
from pages.parts.widgets import plain

MAX_NODES = 80
UPLOAD = "Upload a file"
PROCEDURES: dict[Any, str] = {"sound": "Sound", "literal": "Thesis"}


def show() -> None:
    st.markdown("Hide some variables of a network whose truth is known, and watch the experiments find them.")
    first, second, third, fourth = st.columns([2, 3, 2, 2])
    with first:
        name = ask.select("Network", [*EXAMPLE_MODELS, UPLOAD], key="known.network", default="Asia")
    model, identity = _model(name)
    with second:
        usual = ["smoke"] if name == "Asia" else []
        model = model.hide(
            ask.several("Hidden nodes", model.observed, key=f"known.hide.{identity}", default=usual)
        )
    with third:
        procedure = ask.buttons(
            "Procedure",
            PROCEDURES,
            key="known.procedure",
            help="The thesis's procedure reads each pair as if it were alone, and so invents edges.",
        )
    with fourth:
        evidence = ask.buttons(
            "Evidence",
            ("Oracle", "Samples"),
            key="known.evidence",
            help="The oracle answers as endless data would. Samples are simulated, and can mislead.",
        )
    scope = repr((identity, model.observed))
    bar = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
    stepper = bar.container(width="stretch")
    rows = None
    with bar:
        if evidence == "Samples":
            rows = ask.steps("Rows per experiment", ROWS, key="known.rows", default=5_000, width=200)
        alpha, options = _options(model, scope, procedure == "sound", stepper)

    def work(job: Any) -> Findings:
        source = Simulation(model, rows, alpha=alpha, seed=options["seed"]) if rows else Oracle(model)
        return intervene(source, procedure, **options, progress=job.progress)

    key = repr((scope, procedure, rows, alpha, options))
    if findings := background("known", key, work, label="Running the experiments").result:
        step = len(findings.experiments)
        if step and "choose" not in options:
            with stepper:
                step = ask.slider("Experiments done", 0, step, key=f"known.step.{key}", default=step)
        elif findings.prospects:
            stepper.caption(f"Best next: {plain(next(iter(findings.prospects)))}")
        _show_study(model, findings, step, procedure == "sound", key)
        if credit := EXAMPLE_MODELS.get(name):
            st.caption(f"Network: {credit}.")


def _model(name: str) -> tuple[CausalModel, str]:
    if name != UPLOAD:
        return example_model(name), name
    if not (upload := ask.file("A network in BIF or Netica .dne format", key="known.file")):
        st.stop()
    if (
        model := background(
            "known.read", upload.id, lambda job: read_model(upload.open()), label="Reading"
        ).result
    ) is None:
        st.stop()
    if len(model.parents) > MAX_NODES:
        raise InputError(
            f"This page draws up to {MAX_NODES} nodes, not {len(model.parents)}; the command line takes more."
        )
    return model, upload.id


def _options(model: CausalModel, scope: str, sound: bool, stepper: Any) -> tuple[float, dict[str, Any]]:
    """Ask how to experiment. Return the significance level, and the keywords for `intervene`."""
    options: dict[str, Any] = {}
    by_hand = sound and ask.toggle("Choose them myself", key="known.by_hand")
    if sound:
        options["clamp"] = ask.toggle(
            "Clamp",
            help="When single experiments can settle no more, hold several variables fixed at once.",
            key="known.clamp",
        )
    with st.popover("More", icon=":material/tune:"):
        forbid = options["forbid"] = ask.several(
            "Cannot be intervened on", model.observed, key=f"known.no.{scope}"
        )
        if sound:
            ends = ask.several("Settle only the pairs among", model.observed, key=f"known.pairs.{scope}")
            options["pairs"] = list(combinations(ends, 2)) or None
        alpha, options["depth"] = search_settings("known")
        options["seed"] = ask.number("Seed", 0, default=0, key="known.seed")
    if by_hand:
        allowed = [name for name in model.observed if name not in forbid]
        with stepper:
            options["choose"] = ask.several("Intervene on, in order", allowed, key=f"known.order.{scope}")
    return alpha, options


def _show_study(model: CausalModel, findings: Findings, step: int, sound: bool, inputs: str) -> None:
    nodes, truth = model_nodes(model), model.projection()
    invented, lost = findings.mistakes(truth, step)
    present, unknown = findings.having("present", step), findings.having("unknown", step)
    result = replace(
        draw_findings(findings, nodes, step, truth), title=f"After {counted(step, 'experiment')}"
    )
    pictures = [
        (draw_model(model, nodes), f"{counted(len(truth), 'edge')} to find"),
        (draw_marks(findings.observed, nodes), f"{'FCI' if sound else 'IC'}: a circle is an undecided end"),
        (
            result,
            f"{len(present - invented)} found, {len(unknown)} unknown, {len(invented) + len(lost)} wrong",
        ),
    ]
    show_pictures(pictures, "known", first=-1)
    finished = sound and step == len(findings.experiments)
    if finished and unknown and not findings.prospects:
        st.info(plain(findings.advice), icon=":material/science:")
    show_experiment(findings, step, "known")
    if finished:
        show_effect(findings, "known", inputs)
    show_remarks(findings)
    show_downloads(findings, pictures, "known", step)
