"""Replacing several files of a folder as one step, even if the run is killed.

A run writes to ``new`` in a hidden workspace inside the folder, and holds a lock on the workspace while it
lives. It then installs the files in three steps:

1. The outdated files go to ``old``. Each old or new name in the folder becomes a link through ``current``,
   which points at ``old``.
2. One rename points ``current`` at ``new``. That changes every file at once.
3. Each link is replaced by the file that it points at, or removed if there is none.

The last step also tidies up after an interrupt, and the next run does it for one that was killed. Where there
are no links, as on Windows, the names stay empty between the first step and the last.
"""

import os
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import filterfalse
from pathlib import Path

from filelock import FileLock, Timeout

from cchains_core.errors import InputError
from cchains_core.formats.exports.recipe import RECIPE

_WORKSPACE = ".cchains-run-"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs from changing `folder`, and first clear away the workspaces of runs that have ended."""
    lock = folder / ".cchains-lock"
    with FileLock(lock):
        try:
            for workspace in folder.glob(f"{_WORKSPACE}*"):
                with suppress(Timeout, PermissionError):  # its run is alive, or is another user's
                    with FileLock(workspace / "lock", timeout=0):
                        _put_files_in_place(workspace)
                    shutil.rmtree(workspace, ignore_errors=True)
            yield
        finally:
            with suppress(OSError):  # on Windows the lock removes its own file
                lock.unlink()


@contextmanager
def staging_folder(folder: Path) -> Iterator[Path]:
    """Yield an empty folder for files that `install` can move to `folder`, which is made if need be."""
    lineage = [folder.absolute(), *folder.absolute().parents]
    missing = [step for step in lineage if not step.exists()]
    if not (nearest := lineage[len(missing)]).is_dir():
        raise InputError(f"Cannot write to {folder}: {nearest} is a file, not a folder.")
    # A folder from `tempfile` is its owner's alone, and on Windows its files would stay so after the move.
    workspace = folder / f"{_WORKSPACE}{secrets.token_hex(6)}"
    alive = FileLock(workspace / "lock")
    try:
        with locked(folder):
            (workspace / "new").mkdir(parents=True)
            alive.acquire()
        yield workspace / "new"
    finally:
        alive.release()
        with locked(folder):
            pass  # which clears the workspace away, now that no run holds it
        with suppress(OSError):
            for made in missing:
                made.rmdir()


def install(outdated: Mapping[Path, Sequence[Path]]) -> None:
    """Move the files of each staging folder into place, and remove the `outdated` files that it maps to.

    The caller holds each destination `locked`.
    """
    workspaces = [staging.parent for staging in outdated]
    try:
        for staging, files in outdated.items():
            _set_aside(staging.parent, files)
        for workspace in workspaces:
            _switch(workspace)
    finally:
        if any(map(_has_switched, workspaces)):  # an interrupt must not leave the other folders behind
            for workspace in filterfalse(_has_switched, workspaces):
                _switch(workspace)
        for workspace in workspaces:
            _put_files_in_place(workspace)


def _set_aside(workspace: Path, outdated: Sequence[Path]) -> None:
    """Take the first step, after which the folder still reads as the old result."""
    if linking := _can_link(workspace, outdated):
        (workspace / "next").symlink_to("new")
        (workspace / "current").symlink_to("old")
    else:
        (workspace / "next").touch()
    (workspace / "old").mkdir()
    for file in outdated:
        if linking:
            (workspace / "old" / file.name).hardlink_to(file)
            (workspace / "link").symlink_to(_link_target(workspace, file.name))
            (workspace / "link").replace(file)
        else:
            file.replace(workspace / "old" / file.name)
    if linking:
        for name in _names(workspace / "new") - _names(workspace / "old"):
            (workspace.parent / name).symlink_to(_link_target(workspace, name))


def _can_link(workspace: Path, outdated: Sequence[Path]) -> bool:
    """Return whether the file system has both kinds of link, and the files' owners allow them."""
    try:
        (workspace / "trial").symlink_to("new")
        for number, file in enumerate(outdated):
            (workspace / f"trial-{number}").hardlink_to(file)
    except OSError:
        return False
    return os.name == "posix" and not any(map(Path.is_symlink, outdated))


def _switch(workspace: Path) -> None:
    (workspace / "next").replace(workspace / "current")


def _has_switched(workspace: Path) -> bool:
    return os.path.lexists(workspace / "current") and not os.path.lexists(workspace / "next")


def _put_files_in_place(workspace: Path) -> None:
    """Take the last step, or what is left of it. It replaces nothing but the workspace's own links."""
    if not (workspace / "old").exists():
        return
    side = workspace / ("new" if _has_switched(workspace) else "old")
    names = _names(workspace / "old") | _names(workspace / "new")
    for name in sorted(names, key=lambda name: RECIPE in name):  # a recipe says that its files are there
        place = workspace.parent / name
        is_link = place.is_symlink() and place.readlink() == _link_target(workspace, name)
        if os.path.lexists(side / name) and (is_link or not os.path.lexists(place)):
            (side / name).replace(place)
        elif is_link:
            place.unlink()
    (workspace / "old").replace(workspace / "done")


def _link_target(workspace: Path, name: str) -> Path:
    return Path(workspace.name, "current", name)


def _names(folder: Path) -> set[str]:
    return {file.name for file in folder.iterdir()} if folder.exists() else set()
