"""One sample on the network: which of its alterations have an altered parent, and which arose alone."""

from typing import Literal, get_args

import numpy as np
import pandas as pd

from cchains_core.analysis.tracing.reach import links_with
from cchains_core.errors import InputError
from cchains_core.method.network import NAME_COLUMNS, Network, require_network

State = Literal["arose alone", "altered parent", "not altered"]
STATES: tuple[State, ...] = get_args(State)


def trace_sample(network: Network, sample: str) -> pd.DataFrame:
    """Lay one sample on the network, to see which of its alterations the network accounts for.

    An alteration has an *altered parent* if the sample has one of its direct causes. If not, it
    *arose alone*.

    Returns
    -------
    pandas.DataFrame
        Each vertex with its ``state`` in the sample and its ``altered_parents`` there. ``altered`` counts the
        samples of the whole cohort.

    Examples
    --------
    >>> from cchains_core import Cohort, discover, discretize
    >>> rows = [[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0]]
    >>> network = discover(discretize(Cohort.from_array(rows, genes="ABC", samples="wxyz", binary=True)))
    >>> trace_sample(network, "x")["state"].tolist()
    ['not altered', 'arose alone', 'altered parent']
    """
    alterations = require_network(network).alterations
    if sample not in alterations.samples:
        raise InputError(f"The network has no sample called {sample!r}: it is unknown or was left out.")
    altered = network.vertex_set.matrix()[:, alterations.samples.index(sample)]
    parents = links_with(network.graph, altered, "effects")
    state = pd.Categorical.from_codes(np.where(altered, parents > 0, 2), pd.Index(STATES))
    table = network.labelled_vertices.assign(state=state, altered_parents=parents).rename(
        columns={"in_degree": "parents"}
    )
    return table[[*NAME_COLUMNS, "state", "altered_parents", "parents", "altered", "genes", "members"]]
