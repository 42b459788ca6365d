"""The transform of a file's values: whether they are logs, to which base and with which offset.

Each judgement rests on something that no other reading could have produced. Without that, the user is asked.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cchains_core.cohort.cohort import Scale
from cchains_core.cohort.depth import Values, equal_totals, finer_than_reads, some_rows, whole_reads
from cchains_core.cohort.questions import Question

BASES: dict[Scale, float] = {"log2": 2, "ln": math.e, "log10": 10}
MAX_LOG2 = 40
"""No instrument reports 2**40, so larger values are not logarithms."""

_XENA_OFFSETS = (1.0, 0.001)
_OFFSETS = (1.0, 0.5, 0.25, 0.1, 0.01, 0.001)
_ARRAY_FLOORS = (10, 20, 50, 100)
_PROBE = re.compile(r".*_[as]t$|ILMN_\d|A_\d+_P\d")
_CHIP = re.compile(r"GSM\d|.*\.cel(\.gz)?$", re.IGNORECASE)
_SEQUENCED = re.compile(r"ENS[A-Z]*\d{6}|(TCGA|GTEX|TARGET)[\W_]|[SED]RR\d", re.IGNORECASE)


@dataclass(frozen=True)
class FileValues:
    """The numbers of one file, genes in rows. Only the `used` samples are evidence."""

    name: str
    values: Values
    genes: Sequence[str]
    samples: Sequence[str]
    used: NDArray[np.bool_]

    @cached_property
    def lows(self) -> Values:
        return self.values.min(axis=0)

    @cached_property
    def highs(self) -> Values:
        return self.values.max(axis=0)

    @property
    def low(self) -> float:
        return float(self.lows[self.used].min())

    @property
    def high(self) -> float:
        return float(self.highs[self.used].max())

    @cached_property
    def few_rows(self) -> Values:
        """A copy of enough rows to judge by, in the samples used."""
        return some_rows(self.values).compress(self.used, axis=1)

    @cached_property
    def few_columns(self) -> Values:
        """A copy of every row, in up to 12 of the samples used."""
        columns = np.flatnonzero(self.used)
        return self.values[:, columns[:: 1 + (len(columns) - 1) // 12]]

    @cached_property
    def has_floor(self) -> bool:
        """Whether several cells hold the least value, as those of silent genes do."""
        return bool((self.few_rows == self.low).sum() >= max(2, self.few_rows.size / 1000))

    @cached_property
    def from_an_array(self) -> bool:
        """Whether the names are a microarray's: probes, or chips with no sign of sequencing."""
        genes = self.genes[:: 1 + len(self.genes) // 500]
        if 2 * sum(bool(_PROBE.match(gene)) for gene in genes) > len(genes):
            return True
        if any(map(_SEQUENCED.match, (*genes, *self.samples))):
            return False
        # Older arrays were raised to a round intensity before the log was taken.
        floored = self.has_floor and any(_rounds_to(math.log2(floor), self.low) for floor in _ARRAY_FLOORS)
        return floored or (self.low > 2 and all(map(_CHIP.match, self.samples)))

    def cell(self, value: float) -> str:
        """Name the first cell in use that holds `value`."""
        row, column = divmod(int(((self.values == value) & self.used).argmax()), len(self.samples))
        return f"Gene {self.genes[row]!r} is {value:g} in sample {self.samples[column]!r}"


@dataclass(frozen=True)
class Log:
    """The transform log(x + offset). `silent` is what the file writes for x = 0, perhaps rounded."""

    scale: Scale
    offset: float
    silent: float = -math.inf

    def __str__(self) -> str:
        return f"{self.scale}(x + {self.offset:g})" if self.offset else f"{self.scale}(x)"

    def undo(self, values: Values) -> None:
        """Turn the values back into x, in place."""
        zero = values == self.silent
        with np.errstate(over="ignore"):
            if self.scale != "log2":
                values *= math.log2(BASES[self.scale])
            np.exp2(values, out=values)
        values -= self.offset
        values[zero | (values < 0)] = 0


def largest(scale: Scale) -> float:
    """Return the largest value that a log to this base can have."""
    return MAX_LOG2 / math.log2(BASES[scale])


def proven_scale(file: FileValues) -> Scale | None:
    """Return the log that values of up to `MAX_LOG2` prove themselves to be, if any."""
    for test in (_starts_at_an_offset, _undoes_to_reads, _has_steps_of_one_read, _has_equal_totals):
        if len(fitting := [scale for scale in BASES if test(file, BASES[scale])]) == 1:
            return fitting[0]
    return None


def likely_log2(file: FileValues) -> bool:
    """Whether the values are a genome's logs, and any larger base would make them impossibly large."""
    # A thousand genes on a linear scale would span far more than this, with most of them near the bottom.
    well_above_bottom = (file.few_rows > file.high / 4).mean()
    if not (len(file.genes) >= 1000 and 12 < file.high < 25 and well_above_bottom > 0.02):
        return False
    # No gene has e**17.7 reads, and no value that is per million reaches e**14.5.
    per_million = file.low == 0 and finer_than_reads(2**file.few_rows - 1)
    return file.from_an_array or file.high > (14.5 if per_million else 17.7)


def find_log(file: FileValues, scale: Scale, offset: float | None) -> Log:
    """Return the log to this base: with the `offset` given or else the one that the values show."""
    base, low = BASES[scale], file.low
    if offset is None:
        offset = _usual_offset(file, base) or _other_offset(file, scale)
    silent = offset and (_rounds_to(exact := math.log(offset, base), low) or low == round(exact, 1))
    return Log(scale, offset, low if silent else -math.inf)


def _usual_offset(file: FileValues, base: float) -> float:
    """Return the usual offset whose log is the least value, as it is when any gene is silent; or 0."""
    for offset in _OFFSETS:
        if _rounds_to(math.log(offset, base), file.low):
            # A single -1 among log ratios is no sign of an offset of 0.5.
            is_sign = offset in _XENA_OFFSETS or file.has_floor or file.low != round(file.low, 2)
            return offset if is_sign else 0
    return 0


def _other_offset(file: FileValues, scale: Scale) -> float:
    """Return 0 if nothing suggests an offset that would matter, and else ask."""
    least = BASES[scale] ** file.low
    if least < 1e-4 or (file.low > 1 and file.from_an_array):
        return 0
    # The logs of x + offset crowd against their least, and those of x thin out. Even so, an offset can hide
    # unless the values are ratios, which centre on 0, or start at a round number, or at next to nothing.
    near_least = (BASES[scale] ** file.few_rows < 1.4 * least).sum()
    crowded = file.has_floor or near_least > max(5, file.few_rows.size / 100)
    ratios = abs(np.median(file.few_rows)) < file.few_rows.std() / 2
    if file.low < 0 and not crowded and (ratios or file.low % 1 == 0 or least < 0.01):
        return 0
    offsets = [offset for offset in _OFFSETS if offset <= 1.04 * least][:1]
    if file.has_floor and not (offsets and offsets[0] > 0.96 * least):
        offsets.append(float(f"{least:.2g}") if abs(float(f"{least:.2g}") / least - 1) < 0.005 else 0)
    choices = [f"{offset:g}" for offset in dict.fromkeys([*offsets, 0])]
    readings = " or ".join(str(Log(scale, float(choice))) for choice in choices)
    raise Question(
        f"The least value in {file.name}, {file.low:g}, does not show the offset: it could be {readings}",
        "give the offset with --log-offset (1 for most RNA-seq tables, 0 for a microarray)",
        "log_offset",
        choices,
    )


def _rounds_to(exact: float, written: float) -> bool:
    return abs(written - exact) < 1e-4 or written in (round(exact, 2), round(exact, 3))


def _starts_at_an_offset(file: FileValues, base: float) -> bool:
    """Whether the least value is one such as Toil's -9.9658, which is log2(0.001) and nothing else."""
    offset = _usual_offset(file, base)
    if not offset or file.low % 1 == 0:
        return False
    return file.has_floor or abs(math.log(offset, base) - file.low) < 1e-4


def _undoes_to_reads(file: FileValues, base: float) -> bool:
    logs = file.few_rows
    return bool((logs != logs.round()).any()) and whole_reads(base**logs - _usual_offset(file, base))


def _has_steps_of_one_read(file: FileValues, base: float) -> bool:
    """Whether each sample's lowest levels become evenly spaced, as counts divided by a library size are."""

    def unevenness(levels: Values) -> float:
        steps = np.diff(levels)
        if not 0 < steps.max() < 20 * steps.min():
            return 0.5
        reads = np.round(steps / steps.min()).cumsum()
        return float(np.abs(steps.cumsum() / steps.sum() * reads[-1] - reads).max())

    lowest = [np.unique(column[np.isfinite(column)])[:20] for column in file.few_columns.T[:3]]
    return all(len(x) == 20 and unevenness(base**x) < 0.08 and unevenness(x) > 0.4 for x in lowest)


def _has_equal_totals(file: FileValues, base: float) -> bool:
    """Whether this base makes the samples' totals all a million or the like, or alone makes them equal."""
    undone = base**file.few_columns - _usual_offset(file, base)
    if not equal_totals(undone) or (total := undone[:, 0].sum()) <= 0:
        return False
    others = (other**file.few_columns for other in BASES.values() if other != base)
    round_total = abs(total / 10 ** round(math.log10(total)) - 1) < 0.002
    return round_total or (equal_totals(undone, 2e-4) and not any(equal_totals(x, 0.004) for x in others))
