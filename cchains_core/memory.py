"""Refusing work that would not fit in memory, before it starts."""

import psutil

from cchains_core.errors import InputError


def require_memory(
    needed: int, what: str, remedy: str = "use a gene subset, or drop rarely altered genes"
) -> None:
    """Raise `InputError` unless `needed` bytes are free."""
    free = psutil.virtual_memory().available
    if needed > free:
        raise InputError(
            f"{what} needs {needed / 1e9:.1f} GB of memory and {free / 1e9:.1f} GB is free; {remedy}."
        )
