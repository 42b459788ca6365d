"""The rankings and the rings on the whole prostate cohort."""

import re

from cchains_core.analysis.arcs.browsing import find_arcs, removed_by
from cchains_core.analysis.rankings.pagerank import ranking_table
from cchains_core.analysis.rankings.pca import compare_with_pca, principal_components
from cchains_core.analysis.tracing.subgraph import subgraph
from cchains_core.figures.graphs.subgraph import draw_subgraph


def test_the_rings(published):
    assert subgraph(published, contrast=0.2).ring_sizes == [1, 222, 351]
    found = subgraph(published)
    assert found.ring_sizes == [1, 650, 10_989]
    assert draw_subgraph(found).caption.startswith("24 of 11,639 vertices shown")


def test_the_top_drivers(published):
    drivers, of_cancer = ranking_table(published, "driver"), ranking_table(published, "cancer_driver")
    assert drivers.genes.head(4).tolist() == of_cancer.genes.head(4).tolist() == [904, 387, 266, 405]
    assert drivers.score.head(4).round(6).tolist() == [0.024056, 0.014009, 0.010977, 0.008763]
    assert drivers.altered.head(3).tolist() == [1, 1, 1]
    assert of_cancer.score.head(4).round(5).tolist() == [0.02504, 0.01463, 0.01153, 0.00918]
    assert len(of_cancer) == 38_640
    assert (drivers["rank"] == drivers["rank"].max()).sum() == 1_032  # the childless vertices tie


def test_the_genes_that_the_thesis_takes_from_pca(published, shared):
    thesis = (shared.parent / "theses" / "cchains.txt").read_text("utf-8")
    named = set(re.findall(r"ENSG\d+", thesis[thesis.index("DLX1\t") : thesis.index("Table 4.6:")]))
    genes = compare_with_pca(published, principal_components(published.alterations))
    theirs = genes.gene.str.partition(".")[0].isin(named)
    assert (theirs.sum(), theirs.head(33).sum()) == (33, 25)
    assert genes.indicator_rank[theirs].max() == 1_320


def test_browsing_counts_every_spurious_link(published):
    assert (
        find_arcs(published, removed_by(published, "spurious")).attrs["total"]
        == 69_577_032 + 132_755 - 31_082_458 - 159
    )
