"""Whether the top genes keep their ranks along a sweep."""

import numpy as np
import streamlit as st

from cchains_core.figures.charts.sweep import rank_chart
from cchains_core.method.network import Network
from cchains_core.sensitivity.sweeps.results import Sweep
from pages.parts.sensitivity.controls import one_ranking
from pages.parts.tables import table
from pages.parts.widgets import chart

TOP = 10
FEW = 3  # samples


def show_top_genes(network: Network, result: Sweep, now: float) -> None:
    """Say how many of the top genes stay on top, draw their ranks, and warn if few samples hold them up."""
    st.subheader("Do the top genes stay on top?", anchor=False)
    vertices, ranks = network.vertex_set, one_ranking(network, result.ranks(network, TOP), "sweep")
    if ranks.empty:
        return
    ranks = ranks.assign(altered=vertices.counts[[vertices.of_id[gene] for gene in ranks["vertex"]]])
    values = np.unique(ranks[result.over])
    place = abs(values - now).argmin()
    near = values[max(place - 2, 0) : place + 3]
    stay_near, stay = (
        ranks["rank"][ranks[result.over].isin(span)].le(TOP).groupby(ranks["vertex"]).all()
        for span in (near, values)
    )
    whole = f", and {stay.sum()} from {values[0]:g} to {values[-1]:g}" if len(near) < len(values) else ""
    st.markdown(
        f"**{stay_near.sum()} of the top {len(stay)}** {'stays' if stay_near.sum() == 1 else 'stay'} in the "
        f"top {TOP} from {near[0]:g} to {near[-1]:g}{whole}."
    )
    if rare := ranks.loc[ranks["altered"] <= FEW, "vertex"].nunique():
        st.warning(
            f"{rare} of the {len(stay)} {'is' if rare == 1 else 'are'} altered in {FEW} samples or fewer. "
            "Such a rank can be steady here and still hang on one patient: see **Bootstrap**.",
            icon=":material/warning:",
        )
    named = ranks.assign(label=ranks["label"] + ranks["altered"].map(" ({:,})".format))
    chart(rank_chart(named, now), key="sweep-ranks", alt="Rank of each top gene at each value")
    st.caption("In brackets are the samples in which the gene is altered now.")
    with st.expander("The ranks"):
        table(ranks, "sweep-top-genes", opens=("vertex",), columns={"ranking": None})
