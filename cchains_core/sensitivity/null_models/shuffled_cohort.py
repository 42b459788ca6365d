"""A burden-aware shuffle that can be resampled as the cohort itself is.

Resampling moves each gene's reference, and cells near the cut-off then change. A bare 0/1 shuffle would be
spared that, and would look more stable than real data for no better reason. So each cell of the shuffle
stands for one real cell of the same gene, and changes with it.
"""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from cchains_core.bits import unpack
from cchains_core.cohort.bounds import Bounds
from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.fold_change import Indices
from cchains_core.method.vertices import VertexSet
from cchains_core.seeds import generator
from cchains_core.sensitivity.matching import vertex_rows
from cchains_core.sensitivity.null_models.shuffles import by_name, shuffled_rows
from cchains_core.settings import Settings


@dataclass(frozen=True, eq=False)
class ShuffledCohort:
    """A shuffle of the `real` vertices, and where each of its cells comes from.

    Attributes
    ----------
    cohort
        The shuffle as a 0/1 cohort of the real samples, with a gene for each vertex but the cancer vertex.
        A mutation's row is empty there: it is among the cohort's mutations, to be judged as the real one is.
    sources
        Each cell's column in the real cohort.
    """

    cohort: Cohort
    real: VertexSet
    sources: NDArray[np.uint16]

    def settings(self, real: Settings) -> Settings:
        """Return the `real` settings without the choices of genes, which the vertices have been through."""
        return real.replace(
            direction="either",
            subset="all",
            protein_coding=False,
            sex_chromosomes=True,
            modules=False,
            min_altered=max(real.min_altered, 1),
        )

    def against(self, columns: Indices) -> Cohort:
        """Return the shuffle as it is when the normal samples among `columns` are the reference."""
        alterations = self.real.alterations
        cohort, ways = alterations.cohort, alterations.directions[:, None]
        if cohort.binary:
            return self.cohort
        values, normals = cohort.values[alterations.gene_rows], columns[cohort.in_group("normal")[columns]]
        up, down = Bounds.fit(values, normals, alterations.settings).apply(values)
        altered = vertex_rows(self.real, up & (ways != "down") | down & (ways != "up"))
        altered[self.real.is_mutation] = False
        return replace(
            self.cohort, values=np.take_along_axis(altered[self.real.without_cancer], self.sources, axis=1)
        )


def shuffle_cohort(vertices: VertexSet, seed: int = 0) -> ShuffledCohort:
    """Shuffle the vertices, keeping the total of each and of each sample."""
    alterations, order = vertices.alterations, by_name(vertices)
    real, columns = alterations.cohort, alterations.columns[order].astype(np.uint16)
    genes = vertices.without_cancer
    before = vertices.matrix(genes).take(order, axis=1)
    after = unpack(shuffled_rows(vertices, 1, seed)[0][genes], len(columns)).take(order, axis=1)

    # Altered cells go to altered cells and the others to the others, in a random order for each gene.
    mixed = np.tile(np.arange(len(columns), dtype=np.uint16), (len(genes), 1))
    generator(seed, "twin").permuted(mixed, axis=1, out=mixed)
    was_altered = np.take_along_axis(before, mixed, axis=1)
    moved = np.empty_like(mixed)
    moved[after], moved[~after] = mixed[was_altered], mixed[~was_altered]
    values = np.zeros((len(genes), len(real.samples)), bool)
    sources = np.zeros(values.shape, np.uint16)
    values[:, columns], sources[:, columns] = after, columns[moved]

    names = tuple(vertices.names[gene] for gene in genes)
    samples = {name: getattr(real, name) for name in ("samples", "groups", "patients", "dropped")}
    if mutations := real.mutations:
        mutated = vertices.is_mutation[genes]
        symbols = tuple(name.removesuffix(":mut") for name in compress(names, mutated))
        mutations = replace(mutations, genes=symbols, kinds=values[mutated].astype(np.uint8))
        values[mutated] = False
    cohort = Cohort(
        values=values, genes=names, symbols=("",) * len(names), scale="binary", mutations=mutations, **samples
    )
    return ShuffledCohort(cohort, vertices, sources)
