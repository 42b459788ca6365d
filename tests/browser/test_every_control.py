"""Every control is set away from its default, and is found so after a change of page and a reload."""

import json

import pytest
from browser_driver import serve

from app import MENU

KINDS = [
    "Slider",
    "NumberInput",
    "TextInput",
    "TextArea",
    "Checkbox",
    "Selectbox",
    "MultiSelect",
    "Radio",
    "ButtonGroup",
]
TWO_FRAMES = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
ADDERS = "-add"  # ends the keys of boxes that add their value to another control, and are empty again

# Marks each control that can be used with its kind and key, and returns what each now shows.
READ = """([kinds, scope]) => {
    const found = {};
    for (const control of document.querySelectorAll(kinds.map((kind) => `[data-testid=st${kind}]`).join())) {
        const parts = [...control.querySelectorAll("input, textarea, button[data-variant], [data-tag]")];
        const usable = parts.length && !parts.every((part) => part.disabled) && control.checkVisibility();
        if (!usable || !control.closest(scope)) continue;
        const key = control.closest("[class*=st-key-]").className.match(/st-key-(\\S+?)(-\\d+)?(\\s|$)/)[1];
        const name = `${control.dataset.testid.slice(2)}: ${key}`;
        control.dataset.control = name;
        found[name] = parts
            .map((part) => {
                if (["checkbox", "radio"].includes(part.type)) return part.checked;
                return part.ariaChecked ?? part.ariaPressed ?? (part.value || part.textContent);
            })
            .join("|");
    }
    return found;
}"""
MAIN, SIDEBAR, POPOVER = (f"[data-testid=st{name}]" for name in ("Main", "Sidebar", "PopoverBody"))


def open_list(tab, control):
    """Open a control's list. The scroll that brings it into view may be reported late, and close it again."""
    for _ in range(5):
        control.scroll_into_view_if_needed()
        control.evaluate(TWO_FRAMES)
        control.get_by_role("button", name="Open", exact=True).click()
        control.evaluate(TWO_FRAMES)
        if tab.settle().page.get_by_role("listbox").count():
            return
    pytest.fail("The list does not open.")


def change(tab, name):
    """Give a control another value, as a user would. Return False if it has no other."""
    kind = name.partition(":")[0]
    control = tab.page.locator(f"[data-control={json.dumps(name, ensure_ascii=False)}]").last
    field = control.locator("input, textarea").first
    if kind == "Slider":
        at_top = float(field.input_value()) >= float(field.get_attribute("max"))
        field.press("ArrowLeft" if at_top else "ArrowRight")
    elif kind == "NumberInput":
        if field.input_value():
            up = control.get_by_test_id("stNumberInputStepUp")
            field.press("ArrowDown" if up.count() and up.is_disabled() else "ArrowUp")
        else:
            field.fill("2")
        field.press("Enter")
    elif kind in ("TextInput", "TextArea"):
        field.fill("1")
        field.press("Control+Enter" if kind == "TextArea" else "Enter")
    elif kind == "Checkbox":
        field.press("Space")
    elif kind in ("Selectbox", "MultiSelect"):
        open_list(tab, control)
        others = tab.page.locator("[role=option][aria-selected=false]").filter(has_not_text="Select all")
        if changed := others.count():
            others.first.click()
        if not changed and kind == "MultiSelect" and control.locator("[data-tag]").count():
            field.press("Backspace")
            changed = True
        if tab.page.get_by_role("listbox").count():
            field.blur()
        return bool(changed)
    else:
        others = control.locator("label:has(input:not(:checked)), [aria-checked=false], [aria-pressed=false]")
        if not others.count():
            return False
        others.first.click()
    return True


def places(tab, scope):
    """Yield each place that has controls, opened: the view itself, and then each of its popovers."""
    folded = tab.page.locator(f"{scope} details:not([open]) > summary:visible")
    while folded.count():  # a new one may appear within another
        folded.first.click()
        tab.settle()
    yield scope
    popovers = tab.page.locator(f"{scope} [data-testid=stPopoverButton]:visible")
    for place in range(popovers.count()):
        popovers.nth(place).click()
        tab.page.locator(POPOVER).wait_for()
        tab.settle()
        yield POPOVER
        if tab.page.locator(POPOVER).count():
            popovers.nth(place).click()
        tab.page.locator(POPOVER).wait_for(state="hidden")


def read(tab, scope):
    return {
        name: value
        for place in places(tab, scope)
        for name, value in tab.page.evaluate(READ, [KINDS, place]).items()
    }


def set_all(tab, scope, done):
    """Change every control that is not yet `done`, those that appear on the way too."""
    for place in places(tab, scope):
        while todo := [one for one in tab.page.evaluate(READ, [KINDS, place]).items() if one[0] not in done]:
            name, before = todo[0]
            done.add(name)
            if change(tab, name):
                tab.settle()
                if (dialog := tab.page.get_by_test_id("stDialog")).count():  # it covers the other controls
                    tab.reload()
                    dialog.get_by_role("button", name="Close").click()
                    tab.settle()
                    continue
                assert name.endswith(ADDERS) or tab.page.evaluate(READ, [KINDS, place]).get(name) != before
            assert not tab.exceptions, name


def views(tab):
    """Open each of the page's tabs in turn, and yield its name."""
    names = tab.main.get_by_role("tablist").first.get_by_role("tab").all_inner_texts()
    for name in names:
        button = tab.main.get_by_role("tab", name=name, exact=True)
        if button.get_attribute("aria-selected") != "true":
            button.click()
            tab.settle()
        yield name
    if not names:
        yield ""


@pytest.fixture(scope="module")
def small_server():
    with serve("--subset", "variable", "--subset-size", "150") as started:
        yield started


CASES = {name: (name, MAIN) for links in MENU.values() for name, _, _ in links}
CASES["sidebar"] = "learn", SIDEBAR
CASES["data-tabs"] = "data", "[role=tabpanel]"  # with every setting changed, there is nothing left to draw


@pytest.mark.parametrize(("page", "scope"), CASES.values(), ids=CASES)
def test_every_control_is_found_as_it_was_set(visit, small_server, page, scope):
    tab = visit(page, at=small_server, height=1400)
    title, as_set, done = tab.page.title().removesuffix(" · CChains"), {}, set()
    for view in views(tab):
        while (controls := read(tab, scope)).keys() - done:
            set_all(tab, scope, done)
        as_set[view] = controls

    tab.go("Playground" if title == "Lessons" else "Lessons").reload().go(title)
    opened = tab.main.get_by_role("tab", selected=True).all_inner_texts()[:1]
    assert any(as_set.values())
    assert opened == list(filter(None, as_set))[-1:]
    for view in views(tab):
        assert read(tab, scope).items() ^ as_set[view].items() == set(), view
