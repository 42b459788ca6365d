"""``recipe.json``: what a result was made from, and with what."""

import json
import platform
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numba
import numpy as np
import pandas as pd

from cchains_core.cohort.cohort import Cohort
from cchains_core.settings import Settings

RECIPE = "recipe.json"


def recipe(settings: Settings | None = None, cohort: Cohort | None = None, **extra: Any) -> dict[str, Any]:
    """Return the settings, the input's size and digest, `extra` entries such as a seed, and versions."""
    entries: dict[str, Any] = {"version": version("cchains")}
    if settings:
        entries["settings"] = asdict(cohort.settle(settings) if cohort else settings)
    if cohort:
        entries["input"] = {
            "name": cohort.name,
            "digest": cohort.digest,
            "scale": cohort.scale,
            "genes": len(cohort.genes),
            "samples": len(cohort.samples),
            "normal": cohort.groups.count("normal"),
            "tumour": cohort.groups.count("tumour"),
        }
    libraries = {module.__name__: module.__version__ for module in (np, numba, pd)}
    return entries | extra | {"libraries": {"python": platform.python_version(), **libraries}}


def recipe_text(entries: dict[str, Any]) -> str:
    """Return a recipe as JSON."""
    return json.dumps(entries, indent=2, ensure_ascii=False, default=_plain) + "\n"


def write_recipe(
    folder: Path, settings: Settings | None = None, cohort: Cohort | None = None, **extra: Any
) -> None:
    """Write the `recipe` into `folder`."""
    (folder / RECIPE).write_text(recipe_text(recipe(settings, cohort, **extra)), encoding="utf-8")


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
