import re

import numpy as np
import pandas as pd
import pytest
from driving import labelled, open_page, open_tab, shown_text, state

from cchains_core import Cohort, discover, discretize
from cchains_core.analysis.arcs.structure import shape
from cchains_core.figures.charts.degrees import degree_frequency_chart
from cchains_core.figures.charts.sweep import arc_curve_chart
from cchains_core.method.build import count_unsure
from cchains_core.sensitivity.null_models.chance import burden_chance, plain_chance
from cchains_core.settings import Settings
from pages.parts.state import example, page_path

SMALL = Settings(preset="thesis", subset="variable", subset_size=200)


def figures(at):
    assert not at.exception
    return [float(text.replace(",", "")) for text in re.findall(r'class="figure">([^<]+)', shown_text(at))]


def truth(at):
    return discover(discretize(state(at).cohort, state(at).settings))


def test_the_example_shows_its_counts_chance_and_shape():
    at = open_page("threshold")
    network = truth(at)
    expected = (count(network.vertex_set, network.rule) for count in (burden_chance, plain_chance))
    chance = [round(arcs) if arcs >= 10 else float(f"{arcs:.2g}") for arcs in expected]
    built = network.graphs["build"]
    pairs = built.n_arcs + built.n_undirected + count_unsure(built)
    assert figures(at) == [pairs, *network.stages["arcs"], *chance]
    assert f"{network.stages['undirected'][0]:,} undirected edges" in shown_text(at)
    assert labelled(at.metric, "Orphans").value == f"{shape(network.graph).orphans:,}"
    assert len(at.get("plotly_chart")) == 2


def test_every_control_changes_the_counts_and_holds_across_pages():
    at = open_page("threshold", settings=SMALL)
    seen = [figures(at)]
    for kind, label, value in (
        ("slider", "Threshold", 0.7),
        ("number_input", "Exact threshold", 0.333),
        ("selectbox", "Metric", "r"),
        ("toggle", "Spurious", False),
    ):
        labelled(getattr(at, kind), label).set_value(value).run()
        assert figures(at)[:4] == truth(at).stages["arcs"].tolist()
        assert figures(at) not in seen
        seen.append(figures(at))
    assert "switched off" in shown_text(at)
    assert state(at).settings == SMALL.replace(threshold=0.333, metric="r", skip=["spurious"])
    at.switch_page(str(page_path("data"))).run()
    assert labelled(at.slider, "Threshold on r").value == 0.333
    assert "no spurious stage" in shown_text(at)


def test_the_tables_hold_the_same_counts():
    at = open_page("threshold", settings=SMALL)
    arcs = truth(at).stages["arcs"].tolist()
    assert open_tab(at, "threshold", "Table").dataframe[0].value["arcs"].tolist() == arcs
    curve = open_tab(at, "threshold", "Every threshold").dataframe[0].value
    assert curve.set_index("threshold")["arcs"][0.5] == arcs[0]


@pytest.mark.parametrize("rows", [[[1]], [[1, 0], [0, 1]]])
def test_a_network_with_no_arcs(rows):
    at = open_page("threshold", Cohort.from_array(rows, binary=True))
    assert figures(at)[:4] == [0, 0, 0, 0]
    assert labelled(at.metric, "Components").value == str(len(rows))
    assert open_tab(at, "threshold", "Every threshold").get("plotly_chart")


def test_data_that_cannot_be_used_leads_back_to_the_data_page():
    at = open_page("threshold", Cohort.from_array(example()[0].values[:5]))
    assert "Which samples" in shown_text(at)
    assert at.main.page_link[0].value == "Choose the groups on the Data page"
    at = open_page("threshold", settings=Settings(cutoff=50))
    assert "No gene is altered" in shown_text(at)
    assert at.main.page_link[0].value == "Change this on the Data page"


def test_the_charts_stay_legible_when_counts_differ_a_thousandfold():
    curve = pd.DataFrame({"threshold": [0, 1], "arcs": [10**7, 50], "plain": [9, 0], "burden_aware": [90, 2]})
    assert arc_curve_chart(curve).layout.yaxis.dtick == 1
    assert arc_curve_chart(curve.assign(arcs=[500, 50])).layout.yaxis.dtick == "D2"
    graph = discover(example()[0]).graph
    genes = np.delete(np.maximum(graph.in_degree, graph.out_degree), graph.vertices.cancer)
    assert max(max(trace.y) for trace in degree_frequency_chart(graph).data) <= genes.max()
