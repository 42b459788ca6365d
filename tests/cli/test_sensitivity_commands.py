import json

import pandas as pd
import pytest
from click.testing import CliRunner

from cchains_core import discover, replicate
from cchains_core.cli.main import main
from cchains_core.sensitivity.resampling.bootstrap import bootstrap


@pytest.fixture
def cchains(cohort, tmp_path):
    pd.DataFrame(cohort.values, pd.Index(cohort.genes, name="gene"), cohort.samples).to_csv(
        tmp_path / "data.csv"
    )
    sheet = pd.DataFrame({"sample": cohort.samples, "group": cohort.groups, "patient": cohort.patients})
    sheet.to_csv(tmp_path / "samples.csv", index=False)
    data = [
        tmp_path / "data.csv",
        "--samples",
        tmp_path / "samples.csv",
        "--scale",
        "linear",
        "--preset",
        "thesis",
    ]
    return lambda command, *options: CliRunner().invoke(
        main, list(map(str, [command, *data, *options, "--out", tmp_path / "out"]))
    )


def written(tmp_path, name):
    return pd.read_csv(tmp_path / "out" / name, sep="\t")


def test_replicate_writes_the_table_of_the_python_call(cchains, tmp_path, network):
    result, expected = (
        cchains("replicate", "--splits", "2", "--seed", "3"),
        replicate(network, splits=2, seed=3),
    )
    assert result.exit_code == 0 and expected.sentence in result.output
    pd.testing.assert_frame_equal(written(tmp_path, "replication.tsv"), expected.table, rtol=1e-4)


def test_replicate_tests_the_network_in_a_second_cohort(cchains, tmp_path, network):
    other = ["--other", tmp_path / "data.csv", "--other-samples", tmp_path / "samples.csv"]
    result = cchains("replicate", *other, "--other-scale", "linear")
    assert result.exit_code == 0 and "can be tested in the second cohort" in result.output
    assert len(written(tmp_path, "other_arcs.tsv")) == len(network.arcs)
    assert written(tmp_path, "replication.tsv").set_index("measure")["value"]["genes_matched"] == 90
    message = cchains("replicate", *other[:2], "--other-scale", "linear").output
    assert "In the second cohort" in message and "--other-samples" in message
    assert "need --other;" in cchains("replicate", *other[2:]).output


def test_compare_takes_its_groups_from_a_clinical_variable(cchains, tmp_path, cohort):
    pd.DataFrame({"sample": cohort.samples, "grade": [1, 2, 3] * 20}).to_csv(
        tmp_path / "clinical.csv", index=False
    )
    result = cchains("compare", "--clinical", tmp_path / "clinical.csv", "--by", "Grade", "--splits", "3")
    assert result.exit_code == 0 and "grade ≤ 2 (32) and grade > 2 (16)" in result.output
    assert written(tmp_path, "groups.tsv").columns.tolist() == ["measure", "value", "chance", "p"]
    assert "no clinical variables" in cchains("compare", "--by", "grade").output


def test_sweep_writes_the_counts_of_separate_runs(cchains, tmp_path, network):
    result = cchains("sweep", "--thresholds", "0.7, 0.3,0.5", "--metric", "pc2", "--arc", "g01", "cancer")
    assert result.exit_code == 0, result.output
    table = written(tmp_path, "sweep.tsv")
    assert table.columns.tolist() == ["threshold", "stage", "arcs", "undirected"]
    for threshold in (0.3, 0.5, 0.7):
        expected = discover(network.vertex_set, metric="pc2", threshold=threshold).stages
        assert (
            table[table["threshold"] == threshold].iloc[:, 1:].to_numpy().tolist()
            == expected.to_numpy().tolist()
        )
    assert len(written(tmp_path, "arc.tsv")) == 3 and len(written(tmp_path, "overlap.tsv")) == 9
    assert json.loads((tmp_path / "out" / "sweep_recipe.json").read_text())["values"] == [0.3, 0.5, 0.7]


def test_sweep_says_where_an_arc_and_a_chain_are_kept(cchains, tmp_path, network):
    result = cchains(
        "sweep", "--thresholds", "0.3,0.9", "--arc", "g01", "cancer", "--chain", "G01 > G02>cancer"
    )
    assert "G01 → Cancer is kept at" in result.output and "G01 → G02 → Cancer is kept at" in result.output
    chain = written(tmp_path, "chain.tsv")
    assert chain[["cause", "threshold"]].to_numpy().tolist() == [
        [gene, value] for gene in ("G01", "G02") for value in (0.3, 0.9)
    ]


def test_sweep_checks_convergence(cchains, tmp_path):
    assert cchains("sweep", "--patient-shares", "0.5").exit_code == 0
    assert written(tmp_path, "convergence.tsv")["samples"].tolist() == [30, 60]


def test_bootstrap_writes_the_support(cchains, tmp_path, network):
    result = cchains("bootstrap", "--replicates", 8, "--seed", 5)
    assert result.exit_code == 0 and "stability, not confidence" in result.output
    columns = ["cause", "effect", "support_built", "support_kept"]
    table = written(tmp_path, "support.tsv")
    assert table.columns.tolist() == columns
    assert table.to_numpy().tolist() == bootstrap(network, 8, seed=5).support[columns].to_numpy().tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sweep", "--thresholds", "0.3,high"], "'high' is not a number"),
        (["sweep", "--thresholds", "0,3;0,5"], "is not a number"),
        (["sweep", "--cutoffs", "0,5 1,5"], "is not a number"),
        (["sweep", "--thresholds", "0.5,1.5"], "below 1"),
        (["sweep", "--thresholds", ""], "1 to 101"),
        (["sweep", "--thresholds", "0.5", "--cutoffs", "1"], "only one of"),
        (["sweep", "--chain", "G01"], "two genes or more"),
        (["sweep", "--arc", "G01", "NOPE"], "no gene called 'NOPE'"),
        (["bootstrap", "--replicates", "0"], "--replicates"),
        (["bootstrap", "--scheduler", " "], "address is empty"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(cchains, tmp_path, arguments, message):
    result = cchains(*arguments)
    assert result.exit_code and message in result.output.splitlines()[-1]
    assert not (tmp_path / "out").exists()
