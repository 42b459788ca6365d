"""Users' own data: it arrives, stays theirs, and stays text."""

import numpy as np
import pandas as pd

from cchains_core import discover, discretize, read_cohort

MARKUP = [
    "<img src=x onerror=alert(1)>",
    "**b** [a](http://x.invalid) :smile: $x$",
    ":material/home: www.x.invalid -> y",
]


def write(path, rows, genes=None, samples=None):
    genes = genes or [f"G{row}" for row in range(len(rows))]
    samples = samples or [f"S{column}" for column in range(len(rows[0]))]
    pd.DataFrame(rows, pd.Index(genes, name="gene"), samples).to_csv(path, sep="\t")
    return path


def arcs_in(path):
    return discover(discretize(read_cohort(path))).stages["arcs"].tolist()


def test_two_browsers_keep_their_own_data_though_it_differs_in_one_cell(visit, tmp_path):
    rows = (np.random.default_rng(0).random((60, 16)) < 0.4).astype(int)
    mine = write(tmp_path / "mine.tsv", rows)
    rows[7, 3] ^= 1
    (tmp_path / "later").mkdir()
    edited = write(tmp_path / "later" / "mine.tsv", rows)
    assert arcs_in(mine) != arcs_in(edited)

    first = visit("data").upload(mine).go("Threshold")
    second = visit("data")
    assert "mine.tsv" not in second.page.inner_text("body")
    assert second.upload(edited).go("Threshold").stage_arcs == arcs_in(edited)
    second.set_threshold(0.8).page.goto("about:blank")
    first.page.reload()
    assert first.settle().stage_arcs == arcs_in(mine)


def test_names_like_markup_stay_text(visit, tmp_path):
    rows = [[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0]]
    tab = visit("data").upload(
        write(tmp_path / "*a* :smile: <b>.tsv", rows, MARKUP, ["<b>s</b>", "$a$", "c", "d"])
    )
    assert "*a* :smile: <b>.tsv" in tab.sidebar.inner_text().replace("\u2060", "")
    labels = " ".join(tab.main.locator(".ytick, .xtick").all_text_contents())
    assert all(name in labels for name in [*MARKUP, "<b>s</b>", "$a$"])

    tab.main.get_by_role("combobox", name="Genes").click()
    tab.page.get_by_role("option", name="A pasted list").click()
    box = tab.main.get_by_role("textbox", name="Ids or symbols")
    box.fill(f"{MARKUP[0]}\nwww.x.invalid http://x.invalid a@x.invalid :material/home: <i>x</i> ~~y~~")
    box.press("Control+Enter")
    unknown = tab.settle().main.get_by_test_id("stCaptionContainer").filter(has_text="Not in the data")
    assert "':material/home:', '<i>x</i>'" in unknown.inner_text().replace("\u2060", "")
    assert not unknown.locator("a, i, del, img").count()


def test_one_of_many_genes_is_found_by_part_of_its_name(visit, tmp_path):
    rows = np.random.default_rng(0).lognormal(6, 1, (4000, 6)).round(2)
    data = write(tmp_path / "wide.tsv", rows, [*MARKUP, *(f"GENE{row}" for row in range(3, 4000))])
    (sheet := tmp_path / "sheet.csv").write_text(
        "sample,group\n"
        + "".join(f"S{column},{'normal' if column < 3 else 'tumour'}\n" for column in range(6))
    )
    tab = visit("data").upload(data, samples=sheet)
    tab.main.get_by_role("tab", name="One gene").click()
    box = tab.main.get_by_role("combobox", name="Gene to show")
    box.fill("<img")
    assert tab.main.get_by_role("option").all_inner_texts() == [f"{MARKUP[0]}:down"]
    box.fill("gene39")
    box.press("Enter")
    with tab.settle().page.expect_download() as download:
        tab.main.get_by_role("button", name="Download").click()
    assert pd.read_csv(download.value.path())["Expression"].tolist() == rows[39].tolist()


def test_a_group_is_edited_in_the_table_and_restored(visit):
    tab = visit("data")
    tab.main.get_by_role("tab", name="Groups").click()
    grid = tab.settle().main.get_by_test_id("stDataFrame")
    for row, left in ((1, "7 normal"), (2, "6 normal")):
        grid.click(position={"x": grid.bounding_box()["width"] - 60, "y": 18 + 33 * row})
        tab.settle().page.keyboard.press("Enter")
        tab.page.get_by_role("option", name="neither").click()
        assert f"40 tumours, {left}" in tab.settle().sidebar.inner_text()
    tab.main.get_by_role("button", name="Restore the groups").click()
    assert "40 tumours, 8 normal" in tab.settle().sidebar.inner_text()
