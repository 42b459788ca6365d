"""What must be true of every page, with its tabs found as they are drawn."""

import ast
import io
import json
import re
from dataclasses import replace

import pandas as pd
import pytest
from driving import choose, open_page, shown_text

from app import MENU
from cchains_core import Settings
from cchains_core.settings import PRESETS
from pages.parts.state import page_path

PAGES = [name for links in MENU.values() for name, _, _ in links]
MADE_UP = ("learn", "playground", "simulations")  # these never use the preset
QUICK = {"bootstrap.count": 3, "simulations.genes": 4, "simulations.samples": 100}


def views(at):
    """Yield the page with each of its tabs open in turn."""
    yield at
    drawn = {key: value[0] for key, value in at.session_state.to_dict().items() if key.endswith(".drawn")}
    for key, names in drawn.items():
        for name in names[1:]:
            yield choose(at, key.removesuffix(".drawn"), name)
            if name == "Arcs by stage":
                for fate in ("unsure", "redundant", "robustness", "kept"):
                    yield choose(at, "arcs.fate", fate)


def check_downloads(at, files):
    """Compare each table on screen with its file, and return how many there were."""
    counts = re.findall(r"(?m)^(?:[\d,]+ of ([\d,]+) shown|([\d,]+) rows?)[.,](.*)", shown_text(at))
    tables = [table for table in at.dataframe if table.key.endswith(".grid")]
    assert len(counts) >= len(tables)
    sizes = {
        int(
            (
                capped[1] if (capped := re.search(r"holds the first ([\d,]+)\.", rest)) else cut or whole
            ).replace(",", "")
        )
        for cut, whole, rest in counts
    }
    for table in tables:
        name, shown = table.key.removesuffix(".grid"), table.value
        content = files[f"{name}.csv"]()
        file = pd.read_csv(io.BytesIO(content), keep_default_na=False, na_values=[""], skip_blank_lines=False)
        headings = json.loads(table.proto.columns)
        assert list(file.columns) == [headings[column]["label"] for column in shown.columns], name
        assert len(file) in sizes, name
        for (_, on_screen), (title, in_file) in zip(
            shown.items(), file.head(len(shown)).items(), strict=True
        ):
            if pd.api.types.is_numeric_dtype(on_screen):
                wanted = pytest.approx(on_screen.astype(float).tolist(), nan_ok=True, rel=1e-6)
                assert in_file.astype(float).tolist() == wanted, (name, title)
            elif pd.api.types.is_string_dtype(in_file):
                assert in_file.fillna("").str.lstrip("'").tolist() == on_screen.fillna("").tolist(), (
                    name,
                    title,
                )
    return len(tables)


@pytest.fixture(scope="module")
def named(cohort):
    return replace(cohort, symbols=tuple(f"SYM{place}" for place in range(len(cohort.genes))))


@pytest.mark.parametrize(
    ("page", "preset"),
    [(page, preset) for page in PAGES for preset in PRESETS if page not in MADE_UP or preset == "thesis"],
)
def test_every_view_works_in_plain_words_and_downloads_its_tables_whole(named, page, preset, monkeypatch):
    tables, files = 0, {}
    monkeypatch.setattr(
        "pages.parts.tables.download", lambda label, make, name, **_: files.update({name: make})
    )
    for at in views(open_page(page, named, Settings(preset=preset), choices=dict(QUICK))):
        assert not at.error, at.error[0].value
        assert not re.search(r"(?<![\w-])--[a-z]|Proved best", shown_text(at))
        tables += check_downloads(at, files)
    assert tables or page in ("overview", "export", "learn", "playground")


def test_pages_keep_choices_and_show_tables_in_one_way():
    controls = {
        "checkbox",
        "toggle",
        "radio",
        "selectbox",
        "multiselect",
        "pills",
        "segmented_control",
        "tabs",
    }
    controls |= {"slider", "select_slider", "number_input", "text_input", "text_area", "file_uploader"}
    homes = dict.fromkeys(controls, ("ask",)) | {
        "session_state": ("ask", "state", "visits"),
        "dataframe": ("tables",),
        "download_button": ("widgets",),
        "cache_data": (),
        "cache_resource": (),
    }
    for file in page_path("data").parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Attribute) and node.attr in homes and ast.unparse(node.value) != "ask":
                assert file.stem in homes[node.attr], f"{file.name} uses {node.attr}"
            if isinstance(node, ast.ImportFrom) and node.module.startswith("streamlit.runtime"):
                assert file.stem == "internals"
