"""What a data file holds, before its scale and groups are settled."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cchains_core.cohort.cohort import Note, Scale


@dataclass(frozen=True, kw_only=True)
class Measurements:
    """Genes by samples, as written in the file.

    Attributes
    ----------
    values
        float64 with NaN for a missing cell, or bool.
    genes, symbols
        Arrow arrays, which hundreds of files can hold and compare cheaply. Ids may repeat or be blank.
    labels, patients
        What the file itself says of each sample, by name.
    file_labels
        The group that the name of each sample's file suggests.
    measure, scale
        The kind of file, if it is one that says what its values are, and their scale.
    numbered
        The file names no genes.
    """

    name: str
    values: NDArray[Any]
    genes: pa.StringArray
    samples: list[str]
    symbols: pa.StringArray | None = None
    labels: dict[str, str] = field(default_factory=dict)
    patients: dict[str, str] = field(default_factory=dict)
    file_labels: dict[str, str] = field(default_factory=dict)
    measure: str = ""
    scale: Scale | None = None
    numbered: bool = False
    notes: tuple[Note, ...] = ()

    def keep_genes(self, kept: NDArray[np.bool_], why: str, warning: bool = True) -> Self:
        """Return the table with only the `kept` rows, and a note that lists the others if there are any."""
        if kept.all():
            return self
        note = Note(why, tuple(filter(None, self.genes.filter(~kept).to_pylist())), warning)
        symbols = self.symbols and self.symbols.filter(kept)
        genes, notes = self.genes.filter(kept), (*self.notes, note)
        return replace(self, values=self.values[kept], genes=genes, symbols=symbols, notes=notes)


def numbering(n: int) -> pa.StringArray:
    """Return the names of rows or columns that have none: their numbers from 0."""
    return pa.array(np.arange(n)).cast(pa.string())
