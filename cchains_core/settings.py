"""Every choice that shapes a network, as frozen values: the cache keys and the saved recipe."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from numbers import Integral
from typing import Any, Literal, Self, get_args

from cchains_core.errors import InputError

Preset = Literal["replicable", "thesis", "modules"]
Direction = Literal["either", "up", "down", "separate"]
Subset = Literal["all", "variable", "specific", "list"]
Metric = Literal["H", "r", "pc1", "pc2"]
Stage = Literal["build", "spurious", "redundant", "robustness"]

DIRECTIONS: tuple[Direction, ...] = get_args(Direction)
SUBSETS: tuple[Subset, ...] = get_args(Subset)
METRICS: tuple[Metric, ...] = get_args(Metric)
STAGES: tuple[Stage, ...] = get_args(Stage)


@dataclass(frozen=True, kw_only=True)
class Discretization:
    """How a cohort becomes vertices. The defaults are the thesis's, and a new field's must change nothing.

    Attributes
    ----------
    offset
        Added to linear expression before any ratio is taken.
    cutoff
        A gene is altered in a sample when its log2 fold change is beyond this.
    direction
        Which changes count. ``separate`` gives each gene two rows, ``GENE:up`` and ``GENE:down``.
    tumours_only
        Use the normal samples as the reference alone. There is then no cancer vertex.
    min_altered, min_share
        Drop rows altered in fewer samples than this, or in a smaller share of the tumours.
    min_expression
        Drop genes that reach this level neither in a tenth of the tumours nor in half of the normals.
    min_mutated
        Drop mutations found in a smaller share of the tumours. It stands in for `min_share` with them.
    protein_coding, sex_chromosomes
        Use only the genes known to code for protein; use the genes on the X and Y chromosomes.
    excluded
        Names of samples to leave out, of the reference too.
    repeats
        Use every sample of a tumour that has several. Otherwise each tumour counts once.
    subset, subset_size, genes
        Use all genes, the `subset_size` most ``variable`` or most tumour-``specific``, or the ``list`` of
        ids and symbols in `genes`.
    modules, likeness
        Merge rows into modules. Two rows are alike when their correlation among tumours is above `likeness`,
        and beyond chance.
    """

    offset: float = 0.1
    cutoff: float = 1.0
    direction: Direction = "either"
    tumours_only: bool = False
    min_altered: int = 1
    min_share: float = 0.0
    min_expression: float = 0.0
    min_mutated: float = 0.01
    protein_coding: bool = False
    sex_chromosomes: bool = True
    excluded: Sequence[str] = ()
    repeats: bool = True
    subset: Subset = "all"
    subset_size: int = 2000
    genes: Sequence[str] = ()
    modules: bool = False
    likeness: float = 0.6

    def __post_init__(self) -> None:
        _tidy(self, Discretization)
        require_choice("direction", self.direction, DIRECTIONS)
        require_choice("gene subset", self.subset, SUBSETS)
        _require_share("least share of tumours", self.min_share)
        _require_share("least share of tumours mutated", self.min_mutated)
        _require_share("likeness", self.likeness)
        if not 0 < self.offset < math.inf:
            raise InputError(f"The offset must be a number above 0, not {self.offset:g}.")
        for what, value in (("cut-off", self.cutoff), ("least expression", self.min_expression)):
            if not 0 <= value < math.inf:
                raise InputError(f"The {what} must be a number of 0 or more, not {value:g}.")
        if self.min_altered < 0:
            raise InputError(f"The least number of altered samples cannot be {self.min_altered}.")
        if self.subset_size < 1:
            raise InputError(f"A gene subset needs at least 1 gene, not {self.subset_size}.")


@dataclass(frozen=True, kw_only=True)
class Method:
    """How vertices become a network. The defaults are the thesis's, and a new field's must change nothing.

    Attributes
    ----------
    metric, threshold
        A pair holds when its metric is strictly above the threshold, read as the decimal it prints as.
    confidence
        How sure it must be that a pair holds, for an arc to be built. 0 switches the test of sureness off,
        and None lets the number of tumours set the level.
    tolerant
        Allow Mokken's inequalities their sampling error, so that more shortcuts count as redundant.
    skip
        Stages to switch off. The build stage always runs.
    """

    metric: Metric = "H"
    threshold: float = 0.5
    confidence: float | None = 0.0
    tolerant: bool = False
    skip: Sequence[Stage] = ()

    def __post_init__(self) -> None:
        _tidy(self, Method)
        require_choice("metric", self.metric, METRICS)
        for stage in self.skip:
            require_choice("stage to skip", stage, STAGES[1:])
        _require_share("threshold", self.threshold)
        if self.confidence and not 0.5 <= self.confidence < 1:
            raise InputError(
                f"The confidence must be at least 0.5 and below 1, or 0 for none, not {self.confidence:g}."
            )


_REPLICABLE = {
    "direction": "separate",
    "min_share": 0.05,
    "min_expression": 0.5,
    "repeats": False,
    "modules": False,
    "confidence": None,
    "tolerant": True,
}
PRESETS: Mapping[Preset, Mapping[str, Any]] = {
    "replicable": _REPLICABLE,
    "thesis": {name: getattr(Method, name, getattr(Discretization, name, None)) for name in _REPLICABLE},
    "modules": _REPLICABLE | {"modules": True},
}
"""The settings that each preset fills in."""


@dataclass(frozen=True, kw_only=True, init=False)
class Settings(Method, Discretization):
    """Every choice on the way from a cohort to a network: a preset, and any settings that differ from it.

    Parameters
    ----------
    preset
        ``replicable`` keeps what is likely to come back in other patients, ``thesis`` is the original method,
        and ``modules`` is ``replicable`` on groups of genes that change together. By default the data
        decides: ``replicable`` for expression, and ``thesis`` for a 0/1 matrix.
    **choices
        Any field of `Discretization` or of `Method`.

    Examples
    --------
    >>> settings = Settings(threshold=0.6)
    >>> settings.direction, settings.replace(preset="thesis").direction
    ('separate', 'either')
    """

    preset: Preset | None = None

    def __init__(self, *, preset: Preset | None = None, **choices: Any) -> None:
        if preset is not None:
            require_choice("preset", preset, list(PRESETS))
        values = {field.name: field.default for field in fields(self)}
        if unknown := choices.keys() - values.keys():
            raise InputError(f"There is no setting called {min(unknown)!r}; there are {', '.join(values)}.")
        vars(self).update({**values, **PRESETS[preset or "replicable"], **choices}, preset=preset)
        vars(self)["_stated"] = tuple(choices)
        Discretization.__post_init__(self)
        Method.__post_init__(self)

    @property
    def discretization(self) -> Discretization:
        """The choices that make the vertices."""
        return Discretization(**{field.name: getattr(self, field.name) for field in fields(Discretization)})

    @property
    def method(self) -> Method:
        """The choices that link the vertices."""
        return Method(**{field.name: getattr(self, field.name) for field in fields(Method)})

    @property
    def stated(self) -> dict[str, Any]:
        """The settings that were given, and not filled in by default or by the preset."""
        return {name: getattr(self, name) for name in vars(self)["_stated"]}

    @property
    def departures(self) -> dict[str, Any]:
        """The settings that differ from those of the preset."""
        usual = Settings(preset=self.preset)
        return {name: value for name, value in asdict(self).items() if value != getattr(usual, name)}

    def replace(self, **changes: Any) -> Self:
        """Return these settings with some changed. Choosing a preset anew resets all that presets fill in."""
        kept = self.stated
        if self.preset and "preset" in changes:
            kept = {name: value for name, value in kept.items() if name not in PRESETS[self.preset]}
        return type(self)(**{"preset": self.preset} | kept | changes)

    def for_data(self, *, binary: bool) -> Self:
        """Return these settings with nothing left open, for expression or for a 0/1 matrix."""
        unsigned = {"direction": "either"} if binary else {}
        preset: Preset = self.preset or ("thesis" if binary else "replicable")
        return type(self)(**asdict(Settings(preset=preset, **unsigned | self.stated)))


def require_choice(what: str, given: object, choices: Sequence[str]) -> None:
    """Raise `InputError` unless `given` is one of the `choices`."""
    if given not in choices:
        raise InputError(f"The {what} must be one of {', '.join(choices)}, not {given!r}.")


def require_count(what: str, given: object, least: int, most: int | None = None) -> None:
    """Raise `InputError` unless `given` is a whole number in this range."""
    if not isinstance(given, Integral) or int(given) < least or (most is not None and int(given) > most):
        span = f"of {least} or more" if most is None else f"from {least} to {most:,}"
        raise InputError(f"The {what} must be a whole number {span}, not {given}.")


def _require_share(what: str, value: float) -> None:
    if not 0 <= value < 1:
        raise InputError(f"The {what} must be at least 0 and below 1, not {value:g}.")


def _tidy(settings: object, kind: type[Discretization | Method]) -> None:
    """Give each field a plain value of its type, so that equal choices are equal, hashable and saveable."""
    for field in fields(kind):
        given = getattr(settings, field.name)
        try:
            if given is not None or field.name != "confidence":
                vars(settings)[field.name] = _plain(given, type(field.default))
        except (TypeError, ValueError, OverflowError):
            wanted = _WANTED[type(field.default)]
            raise InputError(f"The setting {field.name} must be {wanted}, not {given!r:.40}.") from None


_WANTED = {bool: "True or False", int: "a whole number", float: "a number", str: "text", tuple: "a list"}


def _plain(given: Any, kind: type) -> Any:
    if kind is tuple:
        items: Iterable[Any] = [given] if isinstance(given, str) else given
        return tuple(sorted(set(map(str, items))))
    if kind is float:
        return float(str(given))  # a float32 stands for the decimal that it prints as
    if (plain := kind(given)) != given:
        raise ValueError
    return plain


DEFAULTS = Settings()
THESIS = Settings(preset="thesis")
