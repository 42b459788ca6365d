"""What a data file holds, before its scale and groups are settled."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cchains_core.cohort.notes import Note
from cchains_core.cohort.sample_names import patient_of
from cchains_core.cohort.scale import Stated
from cchains_core.formats.grids.numbers import MISSING
from cchains_core.wording import counted


@dataclass(frozen=True)
class SampleEntry:
    """What is known of one sample.

    Attributes
    ----------
    label, file_label
        Its group as a table or a sheet words it, and the group that the name of its file suggests.
    further
        Whatever else a table or a sheet says of it, by heading.
    file, format_scale
        The file whose values are judged together with its own, and what that file's format says of the scale.
    """

    name: str
    label: str = ""
    patient: str = ""
    file_label: str = ""
    further: Mapping[str, str] = field(default_factory=dict)
    file: str = ""
    format_scale: Stated = field(default_factory=Stated)

    @property
    def patient_id(self) -> str:
        """Its patient: the one given, or else the one in its barcode, or else itself."""
        return patient_of(self.name) if self.patient.lower() in MISSING else self.patient


@dataclass(frozen=True, kw_only=True)
class Measurements:
    """Genes by samples, as written in the file.

    Attributes
    ----------
    values
        float64 with NaN for a missing cell, or bool.
    genes, symbols
        Arrow arrays, which hundreds of files can hold and compare cheaply. Ids may repeat or be blank.
    parent_genes
        If the rows are transcripts, the gene of each, as far as it is known.
    measure
        The kind of file, if it is one that says what its values are.
    numbered
        The file names no genes.
    dropped
        The samples that were left out.
    """

    name: str
    values: NDArray[Any]
    genes: pa.StringArray
    entries: list[SampleEntry]
    symbols: pa.StringArray | None = None
    parent_genes: pa.StringArray | None = None
    measure: str = ""
    numbered: bool = False
    dropped: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()

    @property
    def samples(self) -> list[str]:
        return [entry.name for entry in self.entries]

    def noting(self, *notes: Note) -> Self:
        """Return the table with more lines in its report."""
        return replace(self, notes=(*self.notes, *notes))

    def with_entries(self, **changes: Any) -> Self:
        """Return the table with the same change to every sample's entry."""
        return replace(self, entries=[replace(entry, **changes) for entry in self.entries])

    def take_genes(self, rows: NDArray[np.intp], values: NDArray[Any] | None = None) -> Self:
        """Return the table with only these rows, and with other `values` for them if there are any."""
        symbols, parents = (column and column.take(rows) for column in (self.symbols, self.parent_genes))
        values = self.values[rows] if values is None else values
        genes = self.genes.take(rows)
        return replace(self, values=values, genes=genes, symbols=symbols, parent_genes=parents)

    def keep_genes(self, kept: NDArray[np.bool_], why: str, warning: bool = True) -> Self:
        """Return the table with only the `kept` rows, and a note that lists the others if there are any."""
        if kept.all():
            return self
        note = Note(why, tuple(filter(None, self.genes.filter(~kept).to_pylist())), warning)
        return self.take_genes(np.flatnonzero(kept)).noting(note)

    def keep_samples(self, kept: NDArray[np.bool_], why: str, warning: bool = True) -> Self:
        """Return the table with only the `kept` columns, and a note that lists any others."""
        if kept.all():
            return self
        gone = tuple(compress(self.samples, ~kept))
        values, entries = self.values.compress(kept, axis=1), list(compress(self.entries, kept))
        table = replace(self, values=values, entries=entries, dropped=self.dropped + gone)
        return table.noting(Note(f"Left out {counted(len(gone), 'sample')} {why}.", gone, warning))


def numbering(n: int) -> pa.StringArray:
    """Return the names of rows or columns that have none: their numbers from 0."""
    return pa.array(np.arange(n)).cast(pa.string())
