"""The genes that best tell tumours from normal samples, with their evidence and their network ranks."""

from typing import Any

import numpy as np
import pandas as pd

from cchains_core.analysis.rankings.pagerank import RANKINGS, pageranks, ranks
from cchains_core.cohort.alterations import Alterations
from cchains_core.cohort.fold_change import fold_changes
from cchains_core.method.fates import fates
from cchains_core.method.hypergeometric import Floats, fisher
from cchains_core.method.metrics import metric_values
from cchains_core.method.network import Network, require_network, usual_directions
from cchains_core.multiple_testing import false_discovery_rates
from cchains_core.parallel import slices


def gene_table(network: Network) -> pd.DataFrame:
    """List the altered genes, starting with those that best tell tumours from normal samples.

    Genes rank by the share of tumours in which they are altered, less the share of normal samples. This
    order comes back in other patients far better than one by PageRank. It is the file ``genes.tsv``.

    Returns
    -------
    pandas.DataFrame
        A row for each gene and direction, best first, with:

        - ``rank``, ``gene``, ``symbol`` and ``direction``;
        - ``tumour_share``, ``normal_share``, their ``difference``, and the mean ``log2_fold_change``;
        - the evidence into cancer: the metric, Fisher's one-sided ``p``, its false-discovery rate ``fdr``,
          and the fate of the arc ``into_cancer``;
        - its ``gene_type``, and its role if it is a known ``cancer_gene``;
        - its ``vertex``, and that vertex's place in each PageRank ranking.

        The index is the gene's row in the 0/1 matrix. A column is empty where the data cannot give it. With
        no normal samples, genes rank by their share of the tumours.

    Examples
    --------
    >>> from cchains_core import Cohort, discover
    >>> values, groups = [[10, 10, 50, 50], [50, 50, 50, 10]], ["normal"] * 2 + ["tumour"] * 2
    >>> network = discover(Cohort.from_array(values, genes=["A", "B"], groups=groups))
    >>> gene_table(network)[["gene", "direction", "tumour_share", "normal_share"]]
      gene direction  tumour_share  normal_share
    0    A        up           1.0           0.0
    1    B      down           0.5           0.0
    """
    return require_network(network).remembered("genes", lambda: _rank_genes(network))


def gene_names(genes: pd.DataFrame) -> pd.Series:
    """Return the symbol, or else the id, of some rows of `gene_table`."""
    return genes.symbol.mask(genes.symbol == "", genes.gene)


def top_genes(alterations: Alterations, top: int) -> list[str]:
    """Return the ids of the first rows of `gene_table`, without the work of the rest."""
    leads = _leads(alterations, *_counts(alterations))
    close = np.flatnonzero(leads >= np.sort(leads)[-top:][0])
    order = _best_first(leads[close], _mean_fold_change(alterations.take(close)))
    return [alterations.ids[row] for row in close[order[:top]]]


def _counts(alterations: Alterations) -> tuple[Any, Any]:
    """Return the number of tumours, and of normal samples, in which each gene is altered."""
    rows = alterations.matrix[: len(alterations.ids) - alterations.has_cancer]
    in_normals = np.count_nonzero(rows[:, ~alterations.counts_as_tumour], axis=1)
    return np.count_nonzero(rows, axis=1) - in_normals, in_normals


def _leads(alterations: Alterations, in_tumours: Any, in_normals: Any) -> Any:
    """Return whole numbers that order the genes by share of tumours less share of normal samples."""
    normals = len(alterations.tumour) - alterations.n_tumours
    return in_tumours * max(normals, 1) - in_normals * alterations.n_tumours


def _best_first(leads: Any, changes: Floats) -> Any:
    return np.lexsort((-np.nan_to_num(abs(changes)), -leads))


def _rank_genes(network: Network) -> pd.DataFrame:
    vertices, alterations = network.vertex_set, network.vertex_set.all_alterations
    rows = slice(len(alterations.ids) - alterations.has_cancer)
    ids, n, n_tumours = alterations.ids[rows], len(alterations.tumour), alterations.n_tumours
    in_tumours, in_normals = _counts(alterations)
    altered = in_tumours + in_normals
    # The share of normal samples, the metric, p and the arc need the cancer vertex.
    normal_share = value = p = np.full(len(ids), np.nan)
    vertex = np.array([vertices.of_id.get(id_, -1) for id_ in ids], np.int64)
    into_cancer = np.full(len(ids), "", object)
    if vertices.cancer is not None:
        normal_share = in_normals / (n - n_tumours)
        value = metric_values(network.settings.metric, n, altered, n_tumours, in_tumours)
        p = fisher(n, altered, n_tumours, in_tumours)
        into_cancer = fates(network, vertex, vertices.cancer)

    change, scores = _mean_fold_change(alterations)[rows], pageranks(network)
    ways, facts = alterations.directions[rows].tolist(), alterations.facts.iloc[rows]
    columns: dict[str, Any] = {
        "gene": [id_.removesuffix(f":{way}") if way else id_ for id_, way in zip(ids, ways, strict=True)],
        "symbol": alterations.symbols[rows],
        "direction": usual_directions(alterations)[rows],
        "tumour_share": in_tumours / n_tumours,
        "normal_share": normal_share,
        "difference": in_tumours / n_tumours - normal_share,
        "log2_fold_change": change,
        network.settings.metric: value,
        "p": p,
        "fdr": false_discovery_rates(p, _candidates(alterations)),
        "into_cancer": into_cancer,
        "gene_type": facts.type.to_numpy(),
        "cancer_gene": facts.cancer_gene.to_numpy(),
        "vertex": np.array([*vertices.names, ""], object)[vertex],
    }
    for ranking in RANKINGS:
        places = np.append(ranks(scores[ranking].to_numpy()), np.nan)[vertex]
        columns[f"{ranking}_rank"] = pd.array(places, "Int64")
    table = pd.DataFrame(columns).iloc[_best_first(_leads(alterations, in_tumours, in_normals), change)]
    table.insert(0, "rank", np.arange(1, len(ids) + 1))
    return table


def _mean_fold_change(alterations: Alterations) -> Floats:
    """Return each row's mean log2 fold change in the tumours, or NaN if it is not one of expression."""
    cohort, change = alterations.cohort, np.full(len(alterations.ids), np.nan)
    measured = np.flatnonzero((alterations.gene_rows >= 0) & (not cohort.binary))
    genes, place = np.unique(alterations.gene_rows[measured], return_inverse=True)
    weights = np.bincount(alterations.columns[alterations.tumour], minlength=len(cohort.samples))
    blocks = (genes[slice(*span)] for span in slices(len(genes), 1 + 400_000 // len(cohort.samples)))
    totals = [
        np.einsum("gs,s", fold_changes(cohort, alterations.settings, block), weights) for block in blocks
    ]
    change[measured] = np.concatenate([[], *totals])[place] / alterations.n_tumours
    return change


def _candidates(alterations: Alterations) -> int:
    """Return the number of rows before the rare ones were dropped, since that filter looks at the groups."""
    ways = 2 if alterations.settings.direction == "separate" else 1
    return ways * int((alterations.in_subset & alterations.expressed).sum())
