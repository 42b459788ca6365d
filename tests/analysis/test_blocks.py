"""Work that goes through the arcs a block at a time gives what one block gives."""

import numpy as np
import pytest

from cchains_core import Cohort, discover, discretize
from cchains_core.analysis.arcs.structure import shape
from cchains_core.method import graph
from cchains_core.sensitivity.null_models.significance import significance
from cchains_core.sensitivity.sweeps.comparison import compare


@pytest.mark.parametrize("threshold", [0.3, 0.7, 0.95])
def test_the_size_of_the_blocks_changes_nothing(threshold, monkeypatch):
    rng = np.random.default_rng(0)
    data = discretize(Cohort.from_array(rng.random((150, 40)) < rng.uniform(0.1, 0.6, (150, 1)), binary=True))
    network, other = discover(data, threshold=threshold), discover(data)
    tested = significance(network, shuffles=2)

    def results():
        passing = tested.passing(network.graph, 0.99)
        return shape(network.graph), np.array(compare(network, other).lost).tolist(), passing.words.tolist()

    whole = results()
    monkeypatch.setattr(graph, "BLOCK_ARCS", 7)
    assert len(list(network.graph.arc_blocks())) > 1
    assert results() == whole
