"""Refusing a table that is too large, before it is read."""

from cchains_core.cohort.cohort import MAX_GENES, MAX_SAMPLES
from cchains_core.errors import InputError
from cchains_core.memory import require_memory
from cchains_core.wording import counted

_SPARE = 50  # rows and columns that turn out to be neither genes nor samples
_BYTES_PER_CELL = 20  # the values twice over, while their parts are joined, and a few masks


def check_shape(name: str, n_rows: int, n_columns: int) -> None:
    """Refuse a table that is past the limits whichever way round it is."""
    if max(n_rows, n_columns) > MAX_GENES + _SPARE or min(n_rows, n_columns) > MAX_SAMPLES + _SPARE:
        raise InputError(
            f"{name} has at least {counted(n_columns, 'column')} and {counted(n_rows, 'row')}; "
            f"CChains takes up to {MAX_GENES:,} genes and {MAX_SAMPLES:,} samples."
        )


def check_memory(name: str, n_cells: float, n_held: int = 0) -> None:
    """Refuse a table that will not fit in the memory that is free, with `n_held` of its cells read so far."""
    if (needed := n_cells * _BYTES_PER_CELL) >= 1e8:
        require_memory(needed - 8 * n_held, f"Reading {name}", "use fewer genes or samples")
