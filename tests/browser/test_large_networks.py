"""The pages on networks so large that they work in another way."""

import numpy as np
import pandas as pd
import pytest
from browser_driver import serve
from playwright.sync_api import expect

from cchains_core import discover, read_cohort


def write_large(file, genes):
    """Write a simulated matrix in which G1 is altered wherever G0 is."""
    random = np.random.default_rng(0)
    rows = random.random((genes, 96)) < random.uniform(0.2, 0.4, (genes, 1))
    rows[1] |= rows[0]
    table = pd.DataFrame(rows.astype(int), [f"G{gene}" for gene in range(genes)]).add_prefix("S")
    table.to_csv(file, sep="\t", index_label="gene")
    return file


def search(tab, label, text):
    box = tab.main.get_by_role("combobox", name=label)
    box.fill(text)
    box.press("Enter")
    return tab.settle()


def test_above_5000_vertices_genes_are_searched_and_shuffles_wait_for_a_click(visit, tmp_path):
    tab = visit("data").set_threshold(0.7).upload(write_large(tmp_path / "large.tsv", 5_200)).go("Inspector")
    search(search(tab, "Cause", "g0"), "Effect", "G1").reload()
    assert "The pair holds: H is 1.00" in tab.main.inner_text() and "q =" not in tab.main.inner_text()
    tab.main.get_by_role("button", name="Estimate q-values").click()
    assert "q =" in tab.settle().main.inner_text()

    search(tab.go("Chains and panels"), "From", "G0").reload()
    expect(tab.main.get_by_role("combobox", name="From")).to_have_value("G0")
    tab.main.get_by_role("button", name="Clear").click()
    expect(tab.settle().reload().main.get_by_role("combobox", name="From")).to_have_value("")


@pytest.fixture
def large_server(tmp_path):
    with serve(write_large(tmp_path / "large.tsv", 15_500), "--threshold", "0.7") as started:
        yield started


def test_above_15000_vertices_the_counts_wait_for_the_end_of_a_drag(large_server, visit, tmp_path):
    tab, cohort = visit("threshold", at=large_server, piecemeal=True), read_cohort(tmp_path / "large.tsv")
    tab.drag([0.7, 0.75, 0.8], release=False)
    tab.page.wait_for_timeout(500)
    assert tab.main.locator(".funnel").get_attribute("data-threshold") == "0.7"
    tab.page.mouse.up()
    network = discover(cohort, threshold=float(tab.settle().slider.input_value()))
    assert len(network.vertex_set) > 15_000 and network.settings.threshold > 0.75
    assert tab.stage_arcs == network.stages["arcs"].tolist()
    assert len(pd.read_csv(tab.go("Rankings").open_tab("Drivers").download("Download"))) == len(
        network.vertex_set
    )
    assert not tab.go("Cancer subgraph").exceptions
