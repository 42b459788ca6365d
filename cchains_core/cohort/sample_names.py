"""Matching samples by name, through the changes that R, aligners and TCGA make to names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

_BARCODE = re.compile(r"(TCGA)[-._ ](\w\w)[-._ ](\w{4})[-._ ](\d\d)", re.IGNORECASE)
_EXTENSIONS = re.compile(
    r"(\.(gz|txt|tsv|csv|tab|bam|sam|cram|cel|sorted|fpkm|htseq|counts?)"
    r"|[._-](quant|salmon|kallisto|rsem|star|Aligned(\.sortedByCoord)?\.out))+$",
    re.IGNORECASE,
)


def barcode(name: str) -> str:
    """Return the patient and sample type of a TCGA barcode, or the empty text for another name.

    >>> barcode("TCGA.XK.AAJP.01A.11R")
    'TCGA-XK-AAJP-01'
    """
    return "-".join(match.groups()).upper() if (match := _BARCODE.match(name)) else ""


def patient_of(name: str) -> str:
    """Return the patient in a TCGA barcode. Any other sample is taken as a patient of its own."""
    return barcode(name)[:12] or name


def spelling_key(name: str) -> str:
    """Return what a name shares with R's version of it, in any case.

    >>> spelling_key("12-b") == spelling_key("X12.B")
    True
    """
    return re.sub(r"^x(?=[\d.])", "", re.sub(r"[\W_]", ".", unicodedata.normalize("NFKC", name).casefold()))


@lru_cache(maxsize=2**12)
def file_key(name: str) -> str:
    """Return what a name shares with a file called after it.

    >>> file_key("/runs/HBR_1.sorted.bam") == file_key("HBR_1")
    True
    """
    return spelling_key(_EXTENSIONS.sub("", re.split(r"[/\\]", name)[-1]))


def match_names(samples: Sequence[str], listed: Sequence[str]) -> dict[int, list[int]]:
    """Return, for the position of each sample that is in `listed`, the positions at which it is listed.

    The closest spelling wins. A looser one is used only if it fits a single sample that is still unmatched,
    except that the aliquots of one TCGA sample may share an entry.

    >>> match_names(["A.1", "B", "C"], ["B", "A-1"])
    {1: [0], 0: [1]}
    """
    matches: dict[int, list[int]] = {}
    for key in (str, spelling_key, file_key, _vial, barcode):
        taken = {entry for entries in matches.values() for entry in entries}
        entries, waiting = defaultdict(list), defaultdict(list)
        for entry, name in enumerate(listed):
            if entry not in taken:
                entries[key(name)].append(entry)
        for position, name in enumerate(samples):
            if position not in matches:
                waiting[key(name)].append(position)
        for spelling, positions in waiting.items():
            if spelling and spelling in entries and (len(positions) == 1 or key in (_vial, barcode)):
                matches.update(dict.fromkeys(positions, entries[spelling]))
        if len(matches) == len(samples):
            break
    return matches


def join_names(
    samples: Sequence[str], patients: Sequence[str], listed: Sequence[str]
) -> dict[int, list[int]]:
    """Return, for the position of each sample that is meant in `listed`, the positions that mean it.

    A listed name is a sample's or, failing that, a patient's. The vials of a TCGA sample are one sample.
    Another sample of the patient counts only if the cohort's own samples go by patient barcodes.

    >>> join_names(["t1", "t2", "t3"], ["P1", "P2", "P2"], ["P2", "t1"])
    {0: [1], 1: [0], 2: [0]}
    """
    joined = match_names(samples, listed)
    by_name, by_barcode = defaultdict(list), defaultdict(list)
    for entry, name in enumerate(listed):
        by_name[spelling_key(name)].append(entry)
        if code := barcode(name):
            by_barcode[code].append(entry)
            by_barcode[spelling_key(patient_of(name))].append(entry)
    for position, (sample, patient) in enumerate(zip(samples, patients, strict=True)):
        of_barcode = by_barcode.get(barcode(sample) or spelling_key(sample))
        if entries := of_barcode or by_name.get(spelling_key(patient)):
            joined.setdefault(position, entries)
    return joined


def _vial(name: str) -> str:
    return barcode(name) and barcode(name) + name[15:16].upper()
