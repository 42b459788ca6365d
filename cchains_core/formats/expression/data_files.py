"""Sorting a set of files into data, sample sheet and the rest, and reading them."""

import re
from collections.abc import Collection
from dataclasses import replace

from cchains_core.cohort.cohort import MAX_SAMPLES, Note
from cchains_core.cohort.groups import usual_group
from cchains_core.cohort.sample_names import file_key
from cchains_core.errors import InputError
from cchains_core.formats.expression.annotation import with_names
from cchains_core.formats.expression.body import STEP
from cchains_core.formats.expression.expression_table import read_table
from cchains_core.formats.expression.gct import is_cls
from cchains_core.formats.expression.joining import join_tables
from cchains_core.formats.expression.measurements import Measurements, numbering
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.formats.expression.sample_sheet import SampleSheet, read_sheet
from cchains_core.formats.expression.zero_one import is_zero_one, read_zero_one
from cchains_core.formats.grids.cells import choose_grid, open_grids
from cchains_core.formats.grids.limits import check_memory
from cchains_core.formats.grids.sources import InputFile
from cchains_core.parallel import Progress, silent, spread
from cchains_core.wording import counted, quoted

# The part that a file plays among several, by its name. Any other file is data.
_PARTS = {
    "sheet": r"sample[-_ ]?sheet|^samples\.|\.cls(\.gz)?$",
    "names": r"^(gene[-_]?)?names\.",
    "nodes": r"^nodes\.txt",
    "paperwork": r"manifest|^(annotations\.txt|readme|licen[cs]e|meta_|metadata\.|thumbs\.db|desktop\.ini)"
    r"|\.(md|json|xml|html|pdf|png|jpe?g|log|summary|parcel|py|r|sh|docx?)$",
}


def read_files(
    sources: list[InputFile], sheet: SampleSheet | None, options: DataOptions, progress: Progress
) -> tuple[Measurements, SampleSheet | None]:
    """Return the data in one table, and the sheet: the one given, or else any among the files."""
    parts: dict[str, list[InputFile]] = {part: [] for part in (*_PARTS, "data")}
    for source in sources:
        named = (part for part, pattern in _PARTS.items() if re.search(pattern, source.name, re.IGNORECASE))
        parts[next(named, "data") if sources[1:] else "data"].append(source)
    data, sheets, names, nodes = (parts[part] for part in ("data", "sheet", "names", "nodes"))
    if not data:
        raise InputError(f"None of {quoted([source.name for source in sources])} is a table of expression.")
    used = []
    if sheets and not sheet:
        if sheets[1:]:
            both = f"Both {sheets[0].name} and {sheets[1].name}"
            raise InputError(f"{both} look like sample sheets; give one with --samples.")
        sheet, used = read_sheet(sheets[0]), [sheets[0]]

    # A folder may hold much else beside the files that the sheet lists, or beside a matrix and its names.
    listed = sheet.keys() if sheet else set()
    if any(file_key(source.name) in listed for source in data):
        data = [source for source in data if not source.found or file_key(source.name) in listed]
    elif names:
        data = [source for source in data if not source.found or is_zero_one(source)] or data
    table = _read_data(data, options, listed, progress)
    if table.numbered and names:
        table, used = with_names(table, names[0], nodes[0] if nodes else None), used + names[:1] + nodes[:1]
    if unread := tuple(sorted({source.name for source in sources} - {source.name for source in data + used})):
        table = replace(table, notes=(*table.notes, Note(f"Skipped {counted(len(unread), 'file')}.", unread)))
    return table, sheet


def _read_data(
    data: list[InputFile], options: DataOptions, listed: Collection[str], progress: Progress
) -> Measurements:
    if len(data) > MAX_SAMPLES:
        raise InputError(f"There are {len(data):,} files; CChains takes up to {MAX_SAMPLES:,} samples.")
    if len(data) == 1:
        return _read_file(data[0], options, listed, progress)
    first = _read_file(data[0], options, listed, silent)
    check_memory(counted(len(data), "file"), first.values.size * sum(s.size for s in data) / data[0].size)

    def read_next(source: InputFile) -> Measurements:
        table = _read_file(source, options, listed, silent)
        # Hundreds of copies of the same ids would outweigh the values.
        return replace(table, genes=first.genes, symbols=None) if table.genes.equals(first.genes) else table

    tables = [first, *spread(read_next, data[1:], step=STEP, progress=progress)]
    return replace(join_tables(tables), file_labels=_labels_from_file_names(tables))


def _read_file(
    source: InputFile, options: DataOptions, listed: Collection[str], progress: Progress
) -> Measurements:
    if is_cls(source):
        raise InputError(
            f"{source.name} holds class labels; give it with --samples, and its GCT as the data."
        )
    if options.scale in (None, "binary") and is_zero_one(source):
        matrix = read_zero_one(source)
        if options.genes_in == "columns":
            matrix = matrix.T.copy()
        genes, samples = (numbering(n) for n in matrix.shape)
        return Measurements(
            name=source.name, values=matrix, genes=genes, samples=samples.to_pylist(), numbered=True
        )
    with open_grids(source) as grids:
        return read_table(choose_grid(grids, options.worksheet), options, listed, progress)


def _labels_from_file_names(tables: list[Measurements]) -> dict[str, str]:
    """Label the samples of files such as normal.tsv and tumours.tsv, if every file is named for one group."""
    labels: dict[str, str] = {}
    for table in tables:
        words = re.findall(r"(?:non[-_ ]?)?[a-z]{2,}", table.name.lower())
        groups = {group for word in words if (group := usual_group(word))}
        if len(groups) != 1:
            return {}
        labels.update(dict.fromkeys(table.samples, groups.pop()))
    return labels if len(set(labels.values())) == 2 else {}
