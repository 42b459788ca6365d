"""From a grid of cells to genes by samples."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cchains_core.cohort.cohort import Note, Scale
from cchains_core.cohort.groups import usual_group
from cchains_core.errors import InputError
from cchains_core.formats.expression import gct, gdc, geo, headings
from cchains_core.formats.expression.body import TableBody, read_body
from cchains_core.formats.expression.layout import TableLayout, find_column, find_layout
from cchains_core.formats.expression.measurements import Measurements, numbering
from cchains_core.formats.expression.orientation import find_orientation
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.formats.grids.grid import Grid, heading
from cchains_core.parallel import Progress
from cchains_core.wording import counted

_HTSEQ_ROWS = ("no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique")
_STAR_ROWS = ("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous")
_TALLIES = pa.array([*_HTSEQ_ROWS, *(f"__{row}" for row in _HTSEQ_ROWS), *_STAR_ROWS])
_FEATURE_COUNTS = {"Geneid", "Chr", "Start", "End", "Strand", "Length"}


def read_table(grid: Grid, options: DataOptions, listed: Collection[str], progress: Progress) -> Measurements:
    """Read one table of expression or alterations. `listed` is what `find_orientation` takes."""
    genes_in, stated, measure = options.genes_in, None, ""
    if gct.is_gct(grid):
        (layout, stated), genes_in = gct.gct_layout(grid), "rows"
    elif geo.is_series_matrix(grid):
        (layout, stated), genes_in = geo.series_layout(grid), "rows"
    elif single := gdc.one_sample_layout(grid.name, layout := find_layout(grid)):
        (layout, measure), genes_in = single, "rows"
    elif _FEATURE_COUNTS.issubset(layout.names):
        measure, genes_in = "featureCounts", "rows"

    if (chosen := find_column(layout.names, [heading(options.group_column or "group")])) is not None:
        layout = replace(layout, values=[c for c in layout.values if c != chosen] or layout.values)
    numbers = set(layout.values)
    others = [c for c, name in enumerate(layout.names) if c == layout.ids or (name and c not in numbers)]
    body = read_body(grid, layout, others, options.decimal, progress)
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
    labels = _group_column(about, options.group_column)
    if not genes_in and not any(layout.names):
        genes_in = "rows"
    if not genes_in:
        corner, names = ("", []) if layout.ids is None else (layout.names[layout.ids], rows.to_pylist())
        binary = bool(np.isin(body.values[:200, :200], (0, 1)).all())
        grouped = labels is not None and any(map(usual_group, about[labels].unique().to_pylist()))
        genes_in = find_orientation(grid.name, corner, names, columns, listed, binary=binary, grouped=grouped)

    if genes_in == "rows":
        table = _genes_in_rows(grid.name, layout, body, rows, columns, about, options.group_column)
    else:
        table = _genes_in_columns(grid.name, body, rows.to_pylist(), columns, about, labels)
    if repeated := [sample for sample, n in Counter(table.samples).items() if n > 1]:
        raise InputError(
            f"Sample {repeated[0]!r} appears more than once in {grid.name}; rename or remove one."
        )
    return _with_measure(table, measure)


def _genes_in_rows(
    name: str,
    layout: TableLayout,
    body: TableBody,
    genes: pa.StringArray,
    samples: list[str],
    about: dict[str, pa.StringArray],
    group_row: str | None,
) -> Measurements:
    symbols = _column(about, headings.SYMBOL)
    if (entrez := _column(about, headings.ENTREZ)) is not None:  # cBioPortal leaves some symbols blank
        genes = pc.if_else(pc.equal(genes, ""), entrez, genes)
    if symbols is None and (described := _column(about, ["description"])) is not None:
        # GCT files often keep symbols there.
        single_words = pc.mean(pc.match_substring(described, " ")).as_py() < 0.05
        symbols = described if single_words and 2 * len(described.unique()) > len(described) else None
    rows = {
        row.cells[0]: pa.array([row.cells[c] for c in layout.values])
        for row in layout.notes
        if len(row.cells) > layout.values[-1]
    }
    labels, patients = _group_column(rows, group_row), _column(rows, headings.PATIENT)
    # Text among the samples is more likely a spoilt sample than a description of the genes.
    among = any(name in about for name in layout.names[layout.values[0] : layout.values[-1]])
    notes = _skipped("column", [c for c, cells in about.items() if cells is not symbols], "samples", among)
    notes += _skipped("row", [row for row in rows if row != labels], "genes")
    return Measurements(
        name=name,
        values=body.values,
        genes=genes,
        symbols=symbols,
        samples=samples,
        labels=_by_sample(samples, None if labels is None else rows[labels]),
        patients=_by_sample(samples, patients),
        numbered=layout.ids is None,
        notes=notes,
    )


def _genes_in_columns(
    name: str,
    body: TableBody,
    samples: list[str],
    genes: list[str],
    about: dict[str, pa.StringArray],
    labels: str | None,
) -> Measurements:
    if samples[1:] and heading(samples[-1]) in headings.TOTAL:
        samples = samples[:-1]
    if "" in samples:
        raise InputError(f"Sample number {samples.index('') + 1:,} in {name} has no name; give it one.")
    skipped = _skipped("column", [column for column in about if column != labels], "genes")
    return Measurements(
        name=name,
        values=np.ascontiguousarray(body.values[: len(samples)].T),
        genes=pa.array(genes),
        samples=samples,
        labels=_by_sample(samples, None if labels is None else about[labels]),
        patients=_by_sample(samples, _column(about, headings.PATIENT)),
        notes=(Note("Read with samples in rows and genes in columns."), *skipped),
    )


def _with_measure(table: Measurements, measure: str) -> Measurements:
    """Note the program that wrote the table and the scale that this implies, and drop its rows of totals."""
    tallies = pc.is_in(table.genes, _TALLIES).to_numpy(zero_copy_only=False)
    if measure := measure or "HTSeq" * bool(tallies.any()):
        # A table keeps a read counter's columns and rows even after its values have been transformed.
        scale: Scale | None = (
            "linear" if "FPKM" in measure else None if (table.values % 1 > 0).any() else "counts"
        )
        table = replace(
            table, measure=measure, scale=scale, notes=(Note(f"Format: {measure}."), *table.notes)
        )
    tallies[-1] |= heading(table.genes[-1].as_py()) in headings.TOTAL
    if tallies.all():
        raise InputError(f"{table.name} holds totals but no genes.")
    return table.keep_genes(~tallies, "Skipped rows that are totals, not genes.", warning=False)


def _group_column(about: dict[str, pa.StringArray], chosen: str | None) -> str | None:
    """Return the column that is asked for, or that holds the usual words for groups, or is named for them."""
    names = list(about)
    if (asked := find_column(names, [heading(chosen)] if chosen else ["group"])) is not None:
        return names[asked]
    if chosen:
        return None
    worded = [
        name for name in names if any(usual_group(x) for x in about[name][:100].unique().to_pylist() if x[1:])
    ]
    worded = [name for name in worded if len(about[name].unique()) <= 12]
    pool = worded or names
    column = find_column(pool, headings.GROUP)
    return pool[column] if column is not None else worded[0] if len(worded) == 1 else None


def _column(about: dict[str, pa.StringArray], wanted: Sequence[str]) -> pa.StringArray | None:
    column = find_column(list(about), wanted)
    return None if column is None else list(about.values())[column]


def _by_sample(samples: list[str], cells: pa.StringArray | None) -> dict[str, str]:
    return {} if cells is None else dict(zip(samples, cells.to_pylist(), strict=False))


def _skipped(line: str, names: list[str], what: str, warning: bool = False) -> tuple[Note, ...]:
    return (
        (Note(f"Not read as {what}: {counted(len(names), line)}.", tuple(names), warning),) if names else ()
    )
