"""The 0/1 matrix that the method runs on, and how a cohort becomes one (thesis 4.0.3 and 4.0.4)."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cchains_core.cohort.bounds import Bounds
from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.fold_change import NO_NORMALS, Indices, usable_samples
from cchains_core.cohort.gene_search import genes_and_direction, mutated_symbols
from cchains_core.cohort.subsets import choose_genes, wanted_kinds
from cchains_core.errors import InputError
from cchains_core.genes.catalogue import gene_facts
from cchains_core.parallel import slices
from cchains_core.settings import DEFAULTS, Settings

Packed = NDArray[np.uint8]  # rows of `np.packbits`

CANCER = "Cancer"


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Alterations:
    """Which gene is altered in which sample.

    Attributes
    ----------
    matrix
        Read-only, rows by samples. Genes come in the cohort's order, then mutations, then the cancer row.
    ids
        A distinct id for each row.
    gene_rows
        Each row's row in the cohort, or -1 for a mutation and for the cancer row.
    up, down
        The number of samples in which each row is over- and under-expressed. Both are 0 for 0/1 data.
    directions
        ``up`` or ``down`` for a row of that change alone, ``mut`` for a mutation, or else the empty text.
    in_subset, expressed
        For each gene of the cohort, whether it is in the chosen subset, and whether it is expressed enough.
    columns, tumour
        Each sample's column in the cohort, and whether it is a tumour.

    Examples
    --------
    >>> alterations = discretize(Cohort.from_array([[1, 0, 0], [1, 1, 0]], genes=["A", "B"], binary=True))
    >>> alterations.ids, alterations.matrix.sum(axis=1).tolist()
    (('A', 'B'), [1, 2])
    """

    cohort: Cohort
    settings: Settings
    matrix: NDArray[np.bool_]
    ids: tuple[str, ...]
    gene_rows: Indices
    up: Indices
    down: Indices
    directions: NDArray[np.str_]
    in_subset: NDArray[np.bool_]
    expressed: NDArray[np.bool_]
    columns: Indices
    tumour: NDArray[np.bool_]

    def __post_init__(self) -> None:
        for array in (self.matrix, self.gene_rows, self.up, self.down, self.columns, self.tumour):
            array.flags.writeable = False

    @property
    def has_cancer(self) -> bool:
        """Whether the last row is the cancer row."""
        return bool(self.gene_rows[-1] < 0 and self.directions[-1] != "mut")

    @property
    def samples(self) -> list[str]:
        """The name of each column."""
        return [self.cohort.samples[column] for column in self.columns]

    @cached_property
    def symbols(self) -> list[str]:
        """The symbol of each row, or the empty text."""
        symbols = [self.cohort.symbols[row] if row >= 0 else "" for row in self.gene_rows.tolist()]
        for gene, row in self.mutation_rows.items():
            symbols[row] = gene
        return symbols

    @cached_property
    def mutation_rows(self) -> dict[str, int]:
        """The row of each mutated gene, by its symbol."""
        rows = np.flatnonzero(self.directions == "mut").tolist()
        return {self.ids[row].removesuffix(":mut"): row for row in rows}

    @cached_property
    def labels(self) -> list[str]:
        """What to call each row in a picture: its symbol, or else its id, and its direction."""
        rows = zip(self.ids, self.symbols, self.directions.tolist(), strict=True)
        return [f"{symbol or id_.removesuffix(f':{way}')} {way}".rstrip() for id_, symbol, way in rows]

    @cached_property
    def facts(self) -> pd.DataFrame:
        """The ``type``, ``chromosome`` and role as a ``cancer_gene`` of each row's gene, where known."""
        facts = gene_facts(self.cohort.genes, self.cohort.symbols).drop(columns="entry")
        facts = facts.reindex(self.gene_rows, fill_value="").reset_index(drop=True)
        if mutated := self.mutation_rows:
            facts.iloc[list(mutated.values())] = gene_facts(tuple(mutated)).drop(columns="entry")
        return facts

    @property
    def counts_as_tumour(self) -> NDArray[np.bool_]:
        """Which samples are tumours. Where there are no groups, every sample counts as one."""
        return self.tumour | ~self.tumour.any()

    @property
    def n_tumours(self) -> int:
        """The number of samples that count as tumours."""
        return int(self.counts_as_tumour.sum())

    def search(self, gene: str) -> Indices:
        """Return the rows that an id, symbol or label names. It may end in ``:up``, ``:down`` or ``:mut``."""
        genes, direction = genes_and_direction(self.cohort, gene)
        found = np.isin(self.gene_rows, genes)
        if self.mutation_rows:
            symbols = mutated_symbols(self.cohort, gene)
            found[[self.mutation_rows[symbol] for symbol in symbols if symbol in self.mutation_rows]] = True
        if direction:
            found &= self.directions == direction
        found[-1] |= self.has_cancer and gene.strip().casefold() == CANCER.casefold()
        return np.flatnonzero(found)

    def take(self, rows: Indices) -> Self:
        """Return some of the rows, given rising."""
        by_row = {
            name: getattr(self, name)[rows] for name in ("matrix", "gene_rows", "up", "down", "directions")
        }
        return replace(self, ids=tuple(self.ids[row] for row in rows.tolist()), **by_row)

    def to_frame(self) -> pd.DataFrame:
        """Return the matrix as a table of 0s and 1s."""
        return pd.DataFrame(self.matrix.astype(np.uint8), pd.Index(self.ids, name="gene"), self.samples)

    def __repr__(self) -> str:
        rows = f"{len(self.ids) - self.has_cancer:,} rows{' and the cancer row' if self.has_cancer else ''}"
        return f"<Alterations: {rows} in {len(self.columns):,} samples>"


def discretize(
    cohort: Cohort, settings: Settings = DEFAULTS, *, columns: Indices | None = None, **options: Any
) -> Alterations:
    """Turn expression into a table of 0s and 1s that says which gene is altered in which sample.

    A gene is altered where it is far from its level in the normal samples. Rows that are too rare to judge
    are dropped. Each mutated gene adds a row ``SYMBOL:mut``, and a last row, ``Cancer``, marks the tumours.

    Parameters
    ----------
    cohort
        Expression with normal and tumour samples, or a 0/1 matrix with or without groups.
    settings, **options
        See `Settings`. Keywords such as `preset` or `cutoff` change single settings.
    columns
        The cohort's columns to use, for resampling: they may repeat. By default, all usable samples.

    Returns
    -------
    Alterations
        The matrix, with the settings that made it. `discover` goes on with those.

    Examples
    --------
    >>> cohort = Cohort.from_array(
    ...     [[1, 1, 9, 1], [5, 5, 5, 5]], genes=["A", "B"], groups=["normal", "normal", "tumour", "tumour"]
    ... )
    >>> discretize(cohort, cutoff=2).to_frame()  # doctest: +NORMALIZE_WHITESPACE
            0  1  2  3
    gene
    A:up    0  0  1  0
    Cancer  0  0  1  1
    """
    settings = cohort.settle(settings.replace(**options))
    cohort = cohort.excluding(settings.excluded)
    columns = usable_samples(cohort, settings) if columns is None else np.array(columns)
    _require_samples(cohort, settings, columns)
    up, down, expressed = packed_changes(cohort, settings, columns)
    tumour = cohort.in_group("tumour")[columns]
    in_subset = choose_genes(cohort, settings, columns, tumour, up | down, expressed)
    if settings.tumours_only:
        up, down = (np.packbits(_unpack(way, len(columns))[:, tumour], axis=1) for way in (up, down))
        columns, tumour = columns[tumour], tumour[tumour]

    separate = settings.direction == "separate"
    candidates = np.stack([up, down] if separate else [up | down], axis=1)
    judged = tumour if tumour.any() else ~tumour
    frequent = (_count(candidates) >= settings.min_altered) & (
        _count(candidates & np.packbits(judged)) / judged.sum() >= settings.min_share
    )
    genes, ways = np.nonzero(frequent & (in_subset & expressed)[:, None])
    mutated, mutation_rows = _mutation_rows(cohort, settings, columns, judged, in_subset)
    if cohort.mutations and cohort.mutations.alone:
        genes, ways = genes[:0], ways[:0]
        if not mutated:
            raise InputError(
                "No gene is mutated in enough tumours; lower the least share of tumours mutated."
            )
    if not (len(genes) or mutated):
        raise InputError(_nothing_altered(settings, expressed))
    rows = candidates[genes, ways]
    n_up, n_down = (_count(rows & way[genes]) * (not cohort.binary) for way in (up, down))
    ids = [cohort.genes[gene] for gene in genes.tolist()]
    directions = np.full(len(genes), settings.direction if settings.direction in ("up", "down") else "")
    if separate:
        directions = np.array(["up", "down"])[ways]
        ids = [f"{gene}:{way}" for gene, way in zip(ids, directions.tolist(), strict=True)]
    if clash := set(mutated).intersection(ids):
        raise InputError(f"The data already has a row called {min(clash)!r}; give mutations in one place.")
    ids, rows = [*ids, *mutated], np.vstack([rows, mutation_rows])
    directions = np.array([*directions.tolist(), *["mut"] * len(mutated)], str)
    if any(cohort.groups) and not settings.tumours_only:
        ids, rows = [*_clear_of_cancer(ids), CANCER], np.vstack([rows, np.packbits(tumour)])
        directions = np.append(directions, "")
    not_genes = 0, len(ids) - len(genes)  # the rows of the mutations and of cancer
    return Alterations(
        cohort=cohort,
        settings=settings,
        matrix=_unpack(rows, len(columns)),
        ids=tuple(ids),
        gene_rows=np.pad(genes, not_genes, constant_values=-1),
        up=np.pad(n_up, not_genes),
        down=np.pad(n_down, not_genes),
        directions=directions,
        in_subset=in_subset,
        expressed=expressed,
        columns=columns,
        tumour=tumour,
    )


def _mutation_rows(
    cohort: Cohort,
    settings: Settings,
    columns: Indices,
    tumour: NDArray[np.bool_],
    in_subset: NDArray[np.bool_],
) -> tuple[list[str], Packed]:
    """Return the ids and rows of the genes that are mutated in enough tumours, and pass the gene filters."""
    if not (mutations := cohort.mutations):
        return [], np.packbits(np.zeros((0, len(columns)), bool), axis=1)
    rows = np.packbits(mutations.kinds.take(columns, axis=1), axis=1) & np.packbits(tumour)
    kept = in_subset.copy() if mutations.alone else wanted_kinds(mutations.genes, (), settings)
    if settings.subset == "list":
        listed = set(mutated_symbols(cohort, *settings.genes))
        kept &= [gene in listed for gene in mutations.genes]
    kept &= (_count(rows) >= settings.min_altered) & (_count(rows) / tumour.sum() >= settings.min_mutated)
    return [f"{gene}:mut" for gene in compress(mutations.genes, kept)], rows[kept]


def packed_changes(
    cohort: Cohort, settings: Settings, columns: Indices
) -> tuple[Packed, Packed, NDArray[np.bool_]]:
    """Return where each gene is up and where down among `columns`, and whether it is expressed enough."""
    normal = cohort.in_group("normal")[columns]
    in_order = np.array_equal(columns, range(len(cohort.samples)))
    up, down, high = np.full((3, len(cohort.genes), -(-len(columns) // 8)), 255, np.uint8)
    for span in slices(len(cohort.genes), 1 + 100_000 // len(cohort.samples)):  # each block fits the cache
        rows = slice(*span)
        block = cohort.values[rows] if in_order else cohort.values[rows].take(columns, axis=1)
        ways = Bounds.fit(block, np.flatnonzero(normal), settings).apply(block)
        up[rows], down[rows] = (np.packbits(way, axis=1) for way in ways)
        if settings.min_expression and not cohort.binary:
            high[rows] = np.packbits(block >= settings.min_expression, axis=1)
    in_normals, in_others = (_count(high & np.packbits(group)) for group in (normal, ~normal))
    return up, down, expressed_enough(in_normals, in_others, int(normal.sum()), int(np.sum(~normal)))


def expressed_enough(in_normals: Indices, in_others: Indices, normals: int, others: int) -> NDArray[np.bool_]:
    """Return which genes reach the least expression in half of the normal samples or a tenth of the rest."""
    return (2 * in_normals >= normals) | (10 * in_others >= others)


def _count(rows: Packed) -> Indices:
    return np.bitwise_count(rows).sum(axis=-1, dtype=np.intp)


def _unpack(rows: Packed, n_samples: int) -> NDArray[np.bool_]:
    return np.unpackbits(rows, axis=1, count=n_samples).view(bool)


def _require_samples(cohort: Cohort, settings: Settings, columns: Indices) -> None:
    grouped = any(cohort.groups)
    if cohort.binary and settings.direction != "either":
        raise InputError("A 0/1 matrix does not say up from down; leave the direction at 'either'.")
    if not cohort.in_group("normal")[columns].any():
        if not cohort.binary:
            raise InputError(NO_NORMALS)
        if grouped and not settings.tumours_only:
            raise InputError("There are no normal samples; mark some, or ask for a tumours-only network.")
    if not cohort.in_group("tumour")[columns].any() and (grouped or settings.tumours_only):
        raise InputError("There are no tumour samples; give a sample sheet or choose groups that mark some.")
    if not len(columns):
        raise InputError("Every sample is excluded; keep at least one.")


def _nothing_altered(settings: Settings, expressed: NDArray[np.bool_]) -> str:
    if not expressed.any():
        return (
            f"No gene reaches an expression of {settings.min_expression:g}; "
            "check the scale, or lower the least expression."
        )
    if settings.min_altered > 1:
        return (
            f"No gene is altered in {settings.min_altered} samples or more; lower that number or the cut-off."
        )
    where = f"{100 * settings.min_share:g}% of the tumours" if settings.min_share else "any sample"
    return f"No gene is altered in {where}; check the scale and the groups, or lower the cut-off."


def _clear_of_cancer(ids: list[str]) -> list[str]:
    """Rename a gene that is called like the cancer row."""
    name = CANCER
    while name in ids:
        name += " (gene)"
    return [name if gene == CANCER else gene for gene in ids]
