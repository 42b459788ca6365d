"""The tab that browses what each stage removed, and what was kept."""

from typing import Any

import pandas as pd
import streamlit as st

from cchains_core.analysis.arcs.browsing import ArcOrder, find_arcs, removed_by
from cchains_core.analysis.arcs.fates import blamed
from cchains_core.method.graph import Graph
from cchains_core.method.network import Network
from cchains_core.sensitivity.null_models.significance import Significance
from cchains_core.settings import STAGES
from pages.parts.background import background
from pages.parts.columns import Q_HELP, arc_columns, arc_table, current_significance
from pages.parts.inspector.gene_filter import optional_gene
from pages.parts.jobs import Job
from pages.parts.tables import table

_FATES = {"spurious": "Spurious", "redundant": "Redundant", "robustness": "Not robust", "kept": "Kept"}
_SHOWN, _DOWNLOADED = 50, 10_000


def show_arcs(network: Network) -> None:
    """Filter and sort the arcs of one fate."""
    vertices, metric, threshold = network.vertex_set, network.settings.metric, network.settings.threshold
    orders: dict[ArcOrder, str] = {
        "both": "samples with both",
        "metric": metric,
        "cause": "samples with the cause",
        "effect": "samples with the effect",
    }
    keep: dict[str, Any] = {"persist_state": "session"}
    left, middle, right = st.columns([5.2, 2.2, 1.7], vertical_alignment="bottom")
    fate = left.segmented_control(
        "Arcs",
        list(_FATES),
        default="spurious",
        required=True,
        format_func=_FATES.__getitem__,
        key="arcs.fate",
        **keep,
    )
    order = middle.selectbox(
        "Sort by", list(orders), format_func=orders.__getitem__, key="arcs.order", **keep
    )
    rising = right.toggle("Smallest first", key="arcs.rising", **keep)
    columns = st.columns([3, 2.2, 2.2, 1.7])
    with columns[0]:
        gene = optional_gene("Only at this gene", vertices, st.session_state.get("arcs.at"), key="arcs.gene")
    st.session_state["arcs.at"] = gene
    least = columns[1].number_input("Min. samples with the cause", 0, value=0, key="arcs.least", **keep)
    between = columns[2].slider(f"{metric} from and to", threshold, 1.0, (threshold, 1.0), 0.01)
    results, below = st.container(), st.container()
    with below:
        shuffled = current_significance(network)
    max_q = columns[3].selectbox(
        "q at most",
        [0.2, 0.1, 0.05, 0.01],
        None,
        placeholder="any",
        help=f"For kept arcs. {Q_HELP}",
        disabled=not shuffled or fate != "kept",
        key="arcs.q",
        **keep,
    )

    vertex = None if gene is None else vertices.of_id[gene]
    filters = {"vertex": vertex, "least_altered": least, "between": between, "order": order, "rising": rising}
    limit_q = (shuffled, max_q) if shuffled and max_q and fate == "kept" else None

    def search(job: Job) -> tuple[Any, list[str]]:
        found = find_arcs(
            network, _graph(network, fate, limit_q), limit=_SHOWN, progress=job.progress, **filters
        )
        return found, [] if fate == "kept" else blamed(network, *found.rows.T.tolist())

    def everything() -> pd.DataFrame:
        found = find_arcs(network, _graph(network, fate, limit_q), limit=_DOWNLOADED, **filters)
        return arc_table(network, found.rows[:, 0], found.rows[:, 1], shuffled)

    with results:
        key = (network, fate, limit_q and max_q, *filters.values())
        if not (result := background("browse", key, search, label="Searching the arcs").result):
            return
        found, reasons = result
        if not found.total:
            off = fate in network.settings.skip
            st.info(
                "This stage is switched off." if off else "There is no such arc.",
                icon=":material/search_off:",
            )
            return
        arcs = arc_table(network, found.rows[:, 0], found.rows[:, 1], shuffled)
        if reasons:
            arcs.insert(2, "Why", reasons)
        capped = f". The download holds the first {_DOWNLOADED:,}" * (found.total > _DOWNLOADED)
        table(
            arcs,
            f"{fate}-arcs",
            total=found.total,
            rule=f"by {orders[order]}, {'smallest' if rising else 'largest'} first{capped}",
            everything=everything,
            opens=("cause", "effect"),
            column_config=arc_columns(network, arcs) | ({} if fate == "kept" else {"directed": None}),
            alt="The arcs that were found",
        )


def _graph(network: Network, fate: str, limit_q: tuple[Significance, float] | None) -> Graph:
    graph = next((removed_by(network, stage) for stage in STAGES[1:] if stage == fate), network.graph)
    return limit_q[0].passing(graph, limit_q[1]) if limit_q else graph
