"""The pathways of any list of genes, and the table of named modules."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.gene_search import genes_and_direction
from cchains_core.errors import InputError
from cchains_core.formats.gmt import GeneSets, read_pathways
from cchains_core.genes.catalogue import gene_facts
from cchains_core.method.enrichment import Background
from cchains_core.method.network import Network, require_network
from cchains_core.method.vertices import VertexSet
from cchains_core.wording import quoted


def enrich(
    data: Network | Cohort, genes: str | int | Iterable[str | int], *, pathways: GeneSets | None = None
) -> pd.DataFrame:
    """Find the pathways that a list of genes holds more of than chance would give.

    Each pathway gets Fisher's one-sided test against the genes measured: for a network, those that pass its
    gene filters, and for a cohort, all. A pathway of protein-coding genes is tested among such genes alone.

    Parameters
    ----------
    genes
        Ids or symbols; those that the data lacks are passed over. With a network, also vertex names such
        as ``ERG:up`` or ``M3``, or vertex numbers. A module or a vertex number stands for all its genes.
    pathways
        A GMT file, or a dict of lists of genes. By default the cohort's own, or Hallmark and Reactome.

    Returns
    -------
    pandas.DataFrame
        A row for each ``pathway`` that has a listed gene, best first: its ``source``, the ``overlap`` of the
        genes ``listed`` with its ``size``, among a ``background`` of genes; ``p``; ``q``, corrected for all
        the pathways measured (Benjamini-Hochberg); and the ``genes`` in the overlap.

    Examples
    --------
    >>> cohort = Cohort.from_array(np.ones((6, 2)), genes=list("ABCDEF"))
    >>> enrich(cohort, ["A", "B"], pathways={"early": ["A", "B"], "late": ["E"]})[["pathway", "p", "q"]]
      pathway         p         q
    0   early  0.066667  0.133333
    """
    given: list[str | int] = [genes] if isinstance(genes, str | int) else list(genes)
    if isinstance(data, Cohort):
        cohort, measured = data, np.ones(len(data.genes), bool)
    else:
        alterations = require_network(data).alterations
        cohort, measured = alterations.cohort, alterations.in_subset & alterations.expressed
    rows = np.array(_rows(data, cohort, given), np.intp)
    background = Background(cohort, measured, None if pathways is None else read_pathways(pathways))
    table, listed = background.test([rows]).drop(columns="list"), background.genes_in(rows)
    names = np.array([cohort.labels[row] for row in background.rows[listed]], object)
    met = background.members[listed].tocsc()
    overlaps = np.split(names[met.indices], met.indptr[1:-1])
    return table.assign(genes=[", ".join(sorted(overlaps[n])) for n in table.index]).reset_index(drop=True)


def _rows(data: Network | Cohort, cohort: Cohort, given: list[str | int]) -> list[int]:
    """Return the cohort's rows of some genes, and of the genes in some vertices."""
    rows, names = [], [str(gene) for gene in given]
    if isinstance(data, Network):
        vertices, alterations = data.vertex_set, data.alterations
        called = {name: vertex for name in names if (vertex := vertices.called(name)) is not None}
        modules = {name for name, vertex in called.items() if vertices.is_module[vertex]}
        whole = [gene for gene in given if not isinstance(gene, str) or gene in modules]
        members = [row for gene in whole for row in vertices.members[vertices.find(gene)]]
        rows = [row for row in alterations.gene_rows[members].tolist() if row >= 0]
        names = [gene for gene in given if isinstance(gene, str) and gene not in modules]
        names += [alterations.symbols[row] for row in members if alterations.directions[row] == "mut"]
    rows += [row for name in names for row in genes_and_direction(cohort, name)[0]]
    if not rows and given and len(names) == len(given) and isinstance(given[0], str):
        raise InputError(f"The data has no gene called {quoted(names)}.")
    return rows


def module_table(network: Network, *, pathways: GeneSets | None = None) -> pd.DataFrame:
    """List the modules of a network, each named after its pathway. It is the file ``modules.tsv``.

    A pathway is clear when its q is below 0.01 and it holds at least 3 genes, 5% of the module and 3 times
    what chance would give. A module with none goes by its leading genes: those that agree best with it,
    protein-coding ones first.

    Parameters
    ----------
    pathways
        As for `enrich`, which gives all the pathways of one module.

    Returns
    -------
    pandas.DataFrame
        A row for each ``module``, largest first, with its vertex number as the index: a short ``name``, the
        ``direction`` of most members, ``leading_genes``, ``size``, ``tumour_share``, ``normal_share``, the
        best clear ``pathway`` with its ``overlap`` and ``q``, and its known ``cancer_genes``. It is empty
        unless the network was found with the preset ``modules``.

    Examples
    --------
    >>> from cchains_core import discover
    >>> genes = ["CDK1", "PLK1", "BUB1", "CCNB1", "AURKB"]
    >>> cohort = Cohort.from_array([[0, 1] * 10] * 5, genes=genes, binary=True)
    >>> module_table(discover(cohort, preset="modules"))[["module", "name", "size", "tumour_share"]]
      module         name  size  tumour_share
    0     M1  AURKB, BUB1     5           0.5
    """
    vertices = require_network(network).vertex_set
    if pathways is None:
        return network.remembered("modules", lambda: _describe_modules(vertices, vertices.module_names))
    return _describe_modules(vertices, vertices.name_modules(read_pathways(pathways)))


def _describe_modules(vertices: VertexSet, named: pd.DataFrame) -> pd.DataFrame:
    alterations = vertices.alterations
    cohort, modules = alterations.cohort, named.index.to_numpy()
    altered, tumour = vertices.matrix(modules), alterations.counts_as_tumour
    known = (gene_facts(cohort.genes, cohort.symbols).cancer_gene != "").to_numpy()
    genes = (alterations.gene_rows[vertices.members[module]] for module in modules)
    cancer_genes = [{cohort.labels[row] for row in own[known[own]]} for own in genes]
    table = named.assign(cancer_genes=[", ".join(sorted(names)) for names in cancer_genes])
    table.insert(0, "module", [vertices.names[module] for module in modules])
    table.insert(4, "size", vertices.sizes[modules])
    table.insert(5, "tumour_share", altered[:, tumour].mean(axis=1))
    table.insert(6, "normal_share", np.nan if tumour.all() else altered[:, ~tumour].mean(axis=1))
    return table
