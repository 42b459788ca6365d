"""Choosing what to simulate."""

from typing import Any

import streamlit as st

from cchains_core.constraint.columns import MIN_ROWS
from cchains_core.simulation.scenario import Model, Scenario
from pages.parts import ask

MAX_GENES, MAX_SAMPLES = 40, 5_000

_MODELS: dict[Model, tuple[str, str]] = {
    "tree": ("Cascade on a tree", "One root gene, and every other gene has one parent."),
    "chain": ("Cascade on a chain", "Each gene is the parent of the next."),
    "forest": ("Cascade on a forest", "Several unrelated trees of up to five genes."),
    "dag": ("Cascade on a random DAG", "A gene may have several parents, any of which can switch it on."),
    "guttman": ("Guttman scale", "A perfect staircase: a sample with one gene has every later gene."),
    "perturbed": ("Perturbed Guttman scale", "A perfect staircase, with some cells misread."),
    "mokken": ("Mokken scale", "Each gene's chance rises with one hidden trait. The chain is their order."),
}
_SLIDERS = {
    "transmission": (
        "Transmission",
        0.0,
        1.0,
        0.01,
        "The chance that an altered parent switches its child on.",
    ),
    "spontaneous": (
        "Spontaneous",
        0.0,
        0.5,
        0.01,
        "The chance that a gene with parents switches on by itself.",
    ),
    "root": ("Root", 0.0, 1.0, 0.01, "The chance that a gene with no parent is altered."),
    "discrimination": ("Discrimination", 0.0, 10.0, 0.5, "How steeply a gene's chance rises with the trait."),
    "noise": ("Noise", 0.0, 0.3, 0.01, "The chance that a cell is misread."),
    "hidden": ("Hidden genes", 0, 5, 1, "Genes that act, and are left out of the data."),
}


def scenario_controls() -> Scenario:
    """Draw the controls that the chosen model reads, and return the scenario."""
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            titles = {name: title for name, (title, _) in _MODELS.items()}
            model = ask.select("Model", titles, key="simulations.model", width=240)
            fields: dict[str, Any] = {
                name: ask.number(
                    name.capitalize(), low, high, step, key=f"simulations.{name}", default=default, width=130
                )
                for name, (low, high, default, step) in (
                    ("genes", (3, MAX_GENES, 10, 1)),
                    ("samples", (MIN_ROWS, MAX_SAMPLES, Scenario.samples, 100)),
                    ("seed", (0, None, Scenario.seed, 1)),
                )
            }
            st.caption(_MODELS[model][1], width=260)
        names = [name for name in _SLIDERS if name in Scenario(model).parameters]
        for name, column in zip(names, st.columns(5, gap="medium") if names else (), strict=False):
            label, low, high, step, meaning = _SLIDERS[name]
            default = getattr(Scenario, name)
            with column:
                fields[name] = ask.slider(
                    label, low, high, step, key=f"simulations.{name}", default=default, help=meaning
                )
    return Scenario(model, **fields)
