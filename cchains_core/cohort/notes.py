"""The lines of the import report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    """One line of the import report: what was read, taken or left out, and the ids or samples concerned."""

    text: str
    items: tuple[str, ...] = ()
    warning: bool = False
