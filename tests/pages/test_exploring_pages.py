import re

import numpy as np
import pytest
from driving import labelled, open_page, open_tab, pick_gene, shown_text, state
from random_matrices import network_of, random_case

from cchains_core import Cohort, Settings, discover, discretize, explain
from cchains_core.analysis.arcs.browsing import find_paths
from cchains_core.analysis.rankings.pagerank import ranking_table
from cchains_core.analysis.tracing.subgraph import subgraph
from cchains_core.formats.examples import load_example
from cchains_core.method.fates import FATE_NAMES
from cchains_core.settings import THESIS
from pages.parts.state import page_path

TABS = {
    "inspector": ["Any two genes", "Arcs by stage", "Triangles", "Non-transitive paths"],
    "subgraph": ["All its vertices", "Arcs in the picture"],
    "rankings": ["Genes", "Drivers", "Drivers of cancer", "Indicators", "Reach", "Against PCA"],
}


@pytest.fixture(scope="module")
def example():
    return discover(discretize(load_example(), THESIS))


def cohort_of(rows):
    return Cohort.from_array(list(rows.values()), genes=list(rows), binary=True)


@pytest.fixture(scope="module")
def one_of_each_fate():
    """A small matrix, its settings and a pair of its genes, for each fate that two vertices can meet."""
    found = {}
    for seed in range(400):
        rows, options = random_case(seed, most_genes=14)
        network = network_of(rows, **options)
        names = network.vertex_set.names
        for i, j in [(len(names) - 1, 0), *np.transpose(network.graphs["build"].arcs()).tolist()]:
            found.setdefault(explain(network, i, j).fate, (rows, options, (names[i], names[j])))
        if len(found) == len(FATE_NAMES) - 1:
            return found
    raise AssertionError(f"only {list(found)}")


@pytest.mark.parametrize(
    ("page", "preset"),
    [*((page, "replicable") for page in TABS), ("subgraph", "modules"), ("rankings", "modules")],
)
def test_every_tab_has_a_table_on_the_example(page, preset):
    at = open_page(page, settings=Settings(preset=preset))
    for tab in TABS[page]:
        assert len(open_tab(at, page, tab).dataframe[0].value), tab
        assert not at.error


@pytest.mark.parametrize("page", TABS)
@pytest.mark.parametrize("rows", [{"A": [1, 0, 0, 0], "B": [1, 1, 0, 0], "C": [1, 1, 1, 0]}, {"A": [1, 0]}])
def test_every_tab_shows_something_or_says_why_not_on_a_bare_matrix(page, rows):
    at = open_page(page, cohort_of(rows))
    for tab in TABS[page]:
        open_tab(at, page, tab)
        assert at.dataframe or at.info or at.metric, tab
        assert not at.error


@pytest.mark.parametrize("fate", [fate for fate in FATE_NAMES if fate not in ("left_out", "merged")])
def test_the_inspector_shows_each_fate_with_all_its_evidence(fate, one_of_each_fate):
    rows, options, pair = one_of_each_fate[fate]
    found = explain(network_of(rows, **options), *pair)
    at = open_page("inspector", cohort_of(rows), Settings(**options), pair=pair)
    assert FATE_NAMES[fate] in shown_text(at)
    assert found.reason in shown_text(at)
    for view, tests in {
        "spurious": found.parents,
        "redundant": found.witnesses,
        "robustness": found.retests * 2,
    }.items():
        if tests:
            labelled(at.segmented_control, "Evidence").set_value(view).run()
            assert len(at.dataframe[0].value) == len(tests)


def test_the_inspector_takes_genes_that_are_merged_unaltered_or_filtered_out():
    rows = {"A": [1, 1, 0, 0], "twin": [1, 1, 0, 0], "never": [0, 0, 0, 0], "rare": [1, 0, 0, 0]}
    at = open_page("inspector", cohort_of(rows), Settings(min_altered=2), pair=("A", "twin"))
    assert "Merged into one vertex" in shown_text(at)
    assert at.dataframe[0].value.Gene.tolist() == ["A", "twin"]
    assert "never is not altered in any sample" in shown_text(pick_gene(at, "Effect", "never"))
    assert "the filter asks for at least 2" in shown_text(pick_gene(at, "Effect", "rare"))
    labelled(at.button, "Swap").click().run()
    assert state(at).pair == ("rare", "A")


def test_the_inspector_gives_the_cells_of_all_three_tables(example):
    at = open_page("inspector", settings=THESIS)
    found = explain(example, *state(at).pair)
    assert found.fate == "spurious"
    cards = next(card.value for card in at.html if 'class="evidence"' in card.value)
    tables = found.table, found.parents[0].with_parent, found.parents[0].without_parent
    assert [cell.partition("<")[0] for cell in re.split(r"<td[^>]*>", cards)[1:]] == [
        str(count) for table in tables for count in table.cells
    ]
    assert "q = " in shown_text(at)


def test_browsed_arcs_obey_the_filters(example):
    at = open_tab(open_page("inspector", settings=THESIS), "inspector", "Arcs by stage")
    labelled(at.segmented_control, "Arcs").set_value("kept").run()
    assert f"50 of {len(example.arcs):,} shown" in shown_text(at)
    arcs = pick_gene(at, "Only at this gene", "Cancer").dataframe[0].value
    assert len(arcs) == (example.arcs[["cause", "effect"]] == "Cancer").any(axis=1).sum()
    passing = labelled(at.selectbox, "q at most").set_value(0.05).run().dataframe[0].value
    assert 0 < len(passing) == (arcs.q <= 0.05).sum() < len(arcs)


def test_the_subgraph_follows_its_controls(example):
    at = open_page("subgraph", settings=THESIS)
    assert f"24 of {len(subgraph(example)) - 1} vertices shown" in shown_text(at)
    labelled(at.slider, "Contrast").set_value(40)
    labelled(at.slider, "Radius").set_value(1)
    labelled(at.radio, "Effects that count").set_value("literal").run()
    expected = subgraph(example, contrast=0.4, radius=1, reading="literal").to_frame().vertex.tolist()
    assert at.dataframe[0].value.vertex.tolist() == expected
    orphan = ranking_table(example).query("in_degree == 0").vertex.iloc[0]
    assert "The centre has no causes" in shown_text(pick_gene(at, "Centre", orphan))
    labelled(at.slider, "Contrast").set_value(0)
    labelled(at.radio, "Show the centre's").set_value("effects").run()
    assert len(at.dataframe[0].value) == 1 + example.graph.out_degree[example.vertex_set.find(orphan)]


def test_rankings_hide_rare_vertices_and_find_merged_genes(example):
    at, drivers = (
        open_page("rankings", settings=THESIS, choices={"rankings": "Drivers"}),
        ranking_table(example),
    )
    assert at.dataframe[0].value.vertex.tolist() == drivers.vertex.head(500).tolist()
    assert "altered in **one sample**" in shown_text(at)
    shown = (
        labelled(at.toggle, "Hide vertices altered in fewer than 3").set_value(True).run().dataframe[0].value
    )
    assert shown["rank"].tolist() == drivers["rank"][drivers.altered >= 3].head(500).tolist()
    merged = drivers.query("genes > 1 and altered >= 3").iloc[0]
    found = labelled(at.text_input, "Search").set_value(merged.members.split(";")[-1].upper()).run()
    assert found.dataframe[0].value.vertex.tolist() == [merged.members.split(";")[-1]]


def test_paths_are_searched_at_a_gene_or_in_the_whole_network(example):
    at = open_tab(
        open_page("inspector", settings=THESIS, pair=("Cancer", None)), "inspector", "Non-transitive paths"
    )
    assert (at.dataframe[0].value[["first", "middle", "last"]] == "Cancer").any(axis=1).all()
    assert (at.dataframe[0].value.direct <= 0.5).all()
    pick_gene(at, "At this gene", None)
    assert f"100 of {find_paths(example).attrs['total']:,} shown" in shown_text(at)


def test_a_finished_bootstrap_becomes_line_weight_and_a_column():
    at = open_page("subgraph", settings=Settings(subset="specific", subset_size=60))
    assert labelled(at.toggle, "Stability").disabled
    open_tab(at.switch_page(str(page_path("sensitivity"))).run(), "sensitivity", "Bootstrap")
    for button in at.button:
        if button.label.startswith("Run"):
            button.click().run()
    at.switch_page(str(page_path("subgraph"))).run()
    labelled(at.toggle, "Stability").set_value(True).run()
    assert "stability:" in str(at.get("bidi_component")[-1].proto)
    assert open_tab(at, "subgraph", "Arcs in the picture").dataframe[0].value.stability.between(0, 1).all()
