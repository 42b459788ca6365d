"""The Chains and panels page in a real browser."""

import pandas as pd
from playwright.sync_api import expect


def test_each_tab_draws_and_the_validation_downloads(visit):
    tab = visit("chains")
    expect(tab.main.get_by_text("With 40 tumours few links are sure")).to_be_visible(timeout=60_000)
    tab.sidebar.get_by_role("radio", name="Thesis").click()
    expect(tab.main.get_by_text("34 carriers")).to_be_visible(timeout=60_000)
    for name in ("Targets", "One sample"):
        tab.main.get_by_role("tab", name=name).click()
        tab.settle().main.get_by_role("tabpanel", name=name).locator(".graph canvas").first.wait_for()
    tab.main.get_by_role("tab", name="Diagnostic panels").click()
    with tab.settle().page.expect_download() as download:
        tab.main.get_by_role("button", name="Validation").click()
    best = pd.read_csv(download.value.path()).iloc[0]
    assert best["panel"] == "recommended"
    expect(tab.main.get_by_test_id("stMetricValue").nth(1)).to_have_text(f"{best['specificity']:.2f}")
