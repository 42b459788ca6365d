"""Which files of an output folder a command may replace.

Each command keeps a recipe of its own there, which lists the files that were written with it. A later run of
the same command replaces or removes exactly those, so that two runs never mix. It touches no other file, and
never one of its inputs.
"""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from cchains_core.errors import InputError
from cchains_core.formats.exports.recipe import RECIPE, recipe_text


def earlier_results(out: Path) -> list[Path]:
    """Return the files that the running command wrote to `out` before, or refuse the folder."""
    listing = out / _recipe_name()
    if not listing.exists():
        return []
    if not (earlier := _read_recipe(listing)):
        raise _in_the_way(listing, "was not written by CChains")
    sizes = earlier["files"]
    files = [file for file in out.iterdir() if file.name in {listing.name, *sizes}]
    inputs = list(_files_in(list(click.get_current_context().params.values())))
    for file in files:
        if any(map(file.samefile, inputs)):
            raise _in_the_way(file, "is an input of this run")
        if file.stat().st_size != sizes.get(file.name) and file != listing:
            raise _in_the_way(file, "was changed after CChains wrote it")
    return files


def hand_over(scratch: Path, out: Path) -> None:
    """List the files of `scratch` in its recipe, and move them to `out` in place of the earlier results."""
    earlier = earlier_results(out)
    files = sorted(file for file in scratch.iterdir() if file.name != RECIPE)
    for file in files:
        if (out / file.name).exists() and out / file.name not in earlier:
            raise _in_the_way(out / file.name, "is not among CChains's earlier results")
    entries = {"command": click.get_current_context().info_name} | json.loads((scratch / RECIPE).read_bytes())
    sizes = {file.name: file.stat().st_size for file in files}
    listing = scratch / _recipe_name()
    listing.write_text(recipe_text(entries | {"files": sizes}), encoding="utf-8")
    out.mkdir(parents=True, exist_ok=True)
    for file in earlier:
        file.unlink()
    for file in (listing, *files):
        file.replace(out / file.name)
    for other in map(_read_recipe, sorted(out.glob(f"*{RECIPE}"))):
        if "input" in other and "input" in entries and _origin(other) != _origin(entries):
            whose = f"The results of 'cchains {other['command']}' in {out}"
            click.echo(f"Warning: {whose} come from other data or settings.", err=True)


def _recipe_name() -> str:
    command = click.get_current_context().info_name
    return RECIPE if command == "run" else f"{command}_{RECIPE}"


def _read_recipe(file: Path) -> dict[str, Any]:
    """Return the entries of a recipe that a command wrote, and none for any other file."""
    try:
        entries = json.loads(file.read_bytes())
        return {**entries, "command": entries["command"], "files": dict(entries["files"])}
    except (ValueError, KeyError, TypeError):
        return {}


def _origin(entries: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    return entries["input"]["digest"], entries["settings"]


def _in_the_way(file: Path, reason: str) -> InputError:
    return InputError(f"{file} {reason}, and would be lost; move it, or choose another folder for --out.")


def _files_in(value: Any) -> Iterator[str | Path]:
    """Yield the files that a command's arguments name."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from _files_in(item)
    elif isinstance(value, str | Path) and os.path.isfile(value):  # noqa: PTH113 (any text may come here)
        yield value
