from playwright.sync_api import expect


def picture(tab):
    return tab.settle().main.locator(".graph canvas").first.evaluate("canvas => canvas.toDataURL()")


def test_editing_a_cell_changes_the_graph(visit):
    tab = visit("playground", piecemeal=True)
    reason, before = tab.main.locator(".st-key-playground-reason"), picture(tab)
    expect(reason).to_contain_text("A → E")

    for sample in (6, 7, 8):  # with no pause: a late reply must not undo a click
        tab.main.get_by_label(f"A in sample {sample}", exact=True).click()
    expect(reason).not_to_contain_text("A → E")
    assert picture(tab) != before
    expect(tab.main.locator("[aria-label^='A in'][aria-pressed=true]")).to_have_count(8)

    edited = reason.text_content()
    tab.go("Lessons").go("Playground")
    expect(reason).to_have_text(edited)
    tab.main.get_by_role("button", name="Reset").click()
    expect(tab.main.locator("[aria-label^='A in'][aria-pressed=true]")).to_have_count(5)
    expect(reason).to_contain_text("A → E")

    cell = [tab.main.get_by_label(f"A in sample {sample}", exact=True) for sample in (11, 12, 13, 14)]
    cell[0].hover()
    tab.page.mouse.down()
    cell[1].hover()
    cell[2].hover()
    tab.page.mouse.up()
    cell[2].press("ArrowRight")
    tab.page.keyboard.press("Space")
    for each in cell:
        expect(each).to_have_attribute("aria-pressed", "true")
