"""``cchains chains`` and ``cchains panel``, run as users run them."""

import json
import shutil

import pandas as pd
import pytest
from click.testing import CliRunner

from cchains_core.cli.main import main
from cchains_core.formats.examples import EXAMPLES
from cchains_core.simulation.planted import CASCADES


@pytest.fixture
def run(tmp_path):
    def invoke(command, *options, example="simulated"):
        arguments = [
            command,
            *EXAMPLES[example].located().arguments(),
            *options,
            "--out",
            str(tmp_path / "out"),
        ]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    invoke.read = lambda name: pd.read_csv(tmp_path / "out" / name, sep="\t")
    return invoke


def test_chains_writes_the_planted_cascades(run, tmp_path):
    result = run("chains")
    table = run.read("chains.tsv")
    assert set(table["chain"].str.replace(":(up|down)", "", regex=True)) == {
        " > ".join([*genes, "Cancer"]) for genes in CASCADES
    }
    assert table["carriers"].is_monotonic_decreasing
    assert "5 chains. The search was complete" in result.stdout
    assert table["labels"][0] in result.stdout
    assert json.loads((tmp_path / "out/chains_recipe.json").read_text())["min_carriers"] == 10


def test_chains_between_two_genes(run):
    run("chains", "--from", "simA1", "--to", "sima4", "--kind", "transitive", "--min-genes", "4")
    assert run.read("chains.tsv")["chain"].tolist() == ["simA1:down > simA2:down > simA3:up > simA4:down"]


def test_no_chain_is_an_answer(run):
    result = run("chains", "--min-carriers", "500")
    assert (result.exit_code, len(run.read("chains.tsv")["chain"])) == (0, 0)
    assert "no such chain" in result.stdout


def test_panel_leads_with_the_cross_validated_figures(run):
    result = run("panel", "--folds", "4", example="bladder")
    validation, genes, calls = map(run.read, ("validation.tsv", "panel.tsv", "calls.tsv"))
    assert validation["panel"].tolist() == ["recommended", "any", "at least k"]
    assert genes.groupby("panel", sort=False).size().tolist() == validation["genes"].tolist()
    right = (calls["recommended"] == calls["group"]).groupby(calls["group"]).mean()
    assert validation.loc[0, ["sensitivity", "specificity"]].tolist() == [right["tumour"], right["normal"]]
    assert result.stdout.startswith(f"Recommended: cross-validated sensitivity {right['tumour']:.2f} (95%")


def test_a_written_panel_calls_other_samples(run, tmp_path):
    run("panel", "--folds", "3", example="bladder")
    own = run.read("validation.tsv").iloc[0]
    panel = shutil.copy(tmp_path / "out/panel.tsv", tmp_path)
    result = run("panel", "--apply", panel, example="bladder")
    calls = run.read("calls.tsv")
    right = (calls["call"] == calls["group"]).groupby(calls["group"]).mean()
    assert [right["tumour"], right["normal"]] == [own["own_sensitivity"], own["own_specificity"]]
    assert f"{round(40 * right['tumour'])} of 40 tumour samples" in result.stdout
    assert "lacks" in run("panel", "--apply", panel).stderr

    table = pd.read_csv(panel, sep="\t")
    table.to_csv(panel, sep=";", decimal=",", index=False, encoding="utf-16")  # as Excel may save it
    run("panel", "--apply", panel, example="bladder")
    assert run.read("calls.tsv").equals(calls)


@pytest.mark.parametrize(
    ("arguments", "example", "message"),
    [
        (["chains", "--from", "TP53"], "simulated", "no gene called 'TP53'"),
        (["chains"], "table-2.2", "no cancer vertex"),
        (["chains", "--top", "5000"], "simulated", "--top"),
        (["panel"], "table-2.2", "3 patients each"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(run, tmp_path, arguments, example, message):
    result = run(*arguments, example=example)
    assert result.exit_code
    assert message in result.stderr.splitlines()[-1]
    assert not (tmp_path / "out").exists()
