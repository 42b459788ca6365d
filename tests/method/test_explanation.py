from collections import Counter
from itertools import permutations
from typing import get_args

import pytest
from random_matrices import arc_set, network_of, random_case
from slow_twin import Twin

from cchains_core import Cohort, InputError, discover, discretize, explain
from cchains_core.method.fates import Fate
from cchains_core.method.replay import replay


def check_pair(network, twin, graphs, i, j):
    story = explain(network, twin.names[i], twin.names[j])
    lost, mirror_lost = (next((s for s in graphs if arc not in graphs[s]), None) for arc in [(i, j), (j, i)])
    assert story.stage == (lost or (None if mirror_lost == "build" else mirror_lost))
    assert (story.fate in ("kept", "oriented", "undirected")) == (lost is None)
    assert (story.fate == "undirected") == (lost is None and mirror_lost is None)

    screening = [test.parent for test in story.parents if test.standing and test.screens]
    assert bool(screening) == (story.fate == "spurious")
    if screening:
        k = story.culprit
        assert k == screening[0] == story.parents[0].parent
        assert {(k, i), (k, j)} <= graphs["build"]
        assert twin.screens(k, *((j, i) if story.parents[0].mirrored else (i, j)))

    passing = [test.witness for test in story.witnesses if test.standing and test.passes]
    if story.fate != "reversed":  # a reversed arc may be gone before its turn
        assert bool(passing) == (story.fate == "redundant")
    if story.stage == "redundant":
        first, middle, last = story.triangle
        assert {i, j} < set(story.triangle)
        assert middle in twin.witnesses(graphs["spurious"], first, last)
        assert (first, last) not in graphs["redundant"]
    if story.fate == "redundant":
        assert story.culprit == passing[0] == story.witnesses[0].witness == story.triangle[1]
    if story.stage == "robustness":
        verdicts = {"oriented": "forward", "reversed": "backward", "not_robust": "remove"}
        assert story.retests[-1].verdict == verdicts[story.fate]
    return story.fate


def test_the_verdict_on_every_pair_is_what_really_happened():
    seen = Counter()
    for seed in range(150):
        rows, options = random_case(seed, most_genes=16)
        network, twin = network_of(rows, **options), Twin(rows, options["metric"], options["threshold"])
        graphs = twin.run(options["skip"])
        seen.update(check_pair(network, twin, graphs, i, j) for i, j in permutations(twin.vertices, 2))
    assert set(seen) == set(get_args(Fate)) - {"left_out", "merged"}


def test_replay_passes_through_the_graph_of_each_stage():
    for seed in range(120):
        rows, options = random_case(seed, most_genes=14)
        network = network_of(rows, **options)
        for stage, arcs in {step.stage: step.arcs for step in replay(network)}.items():
            assert arcs == arc_set(network.graphs[stage])


def test_genes_outside_the_graph_get_their_true_reason():
    rows = {"A": [1, 1, 0], "twin": [1, 1, 0], "never": [0, 0, 0], "once": [1, 0, 0], "other": [0, 1, 1]}
    cohort = Cohort.from_array(list(rows.values()), genes=list(rows), binary=True)
    network = discover(discretize(cohort, min_altered=2, subset="list", genes=["A", "twin", "never", "once"]))
    assert explain(network, "a", "twin").fate == "merged"
    assert explain(network, "A", "never").reason == "never is not altered in any sample."
    assert (
        "altered in 1 of the samples, and the filter asks for at least 2"
        in explain(network, "once", "A").reason
    )
    assert "not in the chosen gene subset" in explain(network, "other", "A").reason
    with pytest.raises(InputError, match="'absent'"):
        explain(network, "A", "absent")
