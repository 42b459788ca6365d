"""A cohort: genes by samples, with each sample's group and patient."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, filterfalse
from typing import Any, Literal, Self, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from cchains_core.cohort.depth import library_sizes
from cchains_core.cohort.gene_ids import find_genes
from cchains_core.cohort.groups import GROUPS, Group, tumour_kinds, usual_group
from cchains_core.cohort.mutations import Mutations
from cchains_core.cohort.notes import Note
from cchains_core.cohort.sample_use import SampleFacts, is_use_note, taking_part, use_notes
from cchains_core.errors import InputError
from cchains_core.genes.catalogue import with_known_symbols
from cchains_core.genes.pathways import Pathways
from cchains_core.settings import Settings
from cchains_core.wording import counted, quoted

Scale = Literal["linear", "log2", "ln", "log10", "counts", "binary"]
Labels = Sequence[str] | Mapping[str, str] | pd.Series
"""A text for each gene or sample: in order, or by name."""

SCALES: tuple[Scale, ...] = get_args(Scale)
MAX_GENES = 100_000
MAX_SAMPLES = 20_000

_PER_SAMPLE = ("samples", "groups", "patients", "groups_as_read", "tumour_kinds", "depths")


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Cohort:
    """Expression or alterations of genes (rows) in samples (columns), with what is known of each sample.

    Make one with `read_cohort` or `Cohort.from_array`. It never changes: `select` and `with_groups` return
    another.

    Attributes
    ----------
    values
        Read-only. Linear expression as float64, with any log undone and counts normalised; or bool.
    genes, symbols
        A distinct id for each row, and its symbol or the empty text. Human Ensembl and Entrez ids that are
        given no symbol get their usual one.
    samples, groups, patients
        A distinct name for each column, its group, and its patient (by default the sample's own name).
    scale, written_as
        The scale that the file was on, and the same in full, such as "log2(x + 1) of raw counts".
    numbered
        The file had no gene names: the ids are row numbers from 0, and sort by value.
    name, notes
        What to call the data, and its import report.
    groups_as_read
        The groups before any was changed by hand. Empty if none was.
    tumour_kinds
        "recurrent", "metastatic" or the empty text for each sample. Empty if no tumour is either.
    depths, normalised_on
        For counts, what each sample was divided by, and the samples that had a say in that.
    dropped
        The samples of the file that could not be kept.
    mutations
        Each sample's mutated genes, if they were given.
    clinical
        If any were given, a column for each clinical variable, as numbers or text, and a row for each sample.
    outcome
        The two columns of `clinical` that hold a time and whether an event ended it, if they were named.
    pathways
        The gene sets of a GMT file, if one was given in place of the built-in ones.

    Examples
    --------
    >>> table = pd.DataFrame({"n1": [1, 8], "t1": [9, 7], "t2": [5, 2]}, ["ENSG1", "ENSG2"])
    >>> cohort = Cohort.from_array(table, symbols=["ERG", "PTEN"], groups=["normal", "tumour", "tumour"])
    >>> cohort.select(genes=["PTEN"], samples=["n1", "t2"]).to_frame()  # doctest: +NORMALIZE_WHITESPACE
            n1   t2
    gene
    ENSG2  8.0  2.0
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
    written_as: str = ""
    groups_as_read: tuple[Group, ...] = ()
    tumour_kinds: tuple[str, ...] = ()
    depths: tuple[float, ...] = ()
    normalised_on: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    mutations: Mutations | None = None
    clinical: pd.DataFrame | None = None
    outcome: tuple[str, ...] = ()
    pathways: Pathways | None = None

    def __post_init__(self) -> None:
        n_genes, n_samples = self.values.shape
        if not (0 < n_genes <= MAX_GENES and 0 < n_samples <= MAX_SAMPLES):
            raise InputError(
                f"The data has {n_genes:,} genes and {n_samples:,} samples; "
                f"CChains takes 1 to {MAX_GENES:,} genes and 1 to {MAX_SAMPLES:,} samples."
            )
        if {len(self.genes), len(self.symbols)} != {n_genes}:
            raise InputError(f"The {n_genes:,} rows need one gene id and one symbol each.")
        sizes = [len(getattr(self, field)) for field in _PER_SAMPLE]
        if {*sizes[:3], *filter(None, sizes)} != {n_samples}:
            raise InputError(f"The {n_samples:,} columns need one sample name, group and patient each.")
        if unknown := set(self.groups) - set(GROUPS):
            raise InputError(f"A group must be 'normal', 'tumour' or empty, not {min(map(str, unknown))!r}.")
        for what, names in (("Gene", self.genes), ("Sample", self.samples)):
            if len(set(names)) < len(names):
                repeated = Counter(names).most_common(1)[0][0]
                raise InputError(f"{what} {repeated!r} appears more than once; rename or remove the repeats.")
        self.values.flags.writeable = False
        if not self.numbered:
            vars(self)["symbols"] = with_known_symbols(tuple(self.genes), tuple(self.symbols))

    @classmethod
    def from_array(
        cls,
        values: ArrayLike | pd.DataFrame,
        *,
        genes: Sequence[str] | None = None,
        samples: Sequence[str] | None = None,
        groups: Labels | None = None,
        symbols: Labels | None = None,
        patients: Labels | None = None,
        binary: bool = False,
        name: str = "cohort",
    ) -> Self:
        """Make a cohort from a copy of `values`, genes in rows: linear expression, or 0/1 if `binary`.

        A DataFrame brings its own gene ids and sample names. `groups`, `symbols` and `patients` go in order
        if they are lists, and by name if they are dicts or Series. For logs or counts, use `read_cohort`.

        >>> Cohort.from_array([[1, 0, 0], [1, 1, 0]], genes=["A", "B"], binary=True)
        <Cohort 'cohort': 2 genes, 3 samples (0 normal, 0 tumour), binary>
        """
        if isinstance(values, pd.DataFrame):
            if genes is None and not values.index.equals(pd.RangeIndex(len(values))):
                genes = list(values.index)
            samples = list(values.columns) if samples is None else samples
        try:
            array = np.array(values, dtype=np.float64, order="C")
        except (TypeError, ValueError) as error:
            raise InputError(f"The values must be a table of numbers alone ({error}).") from error
        if array.ndim != 2:
            raise InputError("The values must be a table, with genes in rows and samples in columns.")
        if not (np.isin(array, (0, 1)) if binary else (array >= 0) & np.isfinite(array)).all():
            raise InputError(f"Every value must be {'0 or 1' if binary else 'a number of 0 or more'}.")
        rows = tuple(map(str, range(array.shape[0]) if genes is None else genes))
        columns = tuple(map(str, range(array.shape[1]) if samples is None else samples))
        labels, owners = _in_order(groups, columns, "groups"), _in_order(patients, columns, "patients")
        return cls(
            values=array.astype(bool) if binary else array,
            genes=rows,
            symbols=_in_order(symbols, rows, "symbols"),
            samples=columns,
            groups=tuple(map(_group, labels)),
            patients=tuple(owner or sample for owner, sample in zip(owners, columns, strict=True)),
            tumour_kinds=tumour_kinds(columns, labels),
            scale="binary" if binary else "linear",
            numbered=genes is None,
            name=name,
        )

    def to_frame(self) -> pd.DataFrame:
        """Return a copy of the values, with gene ids as the index and sample names as the columns."""
        return pd.DataFrame(self.values, pd.Index(self.genes, name="gene"), list(self.samples), copy=True)

    def sample_table(self) -> pd.DataFrame:
        """Return the ``group`` and ``patient`` of each sample, with its name as the index."""
        columns = {"group": self.groups, "patient": self.patients}
        return pd.DataFrame(columns, pd.Index(self.samples, name="sample"))

    def select(self, *, samples: Iterable[Any] | None = None, genes: Iterable[Any] | None = None) -> Self:
        """Return the cohort with only some samples and genes, in its own order.

        Give names (for genes, ids or symbols), or True or False for each. Counts are normalised again on
        the samples that stay. That needs all the genes, so it is done before any is cut, and never after.
        """
        cohort = self
        if samples is not None:
            columns = {sample: [column] for column, sample in enumerate(self.samples)}
            kept = _mask(given := _listed(samples), columns, len(self.samples), "sample")
            cut: dict[str, Any] = {
                field: tuple(compress(getattr(self, field), kept)) for field in _PER_SAMPLE
            }
            cut["mutations"] = self.mutations and self.mutations.of_samples(kept)
            cut["clinical"] = None if self.clinical is None else self.clinical[kept]
            cohort = replace(self, values=self.values.compress(kept, axis=1), **cut).excluding()
        if genes is not None:
            rows = find_genes(self, map(str, given := _listed(genes)))
            kept = _mask(given, rows, len(self.genes), "gene")
            cut = {field: tuple(compress(getattr(self, field), kept)) for field in ("genes", "symbols")}
            if known := cohort.mutations:
                cut["mutations"] = known.of_genes(known.find(compress(self.labels, kept)))
            cohort = replace(cohort, values=cohort.values[kept], depths=(), normalised_on=(), **cut)
        return cohort

    def with_groups(self, groups: Mapping[str, str]) -> Self:
        """Return this cohort with the named samples moved to "normal", "tumour" or "" (neither)."""
        if unknown := set(groups.keys()) - set(self.samples):
            raise InputError(f"There is no sample called {min(map(str, unknown))!r}.")
        moved = tuple(_group(groups.get(*entry)) for entry in zip(self.samples, self.groups, strict=True))
        as_read = self.groups_as_read or self.groups
        return replace(self, groups=moved, groups_as_read=() if moved == as_read else as_read).excluding()

    def usable(self, excluded: Collection[str] = (), *, repeats: bool = True) -> NDArray[np.intp]:
        """Return the columns that take part: those not `excluded` and, if there are groups, in one.

        Without `repeats`, a tumour with several samples keeps only the first by name. Where mutations were
        given, a tumour that was not sequenced takes no part.
        """
        if unknown := set(excluded) - {*self.samples, *self.dropped}:
            raise InputError(f"Cannot exclude {min(unknown)!r}: there is no sample of that name.")
        return np.flatnonzero(taking_part(self._sample_facts, set(excluded), repeats=repeats))

    def excluding(self, excluded: Collection[str] = ()) -> Self:
        """Return the cohort as an analysis without the `excluded` samples sees it.

        Every column stays. Counts are normalised on the samples in use alone, and the notes describe those.
        """
        key = frozenset(excluded)
        if (last := self._last_excluding.get(key)) is not None:
            return last
        used = np.isin(np.arange(len(self.samples)), self.usable(key))
        names = tuple(compress(self.samples, used))
        about_use = use_notes(self._sample_facts, key, binary=self.binary)
        notes = (*filterfalse(is_use_note, self.notes), *about_use)
        cohort = self if notes == self.notes else replace(self, notes=notes)
        if self.depths and names and names != self.normalised_on:
            counts = self.values * np.array(self.depths)
            counts /= (depths := library_sizes(counts, self.samples, used))
            cohort = replace(cohort, values=counts, depths=tuple(depths.tolist()), normalised_on=names)
        if cohort is not self:
            self._last_excluding.clear()
            self._last_excluding[key] = cohort
        return cohort

    @cached_property
    def _last_excluding(self) -> dict[frozenset[str], Self]:
        return {}

    @cached_property
    def _sample_facts(self) -> list[SampleFacts]:
        kinds = self.tumour_kinds or tumour_kinds(self.samples) or [""] * len(self.samples)
        tumour = self.in_group("tumour") | (not any(self.groups))
        unsequenced = (tumour & (~self.mutations.sequenced if self.mutations else False)).tolist()
        as_read = self.groups_as_read or self.groups
        return list(map(SampleFacts, self.samples, self.groups, as_read, self.patients, kinds, unsequenced))

    def settle(self, settings: Settings) -> Settings:
        """Return the settings with the preset that this data implies, and all that it fills in.

        A file of mutations alone has no normal samples, and by default takes the replicable preset.
        """
        if self.mutations and self.mutations.alone:
            settings = Settings(
                preset=settings.preset or "replicable", **settings.stated | {"tumours_only": True}
            )
        return settings.for_data(binary=self.binary)

    def in_group(self, group: Group) -> NDArray[np.bool_]:
        """Return which samples are in `group`."""
        return np.array(self.groups) == group

    @property
    def binary(self) -> bool:
        """Whether the values are already alterations."""
        return self.scale == "binary"

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """What to call each gene: its symbol, or else its id."""
        return tuple(symbol or gene for gene, symbol in zip(self.genes, self.symbols, strict=True))

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of every value and label."""
        labels = [self.genes, self.symbols, self.samples, self.groups, self.patients, self.numbered]
        digest = hashlib.sha256(json.dumps(labels).encode())
        digest.update(np.ascontiguousarray(self.values).data)
        if self.mutations:
            digest.update(json.dumps([self.mutations.genes, self.mutations.burden.tolist()]).encode())
            digest.update(self.mutations.kinds.tobytes() + self.mutations.sequenced.tobytes())
        if self.clinical is not None:
            digest.update(f"{self.clinical.to_json(orient='split')}{self.outcome}".encode())
        if self.pathways:
            digest.update(json.dumps([self.pathways.names, self.pathways.members]).encode())
        return digest.hexdigest()

    def __repr__(self) -> str:
        return (
            f"<Cohort {self.name!r}: {len(self.genes):,} genes, {len(self.samples):,} samples "
            f"({self.groups.count('normal'):,} normal, {self.groups.count('tumour'):,} tumour), {self.scale}>"
        )


def _group(label: str) -> Group:
    if (group := usual_group(label) if isinstance(label, str) else None) is None:
        raise InputError(f"A group must be 'normal', 'tumour' or empty, not {label!r}.")
    return group


def _in_order(labels: Labels | None, names: tuple[str, ...], what: str) -> tuple[str, ...]:
    """Return a text for each of the `names`, which is empty where none is given."""
    if labels is None:
        return ("",) * len(names)
    if isinstance(labels, pd.Series) and labels.index.equals(pd.RangeIndex(len(names))):
        labels = labels.tolist()
    if isinstance(labels, Mapping | pd.Series):
        by_name = {str(name): label for name, label in labels.items()}
        if by_name.keys().isdisjoint(names):
            raise InputError(f"The {what} are given for none of the names in the data ({quoted(names, 2)}).")
        labels = [by_name.get(name, "") for name in names]
    if isinstance(labels, str) or len(labels) != len(names):
        raise InputError(f"The {what} must be a list of {len(names):,} texts, or be given by name.")
    return tuple("" if pd.isna(label) else str(label) for label in labels)


def _listed(given: Iterable[Any]) -> list[Any]:
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)


def _mask(given: list[Any], places: Mapping[str, list[int]], size: int, what: str) -> NDArray[np.bool_]:
    """Return which of `size` genes or samples are meant by a list of names, or of True and False."""
    if given and all(isinstance(item, bool | np.bool_) for item in given):
        if len(given) != size:
            raise InputError(f"Give True or False for each of the {counted(size, what)}, or give names.")
        return np.array(given)
    if unknown := [name for name in map(str, given) if not places.get(name)]:
        raise InputError(f"The data has no {what} called {quoted(unknown)}.")
    return np.isin(np.arange(size), [place for name in given for place in places[str(name)]])
