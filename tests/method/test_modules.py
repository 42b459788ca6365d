import numpy as np
import slow_twin
from random_matrices import random_matrix

from cchains_core import Cohort, compress, discover, discretize, explain, load_example
from cchains_core.simulation.planted import MODULES


def modules_of(rows, tumour, **options):
    groups = np.where(tumour, "tumour", "normal").tolist()
    cohort = Cohort.from_array(list(rows.values()), genes=list(rows), groups=groups, binary=True)
    vertices = compress(discretize(cohort, preset="modules", min_share=0, **options))
    members = [{vertices.alterations.ids[row] for row in rows} for rows in vertices.members]
    return vertices, [members[vertices.find(f"M{n + 1}")] for n in range(len(vertices) - 1)]


def test_modules_match_the_twin_in_any_order_of_rows_and_samples():
    total = 0
    for seed in range(15):
        rng = np.random.default_rng(seed)
        n, likeness = [25, 70, 130][seed % 3], rng.choice([0.4, 0.6, 0.75])
        rows, tumour = {f"g{i:02}": row for i, row in enumerate(random_matrix(rng, 70, n))}, np.arange(n) >= 5
        vertices, found = modules_of(rows, tumour, likeness=likeness)
        assert found == slow_twin.modules({name: row[tumour] for name, row in rows.items()}, likeness)
        for number, members in enumerate(found):
            share = np.mean([rows[name] for name in members], axis=0)
            assert np.array_equal(vertices.matrix(vertices.find(f"M{number + 1}")), share >= 0.5)
        order = rng.permutation(n)
        shuffled = {name: rows[name][order] for name in rng.permutation(list(rows))}
        assert modules_of(shuffled, tumour[order], likeness=likeness)[1] == found
        total += len(found)
    assert total > 30


def test_noisy_modules_are_recovered_and_noise_gives_none():
    rng, tumour = np.random.default_rng(0), np.arange(220) >= 20
    programmes = (rng.random((6, 220)) < rng.uniform(0.2, 0.5, (6, 1))) & tumour
    matrix = np.vstack(
        [programmes.repeat(15, axis=0) ^ (rng.random((90, 220)) < 0.06), rng.random((500, 220)) < 0.1]
    )
    names = [f"g{i:03}" for i in range(len(matrix))]
    found = modules_of(dict(zip(names, matrix, strict=True)), tumour)[1]
    assert sorted(map(sorted, found)) == [names[first : first + 15] for first in range(0, 90, 15)]
    assert modules_of(dict(zip(names, rng.permuted(matrix, axis=1), strict=True)), tumour)[1] == []


def test_the_simulated_cohort_gives_its_planted_modules():
    network = discover(load_example("simulated"), preset="modules")
    found = [{row.split(":")[0] for row in rows.split(";")} for rows in network.vertices["members"]]
    assert all(set(members) in found for members in MODULES.values())
    assert "Both are in the module" in explain(network, "simP01", "simP02").reason
    assert "is in no module" in explain(network, "sim086", "Cancer").reason
