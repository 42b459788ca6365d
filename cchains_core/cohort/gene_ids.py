"""Finding genes by the id or symbol that a user types."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Protocol

_ENSEMBL_VERSION = re.compile(r"^(ENS[A-Z]*\d+)\.\d+", re.IGNORECASE)
_REPEAT = re.compile(r"(.+) \(\d+\)")


class HasGenes(Protocol):
    """Anything with an id and a symbol for each row, as a cohort has."""

    @property
    def genes(self) -> tuple[str, ...]: ...
    @property
    def symbols(self) -> tuple[str, ...]: ...


def search_key(text: str) -> str:
    """Return what two spellings of one gene share: no case, outer blanks or Ensembl version.

    >>> search_key(" ENSG00000142515.13")
    'ensg00000142515'
    """
    return _ENSEMBL_VERSION.sub(r"\1", text.strip()).casefold()


def find_genes(cohort: HasGenes, queries: Iterable[str]) -> dict[str, list[int]]:
    """Return the rows that each query names: the one with exactly that id, or else all spelled like it."""
    exact, loose = _index(cohort.genes, cohort.symbols)
    return {q: [exact[q]] if q in exact else list(loose.get(search_key(q), ())) for q in queries}


@lru_cache(maxsize=4)
def _index(genes: tuple[str, ...], symbols: tuple[str, ...]) -> tuple[dict[str, int], dict[str, list[int]]]:
    loose = defaultdict(list)
    for row, (gene, symbol) in enumerate(zip(genes, symbols, strict=True)):
        repeated = gene.endswith(")") and _REPEAT.fullmatch(gene)
        for key in set(map(search_key, (gene, symbol, repeated[1] if repeated else ""))) - {""}:
            loose[key].append(row)
    return {gene: row for row, gene in enumerate(genes)}, loose
