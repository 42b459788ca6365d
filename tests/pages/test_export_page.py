import shlex
from pathlib import Path

import numpy as np
import pytest
import streamlit as st
from click.testing import CliRunner
from driving import labelled, open_page, shown_text, state

from cchains_core import Cohort, Settings, discover, discretize
from cchains_core.cli.main import main
from cchains_core.formats.examples import EXAMPLES, load_example
from cchains_core.formats.exports.tables import table_bytes
from pages.parts import export
from pages.parts.state import page_path

VERSION_1 = Path(__file__).parents[1] / "formats" / "version-1.cchains"
SETTINGS = Settings(preset="thesis", threshold=0.7, cutoff=1.5, subset="variable", subset_size=150)


@pytest.fixture
def downloads(monkeypatch, tmp_path):
    """The function behind each enabled download button, by file name."""
    offered, button = {}, st.download_button

    def record(label, make, name, **options):
        if not options.get("disabled"):
            offered[name] = make
        return button(label, make, name, **options)

    monkeypatch.setattr(st, "download_button", record)
    monkeypatch.chdir(tmp_path)
    return offered


def run_the_command(at):
    result = CliRunner().invoke(main, shlex.split(at.code[0].value)[1:], catch_exceptions=False)
    assert result.exit_code == 0, result.output


def test_the_command_writes_what_the_buttons_give(downloads):
    at = open_page("export", settings=SETTINGS)
    labelled(at.selectbox, "Arcs to keep").set_value("q ≤ 0.2").run()
    run_the_command(at)
    for name in ("arcs.tsv", "vertices.tsv", "stages.tsv", "matrix.tsv", "network.graphml"):
        assert downloads[name]() == Path("results", name).read_bytes(), name
    assert downloads["arcs.tsv"]().count(b"\n") > 10
    methods = Path("results/report.html").read_text().partition("<h2>Methods")[2].partition("<h2>")[0]
    assert methods in downloads["report.html"]()
    assert "<span>--max-q</span> <span>0.2</span>" in downloads["report.html"]()
    assert b'"max_q": 0.2' in downloads["recipe.json"]()


def test_the_report_includes_what_was_run_on_this_network_alone(downloads):
    at = open_page("chains", settings=SETTINGS)
    at.switch_page(str(page_path("export"))).run()
    assert "--include chains" in at.code[0].value
    assert "<h2>Chains</h2>" in downloads["report.html"]()
    state(at).change(threshold=0.6)
    assert "--include" not in at.run().code[0].value


def test_the_command_repeats_edited_groups(downloads):
    at = open_page("export", settings=SETTINGS)
    as_read = downloads["arcs.tsv"]()
    cohort = state(at).cohort
    state(at).cohort = cohort.with_groups({cohort.samples[-1]: "normal", cohort.samples[-2]: ""})
    downloads.clear()
    at.run()
    assert "groups were edited" in shown_text(at)
    (name,) = (name for name in downloads if name.endswith(".cchains"))
    Path(name).write_bytes(downloads[name]())
    run_the_command(at)
    assert Path("results/arcs.tsv").read_bytes() == downloads["arcs.tsv"]() != as_read


@pytest.mark.parametrize("name", sorted(set(EXAMPLES) - {"bladder"}))
def test_the_command_repeats_each_example(name, downloads):
    run_the_command(open_page("export", load_example(name), options=EXAMPLES[name].options))
    assert Path("results/arcs.tsv").read_bytes() == downloads["arcs.tsv"]()


def test_reopening_and_a_broken_file(downloads):
    at = open_page("export", settings=SETTINGS)
    before = state(at).cohort
    at.file_uploader[0].upload("cut.cchains", VERSION_1.read_bytes()[:500]).run()
    assert "cut.cchains cannot be opened as a saved analysis: it is cut short" in shown_text(at)
    assert (state(at).cohort, state(at).settings) == (before, SETTINGS)

    at.file_uploader[0].upload("old.cchains", VERSION_1.read_bytes()).run()
    assert (state(at).cohort.name, state(at).settings.threshold) == ("made-up chain", 0.6)
    network = discover(discretize(state(at).cohort, state(at).settings))
    assert downloads["stages.tsv"]() == table_bytes(network.stages)
    assert "old.cchains" not in at.code[0].value


def test_a_download_too_large_for_a_browser_is_not_offered(downloads, monkeypatch):
    monkeypatch.setitem(export.MOST_ARCS, "graphml", 1)
    at = open_page("export", Cohort.from_array(np.tri(4, 5), binary=True))
    assert "Too large for a browser" in shown_text(at)
    assert "network.graphml" not in downloads
    assert "arcs.tsv" in downloads
