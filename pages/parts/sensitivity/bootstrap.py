"""The Bootstrap tab: how often each arc and top gene comes back when the patients are drawn again."""

from typing import Literal

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.column_config import NumberColumn, ProgressColumn

from cchains_core.figures.charts.stability import rank_interval_chart, support_chart
from cchains_core.method.network import Network
from cchains_core.sensitivity.resampling.bootstrap import MAX_REPLICATES, bootstrap
from cchains_core.sensitivity.resampling.stability import Bootstrap
from cchains_core.wording import counted
from pages.parts import ask
from pages.parts.background import background
from pages.parts.columns import arc_columns, ids_last, vertex_columns
from pages.parts.sensitivity.controls import one_ranking, seed_input, start_button
from pages.parts.sensitivity.results import REPLICATES
from pages.parts.tables import LongTable, table
from pages.parts.widgets import chart, stat

KINDS: tuple[Literal["built", "kept"], ...] = "built", "kept"
HEADLINES = {
    "arcs: median support, built": ("Median stability, built", "{:.0%}"),
    "arcs: median support, kept": ("Median stability, kept", "{:.0%}"),
    "parents of cancer: share kept in a replicate": ("Parents of cancer that return", "{:.0%}"),
    "top 15 drivers: number in a replicate's top": ("Top 15 drivers that return", "{:.1f}"),
}


def show_bootstrap(network: Network) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        replicates = ask.number(
            "Replicates", 1, MAX_REPLICATES, 50, key="bootstrap.count", default=REPLICATES, width=150
        )
        seed = seed_input("bootstrap")
        st.markdown(
            "Each replicate draws the patients again and redoes everything. This shows **stability**, not "
            "truth: chance arcs come back too, so read each figure beside its value on shuffled data.",
            width="stretch",
        )
    run = background(
        "bootstrap",
        (network, replicates, seed),
        lambda job: bootstrap(network, replicates, seed=seed, on_update=job.publish, progress=job.progress),
        label="Resampling the patients",
        button=start_button(network, f"Run {replicates:,} replicates"),
    )
    result: Bootstrap | None = run.result or run.partial
    if result is None or not result.data.replicates:
        return
    _show_headlines(result)
    for column, kind in zip(st.columns(2, gap="large"), KINDS, strict=True):
        with column:
            chart(support_chart(result, kind), key=f"support-{kind}", alt=f"Stability of the arcs, {kind}")
    st.caption(
        f"{result.data.replicates:,} of {replicates:,} replicates, and {result.shuffled.replicates} more of "
        f"shuffled data. The data has {counted(len(result.data.cause), 'final arc')}, and shuffled data "
        f"{len(result.shuffled.cause):,}. An arc is *built* by the first stage, and *kept* by the last. "
        "A dense network has many routes that can take an arc's place, so it keeps each arc less often."
    )
    _show_ranks(network, result)
    _show_arcs(network, result)


def _show_headlines(result: Bootstrap) -> None:
    shuffled = result.shuffled.summary if result.shuffled.replicates else {}
    none = "shuffled data has none" if shuffled else ""
    row = st.container(horizontal=True)
    for measure, (label, form) in HEADLINES.items():
        if measure in result.data.summary:
            beside = f"shuffled: {form.format(shuffled[measure])}" if measure in shuffled else none
            stat(row, label, form.format(result.data.summary[measure]), beside)


def _show_ranks(network: Network, result: Bootstrap) -> None:
    st.subheader("Ranks of the top genes", anchor=False)
    if (ranks := one_ranking(network, result.ranks, "bootstrap")).empty:
        return
    chart(rank_interval_chart(ranks), key="rank-intervals", alt="Interval of each top gene's rank")
    st.caption(
        "A gene has no rank in a replicate where it is too rare, or has no arc that the ranking counts."
    )
    with st.expander("The ranks"):
        shares = {name: NumberColumn(format="percent") for name in ("ranked", "in_top")}
        table(ranks, "rank-stability", opens=("vertex",), columns=vertex_columns(network) | shares)


def _show_arcs(network: Network, result: Bootstrap) -> None:
    st.subheader("Stability of each arc", anchor=False)
    data, cancer = result.data, network.vertex_set.cancer
    into_cancer = cancer is not None and ask.toggle(
        "Only arcs into cancer", key="bootstrap.cancer", default=True
    )
    links = data.links_into(cancer) if into_cancer else np.arange(len(data.kept))
    links = links[np.argsort(~data.kept[links], kind="stable")]
    bars = {
        f"support_{kind}": ProgressColumn(
            f"Stability, {kind}", format="percent", min_value=0, max_value=1, color="gray"
        )
        for kind in KINDS
    }

    def first(count: int) -> pd.DataFrame:
        best = links[:count]
        arcs = ids_last(network.describe(data.cause[best], data.effect[best], full=True))
        labels = ["cause_label", "effect_label"]
        return arcs[labels].join([data.support(best)[list(bars)], arcs.drop(columns=labels)])

    table(
        LongTable(first, len(links), (network, data.replicates, ask.chosen("bootstrap.seed"), into_cancer)),
        "support",
        rule="most often kept first",
        opens=("cause", "effect"),
        columns=arc_columns(network) | bars,
    )
