"""Decimals and lists, as they are typed on a command line."""

import csv
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import click

from cchains_core.errors import InputError


class ExactDecimal(click.ParamType):
    """A number that a float keeps as typed. Ties are common, so a digit lost would change the arcs."""

    name = "decimal"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            return exact_decimal(str(value))
        except InputError as error:
            self.fail(str(error), param, ctx)


def exact_decimal(text: str) -> float:
    """Return the float that prints as the decimal in `text`, and refuse a decimal that has none."""
    try:
        number = float(text)
    except ValueError:
        raise InputError(f"{text!r} is not a number; write it like 0.5.") from None
    if Decimal(text).is_finite() and Decimal(text) != Decimal(repr(number)):
        raise InputError(f"{text} has more digits than can be kept; give at most 15 significant digits.")
    return number


def split_list(texts: Iterable[str]) -> list[str]:
    """Return the items between commas and line ends. Double quotes keep a comma inside its item.

    >>> split_list(['"a,b", c', "d"])
    ['a,b', 'c', 'd']
    """
    try:
        rows = list(csv.reader((line for text in texts for line in text.splitlines()), skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"A list cannot be read ({error}); part its names by commas or lines.") from None
    return [item.strip() for row in rows for item in row if item.strip()]


def list_of(metavar: str, about: str) -> dict[str, Any]:
    """Return the keywords of an option that takes a list, and may be given again."""
    return {
        "multiple": True,
        "metavar": f"{metavar},...",
        "callback": lambda ctx, param, texts: split_list(texts),
        "help": about,
    }
