"""Joining a further table, such as mutations or clinical data, to a cohort's samples."""

from collections import defaultdict
from collections.abc import Sequence

from cchains_core.cohort.sample_names import barcode, match_names, patient_of, spelling_key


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
        entries = by_barcode.get(barcode(sample) or spelling_key(sample)) or by_name.get(
            spelling_key(patient)
        )
        if entries:
            joined.setdefault(position, entries)
    return joined
