import re
import shlex
import zipfile
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from cchains_core import (
    Cohort,
    InputError,
    bootstrap,
    discover,
    discretize,
    find_chains,
    find_panels,
    read_cohort,
    replicate,
)
from cchains_core.analysis.rankings.pagerank import vertex_table
from cchains_core.cli.run import command as run
from cchains_core.figures.report.document import report_html
from cchains_core.formats.examples import load_example
from cchains_core.sensitivity.null_models.chance import plain_chance


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.parts = set(), set(), []
        self.feed(html)
        self.text = " ".join("".join(self.parts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.parts.append(data)


def test_the_report_has_the_results_and_loads_nothing():
    random = np.random.default_rng(3)
    cohort = Cohort.from_array(
        random.random((50, 14)) < random.uniform(0.2, 1, (50, 1)),
        genes=["<script>x</script>", "{{ 7 * 7 }}", *(f"G{n}" for n in range(48))],
        groups=["normal"] * 4 + ["tumour"] * 10,
        binary=True,
        name="<img src=x>",
    )
    network = discover(cohort)
    page = Page(report_html(network, centre="<script>x</script>", command="cchains run '<b>'"))
    assert "svg" in page.tags
    assert not page.tags & {"script", "img", "link", "iframe"}
    assert not page.attributes & {"src", "href"}
    top = vertex_table(network).sort_values("indicator").iloc[-1]
    for words in (
        "<img src=x>",
        "<script>x</script>",
        "cchains run '<b>'",
        f"This built {network.graphs['build'].n_arcs} arcs",
        f"The final network has {network.graph.n_arcs} arcs",
        f"By chance, {plain_chance(network.vertex_set, network.rule):.0f} arcs",
        f"{top.indicator:.5f}",
        "10 of the 14 samples are tumours",
        network.alterations.cohort.digest,
    ):
        assert words in page.text


def test_the_methods_paragraph_follows_the_settings():
    values = np.random.default_rng(0).lognormal(size=(40, 20))
    cohort = Cohort.from_array(values, groups=["normal"] * 8 + ["tumour"] * 11 + [""])
    matrix = discretize(
        cohort,
        direction="down",
        cutoff=0.5,
        excluded=["0"],
        tumours_only=True,
        min_altered=3,
        subset="variable",
    )
    text = Page(report_html(discover(matrix, metric="r", threshold=0.25, skip=["redundant"]))).text
    for words in (
        "40 genes in 11 tumour and 7 normal samples, after leaving out 2 samples",
        "more than 1.41-fold below",
        "the 40 most variable genes",
        "Only the tumour samples",
        "fewer than 3 samples",
        "Pearson's correlation r was strictly above 0.25",
        "The redundant stage was switched off",
    ):
        assert words in text
    assert "Mokken" not in text
    assert "cancer state" not in text


def methods(network):
    return Page(report_html(network).partition("<h2>Methods")[2]).text


@pytest.mark.parametrize("preset", ["replicable", "thesis", "modules"])
def test_the_methods_paragraph_follows_the_preset(cohort, preset):
    network = discover(cohort, preset=preset)
    text = methods(network)
    assert f"its {preset} preset" in text
    assert re.search(r"Gómez Matos.*2023, arXiv:2306\.16520", text)
    for words in ("kept apart", "Clopper-Pearson bound", "under 5% of the tumours", "for sampling error"):
        assert (words in text) == (preset != "thesis")
    assert (f"{100 * network.rule.confidence:g}% Clopper" in text) == (preset != "thesis")
    assert ("Identical rows" in text) == (preset != "modules")


def test_the_methods_paragraph_gives_the_unit_the_floor_and_the_genes_really_used(cohort, files):
    read = read_cohort("data.csv", samples="samples.csv", floor=12)
    text = methods(discover(read, subset="list", genes=[*cohort.genes[:12], *(f"NONE{k}" for k in range(8))]))
    assert "limited to 12 listed genes; 8 more on the list were not in the data" in text
    assert "already normalised, on a linear scale" in text
    assert "to the floor, 12." in text


def test_the_report_draws_as_many_vertices_as_asked(network):
    assert re.search(r"\D2 of \d+ vertices shown", Page(report_html(network, limit=2)).text)


def test_one_arc_is_not_called_arcs():
    text = Page(report_html(discover(Cohort.from_array([[1, 0, 0], [1, 1, 0]], binary=True)))).text
    assert "1 arc " in text
    assert not re.search(r"(?<![\d,.])1 (arcs|vertices|samples|genes|undirected edges)", text)


@pytest.fixture
def files(cohort, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cohort.to_frame().to_csv("data.csv")
    cohort.sample_table().to_csv("samples.csv")
    return "data.csv --samples samples.csv"


def test_the_report_repeats_the_command_that_was_typed(cohort, files, tmp_path):
    (tmp_path / "genes.txt").write_text("\n".join(cohort.genes[:20]))
    typed = f"{files} --genes-file genes.txt --chance --report --out 'my folder'"
    assert CliRunner().invoke(run, shlex.split(typed), catch_exceptions=False).exit_code == 0
    assert f"cchains run {typed} " in Page((tmp_path / "my folder/report.html").read_text("utf-8")).text


def test_a_listed_mutation_is_not_called_missing():
    cohort = load_example("bladder")
    mutated = pd.DataFrame([np.arange(48) % 3 == 0], ["FGFR3"], cohort.samples)
    network = discover(read_cohort(cohort, mutations=mutated), subset="list", genes=["SH3GL3", "FGFR3:mut"])
    assert "limited to 2 listed genes." in Page(report_html(network)).text


def test_the_headlines_and_the_sections_agree_with_the_tables():
    cohort = load_example("bladder")
    network = discover(cohort, subset="variable", subset_size=300, excluded=[cohort.samples[-1]])
    given = replicate(network, splits=1, seed=5, arcs_only=True)
    text = Page(report_html(network, include=[given])).text
    linked = {*network.arcs.cause, *network.arcs.effect} - {"Cancer"}
    for words in (
        f"that link {len(linked)} of {len(network.vertices) - 1} alterations",
        f"Comes back in other patients {given['arcs'][0]:.0%} of the arcs",
        "(one split)",
        "Arcs into cancer that hold – –",
        "Each module was tested",
        "47 of 48, without",
    ):
        assert words in text


def test_the_report_leads_with_the_overview_and_includes_what_was_run():
    network = discover(load_example("simulated"))
    chains, panels = find_chains(network), find_panels(network.alterations.cohort, folds=3)
    html = report_html(network, include=[bootstrap(network, 2), panels, chains])
    headings = re.findall("<h2>(.*?)</h2>", html)
    assert headings[:7] == [
        "The map",
        "Modules",
        "Top genes",
        "Replication",
        "Chains",
        "Diagnostic panel",
        "Bootstrap",
    ]
    page = Page(html)
    assert page.text.index("What was found") < page.text.index("Comes back") < page.text.index("The map")
    for words in (
        replicate(network, arcs_only=True).sentence,
        chains.labels[0],
        panels.summary("recommended"),
        "repeated on 2 resamples",
        "3-fold cross-validation",
    ):
        assert words in page.text
    assert set(re.findall(r'href="(.{1,5})', html)) <= {"data:"} | set(re.findall(r'href="(#.{4})', html))
    with pytest.raises(InputError, match="not a Network"):
        report_html(network, include=[network])


def test_the_command_includes_further_analyses_and_writes_the_pictures(files):
    typed = f"{files} --report --pictures --include chains --include panel --out r"
    assert CliRunner().invoke(run, typed.split(), catch_exceptions=False).exit_code == 0
    assert {"Chains", "Diagnostic panel"} <= set(
        re.findall("<h2>(.*?)</h2>", Path("r/report.html").read_text("utf-8"))
    )
    with zipfile.ZipFile("r/pictures.zip") as pictures:
        for name in ("subgraph", "panel"):
            assert pictures.read(f"{name}.png").startswith(b"\x89PNG")
            assert pictures.read(f"{name}.pdf").startswith(b"%PDF")
