import json

import pandas as pd
import pytest
from click.testing import CliRunner

from cchains_core.cli.main import main
from cchains_core.folders import SAMPLE_DATA
from cchains_core.formats.reading import read_cohort
from cchains_core.simulation import comparison
from cchains_core.simulation.scenario import Scenario, simulate


def run(line, out):
    return CliRunner().invoke(main, ["simulate", *line.split(), "--out", str(out)])


def table(folder, name):
    return pd.read_csv(folder / f"{name}.tsv", sep="\t")


def test_a_guttman_scale_scores_perfectly(tmp_path):
    result = run("--model guttman --genes 6 --samples 40", tmp_path)
    assert "5 true arcs" in result.output
    assert table(tmp_path, "scores")["arc_f1"].iloc[-1] == 1
    assert table(tmp_path, "links")["verdict"].tolist() == ["right"] * 5
    assert table(tmp_path, "magnitudes").iloc[0].tolist() == [1, 1, 1, 1]


def test_the_matrix_reads_back_and_the_recipe_remakes_it(tmp_path):
    run("--model dag --genes 7 --hidden 1 --seed 5 --compare --curve threshold --repeats 1", tmp_path)
    recipe = json.loads((tmp_path / "simulate_recipe.json").read_text())["simulated"]
    remade = simulate(Scenario(**{name: recipe[name] for name in Scenario("dag").parameters}))
    read = read_cohort(tmp_path / "simulated_matrix.tsv")
    assert read.genes == remade.cohort.genes and (read.values == remade.cohort.values).all()
    assert table(tmp_path, "truth").equals(remade.arcs)
    for name in ("comparison", "curve_threshold"):
        assert set(table(tmp_path, name)["method"]) == {"CChains", "PC", "Co-expression"}


def test_the_cohort_option_remakes_the_example(tmp_path):
    assert run("--cohort", tmp_path).exit_code == 0
    for name in ("simulated_fpkm", "samples", "truth", "true_modules"):
        assert table(tmp_path, name).equals(table(SAMPLE_DATA / "simulated", name))


def test_the_accuracy_table(tmp_path, monkeypatch):
    monkeypatch.setattr(comparison, "BENCHMARKS", {"Steps": Scenario("guttman", 5, 60)})
    result = run("--accuracy --repeats 1", tmp_path)
    assert "Steps  1.00 / 1.00" in result.output
    assert len(table(tmp_path, "accuracy")) == 6


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--model guttman --noise 0.1", "--noise has no effect with --model guttman"),
        ("--model mokken --hidden 2", "--hidden has no effect"),
        ("--repeats 3", "without --compare or --curve"),
        ("--cohort --genes 9", "--genes has no effect with --cohort"),
        ("--noise 5", "from 0 to 1"),
        ("--threshold 1", "below 1"),
        ("--compare --repeats 0", "repeats must be"),
    ],
)
def test_bad_options_give_one_line_and_no_folder(tmp_path, line, message):
    result = run(line, tmp_path / "out")
    assert result.exit_code == 1 and message in result.output and result.output.count("\n") == 1
    assert not (tmp_path / "out").exists()
