"""From a table and its sample sheet to a cohort: complete, linear, grouped and reported on."""

import re
from dataclasses import replace
from itertools import compress

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from cchains_core.cohort.cohort import Cohort, Group, Note
from cchains_core.cohort.gene_rows import date_notes, distinct_ids, symbols_in_ids
from cchains_core.cohort.groups import barcode_group, groups_from_labels, tumour_kinds
from cchains_core.cohort.sample_names import patient_of
from cchains_core.cohort.scale import looks_standardised, to_linear
from cchains_core.errors import InputError
from cchains_core.formats.expression.measurements import Measurements
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.formats.expression.sample_sheet import SampleSheet, SheetEntries, join_sheet
from cchains_core.formats.grids.numbers import MISSING
from cchains_core.wording import counted

Mask = NDArray[np.bool_]


def assemble(table: Measurements, sheet: SampleSheet | None, options: DataOptions) -> Cohort:
    """Return the cohort. The table's values may be overwritten."""
    entries = join_sheet(sheet, table.samples, options.group_column) if sheet else _own_entries(table)
    table = replace(table, samples=entries.samples)
    measured = _measured_samples(table)
    table = _keep_samples(table, measured, "with no values")
    labels = list(compress(entries.labels, measured))
    groups = groups_from_labels(labels, options.normal, options.tumour, options.neither)
    table, whole = _complete(table, _used(groups))
    groups, patients = list(compress(groups, whole)), compress(compress(entries.patients, measured), whole)
    used = _used(groups)
    _refuse_z_scores(table, groups)

    genes = table.genes.to_pylist()
    values, scale, taken, depths = to_linear(
        table.values,
        genes,
        table.samples,
        used,
        scale=options.scale or table.scale,
        log_offset=options.log_offset,
        floor=options.floor,
    )
    notes = [*table.notes, *taken, *([] if table.numbered else date_notes(genes))]
    symbols = table.symbols.to_pylist() if table.symbols else symbols_in_ids(genes)
    genes, symbols, repeats = distinct_ids(genes, symbols, table.samples, values, used)
    return Cohort(
        values=values,
        genes=tuple(genes),
        symbols=tuple(symbols),
        samples=tuple(table.samples),
        groups=tuple(groups),
        patients=tuple(
            patient_of(name) if told.lower() in MISSING else told
            for told, name in zip(patients, table.samples, strict=True)
        ),
        scale=scale,
        numbered=table.numbered,
        name=table.name,
        notes=(*notes, *repeats, *entries.notes),
        tumour_kinds=tumour_kinds(table.samples, list(compress(labels, whole))),
        depths=tuple(depths.tolist()),
        normalised_on=tuple(compress(table.samples, used)) if len(depths) else (),
    ).excluding()


def _own_entries(table: Measurements) -> SheetEntries:
    """Return the groups and patients that the data gives without a sheet."""
    barcodes: dict[str, str] = {name: group for name in table.samples if (group := barcode_group(name))}
    if table.labels:
        origin, labels = "the table's own labels", table.labels
    elif table.file_labels and len(barcodes) < len(table.samples):
        origin, labels = "the names of the files", table.file_labels
    else:
        origin, labels = "TCGA barcodes" if barcodes else "none given", barcodes
    return SheetEntries(
        table.samples,
        [labels.get(sample, "") for sample in table.samples],
        [table.patients.get(sample, "") for sample in table.samples],
        [Note(f"Groups: {origin}.")],
    )


def _used(groups: list[Group]) -> Mask:
    """Return the samples that the method will use. The others must have no say in what it finds."""
    return np.array([bool(group) for group in groups]) | (not any(groups))


def _measured_samples(table: Measurements) -> Mask:
    empty = np.isnan(table.values[:1]).all(axis=0)
    empty[empty] = np.isnan(table.values[:, empty]).all(axis=0)
    if empty.all():
        raise InputError(f"{table.name} holds no values.")
    return ~empty


def _keep_samples(table: Measurements, kept: Mask, why: str) -> Measurements:
    if kept.all():
        return table
    gone = tuple(compress(table.samples, ~kept))
    return replace(
        table,
        values=table.values.compress(kept, axis=1),
        samples=list(compress(table.samples, kept)),
        notes=(*table.notes, Note(f"Left out {counted(len(gone), 'sample')} {why}.", gone, True)),
    )


def _complete(table: Measurements, used: Mask) -> tuple[Measurements, Mask]:
    """Leave out the rows with no id or a gap in a `used` sample, and then any other sample with a gap.

    Also return which samples stay.
    """
    named = pc.not_equal(table.genes, "").to_numpy(zero_copy_only=False)
    if not named.any():
        raise InputError(f"No row of {table.name} has a gene id; put the ids in the first column.")
    table = table.keep_genes(named, f"Left out {counted(int((~named).sum()), 'row')} with no gene id.")
    if table.values.dtype == bool:
        return table, np.ones_like(used)
    missing = np.isnan(table.values)
    if (holed := (missing & used).any(axis=1)).all():
        worst = table.samples[(missing & used).sum(axis=0).argmax()]
        raise InputError(
            f"Every gene in {table.name} has a missing value, most in {worst!r}; fill the empty cells."
        )
    table = table.keep_genes(~holed, f"Left out {counted(int(holed.sum()), 'gene')} with missing values.")
    whole = ~missing[~holed].any(axis=0)
    return _keep_samples(table, whole, "in neither group and with missing values"), whole


def _refuse_z_scores(table: Measurements, groups: list[Group]) -> None:
    """Refuse values that are standardised over all samples or over the normal ones, or that say they are."""
    if table.values.dtype == bool or table.values.min() >= 0:
        return
    if (
        re.search(r"z[-_ ]?score", table.name, re.IGNORECASE)
        or looks_standardised(table.values)
        or looks_standardised(table.values[:, np.array(groups) == "normal"])
    ):
        raise InputError(
            f"{table.name} holds z-scores, which have no fold changes; give the expression values instead."
        )
