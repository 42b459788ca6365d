from collections import Counter
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats

from cchains_core import Cohort, InputError, compress, discover, discretize
from cchains_core.bits import unpack
from cchains_core.cohort.mutations import Mutations
from cchains_core.method.build import build
from cchains_core.method.hypergeometric import fisher
from cchains_core.method.metrics import Rule
from cchains_core.sensitivity.null_models import shuffles
from cchains_core.sensitivity.null_models.chance import arc_curve, burden_chance, plain_chance
from cchains_core.sensitivity.null_models.permutation import permute_labels
from cchains_core.sensitivity.null_models.shuffled_cohort import shuffle_cohort
from cchains_core.sensitivity.null_models.significance import p_values, q_values, significance
from cchains_core.settings import METRICS, THESIS


def vertices_of(matrix, merge=True):
    return compress(discretize(Cohort.from_array(matrix, binary=True)), merge=merge)


def burdened(seed, genes=300, samples=200):
    """Return independent genes in samples of very unequal burden."""
    random = np.random.default_rng(seed)
    odds = np.exp(random.normal(-2.2, 0.8, (genes, 1)) + random.normal(0, 1, samples))
    return random.random(odds.shape) < odds / (1 + odds)


def built_q(network, **options):
    return significance(network, **options).columns(*network.links("build"))["q"]


@pytest.mark.parametrize("metric", METRICS)
def test_the_curve_equals_a_build_at_every_threshold(metric):
    vertices = vertices_of(burdened(0, 600, 24))  # few samples give many ties with the thresholds
    curve = arc_curve(vertices, metric, [step / 20 for step in range(20)] + [0.333])
    for row in curve.itertuples():
        rule = Rule(metric, row.threshold)
        graph = build(vertices, rule)
        assert (row.arcs, row.undirected) == (graph.n_arcs, graph.n_undirected)
    assert curve["undirected"].iloc[0] > 0
    rule, row = Rule(metric, 0.333), curve.set_index("threshold").loc[0.333]
    assert row["plain"] == pytest.approx(plain_chance(vertices, rule))
    assert row["burden_aware"] == burden_chance(vertices, rule)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("options", [{}, {"confidence": 0.5}, {"tumours_only": True}])
def test_chance_arcs_are_built_by_the_rule_of_the_real_ones(cohort, metric, options):
    network = discover(cohort, metric=metric, **options)
    vertices = network.vertex_set
    curve = arc_curve(network, thresholds=[step / 10 for step in range(9)], shuffles=2)
    shuffled = [replace(vertices, rows=rows) for rows in shuffles.shuffled_rows(vertices, 2, seed=0)]
    for row in curve.itertuples():
        rule = replace(network.rule, threshold=row.threshold)
        graph = build(vertices, rule)
        assert (row.arcs, row.undirected) == (graph.n_arcs, graph.n_undirected)
        assert row.burden_aware == np.mean([build(each, rule).n_arcs for each in shuffled])
    assert curve["burden_aware"][0] > 0 and curve["arcs"].nunique() > 3
    assert significance(network).built.sum() == len(network.links("build")[0])


@pytest.mark.parametrize("tumours_only", [False, True])
def test_chance_arcs_at_mutations_are_built_by_their_own_test(modular, tumours_only):
    random, tumour = np.random.default_rng(0), modular.in_group("tumour")
    kinds = random.random((40, 540)) < np.where(np.arange(540) >= 530, 0.7, 0.04)  # ten are hypermutated
    kinds[:5] |= (modular.values[12] > 64) & (random.random((5, 540)) < 0.2)
    mutations = Mutations(
        tuple(f"X{gene}" for gene in range(40)), np.uint8(kinds & tumour), tumour, kinds.sum(axis=0) * tumour
    )
    network = discover(replace(modular, mutations=mutations), tumours_only=tumours_only)
    vertices, thresholds = network.vertex_set, [0, 0.1, 0.3, 0.5]
    assert vertices.is_mutation[network.links("build")[0]].any() and mutations.hypermutated.any()
    shuffled = [replace(vertices, rows=rows) for rows in shuffles.shuffled_rows(vertices, 2, seed=0)]
    for row in arc_curve(network, thresholds=thresholds, shuffles=2).itertuples():
        rule = replace(network.rule, threshold=row.threshold)
        assert (row.arcs, row.undirected) == (
            build(vertices, rule).n_arcs,
            build(vertices, rule).n_undirected,
        )
        assert row.burden_aware == np.mean([build(each, rule).n_arcs for each in shuffled])
    assert significance(network).built.sum() == len(network.links("build")[0])
    burden = [each.matrix(vertices.is_mutation).sum(axis=0).tolist() for each in (vertices, shuffled[0])]
    assert burden[0] == burden[1]


def test_sureness_leaves_plain_chance_almost_nothing(cohort):
    sure, unsure = (plain_chance(discover(cohort, confidence=level)) for level in (None, 0))
    assert sure < 0.1 * unsure


def test_the_arcs_come_with_p_and_q_and_p_is_found_by_gene(cohort):
    network = discover(cohort)
    arcs = significance(network).arcs
    assert len(arcs) == len(network.arcs) and arcs["q"].notna().all()
    assert p_values(network, arcs["cause"], arcs["effect"]).tolist() == arcs["p"].tolist()


@pytest.mark.parametrize("call", [significance, permute_labels, lambda data: p_values(data, "A", "B")])
def test_what_needs_a_network_says_so(cohort, call):
    with pytest.raises(InputError, match="etwork"):
        call(cohort)


@pytest.mark.parametrize("preset", ["replicable", "modules"])
def test_permuted_labels_count_the_arcs_that_the_rule_builds(cohort, preset):
    network = discover(cohort, preset=preset)
    built = network.graphs["build"].parents(network.vertex_set.cancer)
    baseline = permute_labels(network, 5)
    assert baseline.observed == len(built) > np.median(baseline.counts)


@pytest.mark.parametrize("metric", METRICS)
def test_plain_chance_is_the_mean_over_every_placement(metric):
    vertices, rule, n = vertices_of(np.tri(7)[[0, 1, 2, 4, 6]]), Rule(metric, 0.25), 7
    expected = sum(
        np.mean([rule.table(n, a, b, sum(s < b for s in where)).holds for where in combinations(range(n), a)])
        for a, b in combinations(vertices.counts, 2)
    )
    assert plain_chance(vertices, rule) == pytest.approx(expected)


def test_the_published_cohort_has_the_known_chance_arcs(published, prad25):
    assert plain_chance(prad25.vertex_set, Rule()) == pytest.approx(56_000, rel=0.01)
    assert burden_chance(prad25.vertex_set, Rule(), shuffles=30) == pytest.approx(100_000, rel=0.025)
    assert round(plain_chance(published.vertex_set, Rule())) == 23_776_851


def test_shuffles_keep_both_totals_and_the_cancer_row(network):
    vertices = network.vertex_set
    before = vertices.matrix()
    first, second = (unpack(rows, vertices.n_samples) for rows in shuffles.shuffled_rows(vertices, 2, seed=0))
    assert (first.sum(0) == before.sum(0)).all() and (first.sum(1) == before.sum(1)).all()
    assert (first[vertices.cancer] == before[vertices.cancer]).all()
    assert (first != before).any() and (first != second).any()


def test_shuffles_are_uniform_over_the_matrices_with_those_totals():
    vertices = vertices_of([[1, 0, 0, 0], [0, 1, 1, 0], [1, 0, 0, 1], [1, 1, 1, 0]])
    choices = [[r for r in product((0, 1), repeat=4) if sum(r) == count] for count in vertices.counts]
    possible = [rows for rows in product(*choices) if np.sum(rows, axis=0).tolist() == [3, 2, 2, 1]]
    seen = Counter(rows.tobytes() for rows in shuffles.shuffled_rows(vertices, 600, seed=1, threads=1))
    assert len(seen) == len(possible)
    assert stats.chisquare(list(seen.values())).pvalue > 0.001


def test_plainly_shuffled_data_builds_the_plain_figure_and_nothing_passes(prad25):
    random, rows = np.random.default_rng(0), prad25.vertex_set.matrix()
    networks = [discover(vertices_of(random.permuted(rows, axis=1), merge=False)) for _ in range(4)]
    built = np.mean([network.graphs["build"].n_arcs for network in networks])
    assert built == pytest.approx(plain_chance(prad25.vertex_set, Rule()), rel=0.02)
    assert (built_q(networks[0]) < 0.05).sum() <= 5


def test_burden_shuffled_data_builds_the_burden_figure_and_nothing_passes(prad25):
    twins = [discretize(shuffle_cohort(prad25.vertex_set, seed).cohort) for seed in range(1, 9)]
    twins = [discover(compress(twin, merge=False)) for twin in twins]
    built = np.mean([twin.graphs["build"].n_arcs for twin in twins])
    assert built == pytest.approx(burden_chance(prad25.vertex_set, Rule(), shuffles=30), rel=0.04)
    columns = significance(twins[0]).columns(*twins[0].links("build"))
    assert (columns["q"] < 0.05).sum() <= 5
    # Fisher's p alone takes the burden for a finding.
    assert (stats.false_discovery_control(columns["p"]) < 0.05).sum() > 1_000


def test_chance_alone_seldom_gives_any_discovery():
    found = [(built_q(discover(vertices_of(burdened(seed, 120, 100)))) < 0.05).any() for seed in range(40)]
    assert sum(found) <= 5


def test_planted_arcs_pass_and_the_filter_keeps_them():
    matrix, random = burdened(1), np.random.default_rng(2)
    for cause in range(0, 20, 2):
        matrix[cause] = random.random(200) < 0.15
        matrix[cause + 1] = matrix[cause] | (random.random(200) < 0.1)
    network = discover(vertices_of(matrix))
    tested, ends = significance(network), network.vertex_set.of_row[:20]
    assert (tested.columns(ends[::2], ends[1::2])["q"] < 0.05).all()
    passing = tested.passing(network.graph, 0.05)
    assert passing.has(ends[::2], ends[1::2]).all()
    assert passing.n_arcs <= 12 < network.graph.n_arcs
    with pytest.raises(InputError, match="limit on q"):
        tested.passing(network.graph, 0)


def test_q_is_monotone_never_zero_and_only_for_built_arcs(network):
    tested, (cause, effect) = significance(network, shuffles=5), network.links("build")
    columns = tested.columns(cause, effect)
    rising = columns["q"][np.argsort(columns["p"])]
    assert (np.diff(rising) >= 0).all() and rising[0] >= 1 / (5 * len(cause)) and rising[-1] <= 1
    assert tested.built.sum() == len(cause)
    i, j = np.indices((len(network.vertex_set),) * 2)
    assert (np.isfinite(tested.columns(i, j)["q"]) == network.graphs["build"].has(i, j)).all()
    assert q_values(np.array([0, 1]), np.array([0, 0]), trials=4)[1] == 0.25


def test_q_follows_its_definition(network):
    vertices, rule = network.vertex_set, network.rule

    def strengths(matrix):
        n, counts, joint = matrix.shape[1], matrix.sum(1), matrix.astype(int) @ matrix.T
        tables = [(counts[i], counts[j], joint[i, j]) for i, j in combinations(range(len(matrix)), 2)]
        a, b, ab = np.transpose([t for t in tables if t[2] < t[1] and rule.table(n, *t).holds])
        return np.floor(1000 * np.log1p(-np.log(stats.hypergeom.sf(ab - 1, n, a, b))))

    real = strengths(vertices.matrix())
    matrices = [unpack(rows, vertices.n_samples) for rows in shuffles.shuffled_rows(vertices, 3, seed=0)]
    chance = np.concatenate([strengths(matrix) for matrix in matrices])
    rates = np.array([((chance >= least).sum() + 1) / 3 / (real >= least).sum() for least in real])
    expected = [min(1, rates[real <= own].min()) for own in real]
    assert np.sort(built_q(network, shuffles=3)) == pytest.approx(np.sort(expected))


@pytest.mark.parametrize("n", [1, 7, 551, 20_000])
def test_p_values_agree_with_scipy(n):
    random = np.random.default_rng(n)
    a, b = random.integers(0, n + 1, (2, 150))
    near = np.round(a * b / n + random.normal(0, 0.6 * np.sqrt(n), 150)).astype(int)
    ab = np.clip(near, np.maximum(a + b - n, 0), np.minimum(a, b))
    expected = stats.hypergeom.sf(ab - 1, n, a, b)
    assert fisher(n, a, b, ab) == pytest.approx(expected, rel=1e-8, abs=1e-300)


def test_p_values_of_arcs_are_fishers(network):
    vertices, (cause, effect) = network.vertex_set, network.links()
    for i, j, p in zip(cause[:40], effect, p_values(vertices, cause, effect), strict=False):
        table = network.rule.table(60, vertices.counts[i], vertices.counts[j], vertices.joint(i, j))
        assert p == pytest.approx(stats.fisher_exact(np.reshape(table.cells, (2, 2)), "greater").pvalue)


def test_labels_that_matter_beat_their_permutations(network):
    baseline = permute_labels(network, 19)
    assert baseline.observed == len(network.graphs["build"].parents(network.vertex_set.cancer))
    assert baseline.parents["q_labels"].min() < 0.05
    assert (
        baseline.counts
        == permute_labels(network, 19, threads=1).counts
        != permute_labels(network, 19, seed=1).counts
    )


def test_labels_that_do_not_matter_still_give_arcs_but_none_passes():
    values = 2 ** np.random.default_rng(0).normal(5, 0.6, (300, 40))
    network = discover(discretize(Cohort.from_array(values, groups=["normal"] * 4 + ["tumour"] * 36), THESIS))
    baseline = permute_labels(network, 39)
    assert baseline.observed > 100 and baseline.p_value > 0.05
    assert (baseline.parents["q_labels"] > 0.05).all()
    with pytest.raises(InputError, match="no cancer vertex"):
        permute_labels(discover(vertices_of(np.tri(3))))
