"""From a table and its sample sheet to a cohort: complete, linear, grouped and reported on."""

import re
from dataclasses import replace
from itertools import compress

import numpy as np
import pyarrow.compute as pc

from cchains_core.cohort.cohort import Cohort, Group, Note
from cchains_core.cohort.gene_rows import date_notes, distinct_ids, symbols_in_ids
from cchains_core.cohort.groups import barcode_group, group_notes, groups_from_labels
from cchains_core.cohort.sample_names import patient_of
from cchains_core.cohort.scale import looks_standardised, to_linear
from cchains_core.errors import InputError
from cchains_core.formats.numbers import MISSING
from cchains_core.formats.reading_options import DataOptions
from cchains_core.formats.sample_sheet import Entries, Sheet, join_sheet
from cchains_core.formats.table import Table
from cchains_core.wording import counted


def assemble(table: Table, sheet: Sheet | None, options: DataOptions) -> Cohort:
    """Return the cohort. The table's values may be overwritten."""
    entries = join_sheet(sheet, table.samples, options.group_column) if sheet else _own_entries(table)
    table, measured = _without_empty_samples(replace(table, samples=entries.samples))
    table = _complete_genes(table)
    labels, patients = (list(compress(column, measured)) for column in (entries.labels, entries.patients))
    groups = groups_from_labels(labels, options.normal, options.tumour, options.neither)
    _refuse_z_scores(table, groups)

    genes = table.genes.to_pylist()
    values, scale, taken = to_linear(
        table.values,
        genes,
        table.samples,
        scale=options.scale or table.scale,
        log_offset=options.log_offset,
        floor=options.floor,
    )
    notes = [*table.notes, *taken, *([] if table.numbered else date_notes(genes))]
    symbols = table.symbols.to_pylist() if table.symbols else symbols_in_ids(genes)
    genes, symbols, repeats = distinct_ids(genes, symbols, table.samples, values)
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
        notes=(*notes, *repeats, *entries.notes, *group_notes(table.samples, groups, scale == "binary")),
    )


def _own_entries(table: Table) -> Entries:
    """Return the groups and patients that the data gives without a sheet."""
    barcodes: dict[str, str] = {name: group for name in table.samples if (group := barcode_group(name))}
    if table.labels:
        origin, labels = "the table's own labels", table.labels
    elif table.file_labels and len(barcodes) < len(table.samples):
        origin, labels = "the names of the files", table.file_labels
    else:
        origin, labels = "TCGA barcodes" if barcodes else "none given", barcodes
    return Entries(
        table.samples,
        [labels.get(sample, "") for sample in table.samples],
        [table.patients.get(sample, "") for sample in table.samples],
        [Note(f"Groups: {origin}.")],
    )


def _without_empty_samples(table: Table) -> tuple[Table, list[bool]]:
    """Leave out the samples that have no value at all, and also return which stay."""
    empty = np.isnan(table.values[:1]).all(axis=0)
    empty[empty] = np.isnan(table.values[:, empty]).all(axis=0)
    if empty.all():
        raise InputError(f"{table.name} holds no values.")
    if empty.any():
        gone = tuple(compress(table.samples, empty))
        table = replace(
            table,
            values=table.values.compress(~empty, axis=1),
            samples=list(compress(table.samples, ~empty)),
            notes=(
                *table.notes,
                Note(f"Left out {counted(len(gone), 'sample')} with no values.", gone, True),
            ),
        )
    return table, (~empty).tolist()


def _complete_genes(table: Table) -> Table:
    """Leave out the rows with no id or a missing value."""
    named = pc.not_equal(table.genes, "").to_numpy(zero_copy_only=False)
    if not named.any():
        raise InputError(f"No row of {table.name} has a gene id; put the ids in the first column.")
    table = table.keep_genes(named, f"Left out {counted(int((~named).sum()), 'row')} with no gene id.")
    if table.values.dtype == bool:
        return table
    missing = np.isnan(table.values)
    if (holed := missing.any(axis=1)).all():
        worst = table.samples[missing.sum(axis=0).argmax()]
        raise InputError(
            f"Every gene in {table.name} has a missing value, most in {worst!r}; fill the empty cells."
        )
    return table.keep_genes(~holed, f"Left out {counted(int(holed.sum()), 'gene')} with missing values.")


def _refuse_z_scores(table: Table, groups: list[Group]) -> None:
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
