"""The unit of a file's values: counts, which carry the sequencing depth, or normalised values."""

from collections.abc import Sequence
from itertools import combinations, compress
from typing import Literal, get_args

import numpy as np

from cchains_core.cohort.depth import (
    Values,
    equal_quartiles,
    equal_totals,
    finer_than_reads,
    some_rows,
    uneven_depths,
    whole_reads,
)
from cchains_core.cohort.logs import FileValues, Log
from cchains_core.cohort.notes import Note
from cchains_core.cohort.questions import Question
from cchains_core.errors import InputError

Unit = Literal["counts", "normalised"]
UNITS: tuple[Unit, ...] = get_args(Unit)

_UNIT_REMEDY = "give --unit counts to correct for depth, or --unit normalised to take the values as they are"


def mostly_whole(file: FileValues) -> bool:
    """Whether most of the values above 0 are whole numbers."""
    positive = file.few_rows[file.few_rows > 0]
    return file.low >= 0 and 2 * int((positive == positive.round()).sum()) > len(positive)


def whole_numbers_unit(file: FileValues) -> Unit:
    """Return "counts", but ask if the values could be estimates of counts, or rounded from another unit."""
    totals = file.few_columns.sum(axis=0)
    # Rounded TPM adds up to a million, and rounded FPKM to less than any library of a whole genome.
    rounded = (np.abs(totals / 1e6 - 1) < 0.02).all() or (len(file.genes) >= 10_000 and totals.max() < 1e6)
    rounded |= file.from_an_array
    wide = file.low < 10 and file.high > 1000 and len(file.genes) >= 100
    if wide and not rounded and (file.few_rows == file.few_rows.round()).all():
        return "counts"
    cause = f"The values of {file.name} are mostly whole, so they could be counts, or normalised and rounded"
    raise Question(cause, _UNIT_REMEDY, "unit", UNITS, "normalised" if rounded else "counts")


def proven_unit(file: FileValues, log: Log | None) -> Unit | None:
    """Return the unit that the values prove, once their `log` is undone, if any."""
    some, columns = file.few_rows.copy(), file.few_columns.copy()
    if log:
        log.undo(some)
        log.undo(columns)
    counts = log and whole_reads(some) and (file.few_rows != file.few_rows.round()).any()
    background_removed = not log and file.low < 0
    if (
        file.from_an_array
        or background_removed
        or equal_totals(columns)
        or (not counts and equal_quartiles(columns))
    ):
        return "normalised"
    return "counts" if counts else None


def settle_unit(
    values: Values, files: Sequence[FileValues], units: Sequence[Unit | None], stated: Unit | None
) -> tuple[Unit, list[Note]]:
    """Return the unit of the linear `values`, whose columns are those of the `files`, and any warning.

    `units` are those that the files prove. If the user has `stated` a unit that the values do not look like,
    a warning takes the place of the question.
    """
    file_in = {unit: file.name for file, unit in zip(files, units, strict=True)}
    counts, other = file_in.get("counts"), file_in.get("normalised") or file_in.get(None)
    doubt, ask = _doubt_between_files(files), True
    if counts and ("normalised" in units or _holds_rates(files, units)):
        doubt = f"{counts} holds raw counts and {other} does not"
        if not stated:
            raise InputError(f"{doubt}; bring the files to one unit.")
    elif stated == "counts" or not (stated or other):
        return "counts", []
    elif counts and not stated:
        doubt = f"{counts} holds raw counts, and {other} may not"
    elif not doubt and set(units) != {"normalised"}:
        doubt, ask = _doubt_between_samples(values, files)
    if doubt and ask and not stated:
        raise Question(doubt, _UNIT_REMEDY, "unit", UNITS, "counts")
    unit = stated or "normalised"
    return unit, [Note(f"{doubt}. The values were taken as {unit}.", warning=True)] if doubt else []


def _holds_rates(files: Sequence[FileValues], units: Sequence[Unit | None]) -> bool:
    unknown = (file for file, unit in zip(files, units, strict=True) if not unit)
    return any(finer_than_reads(some_rows(file.values)) for file in unknown)


def _doubt_between_files(files: Sequence[FileValues]) -> str:
    """Return a doubt if three in four genes are higher in one file than in another, as TPM is than FPKM.

    Refuse files whose genes differ much in spread: one is then still a log, or had the wrong log undone.
    """
    if len(files) < 2:
        return ""
    step = 1 + len(files[0].genes) // 2000
    levels = [np.median(file.values[::step, file.used], axis=1) for file in files]
    doubt = ""
    for pair in combinations(range(min(len(files), 50)), 2):
        low, high = sorted(pair, key=lambda n: np.median(levels[n][levels[n] > 0].tolist() or 0))
        if (both := (levels[low] > 0) & (levels[high] > 0)).sum() >= 10:
            logs = np.log([levels[low][both], levels[high][both]])
            spreads = logs[:, logs.sum(axis=0) > np.median(logs.sum(axis=0))].std(axis=1)
            if both.sum() >= 100 and spreads.max() > 1.35 * spreads.min():
                names = f"{files[low].name} and {files[high].name}"
                raise InputError(f"{names} seem to be on different scales; bring them to one.")
            lower, middle = np.exp(np.quantile(logs[1] - logs[0], [0.25, 0.5]))
            if lower > 1.1 and middle > 1.3:
                doubt = (
                    f"The typical gene is {middle:.3g} times as high in {files[high].name} as in "
                    f"{files[low].name}, so the files may be in different units"
                )
    return doubt


def _doubt_between_samples(values: Values, files: Sequence[FileValues]) -> tuple[str, bool]:
    """Return a doubt if the samples differ in level, and whether it calls for a question."""
    used = np.concatenate([file.used for file in files])
    if not (uneven := uneven_depths(some_rows(values).compress(used, axis=1), values.sum(axis=0)[used])):
        return "", False
    samples = list(compress((sample for file in files for sample in file.samples), used))
    highest, lowest = samples[uneven.factors.argmax()], samples[uneven.factors.argmin()]
    times = f"{ratio:.2g}" if (ratio := uneven.factors.max() / uneven.factors.min()) < 99 else "over 100"
    doubt = (
        f"The typical gene is {times} times as high in {highest!r} as in {lowest!r}, "
        "as it would be in counts from libraries of unequal size"
    )
    return doubt, uneven.likely
