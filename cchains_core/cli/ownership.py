"""Which files of an output folder a command may replace.

A folder's ``recipe.json`` lists the files that were written with it. A later run of the same command replaces
or removes exactly those, so that two runs never mix. It touches no other file, and never one of its inputs.
"""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from cchains_core.errors import InputError
from cchains_core.formats.recipe import RECIPE, recipe, recipe_text


def earlier_results(out: Path) -> list[Path]:
    """Return the files that the running command wrote to `out` before, or refuse the folder."""
    if not (out / RECIPE).exists():
        return []
    try:
        earlier = json.loads((out / RECIPE).read_bytes())
        command, sizes = earlier["command"], dict(earlier["files"])
    except (ValueError, KeyError, TypeError):
        raise _in_the_way(out / RECIPE, "was not written by CChains") from None
    context = click.get_current_context()
    if command != context.info_name:
        raise InputError(f"{out} holds the results of 'cchains {command}'; choose another folder for --out.")
    files = [file for file in out.iterdir() if file.name in {RECIPE, *sizes}]
    inputs = list(_files_in(list(context.params.values())))
    for file in files:
        if any(map(file.samefile, inputs)):
            raise _in_the_way(file, "is an input of this run")
        if file.stat().st_size != sizes.get(file.name) and file.name != RECIPE:
            raise _in_the_way(file, "was changed after CChains wrote it")
    return files


def hand_over(scratch: Path, out: Path) -> None:
    """List the files of `scratch` in its recipe, and move them to `out` in place of the earlier results."""
    earlier = earlier_results(out)
    files = sorted(file for file in scratch.iterdir() if file.name != RECIPE)
    for file in files:
        if (out / file.name).exists() and out / file.name not in earlier:
            raise _in_the_way(out / file.name, "is not among CChains's earlier results")
    listing = scratch / RECIPE
    entries = {"command": click.get_current_context().info_name}
    entries |= json.loads(listing.read_bytes()) if listing.exists() else recipe()
    sizes = {file.name: file.stat().st_size for file in files}
    listing.write_text(recipe_text(entries | {"files": sizes}), encoding="utf-8")
    out.mkdir(parents=True, exist_ok=True)
    for file in earlier:
        file.unlink()
    for file in (listing, *files):
        file.replace(out / file.name)


def _in_the_way(file: Path, reason: str) -> InputError:
    return InputError(f"{file} {reason}, and would be lost; move it, or choose another folder for --out.")


def _files_in(value: Any) -> Iterator[str | Path]:
    """Yield the files that a command's arguments name."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from _files_in(item)
    elif isinstance(value, str | Path) and os.path.isfile(value):  # noqa: PTH113 (any text may come here)
        yield value
