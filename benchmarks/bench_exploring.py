"""The Inspector, the subgraph and the rankings, once a network exists: the thesis's, which is the largest."""

import time
from collections.abc import Callable, Iterator
from functools import partial

from playwright.sync_api import Locator

from benchmarks.harness import Figure, prad_arguments, prad_cohort, seconds
from cchains_core import discover, explain, gene_table
from cchains_core.analysis.arcs.browsing import find_arcs, find_paths, removed_by
from cchains_core.analysis.rankings.influence import influence_table
from cchains_core.analysis.rankings.pagerank import pageranks
from cchains_core.analysis.rankings.pca import principal_components
from cchains_core.analysis.tracing.subgraph import subgraph
from cchains_core.figures.graphs.drawing import to_svg
from cchains_core.figures.graphs.subgraph import draw_subgraph
from cchains_core.method.network import Network
from tests.browser_driver import TIMEOUT, Tab, chromium, places, serve

TARGET = 1.5


def measure() -> Iterator[Figure]:
    list(_in_python(25))  # compiles the kernels
    yield from _in_python(1)
    with serve(*prad_arguments(1), "--preset", "thesis") as server, chromium() as browser:
        tab = Tab(browser, server.url, "threshold").settle()
        for what, spent in _on_the_pages(tab):
            yield Figure(f"whole cohort: {what}", "page", spent, target=TARGET)


def _in_python(every: int) -> Iterator[Figure]:
    network = discover(prad_cohort(every), preset="thesis")
    cancer, built = network.vertex_set.cancer, network.graphs["build"]
    assert cancer is not None
    parent = int(network.graph.parents(cancer)[-1])
    works: dict[str, Callable[[], object]] = {
        "three PageRanks": lambda: pageranks(Network(network.settings, network.graphs)),
        "the gene list": lambda: gene_table(Network(network.settings, network.graphs)),
        "subgraph and its SVG": lambda: to_svg(draw_subgraph(subgraph(network))),
        "the same, literal reading with overlay": lambda: to_svg(
            draw_subgraph(subgraph(network, reading="literal"), overlay=["spurious", "redundant"])
        ),
        "a kept arc with all its common parents": lambda: explain(network, parent, cancer).parents,
        "sort all spurious arcs": lambda: find_arcs(network, removed_by(network, "spurious")),
        "sort the triangles at Cancer": lambda: find_paths(network, built, closed=True, gene=cancer),
        "ranking by reach": lambda: influence_table(Network(network.settings, network.graphs)),
        "principal components": lambda: principal_components(network.alterations),
    }
    for what, work in works.items():
        yield Figure(f"whole cohort: {what}", "python", seconds(work), target=TARGET)


def _on_the_pages(tab: Tab) -> Iterator[tuple[str, float]]:
    """Time first visits, with nothing cached, from the click until the last thing that the answer draws."""
    main, page = tab.main, tab.page

    def until(act: Callable[[], object], shown: Locator) -> float:
        tab.settle()
        start = time.perf_counter()
        act()
        while not shown.count():  # Playwright's own wait backs off to half a second
            assert time.perf_counter() - start < TIMEOUT, f"{shown} never came"
            time.sleep(0.02)
        return time.perf_counter() - start

    def click(target: Locator) -> Callable[[], object]:
        box = tab.settle() and target.first.bounding_box()
        assert box
        return partial(page.mouse.click, box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def menu(title: str) -> Callable[[], object]:
        return click(page.locator(".st-key-menu").get_by_role("link", name=title))

    def open_tab(name: str) -> Callable[[], object]:
        return click(main.get_by_role("tab", name=name, exact=True))

    text = main.get_by_text
    yield "open the subgraph", until(menu("Cancer subgraph"), main.locator(".graph .legend span"))
    yield "overlay spurious arcs", until(click(text("Spurious", exact=True)), text("common parent to blame"))
    arc = next(at for name, at in places(tab.settle().page).items() if name.endswith("→ Cancer"))
    onward = page.get_by_text("Open in the Inspector")
    yield "click an arc", until(partial(page.mouse.click, *arc), onward)
    yield "follow it to the inspector", until(click(onward), text("Could it be chance?"))
    yield (
        "another pair",
        until(click(main.get_by_role("button", name="Swap")), text("is altered in more samples")),
    )
    yield "browse spurious arcs", until(open_tab("Arcs by stage"), text("50 of 38,"))
    yield "browse redundant arcs", until(click(text("Redundant", exact=True)), text("50 of 23,"))
    yield "triangles at Cancer", until(open_tab("Triangles"), text("100 of 29,"))
    yield "non-transitive paths at Cancer", until(open_tab("Non-transitive paths"), text("100 of 48,"))
    yield "open the rankings", until(menu("Rankings"), main.locator(".barlayer .point"))
    yield "drivers of cancer", until(open_tab("Drivers of cancer"), text("500 of 38,640"))
    yield "ranking by reach", until(open_tab("Reach"), text("500 of 46,923"))
    yield "comparison with PCA", until(open_tab("Against PCA"), text("PCA genes have a median place"))
