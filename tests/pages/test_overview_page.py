import numpy as np
import pytest
from driving import choose, labelled, open_page, shown_text, state

from cchains_core import Cohort, Settings, discover, enrich, gene_table, module_table, replicate
from cchains_core.figures.report.document import report_html
from cchains_core.formats.examples import load_example
from cchains_core.wording import counted


@pytest.mark.parametrize("preset", ["replicable", "thesis", "modules"])
def test_the_page_and_the_report_give_the_same_answers_under_every_preset(preset):
    settings = Settings(preset=preset, subset="variable", subset_size=500)
    at, network = open_page("overview", settings=settings), discover(load_example(), settings)
    held = replicate(network, arcs_only=True)["arcs"][0]
    figures = [metric.value for metric in at.metric]
    assert figures[:2] == [
        counted(network.graph.n_arcs, "arc"),
        "Not known" if np.isnan(held) else f"{held:.0%}",
    ]
    assert "Genes that change together form" in shown_text(at)
    assert at.get("plotly_chart")
    assert at.dataframe[-1].value.gene.tolist() == gene_table(network).gene[:15].tolist()
    report = report_html(network)
    assert all(f"<b>{figure}</b>" in report for figure in figures)


def test_a_module_shows_its_genes_and_pathways_and_leads_on():
    modules = discover(load_example(), preset="modules")
    first = module_table(modules).iloc[0]
    at = choose(open_page("overview"), "overview.map.picked", {"id": first.module})
    tables = [frame.value for frame in at.dataframe]
    assert any(len(table) == first["size"] and "symbol" in table for table in tables)
    assert any(
        table.get("pathway", [None])[0] == enrich(modules, first.module).pathway[0]
        for table in tables
        if "overlap" in table
    )
    labelled(at.button, "Cancer subgraph").click().run()
    assert at.title[0].value == "Cancer subgraph" and not at.exception
    alterations = modules.vertex_set.all_alterations
    assert alterations.symbols[alterations.ids.index(state(at).centre)] == first.leading_genes.split(",")[0]


def test_a_small_matrix_with_no_groups_says_what_it_lacks():
    at = open_page("overview", Cohort.from_array([[1, 0, 0], [1, 1, 0]], binary=True))
    text = shown_text(at)
    assert all(
        words in text for words in ("has no groups", "no modules", "too small to show what comes back")
    )
    assert not at.error
