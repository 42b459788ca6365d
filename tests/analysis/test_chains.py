"""The chain search against a list of every chain, made straight from the definition."""

from fractions import Fraction
from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pytest

from cchains_core import Cancelled, Cohort, InputError, discover, discretize
from cchains_core.analysis.chains import search as chain_search
from cchains_core.analysis.chains.finding import find_chains
from cchains_core.simulation.planted import CASCADES, planted_cohort


def random_network(seed, genes=11):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([12, 30, 70]))
    severity = rng.random(n)
    rows = (severity > rng.random((genes, 1))) ^ (rng.random((genes, n)) < rng.choice([0.02, 0.1, 0.25]))
    groups = ["normal" if rank < n // 4 else "tumour" for rank in severity.argsort().argsort()]
    cohort = Cohort.from_array(rows, genes=[f"g{row}" for row in range(genes)], groups=groups, binary=True)
    skip = [(), ("redundant", "robustness"), ("spurious", "redundant", "robustness")][seed % 3]
    metric = ["H", "H", "r", "pc2", "pc1"][seed % 5]
    return discover(discretize(cohort), metric=metric, threshold=rng.choice([0, 0.1, 0.3]), skip=skip)


def every_chain(network, first, last, kind, min_genes, min_carriers):
    """Return the score of every chain."""
    vertices, n = network.vertex_set, network.vertex_set.n_samples
    samples = [set(np.flatnonzero(row)) for row in vertices.matrix()]
    graph = nx.DiGraph(zip(*(ends.tolist() for ends in network.graph.arcs()), strict=True))
    graph.add_nodes_from(range(len(samples)))

    def value(i, j):
        a, b = len(samples[i]), len(samples[j])
        cov = n * len(samples[i] & samples[j]) - a * b
        if network.settings.metric == "r":
            return Fraction(cov * abs(cov), a * (n - a) * b * (n - b))
        return Fraction(cov, a * {"H": n - b, "pc1": n, "pc2": n - a}[network.settings.metric])

    bound = Fraction(str(network.settings.threshold)) ** (2 if network.settings.metric == "r" else 1)
    scores = {}
    for origin in set(graph) - {last} if first is None else [first]:
        for path in map(tuple, nx.all_simple_paths(graph, origin, last)):
            carriers = len(set.intersection(*(samples[v] for v in path)))
            if (
                carriers >= min_carriers
                and len(set(path) - {vertices.cancer}) >= min_genes
                and vertices.cancer not in set(path) - {first, last}
                and (kind != "transitive" or all(value(i, j) > bound for i, j in combinations(path, 2)))
                and (kind != "error-free" or all(samples[i] <= samples[j] for i, j in pairwise(path)))
            ):
                scores[path] = carriers, min(value(i, j) for i, j in pairwise(path))
    return scores


def random_questions(seed, network):
    rng = np.random.default_rng(seed)
    vertices = network.vertex_set
    for kind in ("all", "transitive", "error-free"):
        for last in (vertices.cancer, len(vertices) - 1 - int(rng.integers(3))):
            for first in {None, int(rng.integers(4))} - {last}:
                limits = {"min_genes": int(rng.integers(1, 5)), "min_carriers": int(rng.integers(1, 4))}
                start = None if first is None else vertices.names[first]
                options = {"start": start, "end": vertices.names[last], "kind": kind, **limits}
                yield options, every_chain(network, first, last, kind, **limits)


def assert_valid(chains, scores):
    ranked = [scores[path] for path in chains.paths]
    assert ranked == sorted(ranked, reverse=True)
    assert chains.table["carriers"].tolist() == [carriers for carriers, _ in ranked]
    assert not any(set(x) <= set(y) or set(y) <= set(x) for x, y in combinations(chains.paths, 2))


def assert_best(chains, scores, top):
    assert len(chains) <= top
    bar = scores[chains.paths[-1]] if len(chains) == top else (0, 0)
    for path, score in scores.items():
        assert score <= bar or any(set(path) <= set(listed) for listed in chains.paths)


@pytest.mark.parametrize("seed", range(30))
def test_chains_match_brute_force(seed):
    network = random_network(seed)
    for options, scores in random_questions(seed, network):
        for top in (1, 4, 1000):
            chains = find_chains(network, top=top, **options)
            assert chains.proved
            assert_valid(chains, scores)
            assert_best(chains, scores, top)


def test_a_starved_search_claims_proof_only_when_right(monkeypatch):
    monkeypatch.setattr(chain_search, "FIRST_WIDTH", 1)
    verdicts = []
    for seed in range(2, 40, 3):
        network = random_network(seed)
        for options, scores in random_questions(seed, network):
            for effort in (1e-4, 1e-3, 1):
                chains = find_chains(network, top=2, effort=effort, **options)
                assert_valid(chains, scores)
                verdicts.append(chains.proved)
                if chains.proved:
                    assert_best(chains, scores, 2)
                else:
                    assert effort < 1
                    assert "limit of work" in chains.verdict
                    assert not chains.table["proved_best"].any()
    assert 20 < sum(verdicts) < len(verdicts) - 20


def test_the_table_describes_each_chain():
    network = random_network(5)
    chains = find_chains(network, min_genes=2, min_carriers=1, top=1000)
    question = network, None, network.vertex_set.cancer
    scores = {kind: every_chain(*question, kind, 2, 1) for kind in ("all", "transitive", "error-free")}
    assert len(chains) > 1
    for path, row in zip(chains.paths, chains.table.itertuples(), strict=True):
        assert row.chain.split(" > ") == [network.vertex_set.names[vertex] for vertex in path]
        assert row.genes == len(path) - 1
        assert row.weakest_link == pytest.approx(float(scores["all"][path][1]))
        assert (row.transitive, row.error_free) == (
            path in scores["transitive"],
            path in scores["error-free"],
        )


def test_a_dense_graph_gets_an_answer_that_admits_its_limits():
    rng = np.random.default_rng(0)
    rows = rng.random((600, 200)) < rng.uniform(0.3, 0.8, (600, 1))
    cohort = Cohort.from_array(rows, groups=["normal"] * 20 + ["tumour"] * 180, binary=True)
    network = discover(discretize(cohort), threshold=0, skip=("spurious", "redundant", "robustness"))
    chains = find_chains(network, min_genes=12, effort=0.2)
    assert (len(chains), chains.proved) == (100, False)
    assert "stopped at its limit of work" in chains.verdict
    assert chains.table["genes"].min() >= 12
    assert chains.table["carriers"].min() >= 10


def test_the_top_chains_are_the_planted_cascades():
    chains = find_chains(discover(discretize(planted_cohort(), preset="thesis")))
    assert chains.proved
    assert set(chains.table["chain"].head(5)) == {" > ".join([*genes, "Cancer"]) for genes in CASCADES}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"top": 0}, "number of chains"),
        ({"top": 10**6}, "1,000"),
        ({"min_genes": 0}, "number of genes"),
        ({"min_carriers": 0}, "carriers"),
        ({"effort": float("nan")}, "effort"),
        ({"kind": "best"}, "error-free"),
        ({"start": "nowhere"}, "nowhere"),
        ({"start": "g1", "end": "g1"}, "one vertex"),
    ],
)
def test_bad_questions_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        find_chains(random_network(0), **options)


def test_without_a_cancer_vertex_an_end_is_needed():
    network = discover(discretize(Cohort.from_array(np.tri(4, 5), genes="ABCD", binary=True)))
    with pytest.raises(InputError, match="no cancer vertex"):
        find_chains(network)
    assert find_chains(network, end="D", min_carriers=1).table["chain"].tolist() == ["A > B > C > D"]
    assert "no such chain" in find_chains(network, start="D", end="A", min_carriers=1).verdict
    assert not find_chains(network, end="D", min_carriers=10**30)


def test_progress_cancels():
    def cancel(step, done):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        find_chains(random_network(0), min_carriers=1, progress=cancel)
