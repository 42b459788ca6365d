"""Joining the tables of several files side by side, by gene id."""

from collections import Counter
from dataclasses import replace
from functools import reduce

import numpy as np
import pyarrow as pa

from cchains_core.cohort.gene_ids import search_key
from cchains_core.cohort.logs import MAX_LOG2
from cchains_core.cohort.notes import Note
from cchains_core.cohort.scale import Stated
from cchains_core.errors import InputError
from cchains_core.formats.expression.measurements import Measurements, SampleEntry
from cchains_core.formats.expression.own_groups import file_group, named_with_group
from cchains_core.wording import counted, quoted


def join_tables(tables: list[Measurements]) -> Measurements:
    """Return one table with the samples of all, and the genes that all of them have."""
    _check_alike(tables)
    joined = first = tables[0]
    notes = [
        Note(f"Joined {len(tables):,} files."),
        *dict.fromkeys(n for table in tables for n in table.notes),
    ]
    if all(table.genes.equals(first.genes) for table in tables):
        parts = [table.values.T for table in tables]
    else:
        rows, lost = _shared_rows(tables)
        parts = [table.values[kept].T for table, kept in zip(tables, rows, strict=True)]
        joined = first.take_genes(np.array(rows[0]))
        if lost:
            notes.append(
                Note(f"Left out {counted(len(lost), 'gene')} that not every file has once.", lost, True)
            )
    entries = _entries(tables)
    values = np.empty((len(joined.genes), len(entries)))
    for start in range(0, len(values), 2048):  # in bands that fit the cache
        values[start : start + 2048] = np.concatenate([part[:, start : start + 2048] for part in parts]).T
    return replace(joined, values=values, entries=entries, notes=tuple(notes))


def _entries(tables: list[Measurements]) -> list[SampleEntry]:
    """Return the samples of all the files, which must be told apart by name or by their files' groups."""
    groups = [file_group(table.name) for table in tables]
    if set(groups) != {"normal", "tumour"}:
        groups = [""] * len(tables)
    entries = [
        replace(e, file_label=group)
        for table, group in zip(tables, groups, strict=True)
        for e in table.entries
    ]
    if groups[0] and len({entry.name for entry in entries}) < len(entries):
        entries = [named_with_group(entry, entry.file_label) for entry in entries]
    seen: dict[str, SampleEntry] = {}
    for entry in entries:
        if (other := seen.setdefault(entry.name, entry)) is not entry:
            remedy = "keep one or, if the ids are patients, call the files normal and tumour"
            if other.file == entry.file:
                remedy = (
                    "keep each in a folder named after its sample, and give the folder above or a zip of it"
                )
            raise InputError(f"Sample {entry.name!r} is in both {other.file} and {entry.file}; {remedy}.")
    if len(entries) > len(tables):
        return entries
    # One sample says too little about its scale, so files of one sample each are judged together.
    known = (
        entries[0].format_scale
        if all(entry.format_scale == entries[0].format_scale for entry in entries)
        else Stated()
    )
    return [replace(entry, file=f"the {len(tables):,} files", format_scale=known) for entry in entries]


def _check_alike(tables: list[Measurements]) -> None:
    if numbered := [table.name for table in tables if table.numbered]:
        raise InputError(f"{numbered[0]} names no genes, so it cannot be joined to other files.")
    measures = {table.measure: table.name for table in tables if table.measure}
    if len(measures) > 1:
        kinds = " and ".join(f"{measure} ({name})" for measure, name in measures.items())
        raise InputError(f"The files mix {kinds}; give files of one kind.")
    if len(tables[0].genes) < 50 or any(table.entries[1:] for table in tables):
        return
    tops = [np.fmax.reduce(table.values, axis=None) for table in tables]
    low, high = tables[np.argmin(tops)], tables[np.argmax(tops)]
    # A failed library has low counts, which are whole.
    if min(tops) < MAX_LOG2 / 2 and max(tops) > 10 * MAX_LOG2 and (low.values % 1 > 0).any():
        raise InputError(
            f"{low.name} (up to {min(tops):g}) and {high.name} (up to {max(tops):g}) seem to be on different "
            "scales; bring them to one."
        )


def _shared_rows(tables: list[Measurements]) -> tuple[list[list[int]], tuple[str, ...]]:
    """Return each table's rows for the genes that all have, and the ids of the others."""
    places = []
    known: list[tuple[pa.StringArray, dict[str, int]]] = []
    for table in tables:
        place = next((place for genes, place in known if genes.equals(table.genes)), None)
        if place is None:
            known.append((table.genes, place := _places(table.genes.to_pylist())))
        places.append(place)
    shared = reduce(set.intersection, (set(place) for _, place in known))
    fewest, most = min(tables, key=lambda t: len(t.genes)), max(tables, key=lambda t: len(t.genes))
    if not shared:
        other = next(table for table in tables if not table.genes.equals(tables[0].genes))
        examples = " and ".join(f"{t.name} ({quoted(t.genes[:1].to_pylist())})" for t in (tables[0], other))
        raise InputError(f"{examples} share no gene ids; give files with the same kind of id.")
    if len(fewest.samples) == 1 and len(fewest.genes) < len(most.genes):
        raise InputError(
            f"{fewest.name} has {counted(len(fewest.genes), 'gene')} and {most.name} has "
            f"{len(most.genes):,}; it may be cut short, or from another release."
        )
    order = [key for key in places[0] if key in shared]
    lost = set()
    for genes, place in known:
        kept = {place[key] for key in order}
        lost |= {gene for row, gene in enumerate(genes.to_pylist()) if row not in kept}
    rows = {id(place): [place[key] for key in order] for _, place in known}
    return [rows[id(place)] for place in places], tuple(sorted(lost))


def _places(genes: list[str]) -> dict[str, int]:
    """Return the row of each gene that is there once, by its id less any version that it can spare."""
    keys = [search_key(gene) if gene.startswith("ENS") else gene for gene in genes]
    alike, same = Counter(keys), Counter(genes)
    return {
        key if alike[key] == 1 else gene: row
        for row, (key, gene) in enumerate(zip(keys, genes, strict=True))
        if same[gene] == 1
    }
