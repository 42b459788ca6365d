"""Replacing several files of a folder as one step.

A run writes to a hidden workspace in the folder, and holds a lock on it for as long as it lives. To install
the files it notes every move, takes the old files out, and only then puts the new ones in, so the two never
mix. If it fails midway the moves are undone; if it is killed, the next run in that folder undoes them.
"""

import json
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from cchains_core.errors import InputError

_WORKSPACE = ".cchains-run-"
_MOVES = "moves.json"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs from changing `folder`, and first clear away what killed runs left in it."""
    lock = folder / ".cchains-lock"
    with FileLock(lock):
        try:
            for workspace in folder.glob(f"{_WORKSPACE}*"):
                with suppress(Timeout, PermissionError):  # its run is alive, or is another user's
                    with FileLock(workspace / "lock", timeout=0):
                        _undo(workspace)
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


def install(outdated: Mapping[Path, Sequence[Path]], last: str = "") -> None:
    """Move the files of each staging folder into place, and remove the `outdated` files that it maps to.

    The caller holds each destination `locked`. The file called `last` arrives after all others.
    """
    plans = {}
    for staging, old in outdated.items():
        new = sorted((file.name for file in staging.iterdir()), key=lambda name: (name == last, name))
        plans[staging.parent] = [(f"../{file.name}", f"old/{file.name}") for file in old]
        plans[staging.parent] += [(f"new/{name}", f"../{name}") for name in new]
    try:
        for workspace, moves in plans.items():
            (workspace / "old").mkdir()
            (workspace / "draft").write_text(json.dumps(moves), encoding="utf-8")
            (workspace / "draft").rename(workspace / _MOVES)
            _move(workspace, moves)
    except BaseException:
        for workspace in plans:
            _undo(workspace)
        raise
    for workspace in plans:
        (workspace / _MOVES).unlink()


def _undo(workspace: Path) -> None:
    if (notes := workspace / _MOVES).exists():
        _move(workspace, (move[::-1] for move in reversed(json.loads(notes.read_bytes()))))
        notes.unlink()


def _move(workspace: Path, moves: Iterable[Sequence[str]]) -> None:
    """Make the moves that are still due. None overwrites a file."""
    for source, target in moves:
        if (workspace / source).exists() and not (workspace / target).exists():
            (workspace / source).replace(workspace / target)
