from cchains_core.constraint.model import CausalModel
from cchains_core.constraint.sampling import sample_experiments, with_binary_tables
from cchains_core.folders import SAMPLE_DATA
from tests.constraint.lab_tables import knockdown_table


def upload(tab, path):
    tab.main.locator("input[type=file]").set_input_files(path)


def test_an_uploaded_network(visit, tmp_path):
    tab = visit("hidden_causes")
    tab.main.get_by_role("combobox", name="Network").click()
    tab.page.get_by_role("option", name="Upload a file").click()
    text = (SAMPLE_DATA / "networks/cancer.bif").read_text()
    (tmp_path / "cut.bif").write_text(text[:-30])
    upload(tab, tmp_path / "cut.bif")
    tab.main.get_by_text("the file may be cut short").wait_for()
    upload(tab, SAMPLE_DATA / "networks/cancer.bif")
    tab.main.get_by_text("4 found, 0 unknown, 0 wrong").wait_for()


def test_an_uploaded_table_with_experiments(visit, tmp_path):
    model = with_binary_tables(CausalModel.from_edges("TP53<->MYC"))
    sample_experiments(model, 2_000, ["TP53", "MYC"]).to_csv(tmp_path / "rows.csv")
    tab = visit("hidden_causes")
    tab.main.get_by_role("tab", name="Your table").click()
    tab.settle()
    upload(tab, tmp_path / "rows.csv")
    tab.main.get_by_text("1 present, 0 unknown").wait_for()
    assert "only labels the rows" in tab.settle().main.inner_text()


def test_a_table_and_its_answers_outlast_a_page_and_a_reload(visit, tmp_path):
    knockdown_table(0).replace({"intervention": {"MYC": "JQ1"}}).to_csv(tmp_path / "lab.csv", index=False)
    tab = visit("hidden_causes")
    tab.main.get_by_role("tab", name="Your table").click()
    upload(tab.settle(), tmp_path / "lab.csv")
    tab.settle().main.get_by_role("combobox", name="JQ1").click()
    tab.page.get_by_role("option", name="MYC").click()
    tab.main.get_by_text("2 present, 0 unknown").wait_for()
    tab.go("Data").go("Hidden causes").page.reload()
    tab.main.get_by_text("2 present, 0 unknown").wait_for()
    assert "'JQ1' as MYC" in tab.settle().main.inner_text()
