"""Over-representation: does a list of genes hold more of a pathway than the genes measured would give?"""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.fold_change import Indices
from cchains_core.cohort.gene_ids import find_genes
from cchains_core.genes.catalogue import PROTEIN_CODING, gene_facts
from cchains_core.genes.pathways import Pathways, built_in
from cchains_core.method.hypergeometric import fisher
from cchains_core.multiple_testing import false_discovery_rates

if TYPE_CHECKING:
    from scipy import sparse

_MOSTLY = 0.8  # a pathway with this share of protein-coding genes is tested among those alone


class Background:
    """The `measured` genes of a cohort, with the pathways that each is in. Rows of one gene count once.

    Most pathways hold protein-coding genes alone. Beside thousands of non-coding genes, any list of coding
    ones would seem rich in them all, so each such pathway is tested among the coding genes.
    """

    def __init__(self, cohort: Cohort, measured: NDArray[np.bool_], pathways: Pathways | None = None) -> None:
        self.cohort, self.pathways = cohort, pathways or cohort.pathways or built_in()
        facts = gene_facts(cohort.genes, cohort.symbols)
        self.entries = facts.entry.to_numpy()
        keys = self.entries.copy()
        unknown = np.flatnonzero(keys < 0)
        names = np.array([cohort.labels[row] for row in unknown.tolist()], object)
        keys[unknown] = -1 - pd.factorize(names)[0]
        rows = np.flatnonzero(measured)
        self.gene_of = np.full(len(keys), -1)
        _, first, self.gene_of[rows] = np.unique(keys[rows], return_index=True, return_inverse=True)
        self.rows = rows[first]
        self.coding = (facts.type == PROTEIN_CODING).to_numpy()[self.rows]

    @cached_property
    def members(self) -> "sparse.csr_array":
        """Genes by pathways, with a 1 for each membership that is tested."""
        from scipy import sparse

        spellings, owners, places = self.pathways.spelled
        known = np.flatnonzero(self.entries[self.rows] >= 0)
        genes = np.append(known, -1)[
            pd.Index(self.entries[self.rows[known]]).get_indexer(pd.Index(self.pathways.entries))
        ]
        if self.pathways is not built_in():  # the data's own ids and symbols come first
            for place, rows in enumerate(find_genes(self.cohort, spellings).values()):
                if (own := self.gene_of[rows].max(initial=-1)) >= 0:
                    genes[place] = own
        genes, count = genes[places], len(self.pathways.names)
        genes, owners = genes[genes >= 0], owners[genes >= 0]
        coding = np.bincount(owners, self.coding[genes], count) >= _MOSTLY * np.bincount(owners, None, count)
        coding |= self.pathways is built_in()  # Reactome has antibody genes in dozens of unrelated pathways
        tested = self.coding[genes] | ~coding[owners]
        pairs = np.ones(tested.sum(), bool), (genes[tested], owners[tested])
        return sparse.csr_array(pairs, shape=(len(self.rows), count)).astype(np.int64)

    def genes_in(self, rows: Indices) -> Indices:
        """Return the distinct measured genes among some rows of the cohort."""
        return np.setdiff1d(self.gene_of[rows], -1)

    def test(self, lists: Sequence[Indices]) -> pd.DataFrame:
        """Return a row for each list of the cohort's rows and each pathway that it meets, best first.

        ``list`` and the index are their numbers. Each list's q is corrected for all the pathways measured.
        """
        sizes = self.members.sum(axis=0)
        coding, tests = self.coding @ self.members == sizes, int(np.count_nonzero(sizes))
        columns = []
        for number, rows in enumerate(lists or [np.arange(0)]):
            genes = self.genes_in(rows)
            overlap = self.members[genes].sum(axis=0)
            met = np.flatnonzero(overlap)
            listed = np.where(coding[met], self.coding[genes].sum(), len(genes))
            background = np.where(coding[met], self.coding.sum(), len(self.rows))
            p = fisher(background, listed, sizes[met], overlap[met])
            q = false_discovery_rates(p, tests)
            columns.append(
                [np.full(len(met), number), met, overlap[met], listed, sizes[met], background, p, q]
            )
        names = ["list", "number", "overlap", "listed", "size", "background", "p", "q"]
        table = pd.DataFrame(dict(zip(names, map(np.concatenate, zip(*columns, strict=True)), strict=True)))
        table = table.sort_values(["list", "p", "number"]).set_index("number").rename_axis(None)
        table.insert(1, "pathway", np.array(self.pathways.names, object)[table.index])
        table.insert(2, "source", np.array(self.pathways.sources, object)[table.index])
        return table
