"""A cohort: genes by samples, with each sample's group and patient."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cchains_core.errors import InputError

Scale = Literal["linear", "log2", "counts", "binary"]
Group = Literal["normal", "tumour", ""]
"""A sample's group. The empty text means neither."""

SCALES: tuple[Scale, ...] = get_args(Scale)
GROUPS: tuple[Group, ...] = get_args(Group)
MAX_GENES = 100_000
MAX_SAMPLES = 20_000


@dataclass(frozen=True)
class Note:
    """One line of the import report: what was read, taken or left out, and the ids or samples concerned."""

    text: str
    items: tuple[str, ...] = ()
    warning: bool = False


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Cohort:
    """Expression or alterations of genes (rows) in samples (columns).

    Attributes
    ----------
    values
        Read-only. Linear expression as float64, with any log undone and counts normalised; or bool.
    genes, symbols
        A distinct id for each row, and its symbol or the empty text.
    samples, groups, patients
        A distinct name for each column, its group, and its patient (by default the sample's own name).
    scale
        The scale that the file was on.
    numbered
        The file had no gene names: the ids are row numbers from 0, and sort by value.
    name, notes
        What to call the data, and its import report.
    """

    values: NDArray[Any]
    genes: tuple[str, ...]
    symbols: tuple[str, ...]
    samples: tuple[str, ...]
    groups: tuple[Group, ...]
    patients: tuple[str, ...]
    scale: Scale = "linear"
    numbered: bool = False
    name: str = "cohort"
    notes: tuple[Note, ...] = ()

    def __post_init__(self) -> None:
        n_genes, n_samples = self.values.shape
        if not (0 < n_genes <= MAX_GENES and 0 < n_samples <= MAX_SAMPLES):
            raise InputError(
                f"The data has {n_genes:,} genes and {n_samples:,} samples; "
                f"CChains takes 1 to {MAX_GENES:,} genes and 1 to {MAX_SAMPLES:,} samples."
            )
        if {len(self.genes), len(self.symbols)} != {n_genes}:
            raise InputError(f"The {n_genes:,} rows need one gene id and one symbol each.")
        if {len(self.samples), len(self.groups), len(self.patients)} != {n_samples}:
            raise InputError(f"The {n_samples:,} columns need one sample name, group and patient each.")
        if unknown := set(self.groups) - set(GROUPS):
            raise InputError(f"A group must be 'normal', 'tumour' or empty, not {min(map(str, unknown))!r}.")
        for what, names in (("Gene", self.genes), ("Sample", self.samples)):
            if len(set(names)) < len(names):
                repeated = Counter(names).most_common(1)[0][0]
                raise InputError(f"{what} {repeated!r} appears more than once; rename or remove the repeats.")
        self.values.flags.writeable = False

    @classmethod
    def from_array(
        cls,
        values: ArrayLike,
        *,
        genes: Sequence[str] | None = None,
        samples: Sequence[str] | None = None,
        groups: Sequence[Group] | None = None,
        binary: bool = False,
        name: str = "cohort",
    ) -> Self:
        """Make a cohort from a copy of `values`, genes in rows: linear expression, or 0/1 if `binary`.

        >>> Cohort.from_array([[1, 0, 0], [1, 1, 0]], genes=["A", "B"], binary=True)
        <Cohort 'cohort': 2 genes, 3 samples (0 normal, 0 tumour), binary>
        """
        array = np.array(values, dtype=np.float64, order="C")
        if array.ndim != 2:
            raise InputError("The values must be a table, with genes in rows and samples in columns.")
        if not (np.isin(array, (0, 1)) if binary else (array >= 0) & np.isfinite(array)).all():
            raise InputError(f"Every value must be {'0 or 1' if binary else 'a number of 0 or more'}.")
        n_genes, n_samples = array.shape
        columns = tuple(map(str, range(n_samples) if samples is None else samples))
        return cls(
            values=array.astype(bool) if binary else array,
            genes=tuple(map(str, range(n_genes) if genes is None else genes)),
            symbols=("",) * n_genes,
            samples=columns,
            groups=("",) * n_samples if groups is None else tuple(groups),
            patients=columns,
            scale="binary" if binary else "linear",
            numbered=genes is None,
            name=name,
        )

    def with_groups(self, groups: Mapping[str, Group]) -> Self:
        """Return this cohort with the named samples moved to other groups."""
        if unknown := groups.keys() - set(self.samples):
            raise InputError(f"There is no sample called {min(unknown)!r}.")
        return replace(self, groups=tuple(map(groups.get, self.samples, self.groups)))

    def in_group(self, group: Group) -> NDArray[np.bool_]:
        """Return which samples are in `group`."""
        return np.array(self.groups) == group

    @property
    def binary(self) -> bool:
        """Whether the values are already alterations."""
        return self.scale == "binary"

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of every value and label."""
        labels = [self.genes, self.symbols, self.samples, self.groups, self.patients, self.numbered]
        digest = hashlib.sha256(json.dumps(labels).encode())
        digest.update(np.ascontiguousarray(self.values).data)
        return digest.hexdigest()

    def __repr__(self) -> str:
        return (
            f"<Cohort {self.name!r}: {len(self.genes):,} genes, {len(self.samples):,} samples "
            f"({self.groups.count('normal'):,} normal, {self.groups.count('tumour'):,} tumour), {self.scale}>"
        )
