"""The Data page's four pictures, each with its table."""

from functools import partial

import numpy as np
import streamlit as st

from cchains_core.analysis.data_summary import (
    fold_change_histogram,
    gene_profile,
    matrix_excerpt,
    sample_burden,
)
from cchains_core.figures.charts.data import burden_chart, fold_change_chart, gene_chart, matrix_chart
from cchains_core.formats.exports.tables import table_bytes
from cchains_core.method.vertices import VertexSet
from cchains_core.wording import counted
from pages.parts import ask
from pages.parts.background import background, cached
from pages.parts.clinical import ask_for_strips
from pages.parts.gene_picker import gene_picker
from pages.parts.state import session
from pages.parts.tables import table
from pages.parts.widgets import chart, download


def show_fold_changes(vertices: VertexSet) -> None:
    """Show all fold changes, with the cut-offs."""
    cohort, settings = vertices.alterations.cohort, vertices.alterations.settings
    histogram = background(
        "fold-changes",
        (cohort, settings.offset, settings.excluded),
        lambda job: fold_change_histogram(cohort, settings, progress=job.progress),
        label="Counting fold changes",
    ).result
    if histogram is None:
        return
    chart(fold_change_chart(histogram, settings), key="fold-changes", alt="Fold changes and the cut-offs")
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        st.caption(
            f"All {counted(len(cohort.genes), 'gene')}, against their geometric means in the normals. "
            "A shaded value is an alteration; a good cut-off shades few of the normal samples' values.",
            width="stretch",
        )
        download(
            "Download",
            lambda: table_bytes(histogram.reset_index(), "csv"),
            "fold-changes.csv",
            type="tertiary",
        )


def show_gene_profile(vertices: VertexSet) -> None:
    """Show any one gene across the samples."""
    alterations, usual = vertices.all_alterations, session().pair[0]
    cohort, settings = alterations.cohort, alterations.settings
    if usual not in alterations.ids and usual not in cohort.genes:
        usual = cached("most specific", vertices, partial(_most_specific, vertices))
    gene = gene_picker("Gene to show", vertices, key="data.gene", default=usual)
    if gene not in alterations.ids and gene not in cohort.genes:
        st.info("A module has many genes. The Overview lists them, and you can look at each one here.")
        return
    if gene in alterations.ids:
        place = alterations.ids.index(gene)
        row, way = alterations.gene_rows[place], alterations.directions[place]
    else:
        row, way = cohort.genes.index(gene), ""
    if gene.endswith(":mut") and row < 0:
        st.info("A mutation has no fold change. The Inspector's oncoprint shows the tumours that have it.")
        return
    if row < 0:
        st.info("Cancer is no gene: it is 1 in every tumour and 0 in every normal sample.")
        return
    if way in ("up", "down"):
        settings = settings.replace(direction=way)
    profile = gene_profile(cohort, settings, int(row))
    chart(gene_chart(profile, settings), key="one-gene", alt="One gene's fold change in each sample")
    st.caption("A filled dot is beyond the cut-off, which is dashed: the gene is altered in that sample.")
    table(profile, "gene-by-sample", limit=2000, rule="in the file's order", in_view=5)


def show_heat_map(vertices: VertexSet) -> None:
    """Show the 0/1 matrix as a heat map."""
    excerpt = cached("excerpt", vertices, partial(matrix_excerpt, vertices))
    figure = matrix_chart(vertices, excerpt, ask_for_strips("data"))
    chart(figure, key="matrix", alt="Which vertex is altered in which sample")
    rows, columns = excerpt.shape
    spacing = "" if excerpt.shape == (len(vertices), vertices.n_samples) else ", evenly spaced"
    st.caption(
        f"{rows:,} of {len(vertices):,} vertices and {columns:,} of {vertices.n_samples:,} samples "
        f"shown{spacing}. Within a group, samples go from fewest alterations to most."
    )


def show_samples(vertices: VertexSet) -> None:
    """Show the alterations in each sample, and let the user exclude samples."""
    state, alterations = session(), vertices.alterations
    burden = cached("burden", vertices, partial(sample_burden, alterations))
    chart(burden_chart(burden), key="burden", alt="The number of genes altered in each sample")
    st.caption(
        "Counted on all genes, whatever the subset and filters. A sample with far more alterations than the "
        "rest may be a failed library, and can make arcs by itself."
    )
    excluded, outliers = state.settings.excluded, burden.loc[burden["outlier"], "sample"].tolist()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ask.several(
            "Excluded samples",
            [*excluded, *burden["sample"]],
            placeholder="None; the most altered come first",
            help="An excluded sample takes no part, not even in the reference.",
            **ask.setting("excluded"),
        )
        st.button(
            f"Exclude {counted(len(outliers), 'outlier')}" if outliers else "No outliers",
            "data.exclude",
            disabled=not outliers,
            on_click=state.change,
            kwargs={"excluded": [*excluded, *outliers]},
        )
    labels = {"altered": "genes altered", "alone": "altered in this sample alone"}
    table(burden, "samples", limit=2000, rule="most altered first", in_view=5, columns=labels)


def _most_specific(vertices: VertexSet) -> str:
    """Return a gene worth a first look: the one whose alterations best follow the tumours."""
    alterations = vertices.alterations
    genes = alterations.matrix[: len(alterations.ids) - alterations.has_cancer]
    return alterations.ids[np.count_nonzero(genes == alterations.tumour, axis=1).argmax()]
