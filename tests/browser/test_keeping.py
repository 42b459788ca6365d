"""Work that must outlast a reload, a second tab or a change of data, and files that must match the screen."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from cchains_core import discover
from pages.parts.state import example


def fill(tab, label, value):
    field = tab.main.get_by_role("spinbutton", name=label)
    field.fill(str(value))
    field.press("Enter")


def replicates_done(tab):
    return int(tab.main.get_by_text("of 9,000 replicates").inner_text().split()[0].replace(",", ""))


def open_bootstrap(tab):
    tab.main.get_by_role("tab", name="Bootstrap").click()
    fill(tab, "Replicates", 1)
    fill(tab.settle(), "Seed", 7)
    return tab.settle()


def start_bootstrap(tab):
    """Start a run that is far too long to end within a test."""
    fill(tab, "Replicates", 9000)
    tab.main.get_by_text("of 9,000 replicates").wait_for()


def wait_for_more(tab):
    seen = replicates_done(tab)
    expect(tab.main.get_by_text("of 9,000 replicates")).not_to_contain_text(
        f"{seen:,} of 9,000", timeout=60_000
    )


def test_a_run_outlasts_another_page_and_a_reload_and_two_tabs_share_it_until_both_cancel(visit):
    first = open_bootstrap(visit("sensitivity", piecemeal=True))
    second = open_bootstrap(first.another("sensitivity"))
    start_bootstrap(first)
    before = replicates_done(first)
    first.go("Lessons").page.locator(".st-key-menu").get_by_role("link", name="Sensitivity").click()
    assert before < (before := replicates_done(first))
    first.page.reload()
    assert before <= replicates_done(first) < 9000
    assert first.main.get_by_role("spinbutton", name="Seed").input_value() == "7"

    wait_for_more(first)
    later = replicates_done(first)
    start_bootstrap(second)
    assert replicates_done(second) >= later

    first.main.get_by_role("button", name="Cancel").click()
    first.main.get_by_text("Resampling the patients was cancelled").wait_for()
    assert before < replicates_done(first) < 9000
    for _ in range(2):
        wait_for_more(second)
    second.main.get_by_role("button", name="Cancel").click()
    stopped = replicates_done(second.settle(1000).reload())
    assert replicates_done(second.settle(1000).reload()) == stopped < 9000


def test_a_reload_finds_its_own_work_just_after_another_tab_closed(visit):
    first = visit("threshold").set_threshold(0.66)
    first.another("threshold").set_threshold(0.7).page.close()
    assert first.reload().slider.input_value() == "0.66"


def test_an_upload_and_an_undo_outlast_a_reload(visit, tmp_path):
    file = tmp_path / "mine.tsv"
    file.write_text("gene\ta\tb\tc\nA\t1\t0\t0\nB\t1\t1\t0\n")
    tab = visit("data")
    tab.main.get_by_role("radio", name="Your own files").check()
    tab.main.locator("[class*=st-key-upload-data] input[type=file]").set_input_files(file)
    tab.main.get_by_role("button", name="Remove").wait_for()
    tab.reload().main.get_by_role("button", name="Read the files").click()
    tab.settle().set_threshold(0.3).main.get_by_role("radio", name="Examples").check()
    for title in ("Simulated", "Bladder"):
        tab.main.get_by_test_id("stRadio").get_by_text(title).first.click()
        tab.settle()
    tab.reload().sidebar.get_by_role("button", name="Back to mine.tsv").click()
    assert tab.settle().sidebar.locator("input[type=range]").input_value() == "0.3"
    expect(tab.main.get_by_role("heading", name="mine.tsv")).to_be_visible()


def test_a_download_straight_after_pasting_genes_is_of_those_genes(visit):
    tab, cohort = visit("export", piecemeal=True), example()[0]
    genes = sorted({name.split(":")[0] for name in discover(cohort).arcs["cause"].head(60)} - {"Cancer"})
    tab.sidebar.get_by_test_id("stPopoverButton").click()
    tab.page.get_by_role("combobox", name="Genes").click()
    tab.page.get_by_role("option", name="A pasted list").click()
    tab.settle().page.get_by_role("textbox", name="Ids or symbols").fill("\n".join(genes))
    arcs = pd.read_csv(tab.download("Arcs"), sep="\t")
    assert len(arcs) == len(discover(cohort, subset="list", genes=genes).arcs) > 0


def test_a_heading_sorts_all_rows_and_the_tab_key_passes_a_table(visit):
    tab = visit("rankings").open_tab("Indicators")
    grid = tab.main.get_by_test_id("stDataFrame").first
    for words in ("by Rank, smallest first", "by Rank, largest first"):
        grid.click(position={"x": 8, "y": 15})
        tab.main.get_by_text(words).wait_for()
        tab.settle()
    grid.click(position={"x": 35, "y": 15})  # the heading's menu, whose sorting knows only the rows shown
    expect(tab.page.get_by_role("menuitem", name="Autosize")).to_be_visible()
    expect(tab.page.get_by_role("menuitem", name="Sort")).to_have_count(0)
    ranks = pd.read_csv(tab.reload().download("Download"))["Rank"]
    assert len(ranks) > 500 and ranks.is_monotonic_decreasing
    expect(grid.locator("td").first).to_have_text(str(ranks[0]))
    grid.hover()
    expect(tab.main.get_by_role("button", name="Download as CSV")).to_have_count(0)

    tab.main.get_by_role("textbox", name="Search").focus()
    for _ in range(25):
        tab.page.keyboard.press("Tab")
        if tab.page.evaluate("!!document.activeElement.closest('[class*=st-key-download-indicators]')"):
            break
    else:
        pytest.fail("The Tab key never got past the table.")
    assert tab.settle().page.title().startswith("Rankings")
