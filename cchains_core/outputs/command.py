"""The command line that repeats an analysis."""

import csv
import io
import os
import shlex
import subprocess
from dataclasses import fields
from typing import Any

from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.formats.saved import is_saved
from cchains_core.settings import Settings

_ALWAYS_GIVEN = ("preset", "metric", "threshold")
_FLAGS = {
    "tolerant": "--tolerant/--strict",
    "tumours_only": "--tumours-only/--with-normals",
    "excluded": "--exclude",
}


def run_arguments(data: DataOptions, settings: Settings) -> list[str]:
    """Return the arguments of ``cchains run`` that give this network."""
    # A saved analysis brings settings of its own, so only a full list is sure to replace them.
    return data.arguments() + setting_arguments(settings, full=any(map(is_saved, data.data)))


def command_line(data: DataOptions, settings: Settings, *more: str) -> str:
    """Return the ``cchains run`` that gives this network."""
    return quoted_run(*run_arguments(data, settings), *more, "--out", "results")


def quoted_run(*arguments: str) -> str:
    """Return ``cchains run`` with these arguments, quoted for the shell."""
    words = ["cchains", "run", *arguments]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def setting_flag(name: str) -> str:
    """Return the option of a setting. That of a switch is ``--on/--off``."""
    flag = name.replace("_", "-")
    return _FLAGS.get(
        name, f"--{flag}/--no-{flag}" if isinstance(getattr(Settings, name), bool) else f"--{flag}"
    )


def unused_settings(settings: Settings) -> set[str]:
    """Return the settings that the chosen gene subset does not read."""
    used = {"all": "", "list": "genes"}.get(settings.subset, "subset_size")
    return {"genes", "subset_size"} - {used}


def setting_arguments(settings: Settings, *, full: bool = False) -> list[str]:
    """Return the arguments that give these settings: the main ones and what is unusual, or a `full` list.

    >>> setting_arguments(Settings(threshold=0.6, skip=["redundant", "robustness"]))
    ['--metric', 'H', '--threshold', '0.6', '--skip', 'redundant,robustness']
    """
    arguments, departures = [], settings.departures
    for name in dict.fromkeys([*_ALWAYS_GIVEN, *(field.name for field in fields(settings))]):
        flag, value = setting_flag(name), getattr(settings, name)
        wanted = full or name in (*_ALWAYS_GIVEN, *departures)
        if wanted and name not in unused_settings(settings) and (name != "preset" or value):
            arguments += [flag.split("/")[not value]] if isinstance(value, bool) else [flag, _spell(value)]
    return arguments


def _spell(value: Any) -> str:
    if not isinstance(value, tuple):
        return "auto" if value is None else str(value)
    line = io.StringIO()
    csv.writer(line).writerow(value)
    return line.getvalue().rstrip("\r\n")
