import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from driving import choose, labelled, open_page, open_tab, shown_text, state

from cchains_core import Cohort, Settings, compare_groups, discover, replicate, replicate_in
from cchains_core.figures.charts.stability import rank_interval_chart
from cchains_core.figures.charts.sweep import rank_chart
from cchains_core.figures.graphs.subgraph import draw_difference
from cchains_core.sensitivity.null_models.significance import significance
from cchains_core.sensitivity.resampling.bootstrap import bootstrap
from cchains_core.sensitivity.sweeps.comparison import compare
from cchains_core.sensitivity.sweeps.sweep import sweep
from cchains_core.settings import DEFAULTS, THESIS
from pages.parts.state import Upload, page_path

TABS = "Replication", "Sweep", "Compare", "Chance", "Bootstrap", "Convergence"


def traces(at):
    return [
        trace.get("name")
        for chart in at.get("plotly_chart")
        for trace in json.loads(chart.proto.spec)["data"]
    ]


def open_sweep(cohort, settings=None):
    return open_page("sensitivity", cohort, settings, choices={"sensitivity": "Sweep"})


def upload(name, frame):
    return Upload(name, frame.to_csv().encode(), name)


def table_with(at, column):
    return next(table.value for table in at.dataframe if column in table.value)


def test_the_sweep_tab_varies_each_choice_and_follows_an_arc(cohort, network):
    at = open_sweep(cohort, THESIS)
    assert {"Built", "After redundant", "Chance, burden-aware", "Chance, plain"} <= set(traces(at))
    assert (
        table_with(at, "stage").query("threshold == 0.5")["arcs"].tolist() == network.stages["arcs"].tolist()
    )
    chain = ["G01", "G02", "Cancer"]
    assert sweep(network).verdict(*chain) in shown_text(choose(at, "sweep.genes", chain))
    assert "Add two genes" in shown_text(choose(at, "sweep.genes", chain[:1]))
    for over in ("cutoff", "tumour_share"):
        state(at).choices["sweep.over"] = over
        assert table_with(at.run(), "stage").columns[0] == over
    assert "Into cancer" in traces(at)


@pytest.mark.parametrize(
    ("page", "choices", "expected"),
    [
        ("inspector", {}, "A → B is kept at 19 of 19 values"),
        ("chains", {}, "A → B → C is kept at 19 of 19 values"),
        ("rankings", {"rankings": "Indicators"}, "**2 of the top 2** stay"),
    ],
)
def test_a_finding_leads_to_its_own_sweep(page, choices, expected):
    nested = Cohort.from_array(np.tri(3, 4).repeat(10, axis=1), genes=list("ABC"), binary=True)
    at = open_page(page, nested, pair=("A", "B"), choices={"sweep.over": "cutoff", **choices})
    next(button for button in at.button if "on the threshold?" in button.label).click().run()
    assert at.title[0].value == "Sensitivity" and expected in shown_text(at)
    assert state(at).choices.get("sweep.ranking") == ("indicator" if choices else None)


def test_the_sweep_tab_says_how_many_top_genes_hold(cohort, network):
    at = open_sweep(cohort, THESIS)
    ranks = sweep(network.vertex_set).ranks(network, 10).query("ranking == 'driver'")
    near, steady = (
        sum(all(rank <= 10 for rank in rows["rank"]) for _, rows in part.groupby("vertex"))
        for part in (ranks.query("0.4 <= threshold <= 0.6"), ranks)
    )
    sentence = (
        rf"\*{near} of the top 10\*\* stays? in the top 10 from 0.4 to 0.6, and {steady} from 0.05 to 0.95"
    )
    assert re.search(sentence, shown_text(at))
    no_arcs = shown_text(open_sweep(Cohort.from_array(np.eye(12), binary=True)))
    assert "no top to follow" in no_arcs and "of the top" not in no_arcs
    rare = Cohort.from_array(np.tri(6, 8), binary=True)
    assert "3 of the 5 are altered in 3 samples or fewer" in shown_text(open_sweep(rare))
    common = Cohort.from_array(np.tri(6, 12, 3), binary=True)
    assert "samples or fewer" not in shown_text(open_sweep(common))


def test_the_other_tabs_show_the_results_of_the_core(cohort, network):
    at = open_page("sensitivity", cohort, THESIS, choices={"sensitivity": "Compare"})
    comparison = compare(network, discover(network.vertex_set, threshold=0.7))
    assert f"Lost {len(comparison.lost[0]):,}" in shown_text(at)
    passing = significance(network).passing(network.graph, 0.05)
    text = shown_text(open_tab(at, "sensitivity", "Chance"))
    assert (
        f"{passing.n_arcs + passing.n_undirected:,} of the {len(network.arcs):,} final arcs are stronger"
        in text
    )
    assert "Median of 100 shuffles" in text and "q" in table_with(at, "q_labels")
    assert table_with(open_tab(at, "sensitivity", "Convergence"), "found")["samples"].iloc[-1] == 60
    state(at).choices["bootstrap.count"] = 10
    text = shown_text(open_tab(at, "sensitivity", "Bootstrap"))
    assert f"Median stability, built {bootstrap(network, 10).support['support_built'].median():.0%}" in text
    assert any(name.startswith("Shuffled data: ") for name in traces(at) if name)


def test_the_page_opens_on_how_much_comes_back(cohort, network):
    at = open_page("sensitivity", cohort, THESIS, choices={"replication.splits": 2, "replication.seed": 5})
    assert replicate(network, splits=2, seed=5).sentence in shown_text(at)


def test_an_uploaded_second_cohort_is_asked_about_and_tested(cohort, network):
    sheet = cohort.sample_table().replace({"group": {"normal": "left", "tumour": "right"}})
    files = {
        "second.data": (upload("other.csv", cohort.to_frame()),),
        "second.samples": upload("sheet.csv", sheet),
    }
    at = open_page("sensitivity", cohort, THESIS, choices={"replication.view": "In a second cohort", **files})
    for label, group in (("left", "normal"), ("right", "tumour")):
        labelled(at.radio, label).set_value(group).run()
    labelled(at.button, "Go on").click().run()
    assert replicate_in(network, cohort).sentence in shown_text(at)
    assert table_with(choose(at, "second.table", "Top genes"), "p_there")["status"].iloc[0] == "holds"


def test_groups_of_tumours_are_compared_by_a_clinical_variable(cohort):
    choices = {"sensitivity": "Compare", "compare.view": "Groups of tumours"}
    assert "needs a clinical variable" in shown_text(open_page("sensitivity", cohort, choices=dict(choices)))
    clinical = pd.DataFrame({"age": np.arange(60.0), "stage": ["I", "II", "III"] * 20}, list(cohort.samples))
    staged = replace(cohort, clinical=clinical)
    at = open_page("sensitivity", staged, choices=choices)
    assert compare_groups(discover(staged), "age").sentence in shown_text(at)
    assert "stage I (16) and stage II/III (32)" in shown_text(choose(at, "groups.by", "stage"))


@pytest.mark.parametrize("preset", ["replicable", "modules"])
def test_every_tab_works_under_the_other_presets(cohort, preset):
    at = open_page("sensitivity", cohort, Settings(preset=preset), choices={"bootstrap.count": 3})
    for tab in TABS:
        assert not open_tab(at, "sensitivity", tab).error and at.dataframe
    open_tab(at, "sensitivity", "Compare")
    assert "Gained" in shown_text(choose(at, "compare.preset", "thesis"))


def test_the_inspector_gives_both_q_values_of_an_arc_into_cancer_as_the_chance_tab_does(cohort):
    at = open_page("sensitivity", cohort, THESIS, choices={"sensitivity": "Chance"})
    arc = table_with(at, "q_labels").iloc[0]
    state(at).pair = arc["cause_label"], "Cancer"
    text = shown_text(at.switch_page(str(page_path("inspector"))).run())
    assert f"q = {arc['q']:.2g}" in text and f"q (labels) = {arc['q_labels']:.2g}" in text


def test_a_finished_bootstrap_is_still_there_when_the_threshold_comes_back(cohort, monkeypatch):
    choices = {"sensitivity": "Bootstrap", "bootstrap.count": 4, "bootstrap.seed": 7}
    at = open_page("sensitivity", cohort, THESIS, choices=choices)
    before = shown_text(at)
    state(at).change(threshold=0.6)
    assert shown_text(at.run()) != before
    monkeypatch.setattr("pages.parts.sensitivity.bootstrap.bootstrap", None)  # running it again would fail
    state(at).change(threshold=0.5)
    assert shown_text(at.run()) == before and "4 of 4 replicates" in before


def test_equal_settings_have_nothing_to_compare(cohort):
    at = open_page("sensitivity", cohort, THESIS, choices={"sensitivity": "Compare"})
    labelled(at.main.slider, "Threshold").set_value(0.5).run()
    assert "These are the settings in force" in shown_text(at)


@pytest.mark.parametrize("matrix", [np.tri(6), np.eye(3), [[1, 0]]])
def test_every_tab_works_on_a_small_matrix_without_groups(matrix):
    at = open_page("sensitivity", Cohort.from_array(matrix, binary=True), DEFAULTS.replace(threshold=0.333))
    state(at).choices["bootstrap.count"] = 3
    for tab in TABS:
        open_tab(at, "sensitivity", tab)
        if tab == "Bootstrap" and len(matrix) == 1:
            assert "one vertex" in shown_text(at)
        else:
            assert not at.error and (at.dataframe or at.metric or "too small" in shown_text(at))


def test_the_difference_draws_each_arc_by_its_change(network):
    other = discover(network.vertex_set, threshold=0.8)
    drawing, number = draw_difference(network, other), network.vertex_set.of_id
    kinds = {(True, True): "in both", (True, False): "lost", (False, True): "gained"}
    for edge in drawing.edges:
        there = tuple(
            bool(each.graph.has(number[edge.source], number[edge.target])) for each in (network, other)
        )
        assert edge.data["change"] == kinds[there]
    assert {edge.data["change"] for edge in drawing.edges} == set(kinds.values())


def test_gene_names_stay_text_in_the_charts(network):
    markup = {"label": "<b>x</b>"}
    lines = rank_chart(sweep(network.vertex_set, values=[0.5]).ranks(network).assign(**markup))
    intervals = rank_interval_chart(bootstrap(network, 2).ranks.assign(**markup))
    assert lines.data[0].name == "&lt;b&gt;x&lt;/b&gt;"
    assert intervals.layout.yaxis.ticktext[0].startswith("&lt;b&gt;x")
