"""The Convergence tab: how the final graph settles as patients are added."""

import streamlit as st
from streamlit.column_config import NumberColumn

from cchains_core.figures.charts.sweep import convergence_chart
from cchains_core.method.network import Network
from cchains_core.sensitivity.sweeps.results import Sweep
from cchains_core.sensitivity.sweeps.sweep import sweep
from pages.parts.background import background
from pages.parts.columns import count_column
from pages.parts.sensitivity.controls import seed_input, start_button
from pages.parts.tables import table
from pages.parts.widgets import chart

COLUMNS = {
    "patient_share": NumberColumn("Share of patients", format="percent"),
    "samples": count_column("Samples"),
    "vertices": count_column("Vertices"),
    "arcs": count_column("Final arcs"),
    "found": NumberColumn("Of the whole cohort's arcs, it has", format="percent"),
    "confirmed": NumberColumn("Of its arcs, the whole cohort has", format="percent"),
}


def show_convergence(network: Network) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        seed = seed_input("convergence")
        st.markdown(
            "The method runs on nested, growing sets of patients, and each final graph is compared with "
            "that of the whole cohort. Another seed adds the patients in another order.",
            width="stretch",
        )
    run = background(
        "convergence",
        (network, seed),
        lambda job: sweep(
            network.vertex_set,
            network.settings,
            over="patient_share",
            seed=seed,
            on_update=job.publish,
            progress=job.progress,
        ),
        label="Adding patients",
        button=start_button(network, "Run on ten sets of patients"),
    )
    result: Sweep | None = run.result or run.partial
    if result is None or result.values[-1] < 1:
        return
    chart(
        convergence_chart(result.convergence),
        key="convergence-arcs",
        alt="Arcs in common with the whole cohort",
    )
    st.caption(
        "The lines always end at 100%. If they are still steep there, the graph has not settled. With very "
        "few samples most genes merge, so that one arc stands for many and the first line can start high."
    )
    table(result.convergence, "convergence", columns=COLUMNS)
