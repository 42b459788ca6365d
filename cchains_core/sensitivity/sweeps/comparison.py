"""What changes between two networks of the same genes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cchains_core.analysis.arcs.fates import labelled_arcs
from cchains_core.analysis.rankings.pagerank import RANKINGS, Ranking
from cchains_core.analysis.tracing.reach import arc_pieces
from cchains_core.method.adjacency import Ends
from cchains_core.method.network import Network
from cchains_core.sensitivity.matching import anchors, follow, present, rank_array, top_vertices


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
            table = labelled_arcs(network, ends[0][order], ends[1][order])
            table.insert(0, "change", change)
            parts.append(table.rename(columns={network.settings.metric: "value"}))
        return pd.concat(parts, ignore_index=True)

    def ranks(self, ranking: Ranking = "driver", top: int = 15) -> pd.DataFrame:
        """Return the ``first`` and ``second`` rank of the genes in either top, and the places ``risen``."""
        networks = {"first": self.first, "second": self.second}
        parts = []
        for network in networks.values():
            best, ids = top_vertices(network, top), anchors(network.vertex_set)
            best = best[best["ranking"] == ranking]
            parts.append(
                best[["vertex", "label", "altered"]].set_axis([ids[vertex] for vertex in best.index])
            )
        table = parts[0].combine_first(parts[1]).astype({"altered": int})
        for name, network in networks.items():
            places = follow(table.index.tolist(), network.vertex_set.of_id)
            table[name] = rank_array(network)[RANKINGS.index(ranking), places]
        table["risen"] = table["first"] - table["second"]
        return table.sort_values(["first", "second"], ignore_index=True)

    def __repr__(self) -> str:
        return f"<Comparison: {len(self.lost[0]):,} arcs lost, {len(self.gained[0]):,} gained>"


def compare(first: Network, second: Network) -> Comparison:
    """Find the final arcs lost and gained from `first` to `second`, following vertices by naming gene."""
    lost, gained = _missing(first, second), _missing(second, first)
    return Comparison(first, second, lost, gained, int(first.graph.in_degree.sum()) - len(lost[0]))


def _missing(network: Network, other: Network) -> tuple[Ends, Ends]:
    places, causes, effects = follow(anchors(network.vertex_set), other.vertex_set.of_id), [], []
    for cause, effect in arc_pieces(network.graph):
        gone = ~present(other.graph, places, cause, effect)
        causes.append(cause[gone])
        effects.append(effect[gone])
    return np.concatenate(causes), np.concatenate(effects)
