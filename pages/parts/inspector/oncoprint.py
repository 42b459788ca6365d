"""The tab that draws any chosen vertices across the tumours."""

import streamlit as st

from cchains_core.figures.charts.strips import draw_oncoprint, usual_oncoprint
from cchains_core.method.network import Network
from pages.parts.clinical import ask_for_strips
from pages.parts.gene_picker import gene_list
from pages.parts.widgets import chart


def show_oncoprint(network: Network) -> None:
    usual = [network.vertex_set.names[vertex] for vertex in usual_oncoprint(network)]
    genes = gene_list("Shown", network.vertex_set, key="oncoprint.genes", default=usual)
    picture, strips = st.container(), ask_for_strips("oncoprint")
    with picture:
        if genes:
            figure = draw_oncoprint(network, genes, strips=[] if strips is None else strips.columns)
            chart(figure, key="oncoprint", alt="Which tumours have each alteration")
        else:
            st.info("Add a gene, a mutation or a module to draw it across the tumours.")
