from itertools import product

import numpy as np
import pandas as pd
import pytest

from cchains_core import Cohort, InputError, discover, discretize
from cchains_core.analysis.rankings.pagerank import ranking_table
from cchains_core.method.explanation import explain
from cchains_core.method.fates import fates
from cchains_core.sensitivity.resampling.patients import nested, strata, with_tumour_share
from cchains_core.sensitivity.sweeps.comparison import compare
from cchains_core.sensitivity.sweeps.sweep import default_values, sweep
from cchains_core.settings import THESIS


def named_arcs(network):
    names = network.vertex_set.names
    return {(names[i], names[j]) for i, j in zip(*network.graph.arcs(), strict=True)}


def found_in(network, arcs):
    vertex = network.vertex_set.of_id
    return {
        (i, j) for i, j in arcs if i in vertex and j in vertex and network.graph.has(vertex[i], vertex[j])
    }


def separate_run(cohort, over, value):
    if over in ("threshold", "cutoff"):
        return discover(discretize(cohort, THESIS.replace(**{over: value})))
    kinds = strata(cohort, THESIS)
    columns = (
        nested(kinds, value, 0) if over == "patient_share" else with_tumour_share(cohort, kinds, value, 0)
    )
    return discover(discretize(cohort, THESIS, columns=columns))


@pytest.mark.parametrize(
    ("over", "values"),
    [
        ("threshold", [0, 0.3, 0.5, 0.9]),
        ("cutoff", [0.5, 1, 2]),
        ("tumour_share", [0.3, 0.5, 0.9]),
        ("patient_share", [0.2, 0.6, 1]),
    ],
)
def test_each_point_equals_a_separate_run(cohort, network, over, values):
    result = sweep(network.vertex_set, over=over, values=values[::-1])
    runs = {value: separate_run(cohort, over, value) for value in values}
    ranks = result.ranks(network, 5).query("ranking == 'driver'")
    for value, run in runs.items():
        stages = result.stages[result.stages[over] == value].drop(columns=over).reset_index(drop=True)
        pd.testing.assert_frame_equal(stages, run.stages)
        rank, vertex = ranking_table(run)["rank"], run.vertex_set.of_id
        rows = ranks[ranks[over] == value]
        rank = rank.where(run.vertices["out_degree"] > 0)
        expected = [rank[vertex[gene]] if gene in vertex else np.nan for gene in rows["vertex"]]
        np.testing.assert_array_equal(rows["rank"], expected)
    for value, other, arcs, shared, _ in result.overlap.itertuples(index=False):
        own = named_arcs(runs[value])
        assert (arcs, shared) == (len(own), len(found_in(runs[other], own)))


def test_a_large_matrix_is_not_swept_at_the_lowest_thresholds_unasked(network, monkeypatch):
    assert default_values("threshold", network.vertex_set)[0] == 0.05
    monkeypatch.setattr("cchains_core.sensitivity.sweeps.sweep.LARGE", 1)
    assert sweep(network.vertex_set).runs[0].value == 0.3
    assert default_values("patient_share", network.vertex_set)[0] == 0.1


def test_every_fate_is_the_one_that_explain_gives():
    matrix = np.random.default_rng(5).random((22, 9)) < 0.45
    matrix[1] = matrix[0]
    alterations, seen = discretize(Cohort.from_array(matrix, binary=True)), set()
    result = sweep(alterations, values=[0.1, 0.4])
    for swept in result.runs:
        run = discover(alterations, threshold=swept.value)
        for i, j in product(range(len(run.vertex_set)), repeat=2):
            fate = explain(run, i, j).fate
            assert fates(swept.history, i, j) == fate
            seen.add(fate)
    assert seen >= {"merged", "not_built", "spurious", "redundant", "reversed", "kept"}
    assert set(result.fates("0", "1")["fate"]) == {"merged"}
    assert set(result.fates("0", "unknown")["fate"]) == {"left_out"}


def test_a_network_is_swept_under_its_own_rule_with_the_fates_of_separate_runs(cohort):
    network = discover(cohort, confidence=0.8)
    result, numbers = sweep(network, values=[0.2, 0.5]), np.arange(0, len(network.vertex_set), 3)
    pairs = np.append(numbers, network.vertex_set.cancer)[:, None], numbers
    for swept in result.runs:
        run = discover(network, threshold=swept.value)
        assert swept.stages["build"][0] == run.graphs["build"].n_arcs
        assert (fates(swept.history, *pairs) == fates(run, *pairs)).all()
        assert (fates(swept.history, *pairs[::-1]) == fates(run, *pairs[::-1])).all()
    assert result.ranks().equals(result.ranks(network))
    cause, effect = network.arcs.query("directed").iloc[0][["cause", "effect"]]
    assert result.fates(cause.lower().replace(":", " "), effect)["fate"][1] in ("kept", "oriented")


def test_a_verdict_gives_the_values_that_keep_an_arc_or_a_whole_chain():
    matrix = np.zeros((3, 20), bool)
    matrix[0, :4] = matrix[1, 1:9] = matrix[2, :12] = True  # H is 0.58 from A to B, and 1 into C
    cohort = Cohort.from_array(matrix, genes=list("ABC"), binary=True)
    result = sweep(discover(cohort, skip=["spurious"]), values=[0.3, 0.4, 0.5, 0.7])
    assert result.verdict("B", "C") == "B → C is kept at 4 of 4 values: 0.3 to 0.7."
    assert result.verdict("C", "B") == "C → B is kept at 0 of 4 values. It is never built."
    assert result.verdict("A", "B", "C") == (
        "A → B → C is kept at 3 of 4 values: 0.3 to 0.5. Otherwise one of its arcs is never built."
    )
    with pytest.raises(InputError, match="two genes"):
        result.verdict("A")


def test_no_gene_is_on_top_of_a_network_without_arcs():
    assert sweep(Cohort.from_array(np.eye(4), binary=True), values=[0.5]).ranks().empty


@pytest.mark.parametrize("spelling", ["{}.7", "{}:up", "{}.2:up"])
def test_a_comparison_matches_ids_across_versions_and_directions(spelling):
    genes = [f"ENSG{number:011}" for number in range(5)]
    first, second = (
        discover(Cohort.from_array(np.tri(5, 9), genes=list(map(form.format, genes)), binary=True))
        for form in ("{}.1", spelling)
    )
    for comparison in (compare(first, second), compare(second, first)):
        assert comparison.shared == 4 and comparison.changes().empty
        assert comparison.ranks()["risen"].eq(0).all()


def test_a_comparison_follows_genes_between_presets(cohort, network):
    signed = discover(cohort)
    bare = {tuple(end.split(":")[0] for end in arc) for arc in named_arcs(signed)}
    assert compare(signed, network).shared == len(found_in(network, bare)) > 0


def test_modules_are_followed_by_their_members_and_not_their_names(modular):
    whole = discover(modular, preset="modules")
    fewer = discover(modular.select(genes=modular.genes[6:]), preset="modules")
    assert whole.vertex_set.labels != fewer.vertex_set.labels
    assert compare(whole, fewer).shared == whole.graph.n_arcs > 2
    assert sweep(whole, over="cutoff", values=[1, 1.2]).fates("M1", "M2")["fate"].eq("kept").all()


def test_an_arc_can_come_back_at_a_higher_threshold(network):
    result, high = sweep(network.vertex_set, values=[0.2, 0.8]), discover(network.vertex_set, threshold=0.8)
    cause, effect = min(named_arcs(high) - named_arcs(discover(network.vertex_set, threshold=0.2)))
    found = result.fates(cause, effect)
    assert found["fate"][0] in ("spurious", "redundant") and found["fate"][1] == "kept"
    assert found["H"][1] == explain(high, cause, effect).table.value


def test_sets_of_patients_are_nested_whole_and_end_on_the_cohort(cohort, network):
    sets = [set(nested(strata(cohort, THESIS), share, 4)) for share in (0.01, 0.25, 0.5, 1)]
    assert sets[0] < sets[1] < sets[2] < sets[3] == set(range(60))
    assert all((normal in chosen) == (normal + 12 in chosen) for chosen in sets for normal in range(12))
    table = sweep(network.vertex_set, over="patient_share", values=[0.25, 0.75]).convergence
    assert table["samples"].tolist() == [15, 45, 60]
    assert table["found"].is_monotonic_increasing and table.iloc[-1][["found", "confirmed"]].tolist() == [
        1,
        1,
    ]


def test_the_share_of_tumours_turns_an_arc_round():
    gene = [1] * 30 + [0] * 70 + [1] * 90 + [0] * 10
    cohort = Cohort.from_array([gene], genes=["A"], groups=["normal"] * 100 + ["tumour"] * 100, binary=True)
    result = sweep(
        discretize(cohort), over="tumour_share", values=[0.5, 0.9], settings=THESIS.replace(threshold=0.1)
    )
    columns = ["tumours", "samples", "into_cancer", "out_of_cancer"]
    assert result.summary[columns].to_numpy().tolist() == [[100, 200, 0, 1], [100, 111, 1, 0]]
    assert result.fates("A", "Cancer")["fate"].tolist() == ["not_built", "kept"]


def test_a_symbol_is_followed_though_its_gene_is_altered_only_at_other_values():
    rows = [[10] * 30 + [18] * 25 + [10] * 15, [10] * 30 + [40] * 30 + [10] * 10]
    cohort = Cohort.from_array(
        rows, genes="ab", symbols=["ERG", "HPN"], groups=["normal"] * 30 + ["tumour"] * 40
    )
    result = sweep(cohort, over="cutoff", values=[0.5, 1])
    assert result.fates("ERG", "HPN")["fate"].tolist() == ["kept", "left_out"]


def test_a_cut_off_that_alters_nothing_is_left_out_with_its_reason(network):
    result = sweep(network.vertex_set, over="cutoff", values=[1, 30])
    assert result.values == [1] and "No gene is altered" in result.left_out[30]


@pytest.mark.parametrize(
    ("over", "values", "message"),
    [
        ("threshold", [0.5, 1], "below 1"),
        ("threshold", [], "1 to 101"),
        ("threshold", np.linspace(0, 0.9, 200), "1 to 101"),
        ("cutoff", [30], "No gene is altered"),
        ("tumour_share", [1], "below 1"),
        ("patient_share", [float("nan")], "above 0"),
        ("offset", [1], "one of"),
    ],
)
def test_bad_sweeps_are_refused(network, over, values, message):
    with pytest.raises(InputError, match=message):
        sweep(network.vertex_set, over=over, values=values)


@pytest.mark.parametrize("change", [{"threshold": 0.7}, {"cutoff": 1.9}, {"metric": "r"}])
def test_a_comparison_lists_what_only_one_network_has(cohort, network, change):
    other = discover(discretize(cohort, THESIS.replace(**change)))
    comparison = compare(network, other)
    changes = comparison.changes()
    for kind, own, rival in (("lost", network, other), ("gained", other, network)):
        rows = changes[changes["change"] == kind]
        expected = named_arcs(own) - found_in(rival, named_arcs(own))
        assert expected and set(zip(rows["cause"], rows["effect"], strict=True)) == expected
    assert comparison.shared == len(found_in(other, named_arcs(network)))
    ranks = comparison.ranks("driver", 3).set_index("vertex")
    for column, each in (("first", network), ("second", other)):
        best = ranking_table(each).head(3)
        assert ranks.loc[best["vertex"], column].tolist() == best["rank"].tolist()
