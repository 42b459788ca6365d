import gzip
import io
import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from cchains_core.cli.main import main
from cchains_core.constraint.sampling import sample, sample_experiments
from cchains_core.errors import InputError
from cchains_core.formats.causal.causal_models import example_model, read_model

BIF = """network demo { property author = "a { b"; }
variable A { type discrete [ 2 ] { on, off }; }
variable B { type discrete [ 3 ] { <5, 5/7, >=7.5 }; }  /* odd names */
variable C { type discrete [ 2 ] { on, off }; }
probability ( A ) { table 0.3, 0.7; }
probability ( B ) { table 0.2, 0.3, 0.5; }
probability ( C | A, B ) { (on, <5) 0.1, 0.9; (on, 5/7) 0.2, 0.8; (off, >=7.5) 0.6, 0.4; default 0.5, 0.5; }
"""
DNE = """// ~->[DNET-1]->~
bnet Demo { visual V1 { nodefont = font {shape= "Arial"; size= 10;}; };
node A { kind = NATURE; discrete = TRUE; states = (on, off); parents = (); probs = (0.3, 0.7);
         comment = "see http://x; \\"}\\""; };
node B { kind = NATURE; discrete = TRUE; numstates = 3; probs = (0.2, 0.3, 0.5);
         visual V1 { parents = (C); }; };
node C { kind = NATURE; discrete = TRUE; states = (on, off); parents = (A, B);
  probs = // on  off
   (((0.1, 0.9), (0.2, 0.8), (0.5, 0.5)),   // A is on
    ((0.5, 0.5), (0.5, 0.5), (0.6, 0.4)));  // A is off ;
  };
};
"""
ROWS = BIF[BIF.index("(on, <5)") : BIF.rindex("}")]


def read(text):
    return read_model(io.BytesIO(text.encode()))


@pytest.mark.parametrize(
    "text",
    [
        BIF,
        BIF.replace(ROWS, "table 0.1 0.2 0.5 0.5 0.5 0.6 0.9 0.8 0.5 0.5 0.5 0.4;"),
        DNE,
        "\ufeff" + DNE.replace("\n", "\r\n"),
        DNE.replace("((0.", "0.").replace("), (", ", "),
    ],
    ids=["bif", "bif table", "dne", "dne from Windows", "dne flat"],
)
def test_every_spelling_gives_the_same_network(text):
    model = read(text)
    assert model.parents == {"A": (), "B": (), "C": ("A", "B")}
    assert model.tables["C"][..., 0].tolist() == [[0.1, 0.2, 0.5], [0.5, 0.5, 0.6]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no 'variable' or 'bnet' block"),
        (BIF[:-20], "cut short"),
        (BIF + "}", "closes no block"),
        (BIF.replace("( A ) { table 0.3, 0.7", "( A | C ) { default 0.3, 0.7"), "cycle, A → C → A"),
        (BIF.replace("| A, B", "| A, Z"), "'Z', which is not a node"),
        (BIF.replace("0.3, 0.7", "0.3, 0.3"), "'A' must sum to 1"),
        (BIF.replace("0.3, 0.7", "0.3, x"), "must be numbers"),
        (BIF.replace("default 0.5, 0.5;", ""), "lacks probabilities"),
        (BIF.replace("(on, <5)", "(on)"), "one state of each parent"),
        (BIF.replace("variable C", "variable A"), "defined twice"),
        (BIF.replace("probability ( A )", "other ( A )"), "'A' has no probability block"),
        (BIF.replace("discrete [ 3 ]", "continuous"), "'B' needs a line"),
        (DNE.replace("NATURE", "DECISION", 1), "'A' must have kind = NATURE"),
        (DNE.replace("TRUE", "FALSE", 1), "discrete = TRUE"),
        (DNE.replace("(0.3, 0.7)", "(1)"), "lists 1 probabilities where it needs 2"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_malformed_networks_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("text", [BIF, DNE], ids=["bif", "dne"])
def test_damage_anywhere_gives_a_network_or_a_message(text):
    refused = 0
    for start in range(0, len(text), 2):
        try:
            assert read(text[:start] + text[start + 5 :]).observed
        except InputError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize(("name", "nodes"), [("IRT5", 6), ("LangAss_3", 8), ("camml_temp", 8)])
def test_real_netica_files(shared, name, nodes):
    assert sample(read_model(shared / "networks" / f"{name}.dne"), 10).shape == (10, nodes)


def test_a_real_netica_table_is_read_the_right_way_round(shared):
    ours = read_model(shared / "networks/camml_temp.dne").tables["Dyspnea"]
    np.testing.assert_allclose(ours.transpose(1, 0, 2), example_model("Asia").tables["dysp"], atol=1e-6)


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


def test_command_on_observations_says_what_to_do_next(tmp_path, experiments):
    experiments.head(3_000).to_csv(tmp_path / "table.csv", index=False)
    assert "Intervene next on: A, B" in run(tmp_path, tmp_path / "table.csv").output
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
