from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from cchains_core import Cohort, InputError, discover, discretize
from cchains_core.cli.main import main
from cchains_core.formats.exports import arcs as arc_files
from cchains_core.formats.original import graph_file
from cchains_core.formats.original.thesis_files import vertices_of

EXAMPLE = ["01100000", "01111111", "00011111", "01011111", "00010110", "11111110"]
PRINTED = "1 0.25\t5 0.25\n\n1 0.625\t3 0.625\n1 0.75\n1 0.375\t2 0.375\t3 0.375\t5 0.375\n\n"
SIMPLIFY = {
    "graph_simplifier_in": "g.txt",
    "graph_simplifier_sample_in": "m.txt",
    "graph_simplifier_out": "s.txt",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.txt").write_text("".join("\t".join(row) + "\n" for row in EXAMPLE))


def invoke(text):
    Path("p.txt").write_bytes(text.encode())
    return CliRunner().invoke(main, ["batch", "p.txt"], catch_exceptions=False)


def batch(run_mode, fails=False, **keys):
    keys = {"run_mode": run_mode, "metric": "H", "threshold": 0.5} | keys
    result = invoke("".join(f"{key}={value}\n" for key, value in keys.items()))
    assert bool(result.exit_code) == fails, result.output
    return result


def text(name):
    return Path(name).read_text()


def arcs_in(name):
    lines = text(name).splitlines()
    return {(i, int(j)) for i, line in enumerate(lines) for j in line.split()[::2]}


def random_matrix(seed):
    random = np.random.default_rng(seed)
    columns = random.integers(5, 70)
    rows = random.random((random.integers(2, 90), 1)) > np.linspace(0, 1, columns)
    matrix = rows ^ (random.random(rows.shape) < random.choice([0.02, 0.15]))
    np.savetxt("m.txt", matrix := np.vstack([matrix, matrix[:2], np.zeros(columns, bool)]), "%d")
    return matrix


def test_the_example_of_section_3_2_gives_the_printed_graph():
    keys = {
        "graph_builder_out": "g.txt",
        "graph_builder_frequencies_out": "f.txt",
        "run_summary": "out/o.txt",
    }
    batch("build", graph_builder_in="m.txt", **keys)
    assert text("g.txt") == PRINTED
    assert text("f.txt").split() == ["0.25", "0.875", "0.625", "0.75", "0.375", "0.875"]
    assert "9 arcs and 0 undirected" in text("out/o.txt")


def test_a_file_as_people_type_it():
    result = invoke(
        "\ufeffMy first run\r\n\r\n# threshold=0.9\r\nRun_Mode = build& Reichenbach_test\\&mokken\r\n"
        'metric=h\r\nthreshold= .50 \r\ngraph_builder_in="m.txt"\r\nReichenbach_test_out=r.txt\r\n'
        "graph_bulder_out=g.txt\r\n"
    )
    assert result.exit_code == 0
    assert result.stderr.count("Warning") == 1
    assert "line 9: the key 'graph_bulder_out' is unknown" in result.stderr
    assert "Is it graph_builder_out?" in result.stderr
    assert "Mokken: " in result.stdout
    assert arcs_in("r.txt") <= {(0, 1), (0, 5), (2, 1), (2, 3), (3, 1), (4, 1), (4, 2), (4, 3), (4, 5)}


@pytest.mark.parametrize("seed", range(16))
def test_a_run_broken_at_every_stage_equals_an_unbroken_one(seed, monkeypatch):
    monkeypatch.setattr(arc_files, "ARCS_AT_ONCE", 40)
    monkeypatch.setattr(graph_file, "_BLOCK_BYTES", 300)
    matrix, modes = random_matrix(seed), ["Reichenbach", "Mokken", "Robustness"]
    rule = {"metric": ["H", "r", "pc1", "pc2"][seed % 4], "threshold": [0.2, 0.5, 0.3][seed % 3]}
    batch(
        "&".join(["sample_compressor", "build", *modes]),
        sample_compressor_in="m.txt",
        sample_compressor_out="c.txt",
        sample_compressor_nodes_out="n.txt",
        graph_builder_in="m.txt",
        graph_builder_out="g.txt",
        **{f"{mode}_out": f"{mode}.txt" for mode in modes},
        **SIMPLIFY,
        **rule,
    )
    nodes = [list(map(int, line.split())) for line in text("n.txt").splitlines()]
    assert nodes == sorted(nodes)
    assert sorted(row for rows in nodes for row in rows) == list(range(len(matrix)))
    assert all((matrix[rows] == row).all() for rows, row in zip(nodes, np.loadtxt("c.txt"), strict=True))

    network = discover(discretize(Cohort.from_array(matrix, binary=True)), **rule)
    assert {(str(nodes[i][0]), str(nodes[j][0])) for i, j in arcs_in("s.txt")} == set(
        network.to_networkx().edges
    )

    source, suffix = "g.txt", ".adjlist" if seed % 2 else ".txt"
    for mode in modes:
        target = mode + "-alone" + (suffix if mode != "Robustness" else ".txt")
        files = dict(zip(SIMPLIFY, [source, "c.txt" if seed % 3 else "m.txt", target], strict=True))
        batch(mode, **files, **rule)
        assert target.endswith(".adjlist") or text(target) == text(f"{mode}.txt")
        source = target


def test_without_the_compressor_equal_rows_stay_apart():
    Path("m.txt").write_text("1 0 0\n0 0 0\n1 0 0\n")
    batch("build", graph_builder_in="m.txt", graph_builder_out="g.txt")
    assert text("g.txt") == "2 0.333333\n\n0 0.333333\n"


def test_frequencies_in_files_are_never_trusted():
    Path("g.txt").write_text(PRINTED)
    batch("Reichenbach&Mokken&Robustness", **SIMPLIFY)
    right = text("s.txt")
    Path("g.txt").write_bytes(
        b"\xef\xbb\xbf" + PRINTED.replace("0.375", "0.9").replace("\n", " \r\n").strip().encode()
    )
    Path("f.txt").write_text("0.5\n" * 6)
    result = batch("Reichenbach&Mokken&Robustness", graph_simplifier_frequencies_in="f.txt", **SIMPLIFY)
    assert text("s.txt") == right
    assert "not the matrix's" in result.stderr


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (b"", "has 0 lines"),
        (PRINTED[:15].encode(), "has 2 lines"),
        (PRINTED[:16].encode(), "line 3: each child needs"),
        (b"\n\n9 0.5\n\n\n\n", "line 3: there is no vertex 9"),
        (b"\n" * 6 + b"1 0.5\n", "line 7: there is no vertex 6"),
        (b"\n0 0.25\n\n\n\n\n", "line 2: 1 cannot be a cause of 0"),
        (b"1 0.25\n\n1 0.5\tx 0.5\n\n\n\n", "line 3: 'x' is not a vertex number"),
        (b"1 0,25\n\n\n\n\n\n", "line 1: '0,25' is not a frequency"),
        (b"\xff\xfe\x00 \x80\n", "line 1: '.*' is not a vertex number"),
    ],
)
def test_a_broken_graph_file_is_refused_for_its_cause(graph, cause):
    Path("g.txt").write_bytes(graph)
    assert pd.Series([batch("Mokken", fails=True, **SIMPLIFY).stderr]).str.contains(cause).all()
    assert not Path("s.txt").exists()


def test_any_damage_to_a_graph_file_gives_a_graph_or_a_message():
    random, outcomes = np.random.default_rng(0), set()
    vertices = vertices_of(np.loadtxt("m.txt").astype(bool), merge=False)
    for _ in range(300):
        damaged = np.frombuffer(PRINTED.encode(), np.uint8).copy()
        damaged[random.integers(len(damaged), size=2)] = random.choice(list(b"0159 \t\n\r-.e\x00\xff"), 2)
        damaged.tofile("g.txt")
        try:
            graph = graph_file.read_graph_file(Path("g.txt"), vertices, warn=lambda message: None)
            outcomes.add("read")
            assert graph.n_arcs <= 10
        except InputError as error:
            outcomes.add("refused")
            assert str(error).startswith("g.txt, line ")
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize(
    ("mode", "keys", "cause"),
    [
        ("build", {"graph_builder_out": "./m.txt"}, "would overwrite m.txt, which is graph_builder_in"),
        ("build", {"run_summary": "p.txt"}, "the parameter file"),
        ("build", {"run_summary": "g.txt"}, "which is graph_builder_out"),
        ("build", {"run_summary": "."}, "not a plain file"),
        ("build", {"run_summary": "m.txt/o.txt"}, "its folder is a file"),
        ("build", {"graph_builder_in": "absent.txt"}, "there is no file absent.txt"),
        ("build", {"graph_builder_in": ""}, "has no graph_builder_in"),
        ("build", {"threshold": ""}, "has no threshold"),
        ("build", {"threshold": "0,5"}, "threshold: '0,5' is not a number"),
        ("build", {"threshold": "0.49999999999999999999"}, "more digits"),
        ("build", {"metric": "phi"}, "one of H, r, pc1, pc2"),
        ("build", {"THRESHOLD": 0.6}, "already set"),
        ("bild", {}, "no step 'bild'"),
        ("Mokken&build", {}, "out of order"),
        ("build&Mokken&Mokken_test", {}, "repeats"),
        ("build&test", {}, "has no test_rows"),
    ],
)
def test_bad_parameters_get_one_line_and_leave_nothing(mode, keys, cause):
    result = batch(mode, fails=True, **{"graph_builder_in": "m.txt", "graph_builder_out": "g.txt"} | keys)
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1
    assert {file.name for file in Path().iterdir()} == {"m.txt", "p.txt"}


def test_a_chain_refuses_a_second_matrix():
    Path("other.txt").write_text("1 0\n1 1\n")
    result = batch(
        "build&Mokken", fails=True, graph_builder_in="m.txt", graph_simplifier_sample_in="other.txt"
    )
    assert "not the matrix that the graph is built from" in result.stderr


def test_the_test_module_recovers_an_unperturbed_scale():
    sizes = {"test_rows": 6, "test_columns": 60, "test_perturbation": 0, "test_cases": 2}
    batch("test", magnitudes_to_check_out="t.txt", **sizes)
    perfect = pd.read_csv("t.txt", sep="\t").query("matrix == 'perturbed'")
    assert (
        perfect[["arcs_recovered", "redundant_removed", "scalability"]].to_numpy().tolist() == [[1, 1, 1]] * 2
    )


def test_the_authors_files(shared):
    gdn = shared / "gdn"
    batch("build", graph_builder_in=gdn / "sample.txt", graph_builder_frequencies_out="f.txt")
    assert text("f.txt") == text(gdn / "test_frequencies.txt")
    files = dict(zip(SIMPLIFY, [gdn / "graph_file.adjlist", gdn / "sample.txt", "s.txt"], strict=True))
    assert "Mokken: 4980 arcs and 2 undirected edges before" in batch("Mokken", **files).stdout


def test_compressing_the_prostate_cohort(prad):
    folder = prad(1, "binary")
    files = {"sample_compressor_out": "c.txt", "sample_compressor_nodes_out": "n.txt"}
    batch("sample_compressor", sample_compressor_in=folder / "sample.txt", **files)
    sizes = [len(line.split()) for line in text("n.txt").splitlines()]
    assert (len(sizes), sizes[106], sizes[203]) == (46_923, 904, 387)
    assert Path("c.txt").read_bytes() == (folder / "compressed_sample.txt").read_bytes()
