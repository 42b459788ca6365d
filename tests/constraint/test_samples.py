import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cchains_core.constraint.columns import informative
from cchains_core.constraint.design import split_design
from cchains_core.constraint.model import CausalEdge, CausalModel
from cchains_core.constraint.pair_table import pair_model
from cchains_core.constraint.samples import Samples
from cchains_core.constraint.sampling import Simulation, sample, sample_experiments, with_binary_tables
from cchains_core.constraint.search import observe
from cchains_core.constraint.statistics import FisherZ, GSquared
from cchains_core.constraint.study import intervene
from cchains_core.errors import InputError
from tests.constraint.known_graphs import named_model
from tests.constraint.lab_tables import knockdown_table, unaccounted


def linear(seed, rows=3_000, shift=(), clamp=()):
    """A → B → C with B ↔ C. `shift` maps variables to soft shifts."""
    random, shift = np.random.default_rng(seed), dict(shift)
    hidden, a, b, c = random.normal(size=(4, rows))
    a = a + shift.get("A", 0)
    b = np.full(rows, 3.0) if "B" in clamp else b + a + hidden + shift.get("B", 0)
    return pd.DataFrame({"A": a, "B": b, "C": c + b + hidden + shift.get("C", 0)})


def linear_experiments():
    arms = [linear(seed, shift={name: 2}).assign(intervention=name) for seed, name in enumerate("ABC", 1)]
    return pd.concat([linear(0).assign(intervention=""), *arms], ignore_index=True)


def study(table, clamp=False, **options):
    findings = intervene(Samples.from_design(split_design(table, **options), alpha=1e-3), clamp=clamp)
    return {str(edge): status for edge, status in findings.statuses().items()}


SOFT = {"A → B": "present", "A → C": "unknown", "B → C": "present", "B ↔ C": "present"}


@pytest.mark.parametrize("fixed", [0, 1, 2, 4])
def test_g_squared_agrees_with_scipy(fixed):
    random = np.random.default_rng(fixed)
    values = np.minimum(random.geometric(0.7, size=(6, 2_000)), np.array([[3], [4], [2], [3], [3], [3]])) - 1
    statistic = degrees = 0
    for _, stratum in pd.DataFrame(values.T).assign(all=0).groupby(["all", *range(2, 2 + fixed)]):
        result = stats.chi2_contingency(pd.crosstab(stratum[0], stratum[1]), False, "log-likelihood")
        statistic, degrees = statistic + result.statistic, degrees + result.dof
    found = GSquared(values).p_values(np.arange(2 + fixed)[None])
    assert found == pytest.approx(stats.chi2.sf(statistic, degrees), rel=1e-9)


@pytest.mark.parametrize("fixed", [0, 1, 3])
def test_fisher_z_agrees_with_regression(fixed):
    random = np.random.default_rng(fixed)
    values = random.normal(size=(5, 60)) + random.normal(size=60) / 2
    design = np.column_stack([np.ones(60), *values[2 : 2 + fixed]])
    left = values[:2].T - design @ np.linalg.lstsq(design, values[:2].T)[0]
    z = np.arctanh(np.corrcoef(left.T)[0, 1]) * np.sqrt(60 - fixed - 3)
    assert FisherZ(values).p_values(np.arange(2 + fixed)[None]) == pytest.approx(2 * stats.norm.sf(abs(z)))


@pytest.mark.parametrize("test", [GSquared, FisherZ])
def test_a_variable_fixed_by_the_others_gives_no_answer(test):
    a, b, y = np.random.default_rng(0).integers(2, size=(3, 500))
    assert np.isnan(test(np.array([a + b, y, a, b], float)).p_values(np.arange(4)[None]))


def test_sampling_follows_the_tables_and_the_interventions():
    model = named_model("Cancer")
    seen = sample(model, 100_000)
    ill = seen[seen.Cancer == "True"]
    assert (seen.Smoker == "True").mean() == pytest.approx(0.3, abs=0.01)
    assert (ill.Xray == "positive").mean() == pytest.approx(0.9, abs=0.03)
    assert len(ill) / len(seen) == pytest.approx(0.01163, abs=0.001)
    pushed, clamped = sample(model, 20_000, intervene=["Cancer"]), sample(model, 20_000, clamp=["Cancer"])
    assert [(rows.Cancer == "True").mean() for rows in (pushed, clamped)] == pytest.approx(
        [0.8, 0.5], abs=0.02
    )
    assert (pushed.Smoker == "True").mean() == pytest.approx(0.3, abs=0.02)
    assert "Cancer" not in sample(model.hide(["Cancer"]), 5)
    assert sample(model, 99).equals(sample(model, 99))
    assert not sample(model, 99).equals(sample(model, 99, seed=1))


@pytest.mark.parametrize("algorithm", ["pc", "modified-pc", "fci"])
def test_column_order_and_names_change_nothing(algorithm):
    table = sample(named_model("ALARM"), 2_000)
    shuffled = np.random.default_rng(0).permutation(table.columns)
    expected = observe(table, algorithm)
    pd.testing.assert_frame_equal(observe(table[shuffled], algorithm).to_frame(), expected.to_frame())

    def edges(graph):
        return {(graph.names[a].split()[-1], graph.names[b].split()[-1], graph.describe(a, b))
                for x, y in graph.pairs() for a, b in ((x, y), (y, x))}  # fmt: skip

    renamed = table.rename(columns={name: f"{place:02} {name}" for place, name in enumerate(shuffled)})
    assert edges(observe(renamed, algorithm)) == edges(expected)


def test_alarm_is_mostly_recovered_from_samples():
    model = named_model("ALARM")
    found = intervene(Simulation(model, 10_000)).having("present")
    assert len(found & model.projection()) >= 0.85 * max(len(found), 46)


@pytest.mark.parametrize("procedure", ["sound", "literal"])
@pytest.mark.parametrize("letter", "bhij")
def test_pairs_are_recovered_from_samples(letter, procedure):
    model = pair_model(letter)
    assert intervene(Simulation(model, 20_000, alpha=1e-4), procedure).having("present") == model.projection()


def test_noisy_tests_are_reported_as_conflicts_and_never_crash():
    model = named_model("Insurance").hide(["Age", "Accident"])
    runs = [intervene(Simulation(model, 2_000, alpha=0.2, seed=seed), clamp=True) for seed in range(2)]
    for findings in runs:
        assert findings.conflicts
        assert all(how.startswith(f"{x} and {y}: ") for (x, y), how in findings.conflicts.items())


def test_an_experiment_that_contradicts_observation_is_reported():
    chain = with_binary_tables(CausalModel.from_edges("A->B B->C"))
    apart = with_binary_tables(CausalModel.from_edges("", "ABC"))
    source = Samples(sample(chain, 2_000)).with_experiments(
        split_design(sample_experiments(apart, 500, "B", seed=1))
    )
    conflicts = intervene(source).conflicts
    assert list(conflicts) == [("A", "B"), ("B", "C")]
    assert "make B a collider" in conflicts["A", "B"]


def test_every_way_to_mark_experiments_gives_the_same_result():
    table = linear_experiments()
    indicators = table.drop(columns="intervention").assign(
        **{f"I_{n}": table.intervention == n for n in "ABC"}
    )
    assert study(table) == study(table[table.columns[::-1]]) == study(indicators) == SOFT
    assert study(table.rename(columns={"intervention": "knocked down"}).replace("", "Control")) == SOFT
    assert study(indicators.rename(columns={"I_A": "drug"}), targets={"drug": "A"}) == SOFT


def test_every_experiment_is_used_or_named():
    source = Samples.from_design(split_design(linear_experiments()), alpha=1e-3)
    assert [experiment.variable for experiment in intervene(source).experiments] == ["A", "B", "C"]
    assert intervene(source, forbid=["C"]).notes[-1] == "The experiment on 'C' was not used."
    assert "The experiment on 'MYC' was not used." in intervene(knockdown_table(0), "literal").notes


def test_reagents_that_push_opposite_ways_do_not_cancel():
    arms = linear(0), linear(1, shift={"A": 2}).assign(up=1), linear(2, shift={"A": -2}).assign(down=1)
    source = Samples.from_design(split_design(pd.concat(arms).fillna(0), targets={"up": "A", "down": "A"}))
    assert intervene(source).test_table().answer[:2].tolist() == ["dependent", "dependent"]


def test_an_experiment_that_did_not_move_its_target_rules_nothing_out():
    table = pd.concat([linear(0).assign(intervention=""), linear(1).assign(intervention="A")])
    findings = intervene(Samples.from_design(split_design(table)))
    assert (findings.experiments, findings.failed) == ((), ("A",))
    assert set(findings.statuses().values()) == {"unknown"}
    assert "did not measurably move 'A'" in findings.notes[-1]


def test_clamped_rows_settle_what_soft_ones_cannot():
    table = linear_experiments()
    table = table[table.intervention != "B"]
    held = linear(5, clamp="B").assign(intervention="B")
    both = linear(6, clamp="B", shift={"A": 2}).assign(intervention="B + A")
    assert study(table, clamp=True)["A → C"] == "unknown"
    assert "A → C" not in study(pd.concat([table, held, both]), clamp=True)


def test_experiments_run_apart_are_compared_with_their_own_controls():
    observed = Samples(linear(9) * 10 + 100, alpha=1e-3)
    assert list(intervene(observed).prospects) == ["A", "B", "C"]
    findings = intervene(observed.with_experiments(split_design(linear_experiments())))
    assert {str(edge): status for edge, status in findings.statuses().items()} == SOFT
    table = linear_experiments().query("intervention != 'C'").drop(columns="C")
    partial = intervene(observed.with_experiments(split_design(table)))
    assert set(partial.test_table().query("outcome == 'C'").answer) == {"no answer"}
    assert partial.notes[-1] == "The experiments did not measure 'C'."
    with pytest.raises(InputError, match="under two columns"):
        observed.with_experiments(split_design(linear(0)[["A"]]))
    with pytest.raises(InputError, match="column called 'intervention'"):
        observed.with_experiments(split_design(linear(0)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(D=0.1), "'D' is constant"),
        (lambda t: t.assign(D=3 - 2 * t.A), "'D' duplicates 'A'"),
        (lambda t: (t > 0).assign(D=np.where(t.B > 0, "no", "yes")), "'D' duplicates 'B'"),
        (lambda t: t.set_axis(["A", "A", "C"], axis=1), "'A' appears more than once"),
        (lambda t: t.head(5), "has 5 rows.*20 or more"),
        (lambda t: t.head(0), "has 0 rows"),
        (lambda t: t[["A"]], "2 to 500 variables, not 1"),
        (lambda t: t.assign(A=t.A.where(t.index != 6)), "'A' has no value in data row 7"),
        (lambda t: t.assign(A=t.A.where(t.index != 6, np.inf)), "'A' holds an infinite"),
        (lambda t: t.assign(D=np.resize(list("xyz"), len(t))), "'D' holds the text 'x'"),
        (lambda t: t.assign(intervention=["A"] * 3 + [""] * (len(t) - 3)), "'A' has 3 rows"),
        (lambda t: t.assign(intervention="Z"), "names no target in 'Z'"),
        (lambda t: t.assign(intervention="A"), "0 rows without an intervention"),
        (lambda t: t.assign(I_A=2), "must be 0 or 1"),
    ],
)
def test_unusable_tables_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        study(change(linear(0, 200)))


def test_informative_makes_a_table_usable():
    table = linear(0) > 0
    kept, notes = informative(table.assign(D=~table.A, E=True))
    assert (list(kept), len(notes)) == (["A", "B", "C"], 2)


def test_scarce_rows_remove_no_edge_and_are_noted():
    table = pd.DataFrame(np.random.default_rng(0).integers(6, size=(30, 3)))
    graph = observe(table, "pc")
    assert len(graph.to_frame()) == 3
    assert "too few rows" in graph.notes[-1]


def test_a_search_too_large_is_refused_before_it_runs():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(500, 200)) + random.normal(size=(500, 1)))
    with pytest.raises(InputError, match="too large to finish"):
        observe(table)
    with pytest.raises(InputError, match="leave 19,900 edges"):
        observe(table, depth=0)


def test_a_structure_alone_cannot_be_sampled():
    with pytest.raises(InputError, match="no probabilities"):
        sample(CausalModel.from_edges("A->B"), 10)


def test_sachs(shared):
    table = pd.read_csv(shared / "networks/sachs.2005.experimental.tsv", sep="\t")
    targets = {"aktinhib": "akt", "g0076": "pkc", "psitect": "pip2", "u0126": "mek", "ly": "pip3"}
    design = split_design(table, targets=targets, ignore=["cd3_cd28", "icam2"], drop_rows=["pma", "b2camp"])
    findings = intervene(Samples.from_design(design))
    reference = (shared / "networks/sachs.2005.ground.truth.graph.txt").read_text()
    pairs = findings.observed.to_frame()[["source", "target"]].values
    assert (
        len(pairs),
        sum(f"{x} --> {y}" in reference or f"{y} --> {x}" in reference for x, y in pairs),
    ) == (9, 7)
    assert len(findings.experiments) == 5
    assert CausalEdge("mek", "erk", "directed") in findings.having("present")
    assert unaccounted(findings) == []
