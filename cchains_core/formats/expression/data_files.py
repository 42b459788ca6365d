"""Sorting a set of files into data, sample sheet and the rest, and reading them."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from cchains_core.cohort.cohort import MAX_SAMPLES
from cchains_core.cohort.groups import usual_group
from cchains_core.cohort.notes import Note
from cchains_core.cohort.sample_names import file_key
from cchains_core.errors import InputError
from cchains_core.formats.exports.recipe import RECIPE
from cchains_core.formats.expression.annotation import with_annotation, with_names
from cchains_core.formats.expression.body import STEP
from cchains_core.formats.expression.expression_table import read_table
from cchains_core.formats.expression.gct import is_cls
from cchains_core.formats.expression.h5ad import HDF5_MAGIC, read_h5ad
from cchains_core.formats.expression.measurements import Measurements, SampleEntry, numbering
from cchains_core.formats.expression.one_sample import RESULT_FILES, distinct_names
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.formats.expression.sample_sheet import SampleSheet, read_sheet
from cchains_core.formats.expression.side_by_side import join_tables
from cchains_core.formats.expression.transcripts import needs_gene_map
from cchains_core.formats.expression.zero_one import is_zero_one, read_zero_one
from cchains_core.formats.grids.cells import choose_grid, open_grids
from cchains_core.formats.grids.limits import check_memory
from cchains_core.formats.grids.sources import InputFile, check_size
from cchains_core.parallel import Progress, silent, spread
from cchains_core.wording import counted, quoted

# The part that a file plays among several, by its name. Any other file is data.
_PARTS = {
    "sheet": r"sample[-_ ]?sheet|^(samples|sheet|design|coldata|data_clinical_sample)\.|\.cls(\.gz)?$",
    "names": r"^(gene[-_]?)?names\.",
    "nodes": r"^nodes\.txt",
    "map": r"tx2gene|^t2g\.",
    "paperwork": r"manifest|^(annotations\.txt|readme|licen[cs]e|meta_|metadata\.|thumbs\.db|desktop\.ini)"
    r"|^data_clinical_|\.(md|json|xml|html|pdf|png|jpe?g|log|summary|parcel|py|r|sh|docx?)$",
}


def read_files(
    sources: list[InputFile], sheet: SampleSheet | None, options: DataOptions, progress: Progress
) -> tuple[Measurements, SampleSheet | None]:
    """Return the data in one table, and the sheet: the one given, or else any among the files."""
    parts: dict[str, list[InputFile]] = {part: [] for part in (*_PARTS, "data")}
    for source in _without_results(sources):
        named = (part for part, pattern in _PARTS.items() if re.search(pattern, source.name, re.IGNORECASE))
        parts[next(named, "data") if sources[1:] else "data"].append(source)
    data, sheets, names, nodes, maps = (parts[part] for part in ("data", "sheet", "names", "nodes", "map"))
    if not data:
        raise InputError(f"None of {quoted([source.name for source in sources])} is a table of expression.")
    used = []
    if sheets and not sheet:
        if sheets[1:]:
            both = f"Both {sheets[0].name} and {sheets[1].name}"
            raise InputError(f"{both} look like sample sheets; give one as the sheet (--samples).")
        sheet, used = read_sheet(sheets[0]), [sheets[0]]

    listed = sheet.keys() if sheet else set()
    data = _wanted(data, listed, bool(names))
    check_size(counted(len(data), "file"), sum(source.size for source in data))
    called = zip(data, distinct_names([source.path for source in data]), strict=True)
    table = _read_data([replace(source, name=name) for source, name in called], options, listed, progress)
    if table.numbered and names:
        table, used = with_names(table, names[0], nodes[0] if nodes else None), used + names[:1] + nodes[:1]
    if (
        maps
        and table.parent_genes is None
        and (needs_gene_map(table) or data[0].name.endswith(("quant.sf", "abundance.tsv")))
    ):
        table, used = with_annotation(table, maps[0], mapping=True), used + maps[:1]
    if unread := tuple(sorted({source.name for source in sources} - {source.name for source in data + used})):
        table = table.noting(Note(f"Skipped {counted(len(unread), 'file')}.", unread))
    return table, sheet


def _without_results(sources: list[InputFile]) -> list[InputFile]:
    """Leave out the files that an analysis wrote into the data's folder. Its recipe lists them."""
    results: set[PurePosixPath] = set()
    for source in sources:
        if source.found and source.name.endswith(RECIPE):
            with suppress(ValueError, KeyError, TypeError):
                if (recipe := json.loads(source.bytes(10**7)))["command"] != "simulate":
                    results.update(source.path.parent / name for name in recipe["files"])
    return [source for source in sources if not (source.found and source.path in results)]


def _wanted(data: list[InputFile], listed: Collection[str], named: bool) -> list[InputFile]:
    """Pick from a folder a quantifier's results, the files in the sheet, or a matrix with names."""
    for pattern in RESULT_FILES:
        if results := {s.path for s in data if s.found and re.search(rf"{pattern}(\.gz)?$", s.name)}:
            return [source for source in data if not source.found or source.path in results]
    if any(file_key(source.name) in listed for source in data if _may_be_a_sample(source)):
        return [source for source in data if not source.found or file_key(source.name) in listed]
    return ([source for source in data if not source.found or is_zero_one(source)] if named else []) or data


def _may_be_a_sample(source: InputFile) -> bool:
    """Whether a file's name could be a sample's. That of normal.tsv is in the sheet too, as a group."""
    return not usual_group(file_key(source.name))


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
        same = table.genes.equals(first.genes)
        return replace(table, genes=first.genes, symbols=None, parent_genes=None) if same else table

    return join_tables([first, *spread(read_next, data[1:], step=STEP, progress=progress)])


def _read_file(
    source: InputFile, options: DataOptions, listed: Collection[str], progress: Progress
) -> Measurements:
    if source.start().startswith(HDF5_MAGIC):
        return read_h5ad(source, options)
    if is_cls(source):
        raise InputError(
            f"{source.name} holds class labels; give it as the sheet (--samples), and its GCT as the data."
        )
    if options.scale in (None, "binary") and is_zero_one(source):
        matrix = read_zero_one(source)
        if options.genes_in == "columns":
            matrix = matrix.T.copy()
        entries = [SampleEntry(str(column)) for column in range(matrix.shape[1])]
        return Measurements(
            name=source.name, values=matrix, genes=numbering(len(matrix)), entries=entries, numbered=True
        )
    with open_grids(source) as grids:
        return read_table(choose_grid(grids, options.worksheet), options, listed, progress)
