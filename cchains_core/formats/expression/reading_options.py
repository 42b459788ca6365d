"""Which files to read and how, as one frozen value."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields

from cchains_core.cohort.cohort import SCALES, Scale
from cchains_core.cohort.logs import BASES
from cchains_core.cohort.units import UNITS, Unit
from cchains_core.errors import InputError
from cchains_core.formats.expression.gct import CLS_READERS, ClsReader
from cchains_core.formats.expression.orientation import ORIENTATIONS, GenesIn
from cchains_core.formats.grids.numbers import DECIMALS, Decimal
from cchains_core.settings import require_choice

_CHOICES = {"scale": SCALES, "unit": UNITS, "genes_in": ORIENTATIONS, "decimal": DECIMALS, "cls": CLS_READERS}


@dataclass(frozen=True)
class DataOptions:
    """The arguments of `read_cohort`, with files as paths."""

    data: Sequence[str] = ()
    samples: str | None = None
    annotation: str | None = None
    scale: Scale | None = None
    log_offset: float | None = None
    floor: float | None = None
    genes_in: GenesIn | None = None
    decimal: Decimal | None = None
    worksheet: str | None = None
    group_column: str | None = None
    normal: Sequence[str] = ()
    tumour: Sequence[str] = ()
    neither: Sequence[str] = ()
    unit: Unit | None = None
    cls: ClsReader | None = None
    drop: Sequence[str] = ()
    mutations: Sequence[str] = ()
    clinical: Sequence[str] = ()
    time: str | None = None
    event: str | None = None
    pathways: str | None = None

    def __post_init__(self) -> None:
        for name in ("data", "normal", "tumour", "neither", "drop", "mutations", "clinical"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(map(str, given)))
        for name, choices in _CHOICES.items():
            if getattr(self, name) is not None:
                require_choice(f"option {name}", getattr(self, name), choices)
        for name in ("log_offset", "floor"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, _not_negative(name.replace("_", " "), getattr(self, name)))
        if self.log_offset is not None and self.scale not in (None, *BASES):
            raise InputError(f"An offset (--log-offset) goes with a log scale, not with {self.scale}.")
        if (self.scale, self.unit) == ("counts", "normalised"):
            raise InputError("Raw counts are not normalised; for normalised counts, the scale is linear.")

    def labels(self) -> list[str]:
        """Return the group labels whose meaning is stated."""
        return [*self.normal, *self.tumour, *self.neither]

    def arguments(self) -> list[str]:
        """Return the command-line arguments that give these options.

        >>> DataOptions(["x.tsv"], scale="log2", log_offset=1, normal=["ALL"]).arguments()
        ['x.tsv', '--scale', 'log2', '--log-offset', '1', '--normal', 'ALL']
        """
        arguments = [f"./{path}" if path.startswith("-") else path for path in self.data]
        for field in fields(self)[1:]:
            given = getattr(self, field.name)
            for value in given if isinstance(given, tuple) else () if given is None else (given,):
                text = value if isinstance(value, str) else str(value).removesuffix(".0")
                arguments += [f"--{field.name.replace('_', '-')}", text]
        return arguments


def _not_negative(what: str, given: float | str) -> float:
    """Return a number of 0 or more. The answer to a `Question` gives it as text."""
    with suppress(TypeError, ValueError):
        if 0 <= float(given) < math.inf:
            return float(given)
    raise InputError(f"The {what} must be a number of 0 or more, not {given!r}.")
