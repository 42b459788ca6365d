from playwright.sync_api import expect


def replicates_shown(tab):
    caption = tab.main.get_by_text("of 9,000 replicates").inner_text()
    return int(caption.split()[0].replace(",", ""))


def test_a_long_bootstrap_shows_partial_results_survives_a_page_change_and_a_reload_and_cancels(visit):
    tab = visit("rankings")
    menu = tab.page.locator(".st-key-menu")
    menu.get_by_role("link", name="Sensitivity").click()
    tab.main.get_by_role("tab", name="Bootstrap").click()
    seed = tab.main.get_by_role("spinbutton", name="Seed")
    seed.fill("7")
    seed.press("Enter")
    tab.settle()
    field = tab.main.get_by_role("spinbutton", name="Replicates")
    field.fill("9000")
    field.press("Enter")
    before = replicates_shown(tab)

    tab.go("Rankings")
    menu.get_by_role("link", name="Sensitivity").click()
    assert before < (before := replicates_shown(tab)) < 9000
    tab.page.reload()
    assert before <= replicates_shown(tab) < 9000
    expect(seed).to_have_value("7")
    tab.main.get_by_role("button", name="Cancel").click()
    tab.settle()
    expect(tab.main.get_by_text("Resampling the patients was cancelled")).to_be_visible()
    assert before < replicates_shown(tab) < 9000
