"""Chains, panels, targets and one sample, on the whole prostate cohort and on every 25th gene."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import cchains_core
from benchmarks.harness import Figure, command, prad_arguments, prad_cohort, seconds
from cchains_core.analysis.chains.finding import find_chains
from cchains_core.analysis.panels.validation import find_panels
from cchains_core.analysis.rankings.influence import influence_table
from cchains_core.analysis.tracing.one_sample import trace_sample
from cchains_core.analysis.tracing.subgraph import subgraph
from cchains_core.analysis.tracing.targets import read_targets
from cchains_core.figures.chains import colour_by_sample, draw_targets
from cchains_core.figures.graphs.subgraph import draw_subgraph
from cchains_core.method.network import Network
from tests.browser_driver import Tab, chromium, serve

CHAINS, PANEL, REST = 3, 15, 1.5


def measure() -> Iterator[Figure]:
    for every, size in ((25, "every 25th gene"), (1, "whole cohort")):
        for figure in _in_python(every):
            yield replace(figure, what=f"{figure.what}, {size}")
    yield from _on_a_dense_graph()
    yield Figure("read, network and top 100 chains", "command", command("chains", *prad_arguments(1))[0])
    yield Figure(
        "read and cross-validated panels", "command", command("panel", *prad_arguments(1))[0], "s", PANEL
    )
    yield from _on_the_page()


def _in_python(every: int) -> Iterator[Figure]:
    cohort = prad_cohort(every)
    network = cchains_core.discover(cohort, preset="thesis")  # the largest network
    names = network.vertex_set.names
    genes = [names[len(names) * share // 8] for share in (3, 5, 7)]

    def fresh() -> Network:
        """Return the network without anything that earlier calls have worked out from it."""
        return replace(network, graphs={stage: replace(graph) for stage, graph in network.graphs.items()})

    def one_sample() -> None:
        own, sample = fresh(), cohort.samples[0]
        colour_by_sample(draw_subgraph(subgraph(own)), sample, trace_sample(own, sample))

    tasks = {
        "top 100 chains": (lambda: find_chains(fresh()).table, CHAINS),
        "top 100 transitive chains": (lambda: find_chains(fresh(), kind="transitive").table, CHAINS),
        "top 100 chains of 12 genes": (lambda: find_chains(fresh(), min_genes=12).table, CHAINS),
        "top 100 chains from one gene": (lambda: find_chains(fresh(), start=genes[1]).table, CHAINS),
        "three targets, drawn": (lambda: draw_targets(read_targets(fresh(), genes)), REST),
        "rankings by out-degree, reach and cut-off": (lambda: influence_table(fresh()), REST),
        "one sample on the subgraph": (one_sample, REST),
    }
    for what, (task, target) in tasks.items():
        yield Figure(what, "python", seconds(task), target=target)
    panels = seconds(lambda: find_panels(cohort).validation, 1 if every == 1 else 3)
    yield Figure("cross-validated panels", "python", panels, target=PANEL)


def _on_a_dense_graph() -> Iterator[Figure]:
    alterations = cchains_core.discretize(prad_cohort(5), preset="thesis")
    network = cchains_core.discover(alterations, threshold=0, skip=("spurious", "redundant", "robustness"))
    for genes in (3, 20):
        what = f"top 100 chains of {genes} genes among {network.graph.n_arcs:,} arcs at threshold 0"
        yield Figure(
            what, "python", seconds(partial(find_chains, network, min_genes=genes), 1), target=CHAINS
        )


def _on_the_page() -> Iterator[Figure]:
    with serve(*prad_arguments(1), "--preset", "thesis") as server, chromium() as browser:
        tab = Tab(browser, server.url, "subgraph").settle()
        menu = tab.page.locator(".st-key-menu").get_by_role("link", name="Chains and panels")
        steps = [
            ("chains tab", menu, "carry this whole chain", CHAINS),
            ("panels tab", tab.main.get_by_role("tab", name="Diagnostic panels"), "Each of 10 folds", PANEL),
            (
                "picture on the targets tab",
                tab.main.get_by_role("tab", name="Targets"),
                "other ancestors of cancer",
                REST,
            ),
            ("one sample tab", tab.main.get_by_role("tab", name="One sample"), "vertices shown", REST),
        ]
        for what, control, words, target in steps:
            start = time.perf_counter()
            control.click()
            tab.page.wait_for_function(
                "words => document.body.innerText.includes(words)", arg=words, polling=25
            )
            yield Figure(
                f"{what}, first visit, whole cohort", "page", time.perf_counter() - start, target=target
            )
            tab.settle()
