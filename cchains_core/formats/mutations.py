"""Reading somatic mutations: MAF files as GDC, cBioPortal and maftools write them, or a 0/1 table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cchains_core.cohort.cohort import MAX_GENES, MAX_SAMPLES, Cohort
from cchains_core.cohort.groups import tumour_kinds
from cchains_core.cohort.mutations import HYPERMUTATED_FOLD, KINDS, Mutations
from cchains_core.cohort.notes import Note
from cchains_core.cohort.sample_names import barcode, join_names, patient_of
from cchains_core.errors import InputError
from cchains_core.formats.expression import headings
from cchains_core.formats.grids.cells import choose_grid, ragged
from cchains_core.formats.grids.grid import Grid, Row, heading
from cchains_core.formats.grids.numbers import MISSING, NotANumber, parse_numbers
from cchains_core.formats.grids.several import Tables, grids_of_each
from cchains_core.genes.catalogue import with_known_symbols
from cchains_core.memory import require_memory
from cchains_core.wording import counted, first_and_more, quoted

_GENE = ("hugosymbol", *headings.SYMBOL, "gene")
_SAMPLE = ("tumorsamplebarcode", "tumoursamplebarcode", *headings.SAMPLE, *headings.PATIENT)
_EFFECT = ("variantclassification", "mutationtype", "consequence", "effect")
_STATUS = ("mutationstatus",)
_NO_GENE = MISSING | {"unknown"}
# The MAF standard's classes and the Sequence Ontology's terms, as `heading` spells them. The first fit wins.
_KINDS = {
    "truncating": "nonsense(?!mediated)|frameshift|nonstop|stop(gain|los)|translationstart|startlost",
    "splice": "splice(site|acceptor|donor(variant|$))|^splicing",
    "in-frame": "^inframe|proteinaltering",
    "missense": "missense|nonsynonymous",
    "": "silent|synonymous|intron|utr|flank|igr|rna|spliceregion|targetedregion|stream|intergenic|noncoding",
}


@dataclass(frozen=True, eq=False)
class _Calls:
    """A file's mutations under its own sample names. `kinds` is genes by samples."""

    name: str
    genes: list[str]
    samples: list[str]
    kinds: NDArray[np.uint8]
    notes: list[Note]


def is_maf(start: str) -> bool:
    """Return whether a text starts as a MAF file does."""
    start = start.lower()
    return start.startswith("#sequenced_samples") or (
        "tumor_sample_barcode" in start and "hugo_symbol" in start
    )


def is_manifest(name: str) -> bool:
    """Return whether a file is the list that GDC puts in each download."""
    return name.upper() == "MANIFEST.TXT"


def with_mutations(cohort: Cohort, given: Tables) -> Cohort:
    """Return the cohort with its tumours' mutations, joined by sample or else by patient."""
    if cohort.mutations and cohort.mutations.alone:
        raise InputError(f"{cohort.name} already is a file of mutations; give several together as the data.")
    tumours = np.flatnonzero(cohort.in_group("tumour") | (not any(cohort.groups)))
    samples, patients = ([names[column] for column in tumours] for names in (cohort.samples, cohort.patients))
    calls = _read(given, samples, patients)
    joined = join_names(samples, patients, calls.samples)
    if not joined:
        raise InputError(
            f"The samples of {calls.name} ({quoted(calls.samples, 2)}) are none of the data's tumours or "
            f"patients ({quoted(samples, 2)}); use the same names, or give the sample sheet a "
            "column 'patient'."
        )
    kinds = np.zeros((len(calls.genes), len(cohort.samples)), np.uint8)
    for position, entries in joined.items():
        kinds[:, tumours[position]] = calls.kinds[:, entries].max(axis=1)
    sequenced = np.isin(np.arange(len(cohort.samples)), tumours[list(joined)])
    mutated = np.count_nonzero(kinds, axis=1) > 0
    mutations = Mutations(
        tuple(compress(calls.genes, mutated)), kinds[mutated], sequenced, np.count_nonzero(kinds, axis=0)
    )
    used = {entry for entries in joined.values() for entry in entries}
    notes = _notes(calls, mutations, cohort.samples)
    if others := tuple(name for entry, name in enumerate(calls.samples) if entry not in used):
        notes.append(
            Note(
                f"Mutations: passed over {counted(len(others), 'sequenced sample')} that the data lacks.",
                others,
            )
        )
    return replace(cohort, mutations=mutations, notes=(*cohort.notes, *notes)).excluding()


def mutations_alone(given: Tables) -> Cohort:
    """Return a cohort of tumours of which only the mutations are known."""
    calls = _read(given, (), ())
    sequenced, burden = np.ones(len(calls.samples), bool), np.count_nonzero(calls.kinds, axis=0)
    mutations = Mutations(tuple(calls.genes), calls.kinds, sequenced, burden, alone=True)
    return Cohort(
        values=calls.kinds > 0,
        genes=mutations.genes,
        symbols=("",) * len(calls.genes),
        samples=tuple(calls.samples),
        groups=tuple("tumour" for _ in calls.samples),
        patients=tuple(map(patient_of, calls.samples)),
        tumour_kinds=tumour_kinds(calls.samples),
        scale="binary",
        name=calls.name,
        notes=tuple(_notes(calls, mutations, calls.samples)),
        mutations=mutations,
    ).excluding()


def _notes(calls: _Calls, mutations: Mutations, samples: Sequence[str]) -> list[Note]:
    sizes = f"{counted(len(mutations.genes), 'gene')} in {counted(int(mutations.sequenced.sum()), 'tumour')}"
    notes = [Note(f"Mutations: {sizes}, from {calls.name}."), *calls.notes]
    if many := tuple(compress(samples, mutations.hypermutated)):
        text = f"Mutations: {counted(len(many), 'hypermutated tumour')}, with over {HYPERMUTATED_FOLD} times"
        notes.append(
            Note(f"{text} the usual number. An arc at a mutation must be sure without them too.", many)
        )
    return notes


def _read(given: Tables, samples: Sequence[str], patients: Sequence[str]) -> _Calls:
    """Read one or several files. The cohort's `samples` and `patients` tell which way round a table is."""
    names, parts, sequenced, notes = [], [], set(), []
    for grids in grids_of_each(given):
        grid = choose_grid(grids)
        if header := _maf_header(grid):
            part, listed, noted = _read_maf(grid, header)
        elif is_manifest(grid.name):
            continue
        else:
            part, listed, noted = _read_table(grid, samples, patients)
        names.append(grid.name)
        parts.append(part)
        sequenced.update(listed)
        notes += noted
    name = first_and_more(names)
    if not any(map(len, parts)):
        raise InputError(f"{name or 'The folder'} holds no non-silent mutation.")
    calls, columns = pd.concat(parts), sorted(sequenced)
    rows, ids = pd.factorize(calls.gene, sort=True)
    symbols = with_known_symbols(tuple(ids), ("",) * len(ids))
    merged, genes = pd.factorize(np.array([s or id_ for s, id_ in zip(symbols, ids, strict=True)]), sort=True)
    if len(genes) > MAX_GENES or len(columns) > MAX_SAMPLES:
        raise InputError(
            f"{name} has {len(genes):,} genes and {len(columns):,} samples; "
            f"CChains takes up to {MAX_GENES:,} genes and {MAX_SAMPLES:,} samples."
        )
    require_memory(3 * len(genes) * len(columns), f"Reading {name}")
    kinds = np.zeros((len(genes), len(columns)), np.uint8)
    cells = merged[rows], pd.Index(columns).get_indexer(pd.Index(calls["sample"]))
    np.maximum.at(kinds, cells, calls.kind.to_numpy(np.uint8))
    return _Calls(name, genes.tolist(), columns, kinds, [*dict.fromkeys(notes)])


def _maf_header(grid: Grid) -> Row | None:
    for row in grid.head[:20] if not grid.head[0].comment else grid.head:
        names = set(map(heading, row.cells[:500]))
        if names & {*_GENE} and names & {*_SAMPLE} and names & {*_EFFECT, _SAMPLE[0]}:
            return row
    return None


def _read_maf(grid: Grid, header: Row) -> tuple[pd.DataFrame, list[str], list[Note]]:
    """Return the non-silent calls, every sample that was sequenced, and notes."""
    names = [heading(cell) for cell in header.cells]
    wanted = {"gene": _GENE, "sample": _SAMPLE, "effect": _EFFECT, "status": _STATUS}
    found = {key: [names.index(name) for name in known if name in names] for key, known in wanted.items()}
    places = {key: columns[0] for key, columns in found.items() if columns}
    parts = [
        pa.table({key: pc.utf8_trim_whitespace(pc.list_element(cells, at)) for key, at in places.items()})
        for cells in _body(grid, header, max(places.values()) + 1)
    ]
    calls = pa.concat_tables(parts).to_pandas()
    calls = calls[(calls["sample"] != "") & (calls["sample"] != header.cells[places["sample"]])]
    comments = (" ".join(row.cells) for row in grid.head if row.comment)
    listed = [
        name for text in comments if text.startswith("#sequenced_samples:") for name in text[19:].split()
    ]
    sequenced, notes = [*calls["sample"].unique(), *listed], []
    if "status" in calls:
        calls = calls[~calls.status.str.lower().isin(["germline", "wildtype", "loh"])]
    if "effect" in calls:
        kinds = {effect: _kind(effect) for effect in calls.effect.unique()}
        if unknown := tuple(sorted(effect for effect, kind in kinds.items() if kind < 0)):
            notes.append(Note("Mutations: passed over those of a class that is not known.", unknown, True))
        calls = calls.assign(kind=calls.effect.map(kinds))
    else:
        notes.append(Note("Mutations: with no Variant_Classification, every row counts as non-silent."))
        calls = calls.assign(kind=1)
    calls = calls[(calls.kind > 0) & ~calls.gene.str.lower().isin(_NO_GENE)]
    return calls[["gene", "sample", "kind"]], sequenced, notes


def _kind(effect: str) -> int:
    """Return the place in `KINDS` of a class of variant, or -1 if it is not known.

    >>> [KINDS[_kind(effect)] for effect in ("Frame_Shift_Del", "synonymous_variant", "In_Frame_Ins")]
    ['truncating', '', 'in-frame']
    """
    name = heading(effect).replace("nonframeshift", "inframe")
    return next((KINDS.index(kind) for kind, words in _KINDS.items() if re.search(words, name)), -1)


def _read_table(
    grid: Grid, samples: Sequence[str], patients: Sequence[str]
) -> tuple[pd.DataFrame, list[str], list[Note]]:
    """Do as `_read_maf` for a table of 0s and 1s, or of counts, whose first column has the rows' names."""
    neither = (
        f"{grid.name} is neither a MAF, with the columns Hugo_Symbol, Tumor_Sample_Barcode and "
        "Variant_Classification, nor a table of 0s and 1s"
    )
    lines = grid.uncommented
    if len(lines) < 2 or lines[0].span < 2 - (lines[1].span > lines[0].span):
        raise InputError(f"{neither}.")
    titles = lines[0].cells[: lines[0].span]
    if lines[1].span != len(titles) + 1:  # R writes no name over its row names
        titles = titles[1:]
    kept = [n for n, title in enumerate(titles) if heading(title) not in headings.NOT_VALUES]
    names, blocks = [], []
    for cells in _body(grid, lines[0], len(titles) + 1):
        names += pc.utf8_trim_whitespace(pc.list_element(cells, 0)).to_pylist()
        places = cells.offsets.to_numpy()[:-1, None] + 1 + np.array(kept, int)
        texts = cells.values.take(places.ravel())
        try:
            values = parse_numbers(texts)
        except NotANumber as error:
            raise InputError(f"{neither}: it holds {quoted([texts[error.position].as_py()])}.") from None
        if len(odd := values[(values < 0) | (np.nan_to_num(values, posinf=0.5) % 1 > 0)]):
            raise InputError(f"{neither}: it holds {odd[0]:g}.")
        blocks.append(np.where(np.isnan(values), -1, values > 0).astype(np.int8).reshape(places.shape))
    table = pd.DataFrame(np.vstack(blocks), names, [titles[n] for n in kept])

    def matches(listed: pd.Index) -> int:
        return (
            len(join_names(samples, patients, list(listed)))
            if samples
            else sum(map(bool, map(barcode, listed)))
        )

    by_sample = not samples and heading(lines[0].cells[0]) in _SAMPLE
    if by_sample or matches(table.index) > matches(table.columns):
        table = table.T
    table = table.loc[table.index != "", (table >= 0).any()]
    gappy = (table < 0).any(axis=1)
    text = f"Mutations: left out {counted(int(gappy.sum()), 'gene')} with gaps in sequenced tumours."
    notes = [Note(text, tuple(table.index[gappy]), True)] if gappy.any() else []
    rows, columns = np.nonzero(table[~gappy].to_numpy())
    genes = table.index[~gappy].str.removesuffix(":mut")
    calls = pd.DataFrame({"gene": genes[rows], "sample": table.columns[columns], "kind": 1})
    return calls, list(table.columns), notes


def _body(grid: Grid, header: Row, width: int) -> Iterator[pa.ListArray]:
    """Yield the rows below the header, in runs. Each has at least `width` cells."""
    for split, _ in grid.blocks():
        lines, cells = block = split()
        below, whole = lines > header.line, pc.list_value_length(cells).to_numpy() >= width
        short = np.flatnonzero(below & ~whole)
        for row in block._replace(lines=lines[short], cells=cells.take(short)).rows():
            if not row.comment:
                raise ragged(grid.name, row, header.span)
        yield cells.filter(below & whole)
