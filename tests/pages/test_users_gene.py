"""The gene that a user asks for stays that gene, on every page."""

import pytest
from driving import choose, labelled, open_page, shown_text, state

from cchains_core import Cohort, Settings, discover, gene_table, load_example
from cchains_core.settings import THESIS

NOTE = "NONO is altered in exactly the same samples as 'EZR'"


@pytest.fixture(scope="module")
def nono():
    cohort = load_example()
    return cohort.genes[cohort.symbols.index("NONO")]


def shown(at, column):
    return at.dataframe[0].value[column].tolist()


def test_rankings_open_on_the_gene_list():
    genes = gene_table(discover(load_example()))
    at = open_page("rankings")
    assert shown(at, "symbol") == genes["symbol"].head(500).tolist()
    assert shown(choose(at, "rankings.search", "sh3gl3:down"), "rank") == [1]


def test_a_merged_gene_is_found_and_opened_as_itself(nono):
    at = open_page("rankings", settings=THESIS, choices={"rankings": "Drivers", "rankings.search": "NONO"})
    assert NOTE in shown_text(at)
    assert (shown(at, "label"), shown(at, "vertex")) == (["NONO"], [nono])

    at = open_page("inspector", settings=THESIS, pair=(nono, None))
    assert NOTE in shown_text(at) and at.subheader[0].value == "NONO"
    state(at).pair = nono, "Cancer"
    assert "NONO is up in" in shown_text(at.run())
    assert shown_text(at).count("EZR") == 1


def test_a_merged_gene_is_the_centre_a_target_and_a_start_as_itself(nono):
    at = open_page("subgraph", settings=THESIS, centre=nono)
    assert NOTE in shown_text(at) and shown(at, "label")[0] == "NONO"
    at = open_page("chains", settings=THESIS, choices={"chains.from": nono, "chains.targets": [nono]})
    assert NOTE in shown_text(at)
    assert NOTE in shown_text(choose(at, "chains", "Targets"))
    assert "NONO" in str(at.get("bidi_component")[-1].proto)


def test_an_empty_search_says_why():
    values = [[9, 9, 9, 90, 90, 90], [9, 9, 9, 9, 9, 9], [9, 9, 9, 90, 9, 9]]
    genes = ["ENSG00000084207.14", "ENSG00000157554.17", "ENSG00000105707.12"]
    cohort = Cohort.from_array(values, genes=genes, groups=["normal"] * 3 + ["tumour"] * 3)
    at = open_page("rankings", cohort, choices={"rankings.search": "ENSG00000084207.9"})
    assert shown(at, "symbol") == ["GSTP1"]
    assert "ERG is not altered in any sample" in shown_text(choose(at, "rankings.search", "ERG"))
    assert "No gene of the network has 'XYZ'" in shown_text(choose(at, "rankings.search", "XYZ"))
    state(at).choices |= {"rankings.search": "HPN", "rankings.hide": True}
    assert "Every match for HPN is altered in fewer than 2" in shown_text(choose(at, "rankings", "Drivers"))
    assert "has no path to cancer" in shown_text(choose(at, "rankings", "Drivers of cancer"))


def test_a_pasted_list_is_drawn():
    at = open_page("subgraph", choices={"subgraph.draw": "SH3GL3 down, 205127_AT;\nNOSUCH"})
    assert shown(at, "label") == ["Cancer", "SH3GL3 down", "PTGS1 down (205127_at)"]
    assert "The data has no NOSUCH" in shown_text(at)


def test_a_module_can_be_the_centre_and_its_gene_leads_to_it():
    network = discover(load_example(), preset="modules")
    vertices = network.vertex_set
    gene = network.alterations.ids[vertices.members[vertices.find("M1")][0]]
    for centre in ("M1", gene):
        at = open_page("subgraph", settings=Settings(preset="modules"), centre=centre)
        assert shown(at, "vertex")[0] == "M1" and at.selectbox[0].value == centre
    assert "is in the module M1" in shown_text(at)
    for tab in ("Causal chains", "Targets", "One sample"):
        assert not choose(open_page("chains", settings=Settings(preset="modules")), "chains", tab).error


def test_a_label_from_a_table_is_in_the_list_of_genes():
    at = open_page("chains", choices={"chains": "Targets"})
    offered = labelled(at.selectbox, "Add a gene").options
    assert any(line.startswith("PTGS1 down (205127_at)") for line in offered)
