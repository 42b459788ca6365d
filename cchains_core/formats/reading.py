"""The one way in: from the files that users have to a cohort."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cchains_core.cohort.cohort import Cohort, Group, Note, Scale
from cchains_core.cohort.gene_rows import date_notes, distinct_ids
from cchains_core.cohort.groups import barcode_group, group_notes, groups_from_labels
from cchains_core.cohort.sample_names import barcode
from cchains_core.cohort.scale import looks_standardised, to_linear
from cchains_core.cohort.wording import counted
from cchains_core.errors import InputError
from cchains_core.formats.annotation import read_names, read_symbols
from cchains_core.formats.cells import Tabular, choose_grid, open_grids
from cchains_core.formats.data_files import read_files, sort_files
from cchains_core.formats.expression_table import read_table
from cchains_core.formats.numbers import Decimal
from cchains_core.formats.orientation import GenesIn
from cchains_core.formats.reading_options import DataOptions
from cchains_core.formats.sample_sheet import Entries, Sheet, join_sheet, read_sheet
from cchains_core.formats.sources import File, Source, file_name, open_all
from cchains_core.formats.table import Table
from cchains_core.parallel import Progress, silent


def read_cohort(
    data: Tabular | Sequence[File],
    samples: Tabular | None = None,
    *,
    annotation: Tabular | None = None,
    scale: Scale | None = None,
    log_offset: float | None = None,
    floor: float | None = None,
    genes_in: GenesIn | None = None,
    decimal: Decimal | None = None,
    worksheet: str | None = None,
    group_column: str | None = None,
    normal: Sequence[str] = (),
    tumour: Sequence[str] = (),
    neither: Sequence[str] = (),
    progress: Progress = silent,
) -> Cohort:
    """Read expression or alterations, with the group of each sample. What was taken is in `Cohort.notes`.

    Parameters
    ----------
    data
        One or several files, folders or archives, as paths or binary file objects; or a DataFrame.
    samples
        A sheet with the columns ``sample``, ``group`` and perhaps ``patient``; a GDC sheet; or a CLS file.
        Without one, groups come from the table itself or from TCGA barcodes, if at all.
    annotation
        A table of gene ids and symbols or, for a matrix without names, a list with a name for each row.
    scale, log_offset
        What the values are, and the X of log2(x + X). By default, what the values show beyond doubt.
    floor
        Raise linear values below this to it. Negative linear values need one.
    genes_in, decimal, worksheet, group_column
        Settle the orientation, the decimal mark, the data's worksheet and the column of groups.
    normal, tumour, neither
        The group labels, beyond the usual words, that mean each.

    Raises
    ------
    InputError
        If the files cannot be used. It is a `Question` if one of the keywords would settle the matter.

    Examples
    --------
    >>> table = pd.DataFrame({"gene": ["A", "B"], "n1": [1.5, 80.2], "t1": [9.1, 75.5]})
    >>> read_cohort(table, pd.DataFrame({"sample": ["t1", "n1"], "group": ["Tumor", "Control"]}))
    <Cohort 'DataFrame': 2 genes, 2 samples (1 normal, 1 tumour), linear>
    """
    options = DataOptions(
        scale=scale,
        log_offset=log_offset,
        floor=floor,
        genes_in=genes_in,
        decimal=decimal,
        worksheet=worksheet,
        group_column=group_column,
        normal=normal,
        tumour=tumour,
        neither=neither,
    )
    sheet = None if samples is None else read_sheet(samples)
    if isinstance(data, pd.DataFrame):
        with open_grids(data) as grids:
            table = read_table(choose_grid(grids), options, sheet.keys() if sheet else (), progress)
        return _cohort(_annotated(table, annotation), sheet, options)

    given = list(data) if isinstance(data, Sequence) and not isinstance(data, str) else [data]
    if not given or not all(isinstance(file, str | os.PathLike) or hasattr(file, "read") for file in given):
        raise InputError("The data must be one or more files or folders, or a DataFrame.")
    with open_all(given) as sources:
        files = sort_files(sources)
        if not sheet and files.sheets:
            if len(files.sheets) > 1:
                first, second, *_ = (source.name for source in files.sheets)
                raise InputError(
                    f"Both {first} and {second} look like sample sheets; give one with --samples."
                )
            sheet = read_sheet(files.sheets[0])
        table = read_files(files, options, sheet.keys() if sheet else (), progress)
        if table.numbered and files.names:
            table = _annotated(table, files.names[0])
    table = replace(table, name=file_name(given[0]) + f" and {len(given) - 1:,} more" * (len(given) > 1))
    return _cohort(_annotated(table, annotation), sheet, options)


def _annotated(table: Table, annotation: Tabular | Source | None) -> Table:
    if annotation is None:
        return table
    with open_grids(annotation) as grids:
        if table.numbered:
            return replace(table, genes=pa.array(read_names(grids, len(table.genes))), numbered=False)
        symbols = pa.array(read_symbols(grids, table.genes.to_pylist()))
    note = Note(f"Found symbols for {counted(pc.sum(pc.not_equal(symbols, '')).as_py(), 'gene')}.")
    if table.symbols:
        symbols = pc.if_else(pc.equal(symbols, ""), table.symbols, symbols)
    return replace(table, symbols=symbols, notes=(*table.notes, note))


def _cohort(table: Table, sheet: Sheet | None, options: DataOptions) -> Cohort:
    entries = join_sheet(sheet, table.samples, options.group_column) if sheet else _own_entries(table)
    table, measured = _complete(replace(table, samples=entries.samples))
    genes, values, notes = table.genes.to_pylist(), table.values, list(table.notes)
    labels, patients = (list(compress(column, measured)) for column in (entries.labels, entries.patients))
    scale: Scale = "binary"
    if values.dtype != bool:
        _refuse_z_scores(table)
        values, scale, taken = to_linear(
            values,
            genes,
            table.samples,
            scale=options.scale or table.scale,
            log_offset=options.log_offset,
            floor=options.floor,
        )
        notes += [Note(f"Values: {table.measure}.")] * bool(table.measure) + taken
    else:
        notes.append(Note("Scale: 0/1, so the values are alterations already."))
    groups: list[Group] = groups_from_labels(labels, options.normal, options.tumour, options.neither)
    symbols = table.symbols.to_pylist() if table.symbols else _symbols_in_ids(genes)
    notes += [] if table.numbered else date_notes(genes)
    genes, symbols, repeats = distinct_ids(genes, symbols, table.samples, values)
    return Cohort(
        values=values,
        genes=tuple(genes),
        symbols=tuple(symbols),
        samples=tuple(table.samples),
        groups=tuple(groups),
        patients=tuple(
            p or barcode(name)[:12] or name for p, name in zip(patients, table.samples, strict=True)
        ),
        scale=scale,
        numbered=table.numbered,
        name=table.name,
        notes=(*notes, *repeats, *entries.notes, *group_notes(table.samples, groups, scale == "binary")),
    )


def _own_entries(table: Table) -> Entries:
    """Return the groups and patients that the data gives without a sheet."""
    barcodes = {sample: group for sample in table.samples if (group := barcode_group(sample))}
    origins = {
        "the table's own labels": table.labels,
        "the files' names": table.file_labels,
        "TCGA barcodes": barcodes,
    }
    if len(barcodes) == len(table.samples):
        del origins["the files' names"]
    origin, labels = next(
        ((origin, labels) for origin, labels in origins.items() if labels), ("none given", {})
    )
    return Entries(
        table.samples,
        [labels.get(sample, "") for sample in table.samples],
        [table.patients.get(sample, "") for sample in table.samples],
        [Note(f"Groups: {origin}.")],
    )


def _complete(table: Table) -> tuple[Table, list[bool]]:
    """Leave out empty samples, then genes with no id or a missing value. Also return which samples stay."""
    measured = [True] * len(table.samples)
    named = pc.not_equal(table.genes, "").to_numpy(zero_copy_only=False)
    table = table.keep_genes(named, f"Left out {counted(int((~named).sum()), 'row')} with no gene id.")
    if table.values.dtype != bool and (missing := np.isnan(table.values)).any():
        empty = missing.all(axis=0)
        if empty.any():
            measured, gone = (~empty).tolist(), tuple(compress(table.samples, empty))
            note = Note(f"Left out {counted(len(gone), 'sample')} with no values.", gone, True)
            samples, values = list(compress(table.samples, measured)), table.values.compress(~empty, axis=1)
            table, missing = (
                replace(table, values=values, samples=samples, notes=(*table.notes, note)),
                missing[:, ~empty],
            )
        whole = ~missing.any(axis=1)
        if table.samples and not whole.any():
            worst = table.samples[missing.sum(axis=0).argmax()]
            raise InputError(
                f"Every gene in {table.name} has a missing value, most in {worst!r}; remove or fill them."
            )
        table = table.keep_genes(
            whole, f"Left out {counted(int((~whole).sum()), 'gene')} with missing values."
        )
    if not table.values.size:
        raise InputError(f"{table.name} holds no gene with an id and values.")
    return table, measured


def _refuse_z_scores(table: Table) -> None:
    named = re.search(r"z[-_ ]?scores?", table.name, re.IGNORECASE) and table.values.min() < 0
    if named or looks_standardised(table.values):
        raise InputError(
            f"{table.name} holds z-scores, from which no fold change can be had; give the expression values."
        )


def _symbols_in_ids(genes: list[str]) -> list[str]:
    """Return the symbols in ids such as Firehose's ``TP53|7157``, where ``?`` stands for none."""
    if not all("|" in gene for gene in genes):
        return [""] * len(genes)
    parts = (gene.split("|") for gene in genes)
    return [
        (second if first.startswith("ENS") and second[:1].isalpha() else first).strip("?")
        for first, second, *_ in parts
    ]
