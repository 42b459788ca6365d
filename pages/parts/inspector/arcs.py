"""The tab that browses what each stage removed, and what was kept."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from cchains_core.analysis.arcs.browsing import ArcOrder, find_arcs, removed_by
from cchains_core.analysis.arcs.reasons import removal_reasons
from cchains_core.method.build import build
from cchains_core.method.evidence import sureness_tests
from cchains_core.method.graph import Graph
from cchains_core.method.network import Network
from cchains_core.sensitivity.null_models.significance import Significance
from cchains_core.settings import STAGES
from pages.parts import ask
from pages.parts.background import background
from pages.parts.columns import Q_HELP, arc_columns, chance_columns, current_significance, ids_last
from pages.parts.gene_picker import gene_picker, named_after, say_if_merged
from pages.parts.tables import LongTable, table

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
    offered = {"unsure": "Not sure", **_FATES} if network.rule.confidence else _FATES
    left, middle, right = st.columns([6, 2.2, 1.9], vertical_alignment="bottom")
    with left:
        fate = ask.buttons("Arcs", offered, key="arcs.fate", default="spurious")
    with middle:
        order = ask.select("Sort by", orders, key="arcs.order")
    with right:
        rising = ask.toggle("Smallest first", key="arcs.rising")
    columns = st.columns([3, 2.2, 2.2, 1.7])
    with columns[0]:
        gene = gene_picker("Only at this gene", vertices, key="arcs.gene", in_network=True, optional=True)
    with columns[1]:
        least = ask.number("Min. samples with the cause", 0, key="arcs.least", default=0)
    with columns[2]:
        between = ask.slider(
            f"{metric} from and to", threshold, 1.0, 0.01, key=f"arcs.{metric}", default=(threshold, 1.0)
        )
    say_if_merged(vertices, gene)
    named = named_after(network, gene)
    results, below = st.container(), st.container()
    with below:
        shuffled = current_significance(network)
    with columns[3]:
        max_q = ask.select_or_none(
            "q at most",
            [0.2, 0.1, 0.05, 0.01],
            key="arcs.q",
            placeholder="any",
            help=f"For kept arcs. {Q_HELP}",
            disabled=not shuffled or fate != "kept",
        )

    filters = {"gene": gene, "least_altered": least, "between": between, "order": order, "rising": rising}
    limit_q = (shuffled, max_q) if shuffled and max_q and fate == "kept" else None

    def search(limit: int, **more: Any) -> pd.DataFrame:
        graph, tests = _graph(network, fate, limit_q), chance_columns(network, shuffled)
        arcs = ids_last(find_arcs(named, graph, limit=limit, columns=tests, **filters, **more))
        if fate == "unsure":
            ends = vertices.numbers(arcs[["cause", "effect"]]).tolist()
            arcs.insert(2, "why", [_why_unsure(network, i, j) for i, j in ends])
        elif fate != "kept":
            arcs.insert(2, "why", removal_reasons(named, arcs["cause"], arcs["effect"]))
        return arcs

    with results:
        key = (network, fate, bool(shuffled), limit_q and max_q, *filters.values())
        run = background(
            "arcs", key, lambda job: search(_SHOWN, progress=job.progress), label="Searching the arcs"
        )
        if (arcs := run.result) is None:
            return
        if not (total := arcs.attrs["total"]):
            off = fate in network.settings.skip
            st.info(
                "This stage is switched off." if off else "There is no such arc.",
                icon=":material/search_off:",
            )
            return
        table(
            LongTable(search, total, key, _DOWNLOADED, arcs),
            f"{fate}-arcs",
            rule=f"by {orders[order]}, {'smallest' if rising else 'largest'} first",
            opens=("cause", "effect"),
            columns=arc_columns(network) | {"directed": None if fate == "unsure" else "Directed"},
            alt="The arcs that were found",
        )


def _why_unsure(network: Network, cause: int, effect: int) -> str:
    test = next(test for test in sureness_tests(network, cause, effect) if not test.passes)
    if test.table.a > test.table.b:
        return "the cause is the commoner in tumours"
    needed = f"{test.needed:,} needed" if test.needed <= test.table.a else "too few to be sure"
    return f"both in {test.table.ab:,} {test.among}; {needed}"


def _graph(network: Network, fate: str, limit_q: tuple[Significance, float] | None) -> Graph:
    if fate == "unsure":
        return build(network.vertex_set, replace(network.rule, confidence=0.0)).without(
            network.graphs["build"]
        )
    graph = next((removed_by(network, stage) for stage in STAGES[1:] if stage == fate), network.graph)
    return limit_q[0].passing(graph, limit_q[1]) if limit_q else graph
