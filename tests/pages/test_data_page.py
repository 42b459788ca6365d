import numpy as np
import pandas as pd
import pytest
from driving import choose, labelled, open_page, open_tab, pick_gene, shown_text, state
from xena import stand_in

from cchains_core import Cohort, compress, discover, discretize
from cchains_core.formats.examples import EXAMPLES
from cchains_core.formats.saved import save_analysis
from cchains_core.settings import THESIS, Settings

GENES = [f"G{row}" for row in range(40)]
SAMPLES = [f"N{column}" for column in range(10)] + [f"T{column}" for column in range(14)]
GROUPS = ["normal"] * 10 + ["tumour"] * 14
LOGS = np.random.default_rng(0).normal(8, 0.7, (40, 24))
LOGS[::2, -1] += 5
LOGS[1::2, -1] -= 5
SYMBOLS = b"id,symbol\nG0,ERG\n"


def small(groups=GROUPS):
    return Cohort.from_array(2**LOGS, genes=GENES, samples=SAMPLES, groups=groups, name="small")


def counts(at):
    assert not at.exception
    return [int(metric.value.replace(",", "")) for metric in at.metric]


def truth(at):
    alterations = discretize(state(at).cohort, state(at).settings)
    altered = len(alterations.ids) - alterations.has_cancer
    return [
        len(alterations.cohort.genes),
        altered,
        len(compress(alterations)),
        discover(alterations).graph.n_arcs,
    ]


def upload(at, data, sheet=None, name="data.csv"):
    at.segmented_control[0].set_value("Your own files").run()
    at.file_uploader("upload-data").upload(name, data)
    if sheet:
        at.file_uploader("upload-samples").upload("sheet.csv", sheet)
    labelled(at.run().button, "Read the files").click().run()
    assert not at.exception
    return at


def set_groups(at):
    for text, group in (("n", "normal"), ("T", "tumour")):
        at.text_input("groups.text").set_value(text)
        at.selectbox("groups.group").set_value(group).run()
        at.button("groups.move").click().run()


def click(at, label):
    labelled(at.button, label).click().run()
    assert not at.exception
    return at


def add(at, keyword, name, content, label="Add to the data in use"):
    choose(at, "source.panel", "Your own files")
    labelled(at.file_uploader, keyword).upload(name, content)
    return click(at.run(), label)


def csv(values):
    return pd.DataFrame(values, pd.Index(GENES, name="gene"), SAMPLES).to_csv().encode()


def sheet(groups=GROUPS):
    return pd.DataFrame({"sample": SAMPLES, "group": groups}).to_csv(index=False).encode()


def test_it_opens_on_a_result_and_every_picture_draws():
    at = open_page("data")
    assert counts(at) == truth(at)
    assert "batches" in shown_text(at)
    for name in ("Fold changes", "One gene", "Samples", "0/1 matrix"):
        assert open_tab(at, "data", name).get("plotly_chart")
    assert f"150 of {counts(at)[2]:,} vertices" in shown_text(at)
    assert "Read **2,000 genes** and **48 samples**" in shown_text(open_tab(at, "data", "Import report"))


def test_every_example_loads():
    at = open_page("data", small(), THESIS)
    at.segmented_control[0].set_value("Examples").run()
    for name, example in EXAMPLES.items():
        at.radio[0].set_value(name).run()
        assert state(at).cohort.name == example.title
        assert counts(at) == truth(at)
        assert at.get("plotly_chart")


def test_every_control_reaches_the_matrix():
    at = open_page("data", small(), THESIS)
    for kind, label, value in (
        ("slider", "Cut-off", 0.75),
        ("number_input", "Offset", 30.0),
        ("selectbox", "Direction", "separate"),
        ("number_input", "Min. samples", 2),
        ("toggle", "Tumours only", True),
        ("selectbox", "Genes", "specific"),
        ("number_input", "How many", 12),
    ):
        labelled(getattr(at.main, kind), label).set_value(value).run()
        assert counts(at) == truth(at)
    wanted = {"cutoff": 0.75, "offset": 30, "direction": "separate", "min_altered": 2, "tumours_only": True}
    assert state(at).settings == Settings(preset="thesis", **wanted, subset="specific", subset_size=12)
    assert labelled(at.sidebar.number_input, "How many").value == 12
    for name in ("One gene", "0/1 matrix", "Samples"):
        assert open_tab(at, "data", name).get("plotly_chart")


def test_a_pasted_list_names_what_it_does_not_know():
    at = open_page("data", small(), THESIS)
    labelled(at.main.selectbox, "Genes").set_value("list").run()
    assert counts(at)[1] == 40
    at.main.text_area[0].set_value("g1, G2;G3\r\n\nnope\tG4").run()
    assert counts(at)[1] == 4
    assert "Not in the data:] 'nope'" in shown_text(at)


def test_any_gene_can_be_seen_even_outside_the_subset():
    at = open_tab(
        open_page("data", small(), Settings(preset="thesis", subset="list", genes=["G1"])), "data", "One gene"
    )
    assert (
        pick_gene(at, "Gene to show", "G7").dataframe[0].value["expression"].tolist()
        == (2 ** LOGS[7]).tolist()
    )


def test_a_gene_is_shown_altered_in_the_chosen_direction_alone():
    at, matrix = open_page("data", small(), choices={"data": "One gene"}), discretize(small()).to_frame()
    for row in ("G0:up", "G0:down"):
        shown = pick_gene(at, "Gene to show", row).dataframe[0].value
        assert shown["altered"].tolist() == matrix.loc[row].astype(bool).tolist()


def test_a_module_is_not_taken_for_a_gene():
    choices = {"data": "One gene", "data.gene": "M1"}
    at = open_page("data", settings=Settings(preset="modules"), choices=choices)
    assert "A module has many genes" in shown_text(at)


def test_the_counts_say_when_samples_are_not_used():
    at = open_page("data", small(), Settings(excluded=["T0"]))
    assert at.metric[0].proto.delta_description == "in 24 samples; 23 are used"


def test_an_outlier_is_excluded_and_restored():
    at = open_tab(open_page("data", small(), THESIS), "data", "Samples")
    labelled(at.button, "Exclude 1 outlier").click().run()
    assert at.multiselect[0].value == ["T13"]
    assert "T13" not in at.dataframe[0].value["sample"].tolist()
    assert counts(at) == truth(at)
    labelled(at.button, "Restore excluded").click().run()
    assert state(at).settings.excluded == ()


def test_groups_can_be_set_from_nothing():
    at = open_page("data", small(groups=None))
    assert "Which samples of small are normal, and which are tumours?" in shown_text(at) and not at.error
    elsewhere = open_page("threshold", small(groups=None))
    assert "Which samples" in shown_text(elsewhere) and not elsewhere.error
    set_groups(at)
    assert state(at).cohort.groups == tuple(GROUPS)
    assert state(at).regrouped
    assert counts(at) == truth(at)


def test_an_upload_replaces_the_data_and_keeps_only_the_methods_settings():
    at = open_page(
        "data", small(), Settings(preset="thesis", threshold=0.4, excluded=["T1"]), pair=("G1", "G2")
    )
    upload(at, csv(2**LOGS), sheet())
    assert np.allclose(state(at).cohort.values, 2**LOGS)
    assert (state(at).settings, state(at).pair) == (
        Settings(preset="replicable", threshold=0.4),
        (None, None),
    )
    assert state(at).options.arguments() == ["data.csv", "--samples", "sheet.csv"]
    assert counts(at) == truth(at)


def test_an_ambiguous_upload_asks_and_records_the_answers():
    at = upload(open_page("data", small(), THESIS), csv(LOGS), sheet(["left"] * 10 + ["right"] * 14))
    assert state(at).cohort.name == "small"
    labelled(at.radio, "left").set_value("normal")
    labelled(at.radio, "right").set_value("tumour").run()
    labelled(at.button, "Go on").click().run()
    assert labelled(at.radio, "Which is right").value == "log2"
    labelled(at.button, "Go on").click().run()
    labelled(at.radio, "Which is right").set_value("0").run()
    labelled(at.button, "Go on").click().run()
    assert state(at).cohort.groups == tuple(GROUPS)
    answers = "--scale log2 --log-offset 0 --normal left --tumour right"
    assert state(at).options.arguments()[3:] == answers.split()


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.csv", b""), ("a.csv", csv(2**LOGS)[:-100]), ("a.csv", bytes(range(256))), ("a.cchains", b"PK")],
)
def test_a_broken_upload_leaves_the_data_as_it_was(name, data):
    at = open_page("data", small(), THESIS)
    before = counts(at)
    upload(at, data, name=name)
    assert name in shown_text(at)
    assert "has not changed" in at.error[0].value
    assert counts(at) == before


def test_a_saved_analysis_brings_its_settings(tmp_path):
    settings = Settings(preset="thesis", cutoff=0.8, threshold=0.35, excluded=["T2"])
    save_analysis(tmp_path / "a.cchains", small(), settings)
    at = upload(open_page("data"), (tmp_path / "a.cchains").read_bytes(), name="a.cchains")
    assert (state(at).cohort.digest, state(at).settings) == (small().digest, settings)
    assert labelled(at.slider, "Cut-off").value == 0.8


def test_both_questions_of_the_scale_can_be_answered_beforehand():
    at = open_page("data", small())
    for key, value in (("upload-unit", "counts"), ("upload-scale", "ln"), ("upload-offset", 1.0)):
        state(at).choices[key] = value
    upload(at, csv(np.log1p(2**LOGS)), sheet())
    assert "Scale: ln(x + 1) of raw counts" in shown_text(at).replace("\\", "").replace("\u2060", "")
    assert state(at).options.arguments()[3:] == ["--scale", "ln", "--log-offset", "1", "--unit", "counts"]


def test_uneven_depths_are_asked_about_in_plain_words():
    at = upload(open_page("data", small()), csv(2**LOGS * np.geomspace(1, 20, 24)), sheet())
    assert "libraries of unequal size" in shown_text(at) and "--" not in shown_text(at).replace("\\", "")
    assert state(click(at, "Go on")).cohort.depths


def test_groups_set_by_hand_survive_a_symbols_file():
    at = upload(open_page("data", small()), csv(2**LOGS))
    assert state(at).cohort.name == "small" and not at.error
    set_groups(click(at, "Choose the groups here"))
    state(at).change(cutoff=0.8)
    add(at, "Gene symbols", "symbols.csv", SYMBOLS, "Read the files")
    add(at, "Gene symbols", "more.csv", SYMBOLS.replace(b"G0,ERG", b"G1,PTEN"))
    now = state(at)
    assert (now.cohort.groups, now.cohort.symbols[:2]) == (tuple(GROUPS), ("ERG", "PTEN"))
    assert now.regrouped and now.settings.cutoff == 0.8


def test_a_sheet_and_mutations_are_added_to_the_data_in_use():
    at = add(open_page("data", small(groups=None)), "Sample sheet", "sheet.csv", sheet())
    assert state(at).cohort.groups == tuple(GROUPS) and not state(at).regrouped
    maf = "Hugo_Symbol\tTumor_Sample_Barcode\tVariant_Classification\n"
    maf += "".join(f"{'SPOP' if n % 2 else 'TP53'}\tT{n}\tMissense_Mutation\n" for n in range(14))
    add(at, "Mutations", "a.maf", maf.encode())
    assert "SPOP:mut" in discretize(state(at).cohort, state(at).settings).ids
    state(at).undo()
    assert state(at).cohort.mutations is None


def test_a_sheet_given_with_a_saved_analysis_is_applied(tmp_path):
    save_analysis(tmp_path / "a.cchains", small(), THESIS)
    at = upload(open_page("data"), (tmp_path / "a.cchains").read_bytes(), sheet(GROUPS[::-1]), "a.cchains")
    assert (list(state(at).cohort.groups), state(at).settings) == (GROUPS[::-1], THESIS)


@pytest.mark.parametrize(
    ("data", "groups", "words"),
    [
        (b",baseMean,log2FoldChange,padj\nG1,200.5,1.5,0.1\n", None, "differential expression"),
        (csv(LOGS * 0), GROUPS, "No gene is altered"),
        (csv(2**LOGS), ["tumour"] * 24, "are normal?"),
    ],
    ids=["test results", "zeros", "no normals"],
)
def test_an_unusable_upload_replaces_nothing(data, groups, words):
    at = upload(open_page("data", small()), data, groups and sheet(groups))
    assert words in shown_text(at) and state(at).cohort.name == "small"


@pytest.mark.parametrize(("button", "shape"), [("Drop 1 sample", (40, 23)), ("Keep", (10, 24))])
def test_a_gappy_sample_is_offered_for_dropping(button, shape):
    values = 2**LOGS
    values[10:, 3] = np.nan
    at = upload(open_page("data", small()), csv(values), sheet())
    assert "cost 30 of the 40 genes" in shown_text(at) and state(at).cohort.name == "small"
    assert state(click(at, button)).cohort.values.shape == shape


def test_the_report_follows_the_groups():
    at = upload(open_page("data"), csv(2**LOGS), sheet([""] * 4 + GROUPS[4:]))
    assert "Left out 4 samples" in shown_text(at)
    set_groups(open_tab(at, "data", "Groups"))
    text = shown_text(open_tab(at, "data", "Import report"))
    assert "the group of 4 samples" in text and "Left out" not in text and "Only" not in text
    state(at).change(excluded=["N0"])
    assert "Only 9 normal" in shown_text(at.run())


def test_a_tcga_cohort_is_fetched_only_on_a_click(monkeypatch, tmp_path):
    with stand_in(monkeypatch, tmp_path) as server:
        at = choose(open_page("data", small()), "source.panel", "TCGA")
        assert not server.requests
        server.fault = "refuse"
        assert "403" in click(at, "Download and open").error[0].value
        server.fault = ""
        assert state(click(at, "Download and open")).cohort.name == "TCGA-PRAD"
    assert state(at).options.arguments() == ["tcga:PRAD"]


def test_a_command_never_brings_back_genes_that_the_page_has_lost():
    values = 2**LOGS
    values[:4, 3] = np.nan
    now = state(upload(open_page("data"), csv(values), sheet()))
    for excluded, data in (([], "data.csv"), (["N3"], ".cchains")):
        at = open_page("export", now.cohort, Settings(excluded=excluded), options=now.options)
        assert data in at.code[0].value
