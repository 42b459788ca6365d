"""Which samples take part in an analysis, and the notes that say so."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from cchains_core.cohort.groups import Group
from cchains_core.cohort.notes import Note
from cchains_core.wording import counted

FEW_NORMALS = 10

# The notes of `use_notes` are known by their words, since a saved analysis holds nothing else of them.
_USE_NOTE = re.compile(
    r"Left out .* in neither group\.$|Only .* normal samples?:|Set by hand:|Repeats:|Pooled:|Not sequenced:"
)


class SampleFacts(NamedTuple):
    """What decides whether a sample takes part. It is `unsequenced` if it is a tumour that the MAF lacks."""

    name: str
    group: Group
    group_as_read: Group
    patient: str
    tumour_kind: str
    unsequenced: bool


def taking_part(samples: Sequence[SampleFacts], excluded: Collection[str], *, repeats: bool) -> list[bool]:
    """Return whether each sample takes part, by the rules of `Cohort.usable`."""
    grouped = any(sample.group for sample in samples)
    out = {*excluded, *(() if repeats else _repeats(_tumours(samples, excluded)))}
    return [not (s.name in out or s.unsequenced or (grouped and not s.group)) for s in samples]


def is_use_note(note: Note) -> bool:
    """Return whether `use_notes` wrote a note."""
    return bool(_USE_NOTE.match(note.text))


def use_notes(samples: Sequence[SampleFacts], excluded: Collection[str], *, binary: bool) -> Iterator[Note]:
    """Yield the notes on the groups, and on the samples that are left out without being `excluded`."""
    if moved := tuple(sample.name for sample in samples if sample.group != sample.group_as_read):
        yield Note(f"Set by hand: the group of {counted(len(moved), 'sample')}.", moved)
    kept, tumours = [sample for sample in samples if sample.name not in excluded], _tumours(samples, excluded)
    outside = tuple(sample.name for sample in kept if not sample.group)
    if outside and any(sample.group for sample in samples):
        yield Note(f"Left out {counted(len(outside), 'sample')} in neither group.", outside, True)
    if 0 < (normals := sum(sample.group == "normal" for sample in kept)) < FEW_NORMALS and not binary:
        text = f"Only {counted(normals, 'normal sample')}: below {FEW_NORMALS}, the reference is noisy."
        yield Note(text, warning=True)
    if unknown := tuple(sample.name for sample in kept if sample.unsequenced):
        text = f"Not sequenced: left out {counted(len(unknown), 'tumour')} whose mutations are unknown."
        yield Note(text, unknown, True)
    if repeats := _repeats(tumours):
        text = f"Repeats: {counted(len(repeats), 'further sample')} of the same tumours"
        yield Note(f"{text}, which only the thesis preset uses.", repeats)
    if len(kinds := {tumour.tumour_kind for tumour in tumours}) > 1:
        later = tuple(tumour.name for tumour in tumours if tumour.tumour_kind)
        what = " or ".join(sorted(kinds - {""}))
        yield Note(f"Pooled: {counted(len(later), f'{what} sample')} with the other tumours.", later, True)


def _tumours(samples: Sequence[SampleFacts], excluded: Collection[str]) -> list[SampleFacts]:
    """Return the tumour samples in use, by name."""
    return sorted(s for s in samples if s.group == "tumour" and not (s.unsequenced or s.name in excluded))


def _repeats(tumours: Sequence[SampleFacts]) -> tuple[str, ...]:
    """Return the names of all but the first sample of each tumour."""
    first = {(sample.patient, sample.tumour_kind): sample for sample in reversed(tumours)}
    return tuple(sample.name for sample in tumours if sample is not first[sample.patient, sample.tumour_kind])
