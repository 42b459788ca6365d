"""One sample on the network: which of its alterations have an altered parent, and which arose alone."""

from typing import Literal, get_args

import numpy as np
import pandas as pd

from cchains_core.analysis.tracing.reach import links_with
from cchains_core.errors import InputError
from cchains_core.method.network import Network

State = Literal["arose alone", "altered parent", "not altered"]
STATES: tuple[State, ...] = get_args(State)


def trace_sample(network: Network, sample: str) -> pd.DataFrame:
    """Return the ``state`` of every vertex in one sample, indexed by vertex number.

    ``altered_parents`` counts its parents in the whole final graph that the sample has. An alteration with
    none *arose alone*: nothing in this graph accounts for it. ``altered`` counts the cohort's samples.

    >>> from cchains_core import Cohort, discover, discretize
    >>> rows = [[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0]]
    >>> network = discover(discretize(Cohort.from_array(rows, genes="ABC", samples="wxyz", binary=True)))
    >>> trace_sample(network, "x")["state"].tolist()
    ['not altered', 'arose alone', 'altered parent']
    """
    alterations = network.alterations
    if sample not in alterations.samples:
        raise InputError(f"The network has no sample called {sample!r}: it is unknown or was left out.")
    altered = alterations.matrix[network.vertex_set.naming_rows, alterations.samples.index(sample)]
    parents = links_with(network.graph, altered, "effects")
    state = pd.Categorical.from_codes(np.where(altered, parents > 0, 2), pd.Index(STATES))
    table = network.vertices.assign(state=state, altered_parents=parents).rename(
        columns={"in_degree": "parents"}
    )
    return table[["vertex", "symbol", "state", "altered_parents", "parents", "altered", "genes", "members"]]
