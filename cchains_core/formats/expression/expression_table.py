"""From a grid of cells to genes by samples."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cchains_core.cohort.groups import usual_group
from cchains_core.cohort.notes import Note
from cchains_core.cohort.scale import Stated
from cchains_core.errors import InputError
from cchains_core.formats.expression import gct, geo, headings
from cchains_core.formats.expression.about_samples import Columns, column_called, entries_from, group_column
from cchains_core.formats.expression.body import TableBody, read_body
from cchains_core.formats.expression.layout import TableLayout, find_column, find_layout
from cchains_core.formats.expression.measurements import Measurements, numbering
from cchains_core.formats.expression.one_sample import one_sample_layout, star_layout
from cchains_core.formats.expression.orientation import find_orientation
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.formats.expression.transcripts import MAX_TRANSCRIPTS, are_transcripts
from cchains_core.formats.grids.grid import Grid, heading
from cchains_core.genes.catalogue import entrez_symbols
from cchains_core.parallel import Progress
from cchains_core.wording import counted

_TALLIES = pa.array(
    [
        *("no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"),  # older HTSeq
        *("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"),  # STAR
    ]
)
_TALLY_PREFIXES = ("__", "X__", "Unassigned_")  # HTSeq, the same after R, and featureCounts
_FEATURE_COUNTS = {"Geneid", "Chr", "Start", "End", "Strand", "Length"}


def read_table(grid: Grid, options: DataOptions, listed: Collection[str], progress: Progress) -> Measurements:
    """Read one table of expression or alterations. `listed` is what `find_orientation` takes."""
    genes_in, stated, measure = options.genes_in, None, ""
    if gct.is_gct(grid):
        (layout, stated), genes_in = gct.gct_layout(grid), "rows"
    elif geo.is_series_matrix(grid):
        (layout, stated), genes_in = geo.series_layout(grid), "rows"
    elif single := star_layout(grid) or one_sample_layout(grid, layout := find_layout(grid)):
        (layout, measure), genes_in = single, "rows"
    elif _FEATURE_COUNTS.issubset(layout.names):
        measure, genes_in = "featureCounts", "rows"

    titles = set(map(heading, layout.names))
    if not (titles.isdisjoint(headings.FOLD_CHANGE) or titles.isdisjoint(headings.P_VALUE)):
        raise InputError(
            f"{grid.name} holds the results of a differential expression test; "
            "give the table that it was run on, with a column for each sample."
        )
    if (chosen := find_column(layout.names, [heading(options.group_column or "group")])) is not None:
        layout = replace(layout, values=[c for c in layout.values if c != chosen] or layout.values)
    numbers = set(layout.values)
    others = [c for c, name in enumerate(layout.names) if c == layout.ids or (name and c not in numbers)]
    first_ids = [row.cells[0] for row in grid.head[1:]]
    many = measure or are_transcripts(first_ids) or find_column(layout.names, headings.TRANSCRIPT) is not None
    body = read_body(grid, layout, others, options.decimal, progress, MAX_TRANSCRIPTS if many else 0)
    if stated not in (None, len(body.values)):
        raise InputError(
            f"{grid.name} states {stated:,} genes but holds {len(body.values):,}; "
            "download it again, or correct the number that it states."
        )
    if not len(body.values):
        raise InputError(f"{grid.name} has a header but no rows below it.")
    about = {layout.names[c]: body.texts[c] for c in others if c != layout.ids}
    rows = numbering(len(body.values)) if layout.ids is None else body.texts[layout.ids]
    columns = [layout.names[c] or str(position) for position, c in enumerate(layout.values)]
    if not genes_in and not any(layout.names):
        genes_in = "rows"
    if not genes_in:
        corner, names = ("", []) if layout.ids is None else (layout.names[layout.ids], rows.to_pylist())
        binary = bool(np.isin(body.values[:200, :200], (0, 1)).all())
        labels = group_column(about, options.group_column)
        grouped = labels is not None and any(map(usual_group, about[labels].unique().to_pylist()))
        genes_in = find_orientation(grid.name, corner, names, columns, listed, binary=binary, grouped=grouped)

    if genes_in == "rows":
        table = _genes_in_rows(grid.name, layout, body, rows, columns, about, options)
    else:
        table = _genes_in_columns(grid.name, body, rows.to_pylist(), columns, about, options)
    return _with_measure(table, measure)


def _genes_in_rows(
    name: str,
    layout: TableLayout,
    body: TableBody,
    genes: pa.StringArray,
    samples: list[str],
    about: Columns,
    options: DataOptions,
) -> Measurements:
    symbols = column_called(about, headings.SYMBOL)
    if (entrez := column_called(about, headings.ENTREZ)) is not None:  # cBioPortal leaves some symbols blank
        genes = pc.if_else(pc.equal(genes, ""), entrez, genes)
    if symbols is None and (described := column_called(about, ["description"])) is not None:
        # GCT files often keep symbols there.
        single_words = pc.mean(pc.match_substring(described, " ")).as_py() < 0.05
        symbols = described if single_words and 2 * len(described.unique()) > len(described) else None
    every = {layout.names[c]: cells for c, cells in body.texts.items()}
    if symbols is None and (entrez := column_called(every, headings.ENTREZ)) is not None:
        symbols = entrez_symbols(entrez)  # the heading says what a few numbers alone could not
    transcripts, parent_genes = (
        column_called(every, headings.TRANSCRIPT),
        column_called(every, headings.PARENT_GENE),
    )
    # The probes of a microarray have a transcript and a gene too, but are not to be added up.
    if (
        transcripts is None
        or parent_genes is None
        or not (genes.equals(transcripts) or genes.equals(parent_genes))
    ):
        parent_genes = None
    rows = {
        row.cells[0]: pa.array([row.cells[c] for c in layout.values])
        for row in layout.notes
        if len(row.cells) > layout.values[-1]
    }
    entries, other_rows = entries_from(samples, rows, name, options)
    # Text among the samples is more likely a spoilt sample than a description of the genes.
    among = any(name in about for name in layout.names[layout.values[0] : layout.values[-1]])
    unread = [column for column, cells in about.items() if cells is not symbols and cells is not parent_genes]
    return Measurements(
        name=name,
        values=body.values,
        genes=genes,
        symbols=symbols,
        parent_genes=parent_genes,
        entries=entries,
        numbered=layout.ids is None,
        notes=_skipped("column", unread, "samples", among) + _skipped("row", other_rows, "genes"),
    )


def _genes_in_columns(
    name: str, body: TableBody, samples: list[str], genes: list[str], about: Columns, options: DataOptions
) -> Measurements:
    if samples[1:] and heading(samples[-1]) in headings.TOTAL:
        samples = samples[:-1]
    if "" in samples:
        raise InputError(f"Sample number {samples.index('') + 1:,} in {name} has no name; give it one.")
    entries, others = entries_from(samples, about, name, options)
    return Measurements(
        name=name,
        values=np.ascontiguousarray(body.values[: len(samples)].T),
        genes=pa.array(genes),
        entries=entries,
        notes=(Note("Read with samples in rows and genes in columns."), *_skipped("column", others, "genes")),
    )


def _with_measure(table: Measurements, measure: str) -> Measurements:
    """Note the program that wrote the table and the scale that this implies, and drop its rows of totals."""
    tests = (pc.is_in(table.genes, _TALLIES), *(pc.starts_with(table.genes, x) for x in _TALLY_PREFIXES))
    tallies = np.any(list(map(np.asarray, tests)), axis=0)
    if measure := measure or ("HTSeq or STAR counts" if tallies.any() else ""):
        table = replace(table, measure=measure, notes=(Note(f"Format: {measure}."), *table.notes))
        if "FPKM" in measure or "TPM" in measure:
            table = table.with_entries(format_scale=Stated("linear", "normalised"))
        elif not (table.values > np.floor(table.values)).any():  # the values may have been transformed since
            table = table.with_entries(format_scale=Stated("counts"))
    tallies[-1] |= heading(table.genes[-1].as_py()) in headings.TOTAL
    if tallies.all():
        raise InputError(f"{table.name} holds totals but no genes.")
    return table.keep_genes(~tallies, "Skipped rows that are totals, not genes.", warning=False)


def _skipped(line: str, names: list[str], what: str, warning: bool = False) -> tuple[Note, ...]:
    return (
        (Note(f"Not read as {what}: {counted(len(names), line)}.", tuple(names), warning),) if names else ()
    )
