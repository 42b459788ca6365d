"""Whether the top genes keep their ranks along a sweep."""

import streamlit as st

from cchains_core.figures.charts.sweep import rank_chart
from cchains_core.method.network import Network
from cchains_core.sensitivity.sweeps.results import Sweep
from pages.parts.sensitivity.controls import ranking_choice
from pages.parts.tables import table
from pages.parts.widgets import chart

TOP = 10
FEW = 3  # samples


def show_top_genes(network: Network, result: Sweep, now: float) -> None:
    """Say how many of the top genes stay on top, draw their ranks, and warn if few samples hold them up."""
    st.subheader("Do the top genes hold?", anchor=False)
    vertices, ranks = network.vertex_set, result.ranks(network, TOP)
    ranks = ranks[ranks["ranking"] == ranking_choice(network, "sweep")]
    if ranks.empty:
        st.info("This network has no ranked genes.")
        return
    ranks = ranks.assign(altered=vertices.counts[[vertices.of_id[gene] for gene in ranks["vertex"]]])
    steady = ranks["rank"].le(TOP).groupby(ranks["vertex"]).all()
    values = ranks[result.over]
    st.markdown(
        f"**{steady.sum()} of the top {len(steady)}** {'stays' if steady.sum() == 1 else 'stay'} in the "
        f"top {TOP} from {values.min():g} to {values.max():g}."
    )
    if rare := ranks.loc[ranks["altered"] <= FEW, "vertex"].nunique():
        st.warning(
            f"{rare} of the {len(steady)} {'is' if rare == 1 else 'are'} altered in {FEW} samples or fewer. "
            "Such a rank can be steady here and still hang on one patient: see **Bootstrap**.",
            icon=":material/warning:",
        )
    named = ranks.assign(label=ranks["label"] + ranks["altered"].map(" ({:,})".format))
    chart(rank_chart(named, now), key="sweep-ranks", alt="Rank of each top gene at each value")
    st.caption("In brackets are the samples in which the gene is altered now.")
    with st.expander("The ranks"):
        table(ranks, "sweep-top-genes", opens=("vertex",), columns={"ranking": None})
