"""Why a gene has no row in the 0/1 matrix, in words."""

import numpy as np

from cchains_core.cohort.alterations import Alterations
from cchains_core.cohort.bounds import Bounds
from cchains_core.cohort.fold_change import usable_samples
from cchains_core.cohort.gene_search import genes_and_direction, mutated_symbols
from cchains_core.cohort.mutations import Mutations
from cchains_core.cohort.subsets import wanted_kinds


def why_left_out(alterations: Alterations, gene: str) -> str | None:
    """Return why a gene has no row, or None if the cohort has no such gene."""
    cohort, settings = alterations.cohort, alterations.settings
    genes, direction = genes_and_direction(cohort, gene)
    mutated = mutated_symbols(cohort, gene)
    if cohort.mutations and (direction == "mut" or cohort.mutations.alone or not genes):
        if mutated and direction in ("", "mut"):
            return _why_no_mutation(alterations, cohort.mutations, mutated[0])
        if genes and direction == "mut":
            return f"{cohort.labels[genes[0]]} is not mutated in any tumour."
    if not genes:
        return None
    if direction == "mut":
        return f"There is no row for {gene}, as no mutations were given."
    if not wanted_kinds(cohort.genes, cohort.symbols, settings)[genes].any():
        return f"{gene} is left out by the filter on protein-coding genes or on the sex chromosomes."
    if not alterations.in_subset[genes].any():
        return f"{gene} is not in the chosen gene subset."
    if not alterations.expressed[genes].any():
        return (
            f"{gene} is barely expressed: it reaches {settings.min_expression:g} neither in a tenth of the "
            "tumours nor in half of the normal samples."
        )
    if direction and settings.direction != "separate":
        return f"These settings have no row for {gene}; give the gene without a direction."
    usable = usable_samples(cohort, settings)
    normals, values = usable[cohort.in_group("normal")[usable]], cohort.values[genes]
    up, down = Bounds.fit(values, normals, settings).apply(values[:, alterations.columns])
    both = np.vstack([up, down]) if settings.direction == "separate" else up | down
    rows = {"up": up, "down": down}.get(direction, both)
    count, least = rows.sum(axis=1).max(), settings.min_altered
    if count == 0:
        return f"{gene} is not altered in any sample."
    if count < least:
        return f"{gene} is altered in {count:,} of the samples, and the filter asks for at least {least:,}."
    count = rows[:, alterations.counts_as_tumour].sum(axis=1).max()
    return (
        f"{gene} is altered in {count:,} of the {alterations.n_tumours:,} tumours, and the filter asks for "
        f"at least {100 * settings.min_share:g}%."
    )


def _why_no_mutation(alterations: Alterations, mutations: Mutations, gene: str) -> str:
    settings, tumours = alterations.settings, alterations.n_tumours
    count = np.count_nonzero(mutations.kinds[mutations.genes.index(gene), alterations.columns])
    if count >= settings.min_altered and count / tumours >= settings.min_mutated:
        return f"{gene} is left out by the gene subset or filters."
    share = f"{100 * settings.min_mutated:g}%"
    least = f"{settings.min_altered:,}" if count / tumours >= settings.min_mutated else share
    seen = f"{gene} is mutated in {count:,} of the {tumours:,} tumours"
    return f"{seen}, and the filter asks for at least {least}."
