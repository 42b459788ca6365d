"""Naming each module after its pathway or, if it has no clear one, after its leading genes."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cchains_core.cohort.alterations import Alterations
from cchains_core.genes.catalogue import PROTEIN_CODING, gene_facts
from cchains_core.genes.pathways import Pathways
from cchains_core.method.enrichment import Background

LEADING_GENES = 8
CLEAR_Q, CLEAR_GENES, CLEAR_SHARE, CLEAR_FOLD = 0.01, 3, 0.05, 3

_SHORT = 28  # characters
_NEARLY_AS_GOOD = 0.7  # of the best pathway's log p


def name_modules(
    alterations: Alterations,
    members: Sequence[Sequence[int]],
    altered: NDArray[np.bool_],
    pathways: Pathways | None = None,
) -> pd.DataFrame:
    """Return each module's ``name``, ``direction``, ``leading_genes``, ``pathway``, ``overlap`` and ``q``.

    `members` has each module's rows in `alterations`, and `altered` its own 0/1 row.
    """
    cohort = alterations.cohort
    facts = gene_facts(cohort.genes, cohort.symbols)
    coding = (facts.type == PROTEIN_CODING).to_numpy()
    named = np.array(cohort.symbols, object).astype(bool) | (facts.entry < 0).to_numpy()
    background = Background(cohort, alterations.in_subset & alterations.expressed, pathways)
    genes = [alterations.gene_rows[list(rows)] for rows in members]
    found = background.test(genes)
    least = np.maximum(CLEAR_GENES, [CLEAR_SHARE * len(background.genes_in(own)) for own in genes])
    least = np.maximum(least[found["list"]], CLEAR_FOLD * found.listed * found["size"] / found.background)
    clear = dict(list(found[(found.q < CLEAR_Q) & (found.overlap >= least)].groupby("list")))

    modules = []
    for number, (rows, own) in enumerate(zip(map(list, members), genes, strict=True)):
        misses = (alterations.matrix[rows] != altered[number]).sum(axis=1)
        order = own[np.lexsort((misses, ~coding[own] & (coding[own].mean() > 0.2), ~named[own]))]
        leading = [*dict.fromkeys(cohort.labels[row] for row in order.tolist())]
        direction = Counter(alterations.directions[rows].tolist()).most_common(1)[0][0]
        name = both if len(both := ", ".join(leading[:2])) <= _SHORT else leading[0]
        best: Iterable[object] = ("", 0, np.nan)
        if number in clear:
            name, best = _short_name(clear[number]), clear[number][["pathway", "overlap", "q"]].iloc[0]
        modules.append((name, direction, ", ".join(leading[:LEADING_GENES]), *best))
    table = pd.DataFrame(modules, columns=["name", "direction", "leading_genes", "pathway", "overlap", "q"])
    # Of modules that would share a name, the first keeps it, and the others add their leading gene.
    again = table.duplicated(["name", "direction"]) & (table.pathway != "")
    hubs = [listed.split(", ")[0] for listed in table.leading_genes]
    longer = [
        f"{hub}: {_shorten(name, _SHORT - len(hub))}" for hub, name in zip(hubs, table.name, strict=True)
    ]
    table["name"] = np.where(again, longer, table.name)
    return table


def _short_name(clear: pd.DataFrame) -> str:
    """Return a short name from among the best pathways. Hallmark's broad names come second to others."""
    near = clear[clear.p <= clear.p.iloc[0] ** _NEARLY_AS_GOOD]
    names = zip(map(_readable, near.pathway), near.source, strict=True)
    return _shorten(min(names, key=lambda one: (len(one[0]) > _SHORT, one[1] == "Hallmark"))[0], _SHORT + 5)


def _readable(pathway: str) -> str:
    """Return a pathway's name without its collection's prefix, underscores and needless capitals.

    >>> _readable("Smooth Muscle Contraction"), _readable("GOBP_DNA_REPAIR")
    ('Smooth muscle contraction', 'DNA REPAIR')
    """
    name = re.sub(r"^(HALLMARK|REACTOME|KEGG|GO(BP|CC|MF)?|WP)_", "", pathway).replace("_", " ")
    name = re.sub("(the )?[Ee]xtracellular matrix", "ECM", name.replace("Eukaryotic ", ""))
    return re.sub(r"(?<= )(?!Golgi|Notch)[A-Z][a-z]{3,}\b", lambda word: word[0].lower(), name)


def _shorten(name: str, width: int) -> str:
    lines = textwrap.wrap(name, max(width, 12)) or [""]
    return lines[0] if len(lines) == 1 else lines[0].rstrip(",") + "…"
