from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest

from cchains_core.constraint.model import CausalModel
from cchains_core.constraint.oracle import Oracle
from cchains_core.constraint.pair_table import PAIR_MODELS, pair_model, pair_tests
from cchains_core.constraint.sampling import Simulation
from cchains_core.errors import InputError
from tests.constraint.known_graphs import dag_of, random_models
from tests.constraint.plain_causal import probe_is_independent

TABLE_1 = {"a": "IIII", "bcd": "DIID", "efg": "IDDI", "h": "IDID", "i": "DDID", "j": "IDDD"}
TABLE_2 = [
    ("L->A L->B L->C", "A<->B A<->C B<->C", "ID ID ID ID ID ID"),
    ("A->L L->B L->C", "A->B A->C B<->C", "DI DI ID ID ID ID"),
    ("A->L B->L L->C", "A->C B->C", "II DI II DI ID ID"),
]


def test_oracle_agrees_with_networkx():
    random = np.random.default_rng(1)
    for model in random_models(each=8, seed=1):
        model = model.hide([model.observed[random.integers(4)]])  # a hidden node need not be a root
        oracle, dag = Oracle(model), dag_of(model)
        for x, y in combinations(model.observed, 2):
            given = [z for z in model.observed if z not in (x, y) and random.random() < 0.4]
            assert oracle.independent(x, y, given) == nx.is_d_separator(dag, x, y, set(given))


def test_probes_agree_with_networkx():
    random = np.random.default_rng(2)
    for model in random_models(each=4, seed=2):
        oracle = Oracle(model)
        for x, y in permutations(range(len(oracle.names)), 2):
            given, clamped = random.integers(1 << len(oracle.names), size=2).tolist()
            given, clamped = given & ~(1 << y), clamped & ~(given | 1 << x | 1 << y)
            names = oracle.names[x], oracle.names[y], oracle.named(given), oracle.named(clamped)
            assert oracle.response_p_value(1 << x, y, given, clamped) == probe_is_independent(model, *names)


@pytest.mark.parametrize("letter", PAIR_MODELS)
def test_table_1(letter):
    (expected,) = (row for letters, row in TABLE_1.items() if letter in letters)
    for source in Oracle(pair_model(letter)), Simulation(pair_model(letter), 20_000, alpha=1e-4):
        assert "".join("DI"[p > source.alpha] for p in pair_tests(source).values()) == expected


@pytest.mark.parametrize(("one_latent", "pairwise", "expected"), TABLE_2)
def test_table_2(one_latent, pairwise, expected):
    for model in CausalModel.from_edges(one_latent).hide(["L"]), CausalModel.from_edges(pairwise):
        oracle = Oracle(model)
        cells = [
            "".join("DI"[int(oracle.response_p_value(1 << x, y, z))] for z in (0, 1 << x))
            for x, y in permutations(range(3), 2)
        ]
        assert " ".join(cells) == expected


def test_projection_follows_paths_of_hidden_nodes():
    model = CausalModel.from_edges("A->K K->L L->B L->C M->K M->D").hide("KLM")
    assert sorted(map(str, model.projection())) == ["A → B", "A → C", "B ↔ C", "B ↔ D", "C ↔ D"]


@pytest.mark.parametrize(
    ("edges", "hidden", "message"),
    [
        ("A->B B->C C->A", "", "cycle, A → B → C → A"),
        ("A->A A->B", "", "cycle, A → A"),
        ("A->B A->B", "", "parent twice"),
        ("A-B", "", "Write each edge"),
        ("A->B", "A", "at least two nodes"),
        ("A->B B->C", "c", "no variable 'c' to hide; choose from C."),
    ],
)
def test_bad_models_are_refused(edges, hidden, message):
    with pytest.raises(InputError, match=message):
        CausalModel.from_edges(edges).hide(hidden)
