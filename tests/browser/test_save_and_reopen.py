from pathlib import Path

VERSION_1 = Path(__file__).parents[1] / "formats" / "version-1.cchains"


def fetch(tab, label, folder):
    with tab.page.expect_download() as started:
        tab.main.get_by_test_id("stDownloadButton").get_by_text(label, exact=True).first.click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def reopen(tab, path):
    tab.main.locator("input[type=file]").set_input_files(path)
    tab.main.get_by_text("Reopened").wait_for()
    return tab.settle()


def test_an_analysis_saved_in_one_browser_gives_the_same_arcs_in_another(visit, tmp_path):
    first = reopen(visit("export"), VERSION_1)
    arcs = fetch(first, "Arcs", tmp_path).read_text()
    assert "\n'=D\tCancer\ttrue\t" in arcs
    assert "made-up chain" in fetch(first, "Download the report", tmp_path).read_text()
    saved = fetch(first, "Save the analysis", tmp_path)
    assert saved.name in first.main.locator("code").inner_text()

    second = reopen(visit("export"), saved)
    assert fetch(second, "Arcs", tmp_path).read_text() == arcs
