"""The result of the bootstrap, as tables."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from cchains_core.method.hypergeometric import Floats
from cchains_core.method.network import Network
from cchains_core.sensitivity.matching import top_vertices


class Recovered(NamedTuple):
    """Which links one resample built and kept, as packed bits, and the ranks that it gave the top genes."""

    built: NDArray[np.uint8]
    kept: NDArray[np.uint8]
    ranks: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Stability:
    """What came back of one network.

    Attributes
    ----------
    cause, effect, built, kept
        The network's final links by vertex number, and how many replicates built and kept each.
    best, top, replicate_ranks
        The first `top` vertices of each ranking, and their ranks in each replicate.
    """

    network: Network
    cause: np.ndarray
    effect: np.ndarray
    built: NDArray[np.uint16]
    kept: NDArray[np.uint16]
    best: pd.DataFrame
    top: int
    replicate_ranks: Mapping[int, Floats]

    @classmethod
    def of(cls, network: Network, top: int) -> Self:
        """Start with no replicate."""
        cause, effect = network.links()
        never = np.zeros(len(cause), np.uint16)
        return cls(network, cause, effect, never, never, top_vertices(network, top), top, {})

    def adding(self, number: int, recovered: Recovered) -> Self:
        """Return this result with one more replicate. The order of adding does not matter."""
        return replace(
            self,
            built=self.built + np.unpackbits(recovered.built, count=len(self.cause)),
            kept=self.kept + np.unpackbits(recovered.kept, count=len(self.cause)),
            replicate_ranks={**self.replicate_ranks, number: recovered.ranks},
        )

    @property
    def replicates(self) -> int:
        return len(self.replicate_ranks)

    def support(self, links: ArrayLike | slice = slice(None)) -> pd.DataFrame:
        """Return `Network.describe` of all links or of those at some places, with their support."""
        at = links if isinstance(links, slice) else np.asarray(links, np.intp)
        table = self.network.describe(self.cause[at], self.effect[at])
        table.insert(2, "support_built", self.built[at] / self.replicates)
        table.insert(3, "support_kept", self.kept[at] / self.replicates)
        return table

    def links_into(self, vertex: int | None) -> NDArray[np.intp]:
        """Return the places of the links into a vertex."""
        return np.flatnonzero(self.effect == vertex) if vertex is not None else np.empty(0, np.intp)

    @cached_property
    def distribution(self) -> pd.DataFrame:
        """The number of links ``built`` and ``kept`` with each ``support``."""
        size = self.replicates + 1
        columns = {
            "support": np.arange(size) / self.replicates,
            "built": np.bincount(self.built, minlength=size),
            "kept": np.bincount(self.kept, minlength=size),
        }
        return pd.DataFrame(columns)

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """The top genes, with the median and the middle 90% of their ranks over the replicates.

        ``ranked`` is the share of replicates in which the gene had a rank at all, and ``in_top`` the share in
        which it stayed in the top. Having no rank counts as worse than any, so a bound may be infinite.
        """
        seen = np.nan_to_num(np.array(list(self.replicate_ranks.values())), nan=np.inf)
        low, median, high = np.quantile(seen, [0.05, 0.5, 0.95], axis=0, method="inverted_cdf")
        return self.best.assign(
            rank_low=low,
            rank_median=median,
            rank_high=high,
            ranked=np.isfinite(seen).mean(axis=0),
            in_top=(seen <= self.top).mean(axis=0),
        )

    @cached_property
    def summary(self) -> dict[str, float]:
        """The headline figures."""
        figures: dict[str, float] = {"replicates": self.replicates}
        parents = self.links_into(self.network.vertex_set.cancer)
        for what, links in (("arcs", slice(None)), ("parents of cancer", parents)):
            built, kept = self.built[links], self.kept[links]
            figures[what] = len(kept)
            if len(kept):
                figures[f"{what}: median support, built"] = float(np.median(built)) / self.replicates
                figures[f"{what}: median support, kept"] = float(np.median(kept)) / self.replicates
                figures[f"{what}: share kept in a replicate"] = float(kept.mean()) / self.replicates
                figures[f"{what}: kept in over half of the replicates"] = (2 * kept > self.replicates).sum()
        in_top = self.ranks.loc[self.ranks["ranking"] == "driver", "in_top"]
        figures[f"top {self.top} drivers: number in a replicate's top"] = float(in_top.sum())
        figures[f"top {self.top} drivers: in the top in over half of the replicates"] = (in_top > 0.5).sum()
        return figures


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap:
    """The stability of a network, beside that of the network of a burden-aware shuffle."""

    data: Stability
    shuffled: Stability

    @property
    def support(self) -> pd.DataFrame:
        """One row for each final link, with the share of replicates that built it and that kept it."""
        return self.data.support()

    @property
    def ranks(self) -> pd.DataFrame:
        """See `Stability.ranks`."""
        return self.data.ranks

    @property
    def summary(self) -> pd.DataFrame:
        """Each headline ``measure``, on the ``data`` and on the ``shuffled`` data."""
        sides = {"data": self.data, "shuffled": self.shuffled}
        table = pd.DataFrame({name: side.summary if side.replicates else {} for name, side in sides.items()})
        return table.rename_axis("measure").reset_index()

    def kept_support(self, cause: ArrayLike, effect: ArrayLike) -> Floats:
        """Return the kept support of arcs given by vertex number, or NaN for those not in the final graph."""
        data, found = self.data, []
        for i, j in zip(np.ravel(cause).tolist(), np.ravel(effect).tolist(), strict=True):
            if data.network.graph.has(j, i) and data.network.graph.has(i, j):
                i, j = min(i, j), max(i, j)
            low, high = np.searchsorted(data.effect, np.array([j, j + 1], data.effect.dtype))
            kept = data.kept[low:high][data.cause[low:high] == i]
            found.append(kept[0] / data.replicates if len(kept) else np.nan)
        return np.array(found)

    def __repr__(self) -> str:
        return f"<Bootstrap: {self.data.replicates:,} replicates of {len(self.data.cause):,} links>"
