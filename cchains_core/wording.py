"""Phrases that reports and error messages share."""

from collections.abc import Sequence


def counted(n: int, noun: str) -> str:
    """Return a count with its noun.

    >>> counted(1, "gene"), counted(1200, "gene"), counted(2, "vertex")
    ('1 gene', '1,200 genes', '2 vertices')
    """
    plural = noun.replace("vertex", "vertices") if noun.endswith("vertex") else f"{noun}s"
    return f"{n:,} {noun if n == 1 else plural}"


def quoted(items: Sequence[str], most: int = 3) -> str:
    """Return the first few items, quoted and cut short, on one line.

    >>> quoted(["a", "b", "c", "d", "e"])
    "'a', 'b', 'c' and 2 more"
    """
    shown = ", ".join(repr(item if len(item) <= 60 else f"{item[:57]}...") for item in items[:most])
    return f"{shown} and {len(items) - most:,} more" if len(items) > most else shown


def first_and_more(names: Sequence[str]) -> str:
    """Return one name for several files.

    >>> first_and_more(["a.tsv", "b.tsv", "c.tsv"])
    'a.tsv and 2 more'
    """
    return f"{names[0]} and {len(names) - 1:,} more" if names[1:] else "".join(names)
