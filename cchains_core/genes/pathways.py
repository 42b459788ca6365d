"""Pathways: named sets of genes, built in or from a GMT file."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from cchains_core.genes.catalogue import TABLES, Entries, entrez_entries, identify


@dataclass(frozen=True, eq=False)
class Pathways:
    """Named sets of genes. Each has a source, and members given by id or symbol."""

    names: tuple[str, ...]
    sources: tuple[str, ...]
    members: tuple[tuple[str, ...], ...]

    @cached_property
    def spelled(self) -> tuple[list[str], NDArray[np.intp], NDArray[np.intp]]:
        """The distinct members; and for each membership, its pathway and its place among those."""
        places: dict[str, int] = {}
        found = [places.setdefault(gene, len(places)) for genes in self.members for gene in genes]
        owners = np.repeat(np.arange(len(self.names)), [len(genes) for genes in self.members])
        return list(places), owners, np.array(found, np.intp)

    @cached_property
    def entries(self) -> Entries:
        """The row in the bundled table of each distinct member. A number is an Entrez id."""
        entries = entrez_entries(self.spelled[0])
        return entries if self is built_in() else np.where(entries < 0, identify(self.spelled[0]), entries)


@cache
def built_in() -> Pathways:
    """Return MSigDB's Hallmark and Reactome sets."""
    lines = (TABLES / "pathways.gmt").read_text(encoding="utf-8").splitlines()
    names, sources, members = zip(*(line.split("\t", 2) for line in lines), strict=True)
    return Pathways(names, sources, tuple(tuple(genes.split("\t")) for genes in members))
