import io
import tracemalloc

import numpy as np
import pytest

from cchains_core.constraint.sampling import sample
from cchains_core.errors import InputError
from cchains_core.formats.causal.causal_models import example_model, is_model, read_model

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


@pytest.mark.parametrize(
    "states",
    [
        ("very low", "very  high"),
        ("[0_1.5]", "(1.5_3]"),
        ("[0, 1.5)", "(1.5,3]"),
        ("a=1", "a|b"),
        ('"x, y"', '"z"'),
    ],
)
def test_bif_states_may_hold_blanks_and_intervals(states):
    rows = "".join(
        f"({a}, {b}) {p}, {1 - p};" for a, p in zip(states, (0.25, 1), strict=True) for b in states
    )
    nodes = "".join(
        f"variable {n} {{ type discrete [ 2 ] {{ {', '.join(states)} }}; }}" for n in ("A", "B b", "C")
    )
    model = read(
        f"{nodes} probability ( A ) {{ table 0.5, 0.5; }} probability ( C | A, B b ) {{ {rows} }}"
        f"probability ( B b | A ) {{ ({states[0]}) 1, 0; ({states[1]}) 0, 1; }}"
    )
    assert model.states["A"] == tuple(" ".join(state.strip('"').split()) for state in states)
    assert model.tables["B b"].tolist() == [[1, 0], [0, 1]]
    assert model.tables["C"][..., 0].tolist() == [[0.25, 0.25], [1, 1]]


@pytest.mark.parametrize(
    ("states", "entries"),
    [
        ("states = (yes, no)", "((yes, no, no), (no, no, yes))"),
        ('statetitles = ("a b", "c")', "((#0, #1, #1), (#1, #1, #0))"),
        ('statetitles = ("", "c")', "(#0, #1, #1, #1, #1, #0)"),
        ("levels = (5, 0)", "((5, 0, 0), (0, 0, 5))"),
    ],
)
def test_netica_function_tables_titles_and_unnamed_states(states, entries):
    extra = f"""node TITLE1 {{ kind = CONSTANT; discrete = FALSE; parents = (); title = "Demo"; }};
    node D {{ kind = NATURE; discrete = TRUE; chance = DETERMIN; {states}; parents = (A, B);
    functable = // A B
    {entries}; }};"""
    model = read(DNE.replace("node C", f"{extra} node C"))
    assert model.tables["D"][..., 0].tolist() == [[1, 0, 0], [0, 0, 1]]
    assert list(sample(model, 5)) == ["A", "B", "C", "D"]


def test_other_network_formats_are_named():
    hugin = b'% a "comment\nnet\n{\n}\nnode A\n{\n states = ( "no" "yes" );\n}'
    assert is_model(io.BytesIO(hugin))
    with pytest.raises(InputError, match=r"Only BIF and Netica .dne text can be read, not Hugin"):
        read_model(io.BytesIO(hugin))


def test_many_large_tables_are_refused_before_they_are_made():
    roots = [f"R{number}" for number in range(22)]
    nodes = {**dict.fromkeys(roots, ""), **{f"N{number}": "|" + ",".join(roots) for number in range(100)}}
    text = "".join(
        f"variable {name} {{type discrete[2]{{a,b}};}} probability({name}{parents}){{default .5,.5;}}"
        for name, parents in nodes.items()
    )
    tracemalloc.start()
    with pytest.raises(InputError, match="tables are too large"):
        read(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    with pytest.raises(InputError, match="over 500,000 statements"):
        read("a;" * 600_000)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_network_in_any_usual_encoding(encoding):
    file = io.BytesIO(BIF.replace("off", "tôt").encode(encoding))
    assert is_model(file) and read_model(file).states["A"] == ("on", "tôt")
