import math
from xml.etree import ElementTree

import networkx as nx
import pytest
from browser_driver import places


def download(tab, label, folder):
    tab.main.get_by_role("button", name="Save picture").click()
    with tab.page.expect_download() as started:
        tab.page.get_by_test_id("stPopoverBody").get_by_text(label, exact=True).click()
    tab.page.keyboard.press("Escape")
    tab.page.get_by_test_id("stPopoverBody").wait_for(state="hidden")
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def click(tab, name):
    tab.page.mouse.click(*places(tab.page)[name])
    return tab.settle().page.locator(".st-key-picked")


def follow(tab):
    tab.page.get_by_role("button", name="Open in the Inspector").click()
    tab.main.get_by_role("heading", name="Inspector").wait_for()
    return tab.settle().main.inner_text()


def test_a_click_on_a_vertex_or_an_arc_leads_to_the_inspector(visit):
    tab = visit("subgraph")
    tab.main.get_by_role("button", name="+").click()
    before = places(tab.page)
    arcs = [name for name in before if name.endswith("→ Cancer")]
    arc = min(
        arcs, key=lambda name: math.dist(before[name], before["Cancer"])
    )  # zooming hides the outer ones
    gene = arc.removesuffix(" → Cancer")
    assert "Altered in" in click(tab, gene).inner_text()
    assert places(tab.page) == before  # the rerun kept the layout and the zoom
    assert "Direct effects" in follow(tab)
    assert gene in tab.main.get_by_role("combobox", name="Cause").input_value()

    tab.main.get_by_role("tab", name="Arcs by stage").click()
    tab.settle().go("Cancer subgraph")
    assert "have Cancer" in click(tab, arc).inner_text()
    assert "No common parent accounts for it" in follow(tab)


def test_a_row_of_removed_arcs_opens_its_verdict(visit):
    tab = visit("inspector")
    tab.main.get_by_role("tab", name="Arcs by stage").click()
    tab.settle().main.get_by_role("radio", name="Redundant").click()
    tab.settle().main.get_by_test_id("stDataFrame").click(position={"x": 40, "y": 55})
    tab.main.get_by_text("Removed as redundant", exact=True).wait_for()
    assert "Samples with neither" in tab.settle().main.inner_text()


def test_downloads_hold_the_picture_as_dragged_and_work_offline(visit, tmp_path):
    tab = visit("subgraph")
    first = nx.read_graphml(download(tab, "GraphML", tmp_path))
    before = places(tab.page)
    x, y = before["Cancer"]
    tab.page.mouse.move(x, y)
    tab.page.mouse.down()
    tab.page.mouse.move(x, y - 120, steps=6)
    tab.page.mouse.up()
    tab.settle()
    dragged = places(tab.page)
    assert dragged["Cancer"] == pytest.approx([x, y - 120], abs=25)
    other = next(name for name in before if name != "Cancer")
    assert dragged["Cancer"][1] - dragged[other][1] == pytest.approx(y - 120 - before[other][1], abs=25)
    assert places(tab.go("Lessons").reload().go("Cancer subgraph").page) == dragged
    assert places(tab.reload().page) == dragged
    assert download(tab, "PNG", tmp_path).read_bytes().startswith(b"\x89PNG")
    assert (
        nx.read_graphml(download(tab, "GraphML", tmp_path)).nodes["Cancer"]["y"]
        < first.nodes["Cancer"]["y"] - 50
    )
    texts = {element.text for element in ElementTree.parse(download(tab, "SVG", tmp_path)).iter()}
    assert {label for _, label in first.nodes(data="label")} <= texts

    file, page, requests = download(tab, "HTML", tmp_path), tab.context.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())
    page.mouse.move(*places(page)["Cancer"])
    assert "40 tumours" in page.locator(".tip").inner_text()
    assert requests == [file.as_uri()]


def test_genes_named_like_markup_stay_text(visit, tmp_path):
    names = ["<img src=x onerror=document.title=1>", "**bold** [x](y) :red[z]", "<a href='y'>$x$</a>"]
    rows = [[name, *("1" if sample <= k else "0" for sample in range(6))] for k, name in enumerate(names)]
    file = tmp_path / "names.tsv"
    file.write_text("\n".join("\t".join(row) for row in [["gene", *"abcdef"], *rows]))
    tab = visit("data").upload(file).go("Cancer subgraph")
    markup = tab.page.locator("img[src=x], a[href=y], a[*|href=y], .katex")
    for name in names:
        assert name in click(tab, name).inner_text().replace("\u2060", "")
        assert name in tab.page.locator(".tip").inner_text()
        assert not markup.count()
    for page in ("Inspector", "Rankings"):
        text = tab.go(page).main.text_content().replace("\u2060", "")
        assert all(name in text for name in names)
        assert not markup.count()
