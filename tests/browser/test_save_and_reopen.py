from pathlib import Path

VERSION_1 = Path(__file__).parents[1] / "formats" / "version-1.cchains"


def reopen(tab, path):
    tab.main.locator("input[type=file]").set_input_files(path)
    tab.main.get_by_text("Reopened").wait_for()
    return tab.settle()


def test_an_analysis_saved_in_one_browser_gives_the_same_arcs_in_another(visit, tmp_path):
    first = reopen(visit("export"), VERSION_1)
    arcs = first.download("Arcs").read_text()
    assert "\n'=D\tCancer\ttrue\t" in arcs
    assert "made-up chain" in first.download("Download the report").read_text()
    with first.page.expect_download() as started:
        first.download("Save the analysis")
    started.value.save_as(saved := tmp_path / started.value.suggested_filename)
    assert saved.name in first.main.locator("code").inner_text()

    second = reopen(visit("export"), saved)
    assert second.download("Arcs").read_text() == arcs
