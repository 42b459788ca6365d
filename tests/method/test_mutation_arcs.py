import io
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cchains_core import (
    Cohort,
    Settings,
    bootstrap,
    discover,
    explain,
    find_exclusions,
    open_analysis,
    read_cohort,
    replicate,
    save_analysis,
)

NORMALS, TUMOURS, HYPERMUTATED = 20, 300, 14


@pytest.fixture(scope="module")
def simulated():
    """DRIVER is mutated in some tumours and raises six genes. The hypermutated tumours raise REPAIR."""
    random, names = np.random.default_rng(1), [f"s{n}" for n in range(NORMALS + TUMOURS)]
    mutated = random.random((80, TUMOURS)) < 0.015
    mutated[:, :HYPERMUTATED] = random.random((80, HYPERMUTATED)) < 0.9
    mutated[0] = random.random(TUMOURS) < 0.15
    raised = np.vstack([[mutated[0] | (random.random(TUMOURS) < 0.2)] * 6, np.arange(TUMOURS) < 40])
    values = np.hstack([np.full((7, NORMALS), 5), 5 + 20 * raised])
    groups = ["normal"] * NORMALS + ["tumour"] * TUMOURS
    cohort = Cohort.from_array(values, genes=[*"ABCDEF", "REPAIR"], samples=names, groups=groups)
    table = pd.DataFrame(mutated, ["DRIVER", *(f"P{n}" for n in range(79))], names[NORMALS:])
    return read_cohort(cohort, mutations=table), table


def test_hypermutated_tumours_create_no_arcs(simulated):
    cohort, table = simulated
    network = discover(cohort)
    arcs = network.arcs[network.arcs.effect != "Cancer"]
    assert arcs[["cause", "effect"]].to_numpy().tolist() == [["DRIVER:mut", "A:up"]]
    assert discover(read_cohort(mutations=table)).arcs.empty
    assert len(discover(Cohort.from_array(table, binary=True), preset="replicable").arcs) > 0
    reasons = [explain(network, f"P{n}", "REPAIR").reason for n in range(79)]
    assert any("rests on hypermutated tumours" in reason for reason in reasons)


def test_tumours_stay_hypermutated_when_genes_are_cut_and_saved(simulated):
    few = read_cohort(mutations=simulated[1]).select(genes=[f"P{n}" for n in range(8)])
    save_analysis(file := io.BytesIO(), few, Settings())
    assert open_analysis(file)[0].mutations.hypermutated.sum() == HYPERMUTATED


def test_a_mutation_joins_no_module(simulated):
    vertices = discover(simulated[0], preset="modules").vertex_set
    assert vertices.sizes[vertices.is_module].tolist() == [6] and vertices.is_mutation.sum() == 80
    assert not (vertices.is_module & vertices.is_mutation).any()


def test_arcs_at_mutations_match_their_definition(simulated):
    network = discover(simulated[0], threshold=0.05, confidence=0.6)
    vertices, columns = network.vertex_set, np.arange(NORMALS + TUMOURS)
    matrix, built = vertices.matrix(), network.graphs["build"]

    def sure(cause, effect):
        a, b, errors = cause.sum(), effect.sum(), (cause & ~effect).sum()
        return (
            errors < a <= b and 1 - stats.beta.ppf(0.6, errors + 1, a - errors) / (1 - effect.mean()) > 0.05
        )

    genes = [*np.flatnonzero(vertices.is_mutation)[::2], vertices.find("A"), vertices.find("REPAIR")]
    pairs = [pair for pair in permutations(genes, 2) if vertices.is_mutation[list(pair)].any()]
    scopes = [columns >= first for first in (NORMALS + HYPERMUTATED, NORMALS, 0)]
    wanted = [all(sure(matrix[i, scope], matrix[j, scope]) for scope in scopes) for i, j in pairs]
    assert [bool(built.has(i, j)) for i, j in pairs] == wanted and 10 < sum(wanted) < len(wanted) / 2


def test_replication_deals_mutations_out_again(simulated):
    found, by_chance = replicate(simulated[0], splits=1, arcs_only=True)["arcs_found"]
    assert found >= 1 and by_chance == 0


@pytest.mark.parametrize("alone", [False, True])
def test_the_bootstraps_shuffle_judges_mutations_as_mutations(simulated, alone):
    network = discover(read_cohort(mutations=simulated[1]) if alone else simulated[0])
    result = bootstrap(network, 2)
    real, shuffled = network.vertex_set, result.shuffled.network.vertex_set
    assert sorted(shuffled.names) == sorted(real.names) and shuffled.is_mutation.sum() == 80
    assert result.shuffled.network.rule == network.rule
    # The shuffle keeps the hypermutated tumours, which would link ordinary vertices.
    assert not shuffled.is_mutation[result.shuffled.effect].any()


def test_the_known_answers_on_prostate(prad, shared):
    folder, genes = prad(1), ["SPOP", "ERG", "ETV1", "SPINK1", "CHD1"]
    cohort = read_cohort(
        folder / "fpkm.tsv", folder / "samples.tsv", mutations=shared / "prad/mutations.maf.gz"
    )
    network = discover(cohort, subset="list", genes=genes, repeats=True)
    for first, second, counts in [
        (
            "SPOP:mut",
            "ERG:up",
            "57 have SPOP mut, 214 have ERG up, and 4 have both, where chance would give 24.5",
        ),
        ("SPOP:mut", "SPINK1:up", "and 46 have both"),
        ("SPOP:mut", "CHD1:down", "and 27 have both"),
    ]:
        assert counts in explain(network, first, second).overlap.words
    assert explain(network, "SPOP:mut", "ERG:up").verdict == "They exclude each other"
    found = find_exclusions(discover(cohort, subset="list", genes=genes))
    assert ["SPOP mut", "ERG up"] in found[["first_label", "second_label"]].to_numpy().tolist()
