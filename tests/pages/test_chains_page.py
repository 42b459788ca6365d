"""The Chains and panels page, and its pictures."""

import io

import numpy as np
import pandas as pd
import pytest
from driving import labelled, open_page, open_tab, pick_gene, shown_text

from cchains_core import Cohort, discover, discretize
from cchains_core.analysis.chains.finding import find_chains
from cchains_core.analysis.panels.applying import apply_panel
from cchains_core.analysis.panels.validation import find_panels
from cchains_core.analysis.tracing.one_sample import trace_sample
from cchains_core.analysis.tracing.targets import read_targets
from cchains_core.figures.chains import (
    CUT_OFF,
    DOWNSTREAM,
    STATE_COLOURS,
    colour_by_sample,
    draw_chains,
    draw_targets,
    staircase,
)
from cchains_core.figures.charts.panels import coverage_chart
from cchains_core.figures.graphs.exclusions import with_exclusions
from cchains_core.figures.graphs.network import draw_vertices
from cchains_core.formats.examples import load_example
from cchains_core.settings import THESIS


def ladder(genes="ABCD"):
    """Each gene is altered in four more tumours than the last."""
    rows = np.arange(36) < np.array([[12], [16], [20], [24]])
    return Cohort.from_array(rows, genes=genes, groups=["tumour"] * 28 + ["normal"] * 8, binary=True)


def test_the_chains_tab_follows_its_controls():
    at = open_page("chains", ladder())
    assert at.dataframe[0].value["chain"].tolist() == ["A > B > C > D > Cancer"]
    assert "**12 of 36 samples** carry" in shown_text(at)
    labelled(at.number_input, "Min. carriers").set_value(13).run()
    assert at.dataframe[0].value["chain"].tolist() == ["B > C > D > Cancer"]
    pick_gene(at, "To", "C")
    assert "no such chain" in shown_text(at)
    labelled(at.number_input, "Min. genes").set_value(2).run()
    pick_gene(at, "From", "B")
    open_tab(open_tab(at, "chains", "Targets"), "chains", "Causal chains")
    assert at.dataframe[0].value["chain"].tolist() == ["B > C"]


def test_the_panels_tab_leads_with_held_out_figures():
    at = open_tab(open_page("chains", ladder()), "chains", "Diagnostic panels")
    assert [(metric.label, metric.value) for metric in at.metric] == [
        ("Cross-validated sensitivity", f"{24 / 28:.2f}"),
        ("Cross-validated specificity", "1.00"),
        ("Recommended panel", "1 gene"),
    ]
    assert at.metric[1].proto.delta_description == "95% interval 0.63 to 1.00, in 8 normals"
    assert at.dataframe[0].value["gene"].tolist() == ["D"]
    assert "No smaller panel" in shown_text(at)
    labelled(at.toggle, "Shuffle").set_value(True).run()
    assert "labels are shuffled" in shown_text(at)
    assert at.dataframe[0].value["shuffled_labels"].all()


def test_a_downloaded_panel_can_be_applied(monkeypatch, cohort):
    files = {}
    monkeypatch.setattr("pages.parts.tables.download", lambda _, make, name, **__: files.update({name: make}))
    at = open_tab(open_page("chains", cohort, choices={"chains.folds": 3}), "chains", "Diagnostic panels")
    calls = apply_panel(pd.read_csv(io.BytesIO(files["panel.csv"]())), cohort, rescale=True)
    assert (calls["call"] == "tumour").tolist() == find_panels(cohort, folds=3).fits[
        "recommended"
    ].calls.tolist()
    labelled(at.toggle, "Shuffle").set_value(True).run()
    assert "shuffled_labels" in apply_panel(pd.read_csv(io.BytesIO(files["shuffled_panel.csv"]())), cohort)


def exclusive_pair():
    values = np.array([[40] * 30 + [10] * 34, [10] * 32 + [40] * 28 + [10] * 4])
    return Cohort.from_array(values, genes=["A", "B"], groups=["tumour"] * 60 + ["normal"] * 4)


def test_a_clicked_exclusion_is_not_called_never_built():
    network = discover(exclusive_pair())
    (edge,) = with_exclusions(draw_vertices(network, [0, 1]), network).edges
    choices = {
        "subgraph.draw": "A:up B:up",
        "subgraph.exclusions": True,
        "subgraph.picture.picked": {"id": edge.id},
    }
    text = shown_text(open_page("subgraph", exclusive_pair(), choices=choices))
    assert "Tumours with both: 0, where 14.0 are expected" in text
    assert "Never built" not in text


def test_the_inspector_gives_exclusion_as_a_verdict():
    text = shown_text(open_page("inspector", exclusive_pair(), pair=("A:up", "B:up")))
    assert "They exclude each other" in text
    assert "Could it be chance" not in text
    assert "never built" not in text.lower()
    assert "30 have A up, 28 have B up, and 0 have both, where chance would give 14.0" in text


def test_targets_can_be_added_and_removed():
    at = open_tab(open_page("chains", ladder()), "chains", "Targets")
    assert "no prediction of therapy" in shown_text(at)
    assert "Downstream: **1** of 5 vertices. Cut off: **3** of 3" in shown_text(at)
    pick_gene(at, "Add a gene", "B")
    assert labelled(at.multiselect, "Targets").value == ["D", "B"]
    labelled(at.multiselect, "Targets").unselect("D").run()
    assert "Downstream: **3** of 5 vertices. Cut off: **1** of 3" in shown_text(at)
    labelled(at.multiselect, "Targets").unselect("B").run()
    assert "Add a gene to see" in shown_text(at)


def test_the_sample_tab_follows_the_sample():
    at = open_tab(open_page("chains", ladder()), "chains", "One sample")
    labelled(at.selectbox, "Sample").set_value("17").run()
    states = at.dataframe[0].value.set_index("vertex")["state"].to_dict()
    assert states == {"C": "arose alone", "D": "altered parent"}


@pytest.mark.parametrize(
    ("example", "words"),
    [
        (
            "bladder",
            ["search was complete", "Cross-validated specificity", "other ancestors", "altered parent"],
        ),
        ("table-2.3", ["no such chain", "3 patients each", "no cancer vertex", "altered parent"]),
    ],
)
def test_every_tab_opens(example, words):
    at = open_page("chains", load_example(example), THESIS)
    for name, expected in zip(
        ["Causal chains", "Diagnostic panels", "Targets", "One sample"], words, strict=True
    ):
        assert expected in shown_text(open_tab(at, "chains", name))


def test_the_pictures_show_what_was_found():
    network = discover(discretize(ladder()))
    chains = find_chains(network)
    stairs = staircase(network, chains.paths[0])
    steps = [np.flatnonzero(trace.z).tolist() for trace in stairs.data if trace.type == "heatmap"]
    assert steps == [list(range(width)) for width in (12, 16, 20, 24, 28)]
    assert stairs.layout.shapes[0].x1 == 11.5
    assert [edge.target for edge in draw_chains(chains).edges] == ["B", "C", "D", "Cancer"]
    colours = {node.id: node.colour for node in draw_targets(read_targets(network, "B")).nodes}
    assert (colours["A"], colours["C"], "Cancer" in colours) == (CUT_OFF, DOWNSTREAM, True)
    drawing = colour_by_sample(draw_vertices(network, [1, 2, 3]), "17", trace_sample(network, "17"))
    states = ["not altered", "arose alone", "altered parent"]
    assert [node.colour for node in drawing.nodes] == [STATE_COLOURS[state] for state in states]


def test_the_coverage_chart_counts_samples_and_keeps_names_as_text():
    figure = coverage_chart(find_panels(ladder(["A", "B", "C", "<i>D</i>"]), folds=3), "any")
    assert figure.layout.xaxis.title.text == "28 tumours: 24 called tumour"
    assert figure.data[0].z[0].tolist() == [1] * 24 + [0] * 4
    assert figure.layout.yaxis.ticktext[0] == "&lt;i&gt;D&lt;/i&gt;"
