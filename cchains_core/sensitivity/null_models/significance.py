"""Each arc's p-value, and its false-discovery q-value against burden-aware shuffles."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cchains_core.bits import zeros
from cchains_core.errors import InputError
from cchains_core.method.graph import Graph
from cchains_core.method.hypergeometric import Floats, log_fisher
from cchains_core.method.network import Network, require_network
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.parallel import Progress, silent
from cchains_core.sensitivity.null_models.chance import at_least
from cchains_core.sensitivity.null_models.pair_counts import STRENGTHS, count_arcs, strength
from cchains_core.sensitivity.null_models.shuffles import affordable_shuffles, shuffled_rows


@dataclass(frozen=True, eq=False, repr=False)
class Significance:
    """The p- and q-values of a network's built arcs.

    Attributes
    ----------
    built, shuffled
        The number of built links of each `strength` in the data, and in all the `shuffles` together.
    """

    network: Network
    built: Numbers
    shuffled: Numbers
    shuffles: int

    @property
    def arcs(self) -> pd.DataFrame:
        """The network's final arcs, with ``p`` and ``q``."""
        return self.network.arcs.assign(**self.columns(*self.network.links()))

    def columns(self, cause: ArrayLike, effect: ArrayLike) -> dict[str, Floats]:
        """Return ``p`` and ``q`` for pairs of vertex numbers. A pair that is not built has NaN for q."""
        p, grades = pair_tests(self.network.vertex_set, cause, effect)
        q = q_values(self.built, self.shuffled, self.shuffles)[grades]
        return {"p": p, "q": np.where(self.network.graphs["build"].has(cause, effect), q, np.nan)}

    @property
    def curve(self) -> pd.DataFrame:
        """For each ``strength`` (-log10 p), the links that strong, ``built`` and ``shuffled``, and ``q``."""
        columns = {
            "strength": np.expm1(np.arange(1, STRENGTHS + 1) / 1000) / math.log(10),
            "built": at_least(self.built),
            "shuffled": at_least(self.shuffled) / self.shuffles,
            "q": q_values(self.built, self.shuffled, self.shuffles),
        }
        return pd.DataFrame(columns)[self.built > 0]

    def passing(self, graph: Graph, max_q: float) -> Graph:
        """Return the arcs of `graph` whose q-value is at most `max_q`."""
        if not 0 < max_q <= 1:
            raise InputError(f"The limit on q must be above 0 and at most 1, not {max_q:g}.")
        words = zeros(len(graph.words))
        for cause, effect in graph.arc_blocks():
            passed = self.columns(cause, effect)["q"] <= max_q
            words |= Graph.from_arcs(self.network.vertex_set, cause[passed], effect[passed]).words
        return Graph(self.network.vertex_set, words, graph.start)


def significance(
    network: Network,
    *,
    shuffles: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
    threads: int | None = None,
) -> Significance:
    """Ask of each arc whether it is stronger than those that shuffled data builds by the same rule.

    A shuffle keeps each vertex's and each sample's number of alterations. An arc's q-value is the number of
    arcs that strong in a shuffle, as a share of those in the data. By default there are 40 `shuffles` of a
    small matrix, falling to 2 of a whole genome.

    Returns
    -------
    Significance
        Its ``arcs`` are the network's, with the columns ``p`` and ``q``.

    Examples
    --------
    >>> from cchains_core import Cohort, discover
    >>> network = discover(Cohort.from_array([[1, 0, 0, 0], [1, 1, 0, 0]], genes="AB", binary=True))
    >>> significance(network).arcs[["cause", "effect", "p", "q"]]
      cause effect    p    q
    0     A      B  0.5  1.0
    """
    vertices = require_network(network).vertex_set
    shuffles = affordable_shuffles(vertices, 40) if shuffles is None else shuffles
    matrices = [vertices.rows, *shuffled_rows(vertices, shuffles, seed, progress=progress, threads=threads)]
    found = count_arcs(
        vertices, matrices, [network.rule], by_strength=True, progress=progress, threads=threads
    )
    return Significance(network, found[0].sum(axis=0), found[1:].sum(axis=(0, 1)), shuffles)


def q_values(built: Numbers, by_chance: Numbers, trials: int) -> Floats:
    """Return the q-value of each strength, from the arcs by strength in the data and in all chance trials.

    The false-discovery rate of a list is the mean number of chance arcs that strong, over the data's number.
    One chance arc is added, since finding none in a few trials is no proof that there are none. A q-value is
    the least rate of any list that holds the arc, so a stronger arc never has a larger one.

    >>> q_values(np.array([6, 3, 1]), np.array([99, 1, 0]), trials=10)
    array([1.  , 0.05, 0.05])
    """
    rates = (at_least(by_chance) + 1) / (trials * np.maximum(at_least(built), 1))
    return np.minimum.accumulate(np.minimum(rates, 1))


def p_values(network: Network | VertexSet, cause: ArrayLike, effect: ArrayLike) -> Floats:
    """Test whether two alterations meet more often than if each fell on random samples.

    This is Fisher's one-sided test. It ignores that some samples have far more alterations than others, which
    `significance` allows for.

    Returns
    -------
    array
        The p-value of each pair. `cause` and `effect` are genes or vertex numbers, one of each or lists.

    Examples
    --------
    >>> from cchains_core import Cohort, discover
    >>> network = discover(Cohort.from_array([[1, 0, 0, 0], [1, 1, 0, 0]], genes="AB", binary=True))
    >>> p_values(network, ["A"], ["B"])
    array([0.5])
    """
    vertices = network if isinstance(network, VertexSet) else require_network(network).vertex_set
    return pair_tests(vertices, vertices.numbers(cause), vertices.numbers(effect))[0]


def pair_tests(vertices: VertexSet, cause: ArrayLike, effect: ArrayLike) -> tuple[Floats, Any]:
    """Return the one-sided p-value and the `strength` of pairs of vertex numbers."""
    a, b = (vertices.counts[np.asarray(end, np.intp)] for end in (cause, effect))
    log_p = log_fisher(vertices.n_samples, a, b, vertices.joint(cause, effect))
    return np.exp(log_p), strength(log_p)
