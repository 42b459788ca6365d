"""Mutations, clinical variables and pathways on the pages, and in a run's files."""

import io

import numpy as np
import pandas as pd
import pytest
from driving import choose, labelled, open_page, shown_text, state

from cchains_core import Cohort, discover, draw_oncoprint, read_cohort
from cchains_core.outputs.files import REPORT, Results, outputs_of

PAGES = [
    "overview",
    "data",
    "threshold",
    "inspector",
    "subgraph",
    "rankings",
    "chains",
    "sensitivity",
    "export",
]
NAMES = [f"s{n:02}" for n in range(70)]
MAF = pd.DataFrame(
    {
        "Hugo_Symbol": ["TP53"] * 20 + ["<b>SPOP"] * 15 + ["TTN"] * 25,
        "Variant_Classification": ["Missense_Mutation", "Nonsense_Mutation"] * 30,
        "Tumor_Sample_Barcode": NAMES[10:],
    }
)


@pytest.fixture(scope="module")
def patients():
    """Simulated: six genes are up in 30 tumours, whose patients have a later stage and earlier events."""
    values, up = np.full((40, 70), 5.0), (np.arange(70) >= 10) & (np.arange(70) < 40)
    values[:6, up], values[6, 30:] = 30, 30
    groups = ["normal"] * 10 + ["tumour"] * 60
    cohort = Cohort.from_array(values, genes=[f"G{n}" for n in range(40)], samples=NAMES, groups=groups)
    clinical = {
        "sample": NAMES,
        "stage": np.where(up, "late", "early"),
        "days": range(70),
        "dead": np.arange(70) % 2,
    }
    return read_cohort(
        cohort, mutations=MAF, clinical=pd.DataFrame(clinical), pathways={"MINE": cohort.genes[:6]}
    )


@pytest.mark.parametrize("page", PAGES)
def test_every_page_takes_mutations(patients, page):
    for cohort in (patients, read_cohort(MAF)):
        assert not open_page(page, cohort).error


def test_an_outcome_chosen_on_the_page_is_tested_and_kept(patients):
    at = open_page("rankings", patients, choices={"rankings": "Clinical"})
    assert at.dataframe[0].value.iloc[0][["label", "variable", "level"]].tolist() == [
        "G0 up",
        "stage",
        "late",
    ]
    labelled(at.selectbox, "Time").set_value("days").run()
    assert state(at).cohort.outcome == ()
    labelled(at.selectbox, "Event").set_value("dead").run()
    assert state(at).cohort.outcome == ("days", "dead")
    assert set(choose(at, "clinical.variable", "days").dataframe[0].value.test) == {"log-rank"}
    assert "Log-rank p = " in at.get("plotly_chart")[0].proto.spec


def test_lists_on_screen_have_their_pathways(patients):
    at = open_page("rankings", patients, choices={"genes.pathways": True})
    assert at.dataframe[-1].value.pathway.tolist() == ["MINE"] and "1 pathway with q below" in shown_text(at)
    at = open_page("subgraph", patients, centre="G0:up", choices={"subgraph": "Pathways"})
    assert at.dataframe[-1].value.overlap.tolist() == [6]


def test_the_oncoprint_shows_what_is_chosen(patients):
    figure = draw_oncoprint(discover(patients), ["TP53", "<b>SPOP:mut", "G0"], strips="stage")
    assert figure.layout.yaxis.ticktext == (
        "TP53 mut (33%)",
        "&lt;b&gt;SPOP mut (25%)",
        "G0 up (50%)",
        "stage",
    )
    kinds = [text.split(": ")[1] for text in figure.data[0].text[0]]
    assert kinds == ["truncating"] * 10 + ["missense"] * 10 + ["not altered"] * 40
    at = open_page("inspector", patients, choices={"inspector": "Oncoprint"})
    labelled(at.selectbox, "Add").set_value("G6:up").run()
    assert labelled(at.multiselect, "Shown").value == ["TTN:mut", "TP53:mut", "<b>SPOP:mut", "G6:up"]


def test_the_files_and_the_report_have_them(patients):
    results = Results(discover(read_cohort(patients, time="days", event="dead"), preset="modules"))
    files = {output.name: output for output in outputs_of(results.network)}
    found = pd.read_csv(io.BytesIO(files["associations"].content(results)), sep="\t")
    assert found.query("vertex == 'M1' and q < 0.05").variable.tolist() == ["stage", "days"]
    page = REPORT.content(results).decode()
    assert all(words in page for words in ("Oncoprint", "Clinical variables", "M1 MINE up", "not sequenced"))
    assert "<b>SPOP" not in page
