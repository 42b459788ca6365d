"""Sorting a set of files into data, sample sheet and the rest, and reading the data."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from cchains_core.cohort.cohort import MAX_SAMPLES, Note
from cchains_core.cohort.groups import usual_group
from cchains_core.cohort.sample_names import file_key
from cchains_core.cohort.wording import counted, quoted
from cchains_core.errors import InputError
from cchains_core.formats.body import STEP
from cchains_core.formats.cells import choose_grid, open_grids
from cchains_core.formats.expression_table import read_table
from cchains_core.formats.joining import join_tables
from cchains_core.formats.limits import check_memory
from cchains_core.formats.reading_options import DataOptions
from cchains_core.formats.sources import Source
from cchains_core.formats.table import Table, numbering
from cchains_core.formats.zero_one import is_zero_one, read_zero_one
from cchains_core.parallel import Progress, silent, spread

_SHEET = re.compile(r"sample[-_ ]?sheet|^samples\.|\.cls(\.gz)?$", re.IGNORECASE)
_NAMES = re.compile(r"^(gene[-_]?)?names\.", re.IGNORECASE)
_PAPERWORK = re.compile(
    r"manifest|^(annotations\.txt|readme|licen[cs]e|meta_|metadata\.|thumbs\.db|desktop\.ini)"
    r"|\.(md|json|xml|html|pdf|png|jpe?g|log|summary|parcel|py|r|sh|docx?)$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Files:
    """The files of a download or an upload, by the part that each plays."""

    data: list[Source]
    sheets: list[Source]
    names: list[Source]
    skipped: list[Source]


def sort_files(sources: list[Source]) -> Files:
    """Tell the data from what comes with it, by name. A single file is always the data."""
    files = Files([], [], [], [])
    for source in sources:
        if len(sources) == 1:
            files.data.append(source)
        elif _SHEET.search(source.name):
            files.sheets.append(source)
        elif _NAMES.search(source.name):
            files.names.append(source)
        else:
            (files.skipped if _PAPERWORK.search(source.name) else files.data).append(source)
    if not files.data:
        raise InputError(f"None of {quoted([source.name for source in sources])} is a table of expression.")
    return files


def read_files(files: Files, options: DataOptions, listed: Collection[str], progress: Progress) -> Table:
    """Read the data files into one table. `listed` holds the keys of the sample sheet."""
    data = files.data
    if len(data) > MAX_SAMPLES:
        raise InputError(f"There are {len(data):,} files; CChains takes up to {MAX_SAMPLES:,} samples.")
    # A folder may hold much else beside the files that the sheet lists, or beside a matrix and its names.
    if any(file_key(source.name) in listed for source in data):
        data = [source for source in data if not source.found or file_key(source.name) in listed]
    elif files.names:
        data = [source for source in data if not source.found or is_zero_one(source)] or data

    first = _read_file(data[0], options, listed, progress if len(data) == 1 else silent)
    check_memory(counted(len(data), "file"), first.values.size * sum(s.size for s in data[1:]) / data[0].size)

    def read_next(source: Source) -> Table:
        table = _read_file(source, options, listed, silent)
        # Hundreds of copies of the same ids would outweigh the values.
        return replace(table, genes=first.genes, symbols=None) if table.genes.equals(first.genes) else table

    tables = [first, *spread(read_next, data[1:], step=STEP, progress=progress)] if data[1:] else [first]
    table = join_tables(tables)
    if len(tables) > 1 and not table.labels:
        table = replace(table, file_labels=_labels_from_file_names(tables))
    unread = tuple(sorted({source.name for source in files.data + files.skipped} - {s.name for s in data}))
    notes = [Note(f"Joined {len(data):,} files.")] * (len(data) > 1)
    notes += [Note(f"Skipped {counted(len(unread), 'other file')}.", unread)] * bool(unread)
    return replace(table, notes=(*notes, *table.notes))


def _read_file(source: Source, options: DataOptions, listed: Collection[str], progress: Progress) -> Table:
    if options.scale in (None, "binary") and is_zero_one(source):
        matrix = read_zero_one(source)
        if options.genes_in == "columns":
            matrix = matrix.T.copy()
        genes, samples = (numbering(n) for n in matrix.shape)
        return Table(name=source.name, values=matrix, genes=genes, samples=samples.to_pylist(), numbered=True)
    with open_grids(source) as grids:
        return read_table(choose_grid(grids, options.worksheet), options, listed, progress)


def _labels_from_file_names(tables: list[Table]) -> dict[str, str]:
    """Label the samples of files such as normal.tsv and tumours.tsv, if every file is named for one group."""
    labels = {}
    for table in tables:
        words = re.findall(r"(?:non[-_ ]?)?[a-z]{2,}", table.name.lower())
        groups = {group for word in words if (group := usual_group(word))}
        if len(groups) != 1:
            return {}
        labels.update(dict.fromkeys(table.samples, groups.pop()))
    return labels if len(set(labels.values())) == 2 else {}
