"""The ranking by principal components that the thesis compares with (tables 4.5 to 4.8)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from cchains_core.analysis.rankings.pagerank import pageranks, ranks
from cchains_core.cohort.alterations import Alterations
from cchains_core.cohort.fold_change import fold_changes, usable_samples
from cchains_core.method.network import Network
from cchains_core.parallel import Progress, silent, slices, spread

_ROWS = 1024


@dataclass(frozen=True, eq=False)
class Components:
    """The first two principal components of the log2 fold changes.

    Attributes
    ----------
    samples
        Each sample's name, group, ``PC1`` and ``PC2``. The tumours lie on the positive side of the first.
    loadings
        Each gene's loading on the first component, indexed by its row in the cohort.
    shares
        The share of the whole sum of squares that each component carries.
    """

    samples: pd.DataFrame
    loadings: pd.Series
    shares: tuple[float, float]


def principal_components(alterations: Alterations, progress: Progress = silent) -> Components:
    """Analyse the fold changes of the matrix's genes, not centred: the normal reference is the origin."""
    cohort, settings = alterations.cohort, alterations.settings
    genes, columns = (
        np.unique(alterations.gene_rows[alterations.gene_rows >= 0]),
        usable_samples(cohort, settings),
    )
    changes = np.empty((len(genes), len(columns)))

    def fill(span: tuple[int, int]) -> None:
        part = slice(*span)
        fold_changes(cohort, settings, genes[part]).take(columns, axis=1, out=changes[part], mode="clip")

    spread(fill, slices(len(genes), _ROWS), step="fold changes", progress=progress)
    tall = changes if len(genes) >= len(columns) else changes.T
    squares = tall.T @ tall
    values, vectors = eigh(squares, subset_by_index=(max(len(squares) - 2, 0), len(squares) - 1))
    missing = 2 - len(values)  # a single gene has one component
    values, vectors = (
        np.pad(values[::-1].clip(0), (0, missing)),
        np.pad(vectors[:, ::-1], ((0, 0), (0, missing))),
    )
    if tall is changes:
        scores, loadings = vectors * np.sqrt(values), changes @ vectors[:, 0] / np.sqrt(values[0] or 1)
    else:
        scores, loadings = tall @ vectors, vectors[:, 0]
    signs = np.copysign(1, [scores[cohort.in_group("tumour")[columns], 0].sum(), (scores[:, 1] ** 3).sum()])
    samples = pd.DataFrame({"sample": cohort.samples, "group": cohort.groups}).iloc[columns]
    first, second = (values / (np.trace(squares) or 1)).tolist()
    return Components(
        samples.assign(PC1=signs[0] * scores[:, 0], PC2=signs[1] * scores[:, 1]),
        pd.Series(signs[0] * loadings, genes),
        (first, second),
    )


def compare_with_pca(network: Network, components: Components) -> pd.DataFrame:
    """Return the matrix's gene rows, largest loading first, with their PageRanks. The index is the row."""
    alterations, scores, graph = network.alterations, pageranks(network), network.graph
    rows = np.flatnonzero(alterations.gene_rows >= 0)
    genes, vertices = alterations.gene_rows[rows], network.vertex_set.of_row[rows]
    places = pd.Series(ranks(components.loadings.abs().to_numpy()), components.loadings.index)
    columns = {
        "pca_rank": places[genes].to_numpy(int),
        "gene": np.array(alterations.ids, object)[rows],
        "symbol": np.array(alterations.symbols, object)[rows],
        "loading": components.loadings[genes].to_numpy(),
        "altered": network.vertex_set.counts[vertices],
        "in_degree": graph.in_degree[vertices],
        "out_degree": graph.out_degree[vertices],
    }
    for ranking in ("driver", "indicator"):
        score = scores[ranking].to_numpy()
        columns |= {f"{ranking}_rank": ranks(score)[vertices].astype(int), ranking: score[vertices]}
    return pd.DataFrame(columns).sort_values("pca_rank", kind="stable")
