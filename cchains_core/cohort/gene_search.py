"""Finding what a user types: an id or a symbol, with or without a direction, or a label that we show."""

import re
from collections.abc import Iterable

from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.gene_ids import find_genes

_DIRECTED = re.compile(r"(.+?)[: ]+(up|down|mut)\s*", re.IGNORECASE)
_WITH_ID = re.compile(r"(.+?) (?:\((.+)\)|· (.+))\s*")


def genes_and_direction(cohort: Cohort, text: str) -> tuple[list[int], str]:
    """Return the cohort's rows that a text names, and the direction in it, if any.

    >>> cohort = Cohort.from_array([[1], [2]], genes=["p1", "p2"], symbols=["ERG", "ERG"])
    >>> genes_and_direction(cohort, "erg:down"), genes_and_direction(cohort, "ERG up (p2)")
    (([0, 1], 'down'), ([1], 'up'))
    """
    for name, direction in ((text, ""), _name_and_direction(text)):
        if rows := find_genes(cohort, [name])[name]:
            return rows, direction
    if label := _WITH_ID.fullmatch(text):
        (name, direction), (id_, _) = map(_name_and_direction, (label[1], label[2] or label[3]))
        found = find_genes(cohort, [name, id_])
        rows = [row for row in found[id_] if row in found[name]]
    return rows, direction


def find_listed(cohort: Cohort, texts: Iterable[str]) -> dict[str, list[int]]:
    """Return the cohort's rows for each entry of a gene subset. Either direction means the whole gene."""
    found = {text: genes_and_direction(cohort, text) for text in texts}
    return {text: [] if direction == "mut" else rows for text, (rows, direction) in found.items()}


def mutated_symbols(cohort: Cohort, *texts: str) -> list[str]:
    """Return what the cohort's mutations call the genes that some texts name."""
    if not (mutations := cohort.mutations):
        return []
    names = [_name_and_direction(text)[0] for text in texts]
    rows = [row for rows in find_genes(cohort, names).values() for row in rows]
    return [mutations.genes[row] for row in mutations.find([*names, *(cohort.labels[row] for row in rows)])]


def _name_and_direction(text: str) -> tuple[str, str]:
    return (directed[1], directed[2].lower()) if (directed := _DIRECTED.fullmatch(text)) else (text, "")
