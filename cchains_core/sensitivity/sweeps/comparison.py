"""What changes between two networks of the same genes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cchains_core.analysis.rankings.pagerank import RANKINGS, Ranking
from cchains_core.method.adjacency import Ends
from cchains_core.method.network import Network, require_network
from cchains_core.sensitivity.matching import match, present, rank_array, top_vertices
from cchains_core.settings import require_choice
from cchains_core.wording import counted


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Two networks, with the final arcs that only one has. An undirected edge is two arcs.

    Attributes
    ----------
    lost, gained
        The causes and effects of the arcs that `first` alone has, by its vertex numbers, and of those that
        `second` alone has, by its own.
    shared
        The number of arcs of `first` that `second` has too.
    """

    first: Network
    second: Network
    lost: tuple[Ends, Ends]
    gained: tuple[Ends, Ends]
    shared: int

    def changes(self, limit: int | None = None) -> pd.DataFrame:
        """Return the ``lost`` and the ``gained`` arcs, or `limit` of each: those seen in most samples."""
        parts = []
        for change, network, ends in (("lost", self.first, self.lost), ("gained", self.second, self.gained)):
            rarity = -network.vertex_set.joint(*ends).astype(np.int16)
            order = np.argsort(rarity, kind="stable")[:limit]
            table = network.describe(ends[0][order], ends[1][order], full=True)
            table.insert(0, "change", change)
            parts.append(table.rename(columns={network.settings.metric: "value"}))
        return pd.concat(parts, ignore_index=True)

    def ranks(self, ranking: Ranking = "driver", top: int = 15) -> pd.DataFrame:
        """Return the ``first`` and ``second`` rank of the genes in either top, and the places ``risen``."""
        require_choice("ranking", ranking, RANKINGS)
        ours, theirs = (top_vertices(each, top, [ranking]) for each in (self.first, self.second))
        forth = match(self.first.vertex_set, self.second.vertex_set)[ours.index]
        theirs = theirs[~theirs.index.isin(forth)]
        back = match(self.second.vertex_set, self.first.vertex_set)[theirs.index]
        table = pd.concat([ours, theirs])[["vertex", "label", "altered"]].assign(
            first=rank_array(self.first)[RANKINGS.index(ranking), np.append(ours.index, back)],
            second=rank_array(self.second)[RANKINGS.index(ranking), np.append(forth, theirs.index)],
        )
        table["risen"] = table["first"] - table["second"]
        return table.sort_values(["first", "second"], ignore_index=True)

    def __repr__(self) -> str:
        return f"<Comparison: {counted(len(self.lost[0]), 'arc')} lost, {len(self.gained[0]):,} gained>"


def compare(first: Network, second: Network) -> Comparison:
    """Find which final arcs are lost and gained from one network to another.

    The networks may come from other settings or other cohorts. Ids match across versions, symbols and
    directions, and a module matches the one that holds most of its genes.

    Returns
    -------
    Comparison
        With the count ``shared``, and the methods ``changes`` and ``ranks``, which give tables.

    Examples
    --------
    >>> from cchains_core import Cohort, discover
    >>> cohort = Cohort.from_array([[1, 1, 1, 0, 0, 0, 0, 0], [0, 1, 1, 1, 1, 0, 0, 0]], binary=True)
    >>> compare(discover(cohort, threshold=0.3), discover(cohort, threshold=0.5))
    <Comparison: 1 arc lost, 0 gained>
    """
    first, second = require_network(first), require_network(second)
    lost, gained = _missing(first, second), _missing(second, first)
    return Comparison(first, second, lost, gained, int(first.graph.in_degree.sum()) - len(lost[0]))


def _missing(network: Network, other: Network) -> tuple[Ends, Ends]:
    places, causes, effects = match(network.vertex_set, other.vertex_set), [], []
    for cause, effect in network.graph.arc_blocks():
        gone = ~present(other.graph, places, cause, effect)
        causes.append(cause[gone])
        effects.append(effect[gone])
    return np.concatenate(causes), np.concatenate(effects)
