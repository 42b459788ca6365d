"""The result of the method: the graph after each stage, as tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cchains_core.cohort.alterations import Alterations
from cchains_core.errors import InputError
from cchains_core.method.graph import Graph
from cchains_core.method.metrics import Rule, metric_values
from cchains_core.method.vertices import VertexSet
from cchains_core.settings import STAGES, Settings, Stage

if TYPE_CHECKING:
    import networkx as nx

GraphName = Stage | Literal["final"]


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A causal network of alterations. Arcs go from cause to effect, which is from rarer to commoner.

    `stages`, `vertices` and `arcs` are tables by name. `graphs` and `vertex_set` hold the same by vertex
    number. A stage that was switched off has the graph of the stage before it.
    """

    settings: Settings
    graphs: Mapping[Stage, Graph]

    @property
    def graph(self) -> Graph:
        """The final graph."""
        return self.graphs[STAGES[-1]]

    @property
    def vertex_set(self) -> VertexSet:
        return self.graph.vertices

    @property
    def alterations(self) -> Alterations:
        return self.vertex_set.alterations

    @property
    def rule(self) -> Rule:
        return Rule.of(self.settings, self.alterations.n_tumours)

    def after(self, stage: GraphName) -> Graph:
        """Return the graph that a stage left, or the ``final`` graph."""
        if stage not in (*STAGES, "final"):
            raise InputError(f"The stage must be one of {', '.join(STAGES)} or final, not {stage!r}.")
        return self.graph if stage == "final" else self.graphs[stage]

    def before(self, stage: Stage) -> Graph:
        """Return the input of a stage after the build."""
        return self.graphs[STAGES[STAGES.index(stage) - 1]]

    def stages_passed(self, cause: ArrayLike, effect: ArrayLike) -> Any:
        """Return how many stages each arc came through, from 0 if it was never built to 4 if it is final."""
        return sum(graph.has(cause, effect).astype(int) for graph in self.graphs.values())

    @cached_property
    def turned(self) -> frozenset[tuple[int, int]]:
        """The arcs that the redundant stage dropped to orient an undirected edge the other way."""
        log = self.graphs["redundant"].log
        arcs = np.concatenate([log[log[:, 4] > 0][:, [2, 0]], log[log[:, 5] > 0][:, [1, 2]]])
        return frozenset(map(tuple, arcs.tolist()))

    @property
    def stages(self) -> pd.DataFrame:
        """The number of arcs and of undirected edges after each stage."""
        rows = [(stage, graph.n_arcs, graph.n_undirected) for stage, graph in self.graphs.items()]
        return pd.DataFrame(rows, columns=["stage", "arcs", "undirected"])

    @property
    def vertices(self) -> pd.DataFrame:
        """One row for each vertex, indexed by its number.

        ``genes`` is the number of rows merged and ``members`` their ids. ``altered`` counts samples; ``up``
        and ``down`` split it for the gene that names the vertex. An undirected edge adds to both degrees.
        """
        return self._vertices.copy(deep=False)

    @property
    def arcs(self) -> pd.DataFrame:
        """One row for each arc and each undirected edge of the final graph, as `describe` gives them."""
        return self.describe(*self.links())

    def links(self, stage: GraphName = "final") -> tuple[np.ndarray, np.ndarray]:
        """Return the causes and effects after a stage by number, each undirected edge once as ``i < j``."""
        graph = self.after(stage)
        cause, effect = graph.arcs()
        if not graph.n_undirected:
            return cause, effect
        once = np.ones(len(cause), bool)
        downward = np.flatnonzero(cause > effect)
        once[downward] = ~graph.has(effect[downward], cause[downward])
        return cause[once], effect[once]

    def describe(self, cause: ArrayLike, effect: ArrayLike, stage: GraphName = "final") -> pd.DataFrame:
        """Return a table of any pairs of vertices, given by number.

        It has their names, whether the link is ``directed`` after `stage`, the metric's value under the
        metric's name, and the number of samples with the cause, with the effect and with both.
        """
        vertices, metric = self.vertex_set, self.settings.metric
        i, j = np.asarray(cause, np.int32), np.asarray(effect, np.int32)
        a, b, ab = vertices.counts[i], vertices.counts[j], vertices.joint(i, j)
        directed, level = np.ones(len(i), bool), np.flatnonzero(a == b)
        directed[level] = ~self.after(stage).has(j[level], i[level])
        columns = {
            "cause": pd.Categorical.from_codes(i, dtype=self._names, validate=False),
            "effect": pd.Categorical.from_codes(j, dtype=self._names, validate=False),
            "directed": directed,
            metric: metric_values(metric, vertices.n_samples, a, b, ab),
            "cause_altered": a,
            "effect_altered": b,
            "both_altered": ab,
        }
        return pd.DataFrame(columns, copy=False)

    def to_networkx(self) -> "nx.DiGraph":
        """Return the final graph, with the tables' columns as attributes. An undirected edge is two arcs."""
        import networkx as nx

        arcs = self.describe(*self.graph.arcs())
        graph: nx.DiGraph = nx.DiGraph()
        graph.add_nodes_from(self.vertices.set_index("vertex").to_dict("index").items())
        ends = arcs.pop("cause"), arcs.pop("effect")
        graph.add_edges_from(zip(*ends, arcs.to_dict("records"), strict=True))  # type: ignore[arg-type]
        return graph

    def __repr__(self) -> str:
        return (
            f"<Network at {self.settings.metric} > {self.settings.threshold}: "
            f"{len(self.vertex_set):,} vertices, "
            f"{self.graph.n_arcs:,} arcs, {self.graph.n_undirected:,} undirected>"
        )

    @cached_property
    def _names(self) -> pd.CategoricalDtype:
        return pd.CategoricalDtype(list(self.vertex_set.names))

    @cached_property
    def _vertices(self) -> pd.DataFrame:
        vertices, alterations = self.vertex_set, self.alterations
        columns = {
            "vertex": vertices.names,
            "symbol": np.array(alterations.symbols, object)[vertices.naming_rows],
            "genes": vertices.sizes,
            "members": [";".join(alterations.ids[row] for row in rows) for rows in vertices.members],
            "altered": vertices.counts,
            "up": alterations.up[vertices.naming_rows],
            "down": alterations.down[vertices.naming_rows],
            "in_degree": self.graph.in_degree,
            "out_degree": self.graph.out_degree,
            "cancer": np.arange(len(vertices)) == vertices.cancer,
        }
        return pd.DataFrame(columns)


def require_network(given: object) -> Network:
    """Return `given`, or say how to get a network from it."""
    if not isinstance(given, Network):
        raise InputError(f"This needs a Network, not a {type(given).__name__}; `discover` makes one.")
    return given
