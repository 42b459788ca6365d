"""Exclusions against a twin that is written from their definition."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from random_matrices import arc_set, random_matrix
from slow_twin import SureTwin

from cchains_core import Cohort, InputError, discover, explain, read_cohort
from cchains_core.method.exclusion import find_exclusions


def excluding_pairs(network):
    """Try every ordered pair as an arc to an absence, among the tumours."""
    vertices, rule = network.vertex_set, network.rule
    rows = vertices.matrix()[:, network.alterations.tumour]
    twin = SureTwin({"all": np.ones(rows.shape[1])}, rule.metric, rule.threshold, rule.confidence)
    everyone, ids, found = twin.sets[0], network.alterations.ids, set()
    genes = [{ids[row].split(":")[0] for row in members} for members in vertices.members]
    for i, j in combinations(np.argsort(rows.sum(axis=1), kind="stable").tolist(), 2):
        twin.sets = [frozenset(np.flatnonzero(row).tolist()) for row in (rows[i], ~rows[j])]
        twin.confidence = (rule.for_mutations if vertices.is_mutation[[i, j]].any() else rule).confidence
        passes = (twin.sure if rule.confidence else twin.holds)(0, 1, everyone)
        if passes and rows[i].sum() <= (~rows[j]).sum() and not genes[i] & genes[j]:
            found.add((i, j))
    return found, rows


def random_network(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([12, 64, 130, 520]))
    up = random_matrix(rng, 14, n)
    down = random_matrix(rng, 14, n) & ~up[rng.permutation(14)]
    values = np.pad(np.select([up, down], [40, 2], 10), ((0, 0), (0, 4)), constant_values=10)
    values[:, -1] = rng.choice([10, 30], 14)  # a normal with alterations, which must not count
    cohort = Cohort.from_array(values, genes=list("ABCDEFGHIJKLMN"), groups=["tumour"] * n + ["normal"] * 4)
    if n == 520:  # enough tumours for mutations to have a lower confidence than expression
        mutated = pd.DataFrame(random_matrix(rng, 8, n).astype(int), list("STUVWXYZ"), cohort.samples[:n])
        return discover(read_cohort(cohort, mutations=mutated), threshold=0.25)
    metric, confidence = ["H", "r", "pc1", "pc2"][seed % 4], [0, 0.8, 0.95][seed % 3]
    return discover(cohort, metric=metric, confidence=confidence, threshold=rng.choice([0.1, 0.25, 0.5]))


def test_exclusions_and_their_explanations_match_the_twin():
    seen = explained = 0
    for seed in range(24):
        network = random_network(seed)
        (pairs, rows), table, arcs = (
            excluding_pairs(network),
            find_exclusions(network),
            arc_set(network.graph),
        )
        ends = list(zip(table["first"].cat.codes, table["second"].cat.codes, strict=True))
        assert sorted(ends) == sorted(pairs)
        either_way = pairs | {pair[::-1] for pair in pairs}
        for (i, j), row, through in zip(
            ends, table.itertuples(), table["explained_by"].cat.codes, strict=True
        ):
            chains = {c for a, c in arcs for x, y in ((i, j), (j, i)) if a == x and (c, y) in either_way}
            assert through in (chains or {-1})
            a, b, both = rows[i].sum(), rows[j].sum(), (rows[i] & rows[j]).sum()
            assert (row.first_altered, row.second_altered, row.both_altered) == (a, b, both)
            assert row.expected == pytest.approx(a * b / rows.shape[1])
            assert network.settings.metric != "H" or row.strength == pytest.approx(1 - both / row.expected)
        some = network.vertex_set.names[::2]
        inside = table[table["first"].isin(some) & table["second"].isin(some)]
        assert find_exclusions(network, some).equals(inside.reset_index(drop=True))
        seen, explained = seen + len(table), explained + table["explained_by"].count()
    assert seen > explained > 100


def test_a_genes_own_up_and_down_are_no_exclusion():
    values = np.array([[40] * 30 + [2] * 30 + [10] * 4, [10] * 32 + [40] * 28 + [10] * 4])
    network = discover(Cohort.from_array(values, genes=["A", "B"], groups=["tumour"] * 60 + ["normal"] * 4))
    assert find_exclusions(network)[["first", "second"]].to_numpy().tolist() == [["B:up", "A:up"]]
    own, other = (explain(network, "A:up", gene) for gene in ("A:down", "B"))
    assert (own.verdict, "up and the down of the same" in own.overlap.words) == ("Never built", True)
    assert other.verdict == "They exclude each other"
    assert "30 have A up, 28 have B up, and 0 have both, where chance would give 14.0" in other.overlap.words
    with pytest.raises(InputError, match="no gene called 'C'"):
        find_exclusions(network, ["A:up", "C"])
