"""The ranking by principal components that the thesis compares with (tables 4.5 to 4.8)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from cchains_core.analysis.rankings.pagerank import pageranks, ranks
from cchains_core.cohort.alterations import Alterations, discretize
from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.fold_change import fold_changes, usable_samples
from cchains_core.errors import InputError
from cchains_core.method.network import Network, require_network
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


def principal_components(data: Network | Alterations | Cohort, progress: Progress = silent) -> Components:
    """Find the two directions in which the samples differ most from the normal reference.

    This is PCA of the log2 fold changes of the altered genes. It is not centred: the reference is the origin.

    Returns
    -------
    Components
        The samples' places, and the genes' loadings.

    Examples
    --------
    >>> cohort = Cohort.from_array([[0.9, 0.9, 3.9, 7.9]], groups=["normal"] * 2 + ["tumour"] * 2)
    >>> principal_components(cohort).samples["PC1"].round(1).tolist()
    [0.0, 0.0, 2.0, 3.0]
    """
    data = discretize(data) if isinstance(data, Cohort) else data
    alterations = data if isinstance(data, Alterations) else require_network(data).alterations
    cohort, settings = alterations.cohort, alterations.settings
    genes = np.unique(alterations.gene_rows[alterations.gene_rows >= 0])
    columns = usable_samples(cohort, settings)
    changes = np.empty((len(genes), len(columns)))

    def fill(span: tuple[int, int]) -> None:
        part = slice(*span)
        fold_changes(cohort, settings, genes[part]).take(columns, axis=1, out=changes[part], mode="clip")

    spread(fill, slices(len(genes), _ROWS), step="fold changes", progress=progress)
    tall = changes if len(genes) >= len(columns) else changes.T
    squares = tall.T @ tall
    values, vectors = eigh(squares, subset_by_index=(max(len(squares) - 2, 0), len(squares) - 1))
    missing = 2 - len(values)  # a single gene has one component
    values = np.pad(values[::-1].clip(0), (0, missing))
    vectors = np.pad(vectors[:, ::-1], ((0, 0), (0, missing)))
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


def compare_with_pca(network: Network, components: Components | None = None) -> pd.DataFrame:
    """Set the genes that PCA finds important beside their places in the network.

    Returns
    -------
    pandas.DataFrame
        Each gene, largest loading on the first component first, with its degrees and PageRanks. A gene
        that is both up and down has those of its commoner direction.

    Examples
    --------
    >>> from cchains_core import discover
    >>> values, groups = [[9, 9, 40, 9], [9, 9, 80, 80]], ["normal"] * 2 + ["tumour"] * 2
    >>> network = discover(Cohort.from_array(values, genes=["A", "B"], groups=groups))
    >>> compare_with_pca(network)["gene"].tolist()
    ['B:up', 'A:up']
    """
    components = components or principal_components(network)
    scores, alterations, graph = pageranks(network), network.alterations, network.graph
    rows = np.flatnonzero(alterations.gene_rows >= 0)
    if not np.isin(alterations.gene_rows[rows], components.loadings.index).all():
        raise InputError(
            "These components lack some of the network's genes; work them out from this network."
        )
    commonest_first = rows[np.argsort(-alterations.matrix[rows].sum(axis=1), kind="stable")]
    rows = np.sort(commonest_first[np.unique(alterations.gene_rows[commonest_first], return_index=True)[1]])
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
