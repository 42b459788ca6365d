"""Settling the scale of expression values, and bringing them to linear values that compare between samples.

The scale is two questions: the transform (see `logs`) and the unit (see `units`).
Each file answers them on its own.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from cchains_core.cohort.cohort import SCALES, Scale
from cchains_core.cohort.depth import Values, some_rows
from cchains_core.cohort.logs import (
    BASES,
    MAX_LOG2,
    FileValues,
    Log,
    find_log,
    largest,
    likely_log2,
    proven_scale,
)
from cchains_core.cohort.notes import Note
from cchains_core.cohort.questions import Question
from cchains_core.cohort.units import Unit, mostly_whole, proven_unit, whole_numbers_unit
from cchains_core.errors import InputError
from cchains_core.wording import counted, quoted

_IMPLIED_UNITS: dict[Scale | None, Unit] = {"counts": "counts", "linear": "normalised"}
_NAMES = {"counts": "raw counts", "binary": "0/1", "ln": "natural logs"}


@dataclass(frozen=True)
class Stated:
    """What the user, or a file's format, says of the scale. None leaves a matter to the values."""

    scale: Scale | None = None
    unit: Unit | None = None
    log_offset: float | None = None
    floor: float | None = None

    @property
    def implied_unit(self) -> Unit | None:
        """The unit, which the scales "counts" and "linear" imply unless it is given."""
        return self.unit or _IMPLIED_UNITS.get(self.scale)


@dataclass(frozen=True)
class FileScale:
    """How one file is written: its scale, its log if it has one, and its unit if that is beyond doubt."""

    scale: Scale
    log: Log | None = None
    unit: Unit | None = None


def read_scales(files: Sequence[FileValues], formats: Sequence[Stated], stated: Stated) -> list[FileScale]:
    """Return how each file is written, or raise a `Question`.

    What the user has stated comes before what a file's format implies. Among several files, one that cannot
    be on the stated scale is read on the scale that its own values prove.
    """
    readings, misfits = [], []
    for file, known in zip(files, formats, strict=True):
        try:
            readings.append(_read_scale(file, _merged(stated, known), known.unit))
        except InputError as misfit:
            misfits.append(misfit)
            if not stated.scale or len(misfits) == len(files):
                raise
            try:
                readings.append(_read_scale(file, _merged(Stated(floor=stated.floor), known), known.unit))
            except InputError:
                raise misfit from None
    if len({reading.scale == "binary" for reading in readings}) > 1:
        binary = next(file for file, one in zip(files, readings, strict=True) if one.scale == "binary")
        raise InputError(
            f"{binary.name} holds 0s and 1s, and the other files do not; give files of one kind."
        )
    return readings


def _merged(stated: Stated, known: Stated) -> Stated:
    if stated.scale:
        return stated
    return replace(stated, scale=known.scale, log_offset=stated.log_offset or known.log_offset)


def _read_scale(file: FileValues, stated: Stated, unit: Unit | None) -> FileScale:
    low, high, scale = file.low, file.high, stated.scale
    if high == np.inf or (low == -np.inf and scale not in (None, *BASES)):
        cell = file.cell(high if high == np.inf else low)
        raise InputError(f"{cell}, which is not a measurement; correct or empty that cell.")
    scale = scale or _judge_scale(file)
    if stated.log_offset is not None and scale not in BASES:
        raise InputError(f"An offset (--log-offset) goes with a log scale, and {file.name} is not on one.")
    if scale == "binary":
        if (wrong := (file.values != 0) & (file.values != 1) & file.used).any():
            cell = file.cell(file.values[wrong][0])
            raise InputError(f"{cell}, but a 0/1 table holds only 0 and 1; choose another scale (--scale).")
        return FileScale(scale)
    if scale not in BASES:
        if low < 0 and stated.floor is None:
            cause = f"{file.cell(low)}, but {_NAMES.get(scale, scale)} expression cannot be negative"
            raise Question(cause, "give --floor X to raise lower values to X, or another --scale", "floor")
        if not (stated.scale or stated.unit) and mostly_whole(file):
            return FileScale(scale, None, whole_numbers_unit(file))
        return FileScale(scale, None, "counts" if scale == "counts" else unit or proven_unit(file, None))
    if high > largest(scale):
        raise InputError(f"{file.cell(high)}, too large for a {scale} value; choose another scale (--scale).")
    log = find_log(file, scale, stated.log_offset)
    if BASES[scale] ** low < log.offset * 0.99 and log.silent != low:
        raise InputError(f"{file.cell(low)}, below what {log} can be; lower the offset (--log-offset).")
    return FileScale(scale, log, unit or proven_unit(file, log))


def _judge_scale(file: FileValues) -> Scale:
    low, high = file.low, file.high
    if low >= 0 and high <= 1 and np.isin(file.values[:, file.used], (0, 1)).all():
        return "binary"
    guess: Scale = "ln" if re.search(r"log1p|(?<![a-z])ln(?![a-z])", file.name.lower()) else "log2"
    if high > MAX_LOG2:
        _check_columns_alike(file)
        return "linear"
    if mostly_whole(file):
        guess = "counts"
    elif proven := proven_scale(file):
        return proven
    elif likely_log2(file):
        return "log2"
    elif len(file.genes) >= 1000 and low >= 0 and high < 7:
        guess = "log10"
    raise Question(
        f"The values of {file.name} ({low:g} to {high:g}) look like {_NAMES.get(guess, guess)}, "
        "but could be on another scale",
        f"give --scale {guess}, or one of {', '.join(scale for scale in SCALES if scale != guess)}",
        "scale",
        SCALES,
        guess,
    )


def _check_columns_alike(file: FileValues) -> None:
    """Stop if some columns are in the range of logs and others, such as one of gene lengths, far above it."""
    large, small = (file.used & test for test in (file.highs > 10 * MAX_LOG2, file.highs < MAX_LOG2))
    if len(file.genes) < 50 or not large.any() or not small.any():
        return
    above, below = (some_rows(file.values)[:, columns] for columns in (large, small))
    # A failed library is low too, but has whole counts. A few high genes do not make a column high.
    if (below == below.round()).all() or np.quantile(above, 0.9) < 3 * np.quantile(below, 0.9):
        return
    high, low = (list(compress(file.samples, columns)) for columns in (large, small))
    cause = (
        f"In {file.name}, values reach {file.high:g} in {quoted(high, 2)}, "
        f"and {file.highs[small].max():g} in {quoted(low, 2)}"
    )
    odd = min(high, low, key=len)
    remedy = "bring them to one scale, leave the odd ones out with --drop, or give --scale linear"
    raise Question(f"{cause}, so the columns seem to be on different scales", remedy, "drop", odd)


def make_linear(files: Sequence[FileValues], readings: Sequence[FileScale], stated: Stated) -> list[Note]:
    """Undo each file's log and apply the floor, in place. Return what to report."""
    notes, raised = [], 0
    for file, reading in zip(files, readings, strict=True):
        if log := reading.log:
            if stated.scale and (proven := proven_scale(file)) not in (None, log.scale):
                text = f"{file.name} was read as {log.scale}, as stated, but its values look like {proven}."
                notes.append(Note(text, warning=True))
            log.undo(file.values)
        if stated.floor is not None:
            raised += int((file.values < stated.floor).sum())
            np.maximum(file.values, stated.floor, out=file.values)
    if stated.floor is not None:
        notes.append(Note(f"Raised {counted(raised, 'value')} to the floor, {stated.floor:g}."))
    return notes


def misfit_samples(file: FileValues, reading: FileScale, floor: float | None) -> NDArray[np.bool_]:
    """Return the samples, none of them in use, whose values cannot be on the file's scale."""
    if reading.scale == "binary":
        return np.isin(file.values, (0, 1), invert=True).sum(axis=0) > 0
    if reading.log:
        return file.highs > largest(reading.scale)
    return np.isinf(file.highs) | (file.lows < (0 if floor is None else -np.inf))


def describe(reading: FileScale, unit: Unit | None, measure: str = "") -> str:
    """Say what a file's values are. `measure` describes its format, which may name them.

    >>> describe(FileScale("log2", Log("log2", 1)), "counts"), describe(FileScale("linear"), "normalised")
    ('log2(x + 1) of raw counts', 'linear')
    """
    named = re.search(r"FPKM(-UQ)?|TPM", measure)
    what = "raw counts" if unit == "counts" else named[0] if named else ""
    return f"{reading.log} of {what}".removesuffix(" of ") if reading.log else what or "linear"


def looks_standardised(values: Values) -> bool:
    """Whether nearly every gene has a mean near 0 and a standard deviation near 1, as z-scores do."""
    some = some_rows(values)
    if some.shape[1] < 3 or not -np.inf < some.min() < 0:
        return False
    some = some[np.ptp(some, axis=1) > 0]
    # Portals standardise against a subset of the samples, so neither figure is exact.
    near = (np.abs(some.mean(axis=1)) < 0.3) & (np.abs(some.std(axis=1) - 1) < 0.25)
    return bool(near.sum() > 0.75 * len(near))
