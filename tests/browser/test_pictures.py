from browser_driver import places

from cchains_core import draw_subgraph, subgraph, to_pyvis

# The size on screen of every text in a drawing or a chart. A drawing is in its component's shadow root.
DRAWING_TEXT = """graphs => graphs.flatMap(({ view }) => {
    const { nodes, edges } = view.scene;
    const shapes = [...nodes.flatMap(node => node.shapes), ...edges.flatMap(edge => edge.middle)];
    return shapes.filter(shape => shape.text).map(shape => shape["font-size"] * view.network.getScale());
})"""
CHART_TEXT = "texts => texts.filter(t => t.textContent).map(t => parseFloat(getComputedStyle(t).fontSize))"


def test_no_label_is_under_11_pixels_and_nothing_is_cut_off(visit):
    tab = visit("learn", width=1280)
    for title in ("Overview", "Cancer subgraph", "Hidden causes", "Playground", "Simulations"):
        tab.go(title).main.locator(".graph canvas").first.wait_for()
        sizes = tab.main.locator(".graph").evaluate_all(DRAWING_TEXT)
        assert sizes, title
        assert min(sizes + tab.main.locator(".main-svg text").evaluate_all(CHART_TEXT)) >= 11, title
        assert not tab.main.locator(".graph .hint:visible").count(), title
        assert not tab.exceptions, title


def test_a_click_on_the_map_opens_the_module_and_leads_to_the_inspector(visit):
    tab = visit(width=1280)
    name, place = next(iter(places(tab.page).items()))
    tab.page.mouse.click(*place)
    dialog = tab.settle().page.get_by_role("dialog")
    assert dialog.inner_text().startswith(f"{name} ")
    for table in ("genes", "pathways"):
        assert dialog.locator(f"[class*=-of-{name}-{table}]").get_by_test_id("stDataFrame").count() == 1
    tab.page.keyboard.press("Escape")
    assert not tab.settle().page.get_by_role("dialog").count()

    tab.page.mouse.click(*place)
    tab.settle().page.get_by_role("dialog").get_by_role("button", name="Inspector").click()
    tab.main.get_by_role("heading", name="Inspector").wait_for()
    assert "Direct effects" in tab.settle().main.inner_text()
    assert not tab.go("Overview").page.get_by_role("dialog").count()

    with tab.page.expect_download() as started:
        tab.main.get_by_role("button", name="PDF").click()
    assert started.value.path().read_bytes().startswith(b"%PDF")


def test_what_a_notebook_adds_through_pyvis_is_drawn_too(browser, network):
    picture = to_pyvis(draw_subgraph(subgraph(network, limit=3)))
    picture.add_node("my note", x=0, y=0)
    picture.add_edge("my note", "Cancer")
    with browser.new_page() as page:
        page.set_content(picture.generate_html())
        linked = page.locator(".graph").evaluate("({ view }) => view.network.getConnectedNodes('my note')")
    assert linked == ["Cancer"]
