"""Telling the scale of expression values, and bringing them to the linear scale."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cchains_core.cohort.cohort import SCALES, Note, Scale
from cchains_core.cohort.depth import library_sizes
from cchains_core.cohort.questions import Question
from cchains_core.errors import InputError
from cchains_core.wording import counted

Values = NDArray[np.float64]

MAX_LOG2 = 40
"""No instrument reports 2**40, so larger values are not logarithms."""

_ROUNDING = 1e-4
_XENA_OFFSETS = (1.0, 0.001)
_OTHER_OFFSETS = (0.5, 0.25, 0.1, 0.01)
_PROBE = re.compile(r".*_[as]t$|ILMN_\d|A_\d+_P\d")
_SEQUENCED = re.compile(r"ENS[A-Z]*\d{6}|(TCGA|GTEX|TARGET)[\W_]|[SED]RR\d", re.IGNORECASE)
_BINARY = Note("Scale: 0/1, so the values are alterations already.")
_NAMES = {"linear": "linear", "log2": "log2", "counts": "raw counts", "binary": "0/1"}


@dataclass(frozen=True)
class Suggestion:
    """The likeliest scale, and whether the values leave no doubt."""

    scale: Scale
    certain: bool


def suggest_scale(values: Values) -> Suggestion:
    """Judge the scale of a table with genes in rows.

    >>> suggest_scale(np.array([[0.0, 812.4], [3.1, 17.9]]))
    Suggestion(scale='linear', certain=True)
    >>> suggest_scale(np.array([[0.0, 9.7], [2.0, 4.2]]))
    Suggestion(scale='log2', certain=False)
    """
    low, high = values.min(), values.max()
    some = _some_rows(values)
    whole = some == np.floor(some)
    if low >= 0 and high <= 1 and np.isin(values, (0, 1)).all():
        return Suggestion("binary", True)
    if low >= 0 and 2 * (whole & (some > 0)).sum() > (some > 0).sum():
        # Estimated counts are mostly whole. Rounded intensities are whole too, but never 0.
        return Suggestion("counts", bool(whole.all() and low == 0 and high > 1000 and len(values) >= 100))
    if high > MAX_LOG2:
        return Suggestion("linear", True)
    offset = _offset_seen(values, low)
    # A thousand genes on a linear scale would span far more than this, with most of them near the bottom.
    like_a_genome = len(values) >= 1000 and 12 < high < 25 and (some > high / 4).mean() > 0.02
    return Suggestion("log2", offset == 0.001 or bool(like_a_genome and (offset == 1 or low > 2)))


def looks_standardised(values: Values) -> bool:
    """Whether nearly every gene has a mean near 0 and a standard deviation near 1, as z-scores do."""
    some = _some_rows(values)
    if some.shape[1] < 3 or not -np.inf < some.min() < 0:
        return False
    some = some[np.ptp(some, axis=1) > 0]
    # Portals standardise against a subset of the samples, so neither figure is exact.
    near = (np.abs(some.mean(axis=1)) < 0.3) & (np.abs(some.std(axis=1) - 1) < 0.25)
    return bool(near.sum() > 0.75 * len(near))


def to_linear(
    values: NDArray[Any],
    genes: Sequence[str],
    samples: Sequence[str],
    used: NDArray[np.bool_],
    *,
    scale: Scale | None = None,
    log_offset: float | None = None,
    floor: float | None = None,
) -> tuple[NDArray[Any], Scale, list[Note], Values]:
    """Return linear expression (or bool), the scale that the values were on, and what to report.

    `values` may be overwritten. Without `scale`, a `Question` is raised unless the values leave no doubt.
    Only the `used` samples have a say in the normalisation of counts.
    """

    def refuse(wrong: NDArray[np.bool_], why: str) -> str:
        row, column = divmod(int(wrong.argmax()), wrong.shape[1])
        return f"Gene {genes[row]!r} is {values[row, column]:g} in sample {samples[column]!r}, {why}"

    if values.dtype == bool:
        return values, "binary", [_BINARY], np.empty(0)
    low, high = float(values.min()), float(values.max())
    if high == np.inf or (low == -np.inf and scale not in (None, "log2")):
        raise InputError(refuse(np.isinf(values), "which is not a measurement; correct or empty that cell."))
    told = scale is not None
    if scale is None:
        suggestion = suggest_scale(values)
        scale = suggestion.scale
        if not suggestion.certain or (scale == "log2" and _may_hide_an_offset(low, genes, samples)):
            cause = (
                f"The values ({low:g} to {high:g}) look like {_NAMES[scale]}, but could be on another scale"
            )
            remedy = f"give --scale {scale}, or one of {', '.join(s for s in SCALES if s != scale)}"
            raise Question(cause, remedy, "scale", SCALES, scale)
    taken, notes, counts = _NAMES[scale], [], scale == "counts"

    if scale == "binary":
        if (wrong := (values != 0) & (values != 1)).any():
            raise InputError(refuse(wrong, "but a 0/1 table holds only 0 and 1; choose another --scale."))
        return values.astype(bool), scale, [_BINARY], np.empty(0)
    if scale == "log2":
        if high > MAX_LOG2:
            raise InputError(refuse(values == high, "too large for a log2 value; choose another --scale."))
        seen = _offset_seen(values, low)
        offset = seen if log_offset is None else log_offset
        if 2**low < offset * 0.99:
            why = f"below what log2(x + {offset:g}) can be; lower --log-offset."
            raise InputError(refuse(values == low, why))
        if log_offset is None and _may_hide_an_offset(low, genes, samples):
            cause = f"No value is 0 (the least is {low:g}), so they could be log2(x + 1) or log2(x)"
            remedy = "give --log-offset 1, as for UCSC Xena, or --log-offset 0, as for a microarray"
            raise Question(cause, remedy, "log_offset", ("1", "0"))
        _undo_log(values, offset, low if offset and seen == offset else -np.inf)
        counts = _were_counts(values)
        taken = (f"log2(x + {offset:g})" if offset else "log2(x)") + " of raw counts" * counts
    elif low < 0 and floor is None:
        cause = refuse(values == low, f"but {_NAMES[scale]} expression cannot be negative")
        raise Question(cause, "give --floor X to raise lower values to X, or another --scale", "floor")
    if floor is not None:
        notes.append(Note(f"Raised {counted(int((values < floor).sum()), 'value')} to the floor, {floor:g}."))
        np.maximum(values, floor, out=values)
    depths = library_sizes(values, samples, used) if counts else np.empty(0)
    if counts:
        values /= depths
        taken += ", normalised for depth (median of ratios, per million)"
    return (
        values,
        scale,
        [Note(f"Scale: {taken}{'' if told else ', judged from the values'}."), *notes],
        depths,
    )


def _undo_log(values: Values, offset: float, silent: float) -> None:
    """Undo log2(x + offset) in place. A file rounds the value of a `silent` gene, which must still give 0."""
    zero = values == silent
    np.exp2(values, out=values)
    values -= offset
    values[zero | (values < 0)] = 0


def _were_counts(values: Values) -> bool:
    """Whether undoing a log has left a genome's worth of whole numbers, as in UCSC Xena's count tables."""
    small = (some := _some_rows(values))[(some > 0) & (some < 20)]
    return len(values) >= 1000 and len(small) > 100 and bool((np.abs(small - small.round()) < 0.01).all())


def _offset_seen(values: Values, low: float) -> float:
    """Return the usual offset whose log2 is the smallest value, as it is when any gene is silent; or 0."""
    for offset in _XENA_OFFSETS + _OTHER_OFFSETS:
        if abs(low - (exact := np.log2(offset))) < _ROUNDING or low in (round(exact, 2), round(exact, 3)):
            # A single -1 among log ratios is no sign of an offset of 0.5.
            return offset if offset in _XENA_OFFSETS or (values == low).mean() > 0.01 else 0.0
    return 0.0


def _may_hide_an_offset(low: float, genes: Sequence[str], samples: Sequence[str]) -> bool:
    """Whether logs that start at `low` could be log2(x + 1) with no silent gene. A microarray's are not."""
    if low < _ROUNDING:
        return False
    if low > 1 and 2 * sum(bool(_PROBE.match(gene)) for gene in genes) > len(genes):
        return False
    # An array's background keeps even a thousand genes off the floor; sequencing needs a filter for that.
    return low <= 2 or len(genes) < 1000 or any(map(_SEQUENCED.match, (*genes, *samples)))


def _some_rows(values: Values) -> Values:
    return values[:: 1 + values.size // 1_000_000]
