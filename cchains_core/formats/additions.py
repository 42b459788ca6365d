"""Adding a sample sheet, symbols, mutations, clinical variables and gene sets to a cohort."""

from dataclasses import replace

import pandas as pd
import pyarrow as pa

from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.groups import groups_from_labels, tumour_kinds
from cchains_core.cohort.notes import Note
from cchains_core.errors import InputError
from cchains_core.formats.clinical import with_clinical, with_outcome, with_variables
from cchains_core.formats.expression.annotation import with_annotation, with_names
from cchains_core.formats.expression.measurements import Measurements, SampleEntry
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.formats.expression.sample_sheet import read_sheet, with_labels
from cchains_core.formats.gmt import GeneSets, read_pathways
from cchains_core.formats.grids.cells import Tabular
from cchains_core.formats.grids.several import Tables, is_given
from cchains_core.formats.mutations import with_mutations
from cchains_core.wording import counted


def with_additions(
    cohort: Cohort,
    *,
    mutations: Tables | None = None,
    clinical: Tables | None = None,
    time: str | None = None,
    event: str | None = None,
    pathways: GeneSets | None = None,
) -> Cohort:
    """Return the cohort with what is given, as `read_cohort` describes it. Only clinical variables add up."""
    if is_given(mutations):
        cohort = with_mutations(_without_notes(cohort, "Mutations:"), mutations)
    if is_given(clinical):
        cohort = with_clinical(cohort, clinical)
    if pathways is not None:
        sets, cohort = read_pathways(pathways), _without_notes(cohort, "Pathways:")
        note = Note(f"Pathways: {counted(len(sets.names), 'gene set')}, from {sets.sources[0]}.")
        cohort = replace(cohort, pathways=sets, notes=(*cohort.notes, note))
    return cohort if time is None and event is None else with_outcome(cohort, time, event)


def with_sheet(cohort: Cohort, samples: Tabular, options: DataOptions) -> Cohort:
    """Return the cohort with the groups, patients and further columns of a sample sheet."""
    table, notes = with_labels(_as_table(cohort), read_sheet(samples), options)
    labels = [entry.label for entry in table.entries]
    if labels != list(cohort.groups):
        cohort = replace(
            cohort,
            groups=tuple(groups_from_labels(labels, options.normal, options.tumour, options.neither)),
            groups_as_read=(),
            tumour_kinds=tumour_kinds(cohort.samples, labels),
            notes=(*_without_notes(cohort, ("Groups:", "No data for")).notes, *notes),
        )
    cohort = replace(cohort, patients=tuple(entry.patient_id for entry in table.entries))
    further = pd.DataFrame([entry.further for entry in table.entries], list(cohort.samples))
    return with_variables(cohort, further, "the further columns", asked=False).excluding()


def with_gene_names(cohort: Cohort, annotation: Tabular) -> Cohort:
    """Return the cohort with the symbols of an annotation table or, if its rows are numbered, their names."""
    if cohort.numbered:
        table = with_names(_as_table(cohort), annotation)
        cohort = replace(cohort, genes=tuple(table.genes.to_pylist()), numbered=False)
    else:
        table = with_annotation(_as_table(cohort), annotation)
        if table.parent_genes is not None or table.symbols is None:
            raise InputError("A map of transcripts must be given together with the data.")
        cohort = replace(cohort, symbols=tuple(table.symbols.to_pylist()))
    return replace(cohort, notes=(*cohort.notes, *table.notes))


def _as_table(cohort: Cohort) -> Measurements:
    entries = list(map(SampleEntry, cohort.samples, cohort.groups, cohort.patients))
    genes, symbols = pa.array(cohort.genes), pa.array(cohort.symbols)
    return Measurements(name=cohort.name, values=cohort.values, genes=genes, symbols=symbols, entries=entries)


def _without_notes(cohort: Cohort, topic: str | tuple[str, ...]) -> Cohort:
    return replace(cohort, notes=tuple(note for note in cohort.notes if not note.text.startswith(topic)))
