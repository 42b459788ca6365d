"""Tidying the rows of a table into genes: complete, and each with an id of its own."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cchains_core.cohort.notes import Note
from cchains_core.cohort.sample_names import spelling_key
from cchains_core.wording import counted

_MONTH = "(feb|mar|apr|sept?|oct|nov|dec)"
_DATE = re.compile(
    rf"\d\d?[-. ]+{_MONTH}(-\d+)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d.*|\d\d?/\d\d?/\d{{2,4}}", re.I
)
# R turns "TP53 (7157)" into "TP53..7157.".
_WITH_NUMBER = re.compile(r"(\S+?)(?: \(|\.\.)(?:\d+|ENS[A-Z]*\d+(?:\.\d+)?)[).]")


def distinct_ids(
    genes: Sequence[str],
    symbols: Sequence[str],
    samples: Sequence[str],
    values: NDArray[Any],
    among: NDArray[np.bool_],
) -> tuple[list[str], list[str], list[Note]]:
    """Return the ids with repeats numbered from the most expressed down, their symbols, and the report.

    The numbers come from the values `among` those samples, so the order of rows and columns has no say. A
    repeat without a symbol takes its id as one, which lets a search find all of them.

    >>> distinct_ids(["A", "B", "A"], ["", "", ""], ["s"], np.array([[1], [5], [9]]), np.array([True]))[:2]
    (['A (2)', 'B', 'A (1)'], ['A', '', 'A'])
    """
    ids, symbols, used = list(genes), list(symbols), Counter(genes)
    if len(used) == len(ids):
        return ids, symbols, []
    repeats = defaultdict(list)
    for row, gene in enumerate(genes):
        if used[gene] > 1:
            repeats[gene].append(row)
    by_name = np.lexsort((samples, [spelling_key(sample) for sample in samples]))
    by_name = by_name[among[by_name]]
    for gene, rows in repeats.items():
        rows.sort(
            key=lambda r: (np.sort(values[r, among])[::-1].tolist(), values[r, by_name].tolist(), symbols[r])
        )
        names = (name for n in range(1, 2 * len(ids)) if (name := f"{gene} ({n})") not in used)
        for row, name in zip(reversed(rows), names, strict=False):
            ids[row], symbols[row] = name, symbols[row] or gene
    text = f"Kept the rows of {counted(len(repeats), 'repeated gene id')} apart, as ID (1), ID (2) and so on."
    return ids, symbols, [Note(text, tuple(sorted(repeats)), True)]


def symbols_in_ids(genes: Sequence[str]) -> list[str]:
    """Return the symbols in ids such as DepMap's, or Firehose's, where ``?`` stands for none.

    >>> symbols_in_ids(["TP53|7157", "?|100130426", "ENSG00000142515.13|KLK3"])
    ['TP53', '', 'KLK3']
    >>> symbols_in_ids(["TP53 (7157)"])
    ['TP53']
    """
    if any(map(_WITH_NUMBER.fullmatch, genes[:20])):
        return [match[1] if (match := _WITH_NUMBER.fullmatch(gene)) else "" for gene in genes]
    if not all("|" in gene for gene in genes):
        return [""] * len(genes)
    parts = (gene.split("|") for gene in genes)
    return [(part[1] if re.match(r"ENS[A-Z]*\d{6}", part[0]) else part[0]).strip("?") for part in parts]


def date_notes(genes: Sequence[str]) -> list[Note]:
    """Report the ids that a spreadsheet has made into dates, as it does with MARCH1 and SEPT2."""
    dates = tuple(sorted(set(filter(_DATE.fullmatch, genes))))
    text = f"A spreadsheet seems to have made {counted(len(dates), 'gene id')} into dates; kept as written."
    return [Note(text, dates, True)] if dates else []
