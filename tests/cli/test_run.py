import json
import shlex
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import click
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from cchains_core import Settings, discover, discretize, read_cohort
from cchains_core.cli.main import main
from cchains_core.cli.setting_options import setting_options
from cchains_core.formats.exports.tables import table_bytes
from cchains_core.outputs.command import setting_arguments

DATA = "x.tsv --samples s.tsv --scale linear"
UNUSUAL = Settings(
    min_mutated=0.02,
    protein_coding=True,
    sex_chromosomes=False,
    offset=1,
    cutoff=0.75,
    preset="thesis",
    direction="up",
    confidence=0.9,
    tolerant=True,
    min_share=0.1,
    min_expression=2,
    modules=True,
    likeness=0.7,
    repeats=False,
    tumours_only=True,
    min_altered=2,
    excluded=["S 1", 'a,"b"', "-c"],
    subset="specific",
    subset_size=30,
    metric="pc2",
    threshold=0.1 + 0.2,
    skip=["robustness", "spurious"],
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    samples = [f"S{n}" for n in range(30)]
    values = np.random.default_rng(0).lognormal(3, np.linspace(0.3, 1.5, 30), (60, 30))
    values[:8] = np.where(np.arange(30) >= np.arange(14, 22)[:, None], 200.0, 20.0)  # a chain
    pd.DataFrame(values, pd.Index([f"G{n}" for n in range(60)], name="gene"), samples).to_csv(
        "x.tsv", sep="\t"
    )
    groups = ["normal"] * 10 + ["tumour"] * 20
    pd.DataFrame({"sample": samples, "group": groups}).to_csv("s.tsv", sep="\t", index=False)


def cchains(line, fails=False):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result


def table(path):
    return pd.read_csv(path, sep="\t", engine="pyarrow")  # before pandas 3.1, its own parser lost digits


def contents(folder="r"):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def usual_files(form):
    return {
        "recipe.json",
        *(f"{name}.{form}" for name in ("genes", "arcs", "vertices", "stages", "exclusions")),
    }


def parsed(arguments):
    command = click.command()(setting_options()(lambda settings: settings))
    return command.main(arguments, standalone_mode=False)


def test_run_writes_the_network():
    result = cchains(f"run {DATA} --metric r --threshold 0.3 --out r")
    cohort = read_cohort("x.tsv", "s.tsv", scale="linear")
    network = discover(discretize(cohort), metric="r", threshold=0.3)
    files = contents()
    assert set(files) == usual_files("tsv")
    assert files["arcs.tsv"] == table_bytes(network.arcs)
    assert table("r/stages.tsv").equals(network.stages)
    vertices = table("r/vertices.tsv").set_index("vertex")
    indicator = nx.pagerank(network.to_networkx(), tol=1e-12, max_iter=1000)
    assert vertices.indicator.to_dict() == pytest.approx(indicator)
    assert vertices[["genes", "driver", "cancer_driver"]].sum().tolist() == pytest.approx(
        [len(network.alterations.ids), 1, 1]
    )
    recipe = json.loads(files["recipe.json"])
    assert (Settings(**recipe["settings"]), recipe["input"]["digest"]) == (network.settings, cohort.digest)
    assert f"{network.graph.n_arcs:,}" in result.stdout


def test_every_optional_output():
    cchains(f"run {DATA} --preset thesis --chance --out all")
    extras = "--graphml --matrix --save --report --centre G3"
    cchains(f"run {DATA} --preset thesis --format parquet --max-q 0.5 {extras} --out r")
    arcs, every = pd.read_parquet("r/arcs.parquet"), table("all/arcs.tsv")
    assert 0 < len(arcs) < len(every)
    assert arcs.equals(every[every.q <= 0.5].reset_index(drop=True))
    assert nx.read_graphml("r/network.graphml").number_of_edges() == len(arcs) + (~arcs.directed).sum()
    matrix = pd.read_parquet("r/matrix.parquet").set_index("gene")
    assert matrix.loc["Cancer"].tolist() == [0] * 10 + [1] * 20
    assert "Subgraph around G3" in Path("r/report.html").read_text()


@pytest.mark.parametrize("preset", ["thesis", "replicable"])
def test_the_written_matrix_gives_the_same_arcs(preset):
    cchains(f"run {DATA} --preset {preset} --matrix --out r")
    cchains(f"run r/matrix.tsv --samples s.tsv --preset {preset} --out again")
    first, again = (table(f"{out}/arcs.tsv").filter(regex="^(?!.*_label)") for out in ("r", "again"))
    assert len(first) and again.equals(first)


def test_a_saved_analysis_brings_its_settings_and_options_override_them():
    cchains(f"run {DATA} --threshold 0.3 --cutoff 0.8 --skip redundant --tumours-only --save --out r")
    cchains("run r/analysis.cchains --out same")
    assert contents("same")["arcs.tsv"] == contents()["arcs.tsv"]
    cchains("run r/analysis.cchains --skip '' --with-normals --threshold 0.5 --out changed")
    cchains(f"run {DATA} --cutoff 0.8 --out fresh")
    assert contents("changed")["arcs.tsv"] == contents("fresh")["arcs.tsv"] != contents()["arcs.tsv"]
    arguments = json.loads(contents("changed")["recipe.json"])["arguments"]
    cchains(f"run {shlex.join(arguments)} --out repeated")
    assert contents("repeated")["arcs.tsv"] == contents("fresh")["arcs.tsv"]


@pytest.mark.parametrize("full", [False, True])
def test_settings_survive_the_command_line(full):
    listed = Settings(subset="list", genes=["TP53", "a,b"])
    for settings in (Settings(), UNUSUAL, listed):
        assert parsed(setting_arguments(settings, full=full)) == settings
    covered = {"preset", *UNUSUAL.departures, *listed.departures}
    assert covered == {field.name for field in fields(Settings)}


def test_genes_from_a_file():
    Path("genes.txt").write_bytes(b"\xef\xbb\xbfG1\r\n G2 \r\n\r\nG3, G4\r\nnone\r\n")
    result = cchains(f"run {DATA} --genes-file genes.txt --genes G5 --out r")
    assert set(table("r/vertices.tsv").vertex) == {"G1:up", "G2:up", "G3:up", "G4:up", "G5:up", "Cancer"}
    assert "lacks 1 listed gene ('none')" in result.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--threshold 0.49999999999999999999", "more digits than can be kept"),
        ("--threshold 1", "below 1"),
        ("--threshold nan", "below 1"),
        ("--threshold 0,5", "write it like 0.5"),
        ("--skip build", "stage to skip"),
        ("--subset-size 5", "needs --subset"),
        ("--subset list", "list of genes is empty"),
        ("--subset variable --genes G1", "cannot go with"),
        ("--exclude S99", "S99"),
        ("--max-q 0", "--max-q"),
        ("--max-q nan", "limit on q"),
        ("--radius 1", "add --report"),
        ("--report --centre nobody", "no gene called"),
        ("--report --contrast 2", "contrast"),
    ],
)
def test_bad_options_get_one_line_and_leave_nothing(options, cause):
    result = cchains(f"run {DATA} {options} --out r", fails=True)
    assert cause in result.stderr.splitlines()[-1]
    assert {file.name for file in Path().iterdir()} == {"x.tsv", "s.tsv"}


def test_a_second_run_replaces_all_of_the_first_and_nothing_else():
    cchains(f"run {DATA} --graphml --out r")
    Path("r/notes.txt").write_text("mine")
    cchains(f"run {DATA} --format csv --out r")
    assert set(contents()) == {*usual_files("csv"), "notes.txt"}


@pytest.mark.parametrize(
    ("change", "line", "cause"),
    [
        ({"matrix.csv": "mine"}, f"{DATA} --matrix --format csv", "not among CChains's earlier results"),
        ({"vertices.tsv": "my notes"}, DATA, "was changed"),
        ({"recipe.json": "[]"}, DATA, "not written by CChains"),
        ({}, "r/matrix.tsv", "is an input"),
    ],
)
def test_files_that_are_not_ours_to_replace_are_kept(change, line, cause):
    cchains(f"run {DATA} --matrix --out r")
    for name, text in change.items():
        Path("r", name).write_text(text)
    before = contents()
    assert cause in cchains(f"run {line} --out r", fails=True).stderr
    assert contents() == before


def test_a_plain_run_imports_no_heavy_library():
    script = (
        "import sys; from cchains_core.cli.main import main; main(sys.argv[1:], standalone_mode=False);"
        "assert not {'plotly', 'networkx', 'scipy.stats', 'dask', 'streamlit', 'jinja2'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, "run", *DATA.split(), "--out", "r"], check=True)
    assert Path("r/arcs.tsv").exists()


def test_commands_share_a_folder():
    lines = ["run", "chains", "panel --threshold 0.5", "sweep --thresholds 0.5", "bootstrap --replicates 2"]
    kept = {}
    for line in lines:
        assert "other data" not in cchains(f"{line} {DATA} --out r").stderr
        assert kept.items() < contents().items()
        kept = contents()
    recipes = [json.loads(text) for name, text in kept.items() if name.endswith("recipe.json")]
    assert sorted(recipe["command"] for recipe in recipes) == sorted(line.split()[0] for line in lines)
    assert json.loads(kept["recipe.json"])["command"] == "run"

    again = cchains(f"run {DATA} --threshold 0.7 --format csv --out r")
    assert "'cchains chains' in r come from other data or settings" in again.stderr
    changed = {name for name, text in kept.items() if contents().get(name) != text}
    assert changed == usual_files("tsv")


def test_the_program_starts_without_scipy_linalg_and_can_still_import_it():
    script = (
        "import sys; from cchains_core.cli.main import start\n"
        "try: start()\n"
        "except SystemExit as end: assert not end.code and 'scipy.linalg' not in sys.modules\n"
        "import scipy.linalg.cython_blas"
    )
    subprocess.run([sys.executable, "-c", script, "run", *DATA.split(), "--out", "r"], check=True)


def test_a_sweep_of_large_data_spares_the_lowest_thresholds(monkeypatch):
    assert "Sweeping" not in cchains(f"sweep {DATA} --out r").stderr
    assert table("r/sweep.tsv")["threshold"].min() == 0.05
    monkeypatch.setattr("cchains_core.sensitivity.sweeps.sweep.LARGE", 10)
    assert "thresholds from 0.3" in cchains(f"sweep {DATA} --out r").stderr
    assert table("r/sweep.tsv")["threshold"].min() == 0.3
