"""The one way in: from the files that users have to a cohort."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from cchains_core.cohort.cohort import Cohort, Scale
from cchains_core.cohort.notes import Note
from cchains_core.cohort.scale import Stated
from cchains_core.cohort.units import Unit
from cchains_core.errors import InputError
from cchains_core.formats import tcga
from cchains_core.formats.additions import with_additions, with_gene_names, with_sheet
from cchains_core.formats.expression.annotation import with_annotation, with_names
from cchains_core.formats.expression.assembly import assemble
from cchains_core.formats.expression.data_files import read_files
from cchains_core.formats.expression.expression_table import read_table
from cchains_core.formats.expression.gct import ClsReader
from cchains_core.formats.expression.measurements import Measurements
from cchains_core.formats.expression.orientation import GenesIn
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.formats.expression.sample_sheet import read_sheet
from cchains_core.formats.gmt import GeneSets
from cchains_core.formats.grids.cells import Tabular, choose_grid, open_grids
from cchains_core.formats.grids.numbers import Decimal
from cchains_core.formats.grids.several import Tables, is_given, listed
from cchains_core.formats.grids.sources import File, file_name, open_all
from cchains_core.formats.mutations import is_maf, is_manifest, mutations_alone
from cchains_core.formats.saved import is_saved, open_analysis
from cchains_core.parallel import Progress, silent
from cchains_core.settings import Settings
from cchains_core.wording import first_and_more


def read_cohort(
    data: Tabular | Sequence[File] | Cohort | None = None,
    samples: Tabular | None = None,
    *,
    annotation: Tabular | None = None,
    mutations: Tables | None = None,
    clinical: Tables | None = None,
    time: str | None = None,
    event: str | None = None,
    pathways: GeneSets | None = None,
    scale: Scale | None = None,
    unit: Unit | None = None,
    log_offset: float | None = None,
    floor: float | None = None,
    genes_in: GenesIn | None = None,
    decimal: Decimal | None = None,
    worksheet: str | None = None,
    group_column: str | None = None,
    normal: Sequence[str] = (),
    tumour: Sequence[str] = (),
    neither: Sequence[str] = (),
    cls: ClsReader | None = None,
    drop: Sequence[str] = (),
    settings: Settings | None = None,
    progress: Progress = silent,
) -> Cohort:
    """Read expression or alterations, with the group of each sample. What was taken is in `Cohort.notes`.

    Parameters
    ----------
    data
        One or several files, folders or archives, as paths or binary file objects; or a DataFrame; or a
        saved analysis; or a TCGA cohort such as ``"tcga:PRAD"``, which is downloaded the first time. Also a
        MAF alone, or a `Cohort` to add any of the other files to.
    samples
        A sheet with the columns ``sample``, ``group`` and perhaps ``patient``; a GDC sheet; or a CLS file.
        Without one, groups come from the table itself or from TCGA barcodes, if at all.
    annotation
        A table of gene ids and symbols; a table of transcripts and their genes; or, for a matrix without
        names, a list with a name for each row.
    mutations
        MAF files, or a 0/1 table of genes and samples. Tumours that were not sequenced are left out.
    clinical, time, event
        Tables with a row for each sample or patient, and the two variables that make an outcome. Further
        columns of the sample sheet are clinical variables too.
    pathways
        A GMT file, to name modules and test lists by in place of Hallmark and Reactome.
    scale, log_offset
        The transform: "linear", or "log2", "ln" or "log10" with the X of log(x + X). Also "counts" for
        linear counts, and "binary". By default, what the values show beyond doubt.
    unit
        "counts", which are corrected for depth, or "normalised".
    floor
        Raise linear values below this to it. Negative linear values need one.
    genes_in, decimal, worksheet, group_column
        Settle the orientation, the decimal mark, the data's worksheet and the column of groups.
    normal, tumour, neither
        The group labels, beyond the usual words, that mean each.
    cls
        Whose rule a CLS file follows, "gsea" or "genepattern", where the two disagree.
    drop
        Samples to leave out altogether.
    settings
        The settings of the analysis to come. The samples that they exclude are kept where they can be, but
        have no say in the scale or in which genes are complete.

    Returns
    -------
    Cohort
        Linear values that compare between samples, or 0/1.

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
        unit=unit,
        cls=cls,
        drop=drop,
    )
    excluded = settings.excluded if settings else ()
    if is_given(mutations) and (data is None or _same_files(data, mutations)):
        cohort, mutations = _mutations_as_data(mutations, _any_given(samples, annotation, options)), None
    elif isinstance(data, Cohort):
        if replace(options, group_column=None, normal=(), tumour=(), neither=(), cls=None) != DataOptions():
            raise InputError(f"{data.name} is read already, so its scale and layout cannot be stated.")
        cohort = data if samples is None else with_sheet(data, samples, options)
        cohort = cohort if annotation is None else with_gene_names(cohort, annotation)
    else:
        beside: list[Any] = [samples, annotation, pathways, *listed(mutations), *listed(clinical)]
        others = {file_name(file) for file in beside if _is_file(file)}
        cohort = _read_data(data, samples, annotation, others, options, excluded, progress)
    added = with_additions(
        cohort, mutations=mutations, clinical=clinical, time=time, event=event, pathways=pathways
    )
    return cohort if added is cohort else added.excluding(set(excluded) & set(added.samples))


def _read_data(
    data: Tabular | Sequence[File] | None,
    samples: Tabular | None,
    annotation: Tabular | None,
    others: set[str],
    options: DataOptions,
    excluded: Sequence[str],
    progress: Progress,
) -> Cohort:
    sheet = None if samples is None else read_sheet(samples)
    with_more = _any_given(samples, annotation, options)
    if isinstance(data, pd.DataFrame):
        if is_maf(" ".join(map(str, data.columns))):
            return _mutations_as_data(data, with_more)
        with open_grids(data) as grids:
            table = read_table(choose_grid(grids), options, sheet.keys() if sheet else (), progress)
    else:
        files = _file_list(data)
        if saved := [file for file in files if is_saved(file_name(file))]:
            if files[1:] or with_more:
                name = file_name(saved[0])
                raise InputError(f"{name} is a saved analysis; give it alone, with no reading options.")
            return open_analysis(saved[0])[0]
        names = [tcga.project(file) if tcga.is_tcga(file) else file_name(file) for file in files]
        fetched = {file: tcga.fetch(file, progress) for file in files if tcga.is_tcga(file)}
        with open_all(fetched[file] if tcga.is_tcga(file) else file for file in files) as found:
            # A folder may also hold the files that are given as something else.
            sources = [source for source in found if not (source.found and source.name in others)] or found
            if all(is_maf(source.first_text(2**16)) or is_manifest(source.name) for source in sources[:3]):
                return _mutations_as_data(sources, with_more)
            table, sheet = read_files(sources, sheet, options, progress)
        table = replace(table, name=first_and_more(names))
        if fetched:
            table = _from_xena(table, {path.name for path in fetched.values()})
    if annotation is not None:
        table = with_names(table, annotation) if table.numbered else with_annotation(table, annotation)
    return assemble(table, sheet, options, excluded)


def _mutations_as_data(given: Tables, with_more: bool) -> Cohort:
    """Return the cohort of a MAF alone, and refuse it `with_more` that applies only to expression."""
    cohort = mutations_alone(given)
    if with_more:
        raise InputError(
            f"{cohort.name} is a file of mutations, and takes no sample sheet, annotation or reading "
            "options; give facts about the patients as clinical data (--clinical)."
        )
    return cohort


def _same_files(data: object, mutations: Tables) -> bool:
    names = listed(data)  # type: ignore[arg-type]
    return all(isinstance(name, str) for name in [*names, *listed(mutations)]) and names == listed(mutations)


def _any_given(samples: Tabular | None, annotation: Tabular | None, options: DataOptions) -> bool:
    return samples is not None or annotation is not None or options != DataOptions()


def _from_xena(table: Measurements, files: set[str]) -> Measurements:
    """Return the table with the scale and the credit of the downloaded `files`."""
    scale = Stated("log2", "normalised", 1)
    entries = [
        replace(entry, format_scale=scale) if entry.file in files else entry for entry in table.entries
    ]
    return replace(table, entries=entries, measure="FPKM").noting(Note(f"Source: {tcga.CREDIT}"))


def _is_file(given: object) -> bool:
    return isinstance(given, str | os.PathLike) or (hasattr(given, "read") and not hasattr(given, "columns"))


def _file_list(data: File | Sequence[File] | None) -> list[Any]:
    files: list[Any] = list(data) if isinstance(data, Sequence) and not isinstance(data, str) else [data]
    if not files or not all(map(_is_file, files)):
        raise InputError("The data must be one or more files or folders, or a DataFrame.")
    return files
