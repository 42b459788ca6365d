"""Reading gene sets from a GMT file."""

import csv
from collections.abc import Iterable, Mapping

from cchains_core.errors import InputError
from cchains_core.formats.grids.sources import File, open_one
from cchains_core.genes.pathways import Pathways

GeneSets = File | Mapping[str, Iterable[str]] | Pathways
"""A GMT file, or the genes of each set by its name."""

MAX_MEMBERS = 5_000_000


def read_pathways(given: GeneSets) -> Pathways:
    """Return the gene sets in a GMT file, whose lines have a name, a description and genes, or in a dict."""
    if isinstance(given, Pathways):
        return given
    if isinstance(given, Mapping):
        return _pathways(given.items(), "The dict")
    with open_one(given) as file:
        # Enrichr writes a weight after a comma.
        rows = (row for row in csv.reader(file.lines(), delimiter="\t") if row)
        try:
            return _pathways(((row[0], (cell.split(",")[0] for cell in row[2:])) for row in rows), file.name)
        except csv.Error as error:
            raise InputError(f"{file.name} cannot be read as a GMT file: {error}.") from error


def _pathways(sets: Iterable[tuple[str, Iterable[str]]], source: str) -> Pathways:
    names, members, total = [], [], 0
    for name, listed in sets:
        cells = [listed] if isinstance(listed, str) else listed
        if genes := dict.fromkeys(gene for cell in cells if (gene := str(cell).strip())):
            names.append(str(name).strip())
            members.append(tuple(genes))
        if (total := total + len(genes)) > MAX_MEMBERS:
            raise InputError(f"{source} lists over {MAX_MEMBERS:,} genes in all; give fewer gene sets.")
    if not names:
        raise InputError(
            f"{source} holds no gene sets. A GMT file has a line for each, with its name, a description and "
            "its genes, separated by tabs."
        )
    return Pathways(tuple(names), (source,) * len(names), tuple(members))
