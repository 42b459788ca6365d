"""The tables of several files, one file at a time."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Any, TypeGuard

import pandas as pd

from cchains_core.formats.grids.cells import Tabular, open_grids
from cchains_core.formats.grids.grid import Grid
from cchains_core.formats.grids.sources import open_all

Tables = Tabular | Sequence[Tabular]
"""One or several files, folders, archives or DataFrames."""


def listed(given: Tables | None) -> list[Any]:
    """Return one, several or no tables as a list."""
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]


def is_given(tables: Tables | None) -> TypeGuard[Tables]:
    """Return whether there is at least one table."""
    return bool(listed(tables))


def grids_of_each(given: Tables) -> Iterator[dict[str, Grid]]:
    """Yield what `open_grids` gives for each DataFrame and file, those in folders and archives too."""
    for item in listed(given):
        with nullcontext([item]) if isinstance(item, pd.DataFrame) else open_all([item]) as tables:
            for table in tables:
                with open_grids(table) as grids:
                    yield grids
