"""From a table and its sample sheet to a cohort: complete, linear, grouped and reported on."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import compress, groupby

import numpy as np
import pandas as pd

from cchains_core.cohort.cohort import Cohort, Scale
from cchains_core.cohort.depth import library_sizes
from cchains_core.cohort.gene_rows import date_notes, distinct_ids, symbols_in_ids
from cchains_core.cohort.groups import Group, groups_from_labels, tumour_kinds
from cchains_core.cohort.logs import FileValues
from cchains_core.cohort.notes import Note
from cchains_core.cohort.scale import (
    Stated,
    describe,
    looks_standardised,
    make_linear,
    misfit_samples,
    read_scales,
)
from cchains_core.cohort.units import Unit, settle_unit
from cchains_core.errors import InputError
from cchains_core.formats.clinical import with_variables
from cchains_core.formats.expression.gaps import Mask, without_blanks, without_gaps
from cchains_core.formats.expression.measurements import Measurements
from cchains_core.formats.expression.own_groups import cancer_row
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.formats.expression.sample_sheet import SampleSheet, with_labels
from cchains_core.formats.expression.transcripts import summed_to_genes
from cchains_core.wording import quoted


def assemble(
    table: Measurements, sheet: SampleSheet | None, options: DataOptions, excluded: Collection[str] = ()
) -> Cohort:
    """Return the cohort. The table's values may be overwritten.

    Samples that are `excluded` or in neither group have no say in the scale or in which genes are complete.
    """
    table, about_groups = with_labels(table, sheet, options)
    if unknown := sorted(set(options.drop) - set(table.samples)):
        raise InputError(f"Cannot drop {quoted(unknown)}: there is no sample of that name.")
    table = without_blanks(table.keep_samples(~np.isin(table.samples, options.drop), "as asked", False))
    labels = [entry.label for entry in table.entries]
    found = groups_from_labels(labels, options.normal, options.tumour, options.neither)
    group_of = dict(zip(table.samples, found, strict=True))
    in_use = {name for name, group in group_of.items() if group} or set(group_of)
    in_use = in_use - set(excluded) or in_use

    def used(table: Measurements) -> Mask:
        return np.array([name in in_use for name in table.samples])

    files_in_use = {entry.file for entry in table.entries if entry.name in in_use}
    kept = np.array([entry.file in files_in_use for entry in table.entries])
    table = table.keep_samples(kept, "whose file has none in use")
    table = without_gaps(table, used(table))
    if cancer_row(table) == [group_of[name] == "tumour" for name in table.samples]:
        table = table.take_genes(np.arange(len(table.genes) - 1))

    stated = Stated(options.scale, options.unit, options.log_offset, options.floor)
    table, scale, unit, written_as = _linear(table, used(table), group_of, stated)
    table, depths = summed_to_genes(table), np.empty(0)
    if unit == "counts":
        depths = library_sizes(table.values, table.samples, used(table))
        np.divide(table.values, depths, out=table.values)

    genes, samples = table.genes.to_pylist(), table.samples
    dates = [] if table.numbered else date_notes(genes)
    symbols = table.symbols.to_pylist() if table.symbols else symbols_in_ids(genes)
    genes, symbols, repeats = distinct_ids(genes, symbols, samples, table.values, used(table))
    cohort = Cohort(
        values=table.values,
        genes=tuple(genes),
        symbols=tuple(symbols),
        samples=tuple(samples),
        groups=tuple(group_of[name] for name in samples),
        patients=tuple(entry.patient_id for entry in table.entries),
        scale=scale,
        written_as=written_as,
        numbered=table.numbered,
        name=table.name,
        notes=(*table.notes, *dates, *repeats, *about_groups),
        tumour_kinds=tumour_kinds(samples, [entry.label for entry in table.entries]),
        depths=tuple(depths.tolist()),
        normalised_on=tuple(compress(samples, used(table))) if len(depths) else (),
        dropped=table.dropped,
    )
    further = pd.DataFrame([entry.further for entry in table.entries], samples)
    cohort = with_variables(cohort, further, "the further columns", asked=False)
    return cohort.excluding(set(excluded) & set(samples))


def _linear(
    table: Measurements, used: Mask, group_of: dict[str, Group], stated: Stated
) -> tuple[Measurements, Scale, Unit | None, str]:
    """Return the table with its logs undone, the scale and unit that it was in, and the same in words."""
    binary = Note("Scale: 0/1, so the values are alterations already.")
    if table.values.dtype == bool:
        return table.noting(binary), "binary", None, "0/1"
    files, formats, genes, start = [], [], table.genes.to_pylist(), 0
    for (name, known), entries in groupby(table.entries, lambda entry: (entry.file, entry.format_scale)):
        samples = [entry.name for entry in entries]
        columns = slice(start, start := start + len(samples))
        files.append(FileValues(name or table.name, table.values[:, columns], genes, samples, used[columns]))
        formats.append(known)
        _refuse_z_scores(files[-1], np.array([group_of[sample] == "normal" for sample in samples]))

    scales = read_scales(files, formats, stated)
    misfits = [misfit_samples(file, scale, stated.floor) for file, scale in zip(files, scales, strict=True)]
    fitting, why = ~np.concatenate(misfits), "not in use and on another scale"
    if scales[0].scale == "binary":
        table = table.keep_samples(fitting, why).noting(binary)
        return replace(table, values=table.values.astype(bool)), "binary", None, "0/1"
    notes = make_linear(files, scales, stated)
    unit, doubts = settle_unit(table.values, files, [scale.unit for scale in scales], stated.implied_unit)

    words = [describe(scale, unit, table.measure) for scale in scales]
    if len(set(words)) > 1:
        words = [f"{text} in {file.name}" for text, file in zip(words, files, strict=True)]
    text = written_as = "; ".join(dict.fromkeys(words))
    if unit == "counts":
        text += ", normalised for depth (median of ratios, per million)"
    if not stated.scale and not all(known.scale for known in formats):
        text += ", judged from the values"
    table = table.keep_samples(fitting, why).noting(Note(f"Scale: {text}."), *notes, *doubts)
    first = scales[0].scale if scales[0].log else "counts" if unit == "counts" else "linear"
    return table, first, unit, written_as


def _refuse_z_scores(file: FileValues, normal: Mask) -> None:
    """Refuse values that are standardised over all samples or over the normal ones, or that say they are."""
    if file.low < 0 and (
        re.search(r"z[-_ ]?score", file.name, re.IGNORECASE)
        or looks_standardised(file.few_rows)
        or looks_standardised(file.few_rows[:, normal[file.used]])
    ):
        raise InputError(
            f"{file.name} holds z-scores, which have no fold changes; give the expression values instead."
        )
