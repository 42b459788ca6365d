"""The groups that data shows without a sample sheet."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from cchains_core.cohort.alterations import CANCER
from cchains_core.cohort.groups import barcode_group, usual_group
from cchains_core.errors import InputError
from cchains_core.formats.expression.measurements import Measurements, SampleEntry


def own_labels(table: Measurements) -> tuple[list[str], str]:
    """Return a label for each sample from the best source that there is, and what that source is."""
    barcodes: list[str] = [barcode_group(name) for name in table.samples]
    if any(labels := [entry.label for entry in table.entries]):
        return labels, "the table's own labels"
    if all(labels := [entry.file_label for entry in table.entries]) and not all(barcodes):
        return labels, "the names of the files"
    if any(barcodes):
        return barcodes, "TCGA barcodes"
    if (tumour := cancer_row(table)) is not None:
        return ["tumour" if one else "normal" for one in tumour], f"the last row, {CANCER}"
    # R and pandas number repeated headings, as in Normal, Normal.1. A lone N or T could mean anything.
    labels = [re.sub(r"[\W_]*\d*$", "", name) for name in table.samples]
    if {usual_group(label) if label[1:] else None for label in labels} == {"normal", "tumour"}:
        return labels, "the samples' names"
    return [""] * len(labels), "none given"


def cancer_row(table: Measurements) -> list[bool] | None:
    """Return which samples are tumours, if this is a 0/1 matrix that ends in the cancer row, as ours do."""
    if len(table.genes) < 2 or table.genes[-1].as_py() != CANCER or set(table.values[-1]) != {0, 1}:
        return None
    return (table.values[-1] == 1).tolist() if np.isin(table.values, (0, 1)).all() else None


def with_distinct_names(
    entries: list[SampleEntry], file: str, known_labels: Collection[str]
) -> list[SampleEntry]:
    """Give samples that share a heading names of their own, where the heading is a patient or a group."""
    uses = Counter(entry.name for entry in entries)
    if len(uses) == len(entries):
        return entries
    if len({(entry.name, entry.label) for entry in entries}) == len(entries):
        return [named_with_group(entry, entry.label) for entry in entries]
    known = {label.casefold() for label in known_labels}
    worded = all(usual_group(name) or name.casefold() in known for name in uses)
    if not worded and not (1 < len(uses) <= 6 and min(uses.values()) > 2):
        raise InputError(
            f"Sample {uses.most_common(1)[0][0]!r} appears more than once in {file}; rename or remove one."
        )
    numbers = {name: iter(range(1, n + 1)) for name, n in uses.items()}
    return [replace(e, name=f"{e.name} {next(numbers[e.name])}", label=e.label or e.name) for e in entries]


def named_with_group(entry: SampleEntry, label: str) -> SampleEntry:
    """Return the entry of a sample that is headed by its patient's id, with a name that adds its group."""
    return replace(entry, name=f"{entry.name} ({label})", patient=entry.patient or entry.name)


def file_group(name: str) -> str:
    """Return the group that a file is named for, if it is named for just one.

    >>> file_group("prad_tumor.csv"), file_group("tumour_vs_normal.tsv")
    ('tumour', '')
    """
    words = re.findall(r"(?:non[-_ ]?)?[a-z]{2,}", name.lower())
    groups = {group for word in words if (group := usual_group(word))}
    return groups.pop() if len(groups) == 1 else ""
