"""One choice must not undo another, and a finished run stays the user's."""

from driving import choose, labelled, open_page, open_tab, pick_gene, shown_text, state

from cchains_core import discover
from cchains_core.analysis.arcs.browsing import removed_by
from cchains_core.settings import THESIS
from pages.parts.state import page_path


def set_threshold(at, threshold):
    return labelled(at.sidebar.slider, "Threshold").set_value(threshold).run()


def test_a_look_at_one_arc_leaves_the_browsing_as_it_was(cohort):
    at = open_page("inspector", cohort, THESIS, choices={"inspector": "Arcs by stage"})
    labelled(at.slider, "H from and to").set_value((0.6, 0.9)).run()
    gene = labelled(open_tab(at, "inspector", "Triangles").selectbox, "At this gene").value
    labelled(at.button, "Inspect second leg").click().run()
    assert state(at).pair[0] != gene and labelled(at.selectbox, "Cause").value == state(at).pair[0]
    assert labelled(open_tab(at, "inspector", "Triangles").selectbox, "At this gene").value == gene
    assert labelled(open_tab(at, "inspector", "Arcs by stage").slider, "H from and to").value == (0.6, 0.9)


def test_compare_keeps_its_threshold_when_the_sidebar_moves(cohort):
    at = open_page("sensitivity", cohort, choices={"sensitivity": "Compare"})
    labelled(at.main.slider, "Threshold").set_value(0.33).run()
    assert labelled(set_threshold(at, 0.6).main.slider, "Threshold").value == 0.33


def test_the_start_of_a_chain_can_be_emptied(cohort):
    at = pick_gene(open_page("chains", cohort, THESIS), "From", "G01")
    assert labelled(at.selectbox, "From").value == "G01"
    assert labelled(pick_gene(at, "From", None).selectbox, "From").value is None


def test_a_finished_bootstrap_is_back_when_the_threshold_is(cohort):
    choices = {"sensitivity": "Bootstrap", "bootstrap.count": 4, "bootstrap.seed": 7}
    at = open_page("sensitivity", cohort, choices=choices).switch_page(str(page_path("subgraph"))).run()
    offered = [not labelled(set_threshold(at, one).toggle, "Stability").disabled for one in (0.5, 0.6, 0.5)]
    assert offered == [True, False, True]


def test_a_removed_edge_is_listed_as_undirected_with_its_reason(cohort):
    network = discover(cohort, THESIS)
    at = open_page("inspector", cohort, THESIS, choices={"inspector": "Arcs by stage"})
    arcs = choose(at, "spurious-arcs.sort", ("directed", True)).dataframe[0].value
    assert removed_by(network, "spurious").n_undirected and "by Directed" in shown_text(at)
    assert (arcs["directed"] == (arcs["cause_altered"] < arcs["effect_altered"])).all()
    assert not arcs["directed"][0:1].any() and arcs["why"].str.startswith("common parent").all()
