"""Which files of an output folder a command may replace.

Each command keeps a recipe of its own there, which lists the files that were written with it. A later run of
the same command replaces or removes exactly those, so that two runs never mix. It touches no other file,
never one of its inputs, and a saved analysis only when it is asked to save.
"""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from cchains_core.cli.staging import install
from cchains_core.errors import InputError
from cchains_core.formats.exports.recipe import RECIPE, recipe_text
from cchains_core.formats.saved import SUFFIX


def earlier_results(out: Path) -> list[Path]:
    """Return the files in `out` that this command is to replace, recipe first, or refuse the folder."""
    listing = out / _recipe_name()
    if not listing.exists():
        return []
    if not (earlier := _read_recipe(listing)):
        raise _in_the_way(listing, "was not written by CChains")
    sizes = earlier["files"]
    files = [listing, *(file for file in out.iterdir() if file.name in sizes and not _is_kept(file))]
    inputs = list(_files_in(list(click.get_current_context().params.values())))
    for file in files:
        if any(map(file.samefile, inputs)):
            raise _in_the_way(file, "is an input of this run")
        if file.stat().st_size != sizes.get(file.name) and file != listing:
            raise _in_the_way(file, "was changed after CChains wrote it")
    return files


def hand_over(staging: Path, out: Path) -> None:
    """List the files of `staging` in its recipe, and move them to `out` in place of the earlier results."""
    earlier, listing = earlier_results(out), _recipe_name()
    entries = {"command": click.get_current_context().info_name} | json.loads((staging / RECIPE).read_bytes())
    (staging / RECIPE).unlink()
    entries["files"] = {file.name: file.stat().st_size for file in sorted(staging.iterdir())}
    for name in entries["files"]:
        if os.path.lexists(out / name) and out / name not in earlier:
            raise _in_the_way(out / name, "is not among CChains's earlier results")
    before = _read_recipe(out / listing)["files"] if earlier else {}
    if kept := {name: size for name, size in before.items() if _is_kept(out / name)}:
        entries["kept"] = kept
    (staging / listing).write_text(recipe_text(entries), encoding="utf-8")
    install({staging: earlier})
    for name in kept:
        click.echo(
            f"Warning: {out / name} is from an earlier run. It was kept; --save replaces it.", err=True
        )
    for other in map(_read_recipe, sorted(out.glob(f"*{RECIPE}"))):
        if "input" in other and "input" in entries and _origin(other) != _origin(entries):
            whose = f"The results of 'cchains {other['command']}' in {out}"
            click.echo(f"Warning: {whose} come from other data or settings.", err=True)


def _is_kept(file: Path) -> bool:
    """Return whether `file` is a saved analysis that this run was not asked to replace."""
    return file.suffix == SUFFIX and file.exists() and not click.get_current_context().params.get("save")


def _recipe_name() -> str:
    command = click.get_current_context().info_name
    return RECIPE if command == "run" else f"{command}_{RECIPE}"


def _read_recipe(file: Path) -> dict[str, Any]:
    """Return the entries of a recipe that a command wrote, and none for any other file."""
    try:
        entries = json.loads(file.read_bytes())
        files = {**entries["files"], **entries.get("kept", {})}
        return {**entries, "command": entries["command"], "files": files}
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
