import gzip
import json

import pandas as pd
import pytest
from click.testing import CliRunner

from cchains_core.cli.main import main
from cchains_core.constraint.sampling import sample_experiments
from cchains_core.formats.causal.causal_models import example_model
from tests.constraint.lab_tables import knockdown_table
from tests.formats.test_causal_models import BIF, DNE, read


def run(tmp_path, *arguments):
    return CliRunner().invoke(main, ["intervene", *map(str, arguments), "--out", str(tmp_path / "out")])


def written(tmp_path, name="edges"):
    return pd.read_csv(tmp_path / "out" / f"{name}.tsv", sep="\t")


def test_command_on_a_network(tmp_path):
    result = run(tmp_path, "alarm", "--hide", "INTUBATION, KINKEDTUBE")
    assert "0 wrongly present, 0 wrongly absent" in result.output
    assert list(written(tmp_path)) == ["source", "target", "kind", "status"]
    assert (written(tmp_path).status == "unknown").sum() == 7
    assert len(written(tmp_path, "experiments")) == 16
    run(tmp_path, "alarm", "--hide", "INTUBATION,KINKEDTUBE", "--clamp")
    truth = example_model("ALARM").hide(["INTUBATION", "KINKEDTUBE"]).projection()
    assert set(written(tmp_path).itertuples(index=False)) == {(*edge, "present") for edge in truth}
    assert json.loads((tmp_path / "out/intervene_recipe.json").read_text())["options"]["clamp"]


def test_a_quoted_name_in_a_list_may_hold_a_comma(tmp_path):
    table = sample_experiments(example_model("Cancer"), 2000, []).rename(columns={"Xray": "X-ray, chest"})
    table.to_csv(tmp_path / "t.csv", index=False)
    assert "3 variables" in run(tmp_path, tmp_path / "t.csv", "--hide", '"X-ray, chest",Pollution').output


def test_command_knows_a_network_by_its_content(tmp_path):
    (tmp_path / "net.txt.gz").write_bytes(gzip.compress(DNE.encode()))
    result = run(tmp_path, tmp_path / "net.txt.gz", "--procedure", "literal", "--rows", 20_000)
    assert "can invent edges" in result.output
    assert written(tmp_path).values.tolist() == [[cause, "C", "directed", "present"] for cause in "AB"]


@pytest.fixture(scope="module")
def experiments():
    return sample_experiments(read(BIF), 3_000, "AB", seed=1)


@pytest.mark.parametrize(
    "save",
    [
        lambda table, path: table.to_csv(path, sep="\t", index=False),
        lambda table, path: table[table.columns[::-1]].to_csv(
            path, encoding="utf-8-sig", lineterminator="\r\n"
        ),
        lambda table, path: table.rename("s{}".format).to_csv(path, sep=";", index_label="who"),
        lambda table, path: table.assign(C=(table.C == "on") * 0.25).to_csv(path, sep=";", decimal=","),
    ],
    ids=["plain", "reversed with row numbers", "sample names", "decimal commas"],
)
def test_command_on_a_table(tmp_path, experiments, save):
    save(experiments, tmp_path / "table.txt")
    assert "3 variables and 3,000 rows" in run(tmp_path, tmp_path / "table.txt").output
    assert written(tmp_path).values.tolist() == [[cause, "C", "directed", "present"] for cause in "AB"]


def test_command_asks_about_a_drug_then_gives_its_effect(tmp_path):
    knockdown_table(0).replace({"intervention": {"": "DMSO", "MYC": "JQ1"}}).to_csv(tmp_path / "lab.csv")
    assert "--target JQ1=VARIABLE" in run(tmp_path, tmp_path / "lab.csv").output
    result = run(tmp_path, tmp_path / "lab.csv", "--target", "JQ1=MYC", "--effect", "MYC,CCND1")
    (row,) = written(tmp_path, "effects").itertuples()
    assert row.low < 0.65 < row.high
    assert row.sentence in result.output


def test_command_on_observations_says_what_to_do_next(tmp_path, experiments):
    experiments.head(3_000).to_csv(tmp_path / "table.csv", index=False)
    assert "Perturb A next" in run(tmp_path, tmp_path / "table.csv").output
    assert set(written(tmp_path).status) == {"unknown"}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("gene,s1,s2\nTP53,1,2\nMYC,2,1\n", [], "genes in rows"),
        (("x," * 1_000 + "x\n") * 2, [], "has 1,001 columns"),
        ("0,1,0\n1,1,0\n", [], "names each column"),
        ("A,B\n" + "0,1\n1,1\n" * 20 + "1,o\n", [], "line 42: 'o' in column 'B' is not a number"),
        ("A,B\n" + "0,yes\n1,Yes\n1,no\n" * 20, [], "both 'Yes' and 'yes'"),
        ("A,B\n" + "0,1\n1,1\n" * 20, [], "'B' is constant"),
        ("A,B\n0,1\n1,0\n", [], "2 rows"),
        ("A,B\n0,1\n", ["--rows", "9"], "is a table"),
        ("A,B\n0,1\n", ["--target", "A"], "COLUMN=VARIABLE"),
        (BIF, ["--test", "fisher-z"], "is a network"),
        (BIF, ["--hide", "D"], "no variable 'D' to hide"),
        (BIF, ["--pair", "A"], "two different variables"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_command_refuses_in_one_line_and_writes_nothing(tmp_path, text, options, message):
    (tmp_path / "input").write_text(text)
    result = run(tmp_path, tmp_path / "input", *options)
    assert result.exit_code
    assert message in result.output.strip().splitlines()[-1]
    assert not (tmp_path / "out").exists()
