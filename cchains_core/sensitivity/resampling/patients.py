"""Choosing samples by patient, so that a tumour and its matched normal stay together."""

from collections import defaultdict

import numpy as np

from cchains_core.cohort.alterations import discretize
from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.fold_change import Indices, usable_samples
from cchains_core.errors import InputError
from cchains_core.method.discovery import discover
from cchains_core.method.merging import compress
from cchains_core.method.network import Network
from cchains_core.parallel import Progress
from cchains_core.seeds import generator
from cchains_core.settings import Settings

Strata = list[list[list[int]]]
"""The columns of each patient, of each kind of patient: with tumours alone, normals alone, or both."""


def strata(cohort: Cohort, settings: Settings) -> Strata:
    """Group the usable samples by patient, and the patients by the groups they have, in order of name."""
    columns = defaultdict(list)
    for column in sorted(usable_samples(cohort, settings).tolist(), key=cohort.samples.__getitem__):
        columns[cohort.patients[column]].append(column)
    kinds = defaultdict(list)
    for _, own in sorted(columns.items()):
        kinds[tuple(sorted({cohort.groups[column] for column in own}))].append(own)
    return [patients for _, patients in sorted(kinds.items())]


def resample(kinds: Strata, seed: int, replicate: int) -> Indices:
    """Draw as many patients of each kind as there are, with replacement, and return their columns."""
    random = generator(seed, "bootstrap", replicate)
    return _columns([kind[drawn] for kind in kinds for drawn in random.integers(len(kind), size=len(kind))])


def halves(kinds: Strata, seed: int, split: int) -> tuple[Indices, Indices]:
    """Deal the patients into two halves, each kind as evenly as can be, and return the columns of each."""
    dealt = [own for kind in _shuffled(kinds, generator(seed, "halves", split)) for own in kind]
    return _columns(dealt[::2]), _columns(dealt[1::2])


def nested(kinds: Strata, share: float, seed: int) -> Indices:
    """Return the columns of that share of each kind of patient. A larger share only adds patients."""
    if not 0 < share <= 1:
        raise InputError(f"A share of the patients must be above 0 and at most 1, not {share:g}.")
    shuffled = _shuffled(kinds, generator(seed, "nested"))
    return _columns([own for kind in shuffled for own in kind[: max(1, round(share * len(kind)))]])


def with_tumour_share(cohort: Cohort, kinds: Strata, share: float, seed: int) -> Indices:
    """Return the most columns that have that share of tumours: all of one group, and some of the other."""
    if not 0 < share < 1:
        raise InputError(f"The share of tumours must be above 0 and below 1, not {share:g}.")
    order = generator(seed, "tumour share").permutation([c for kind in kinds for own in kind for c in own])
    tumours, normals = (order[cohort.in_group(group)[order]] for group in ("tumour", "normal"))
    if not (len(tumours) and len(normals)):
        raise InputError(
            "The share of tumours can vary only with both normal and tumour samples; set the groups."
        )
    odds = share / (1 - share)
    kept = tumours[: max(1, round(len(normals) * odds))], normals[: max(1, round(len(tumours) / odds))]
    return np.sort(np.concatenate(kept))


def network_among(cohort: Cohort, settings: Settings, columns: Indices, progress: Progress) -> Network | None:
    """Return the network of some columns, found on one thread, or None if nothing is altered in them."""
    try:
        vertices = compress(discretize(cohort, settings, columns=columns))
    except InputError:
        return None
    return discover(vertices, progress=progress, threads=1)


def _shuffled(kinds: Strata, random: np.random.Generator) -> Strata:
    return [[kind[place] for place in random.permutation(len(kind))] for kind in kinds]


def _columns(patients: list[list[int]]) -> Indices:
    return np.sort([column for own in patients for column in own])
