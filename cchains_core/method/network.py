"""The result of the method: the graph after each stage, as tables."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from cchains_core.cohort.alterations import Alterations
from cchains_core.errors import InputError
from cchains_core.method.adjacency import Ends
from cchains_core.method.graph import Graph
from cchains_core.method.metrics import Rule, metric_values
from cchains_core.method.order import order_tests
from cchains_core.method.vertices import VertexSet
from cchains_core.settings import STAGES, Settings, Stage, require_choice

if TYPE_CHECKING:
    import networkx as nx

GraphName = Stage | Literal["final"]
MoreColumns = Callable[[Any, Any], Mapping[str, NDArray[Any]]]
"""Gives more columns for arcs, by cause and effect. Arcs with equal counts must get equal values."""
NAME_COLUMNS = ["label", "direction", "vertex", "symbol"]
LABELS = ["cause_label", "effect_label"]


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Which alterations lead to which. An arc goes from cause to effect, which is from rarer to commoner.

    `discover` makes a network. `stages`, `vertices` and `arcs` are its tables, and `causes` and `effects`
    give the arcs at one gene. `graph`, `graphs` and `vertex_set` hold the same by vertex number. A stage that
    was switched off has the graph of the stage before it.

    Examples
    --------
    >>> from cchains_core import Cohort, discover
    >>> rows = [[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0]]
    >>> network = discover(Cohort.from_array(rows, genes=["A", "B", "C"], binary=True))
    >>> network.causes("C")[["cause", "effect", "H", "both_altered"]]
      cause effect    H  both_altered
    0     B      C  1.0             2
    """

    settings: Settings
    graphs: Mapping[Stage, Graph]
    _tables: dict[str, pd.DataFrame] = field(default_factory=dict, init=False)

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
        require_choice("stage", stage, (*STAGES, "final"))
        return self.graph if stage == "final" else self.graphs[stage]

    def before(self, stage: Stage) -> Graph:
        """Return the input of a stage after the build."""
        require_choice("stage", stage, STAGES[1:])
        return self.graphs[STAGES[STAGES.index(stage) - 1]]

    def own_graph(self, graph: GraphName | Graph) -> Graph:
        """Return a stage's graph, or `graph` itself once it is known to be on this network's vertices."""
        if not isinstance(graph, Graph):
            return self.after(graph)
        theirs, ours = graph.vertices, self.vertex_set
        if theirs.names != ours.names or not np.array_equal(theirs.rows, ours.rows):
            raise InputError("This graph belongs to another network; take one of this network's own.")
        return graph

    def final_part(self, graph: Graph | None) -> Graph:
        """Return `graph` once it is known to be a part of the final graph. None stands for all of it."""
        if graph is not None and (self.own_graph(graph).words & ~self.graph.words).any():
            raise InputError("This graph belongs to another network, or to an earlier stage than the final.")
        return graph or self.graph

    def remembered(self, name: str, make: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        """Return a table that is made once and kept with the network. The caller may change its copy."""
        if name not in self._tables:
            self._tables[name] = make()
        return self._tables[name].copy(deep=False)

    def named_after(self, *genes: str | int | None) -> "Network":
        """Return this network with each of these genes labelling its vertex. Modules keep their names."""
        vertices = self.vertex_set.named_after(() if self.settings.modules else genes)
        if vertices is self.vertex_set:
            return self
        renamed = Network(self.settings, {stage: copy(graph) for stage, graph in self.graphs.items()})
        for graph in renamed.graphs.values():  # a copy keeps the degrees that are already counted
            vars(graph)["vertices"] = vertices
        return renamed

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
        and ``down`` split it, for a module or the naming gene. An undirected edge adds to both degrees.
        The thesis's method, with no test of sureness, leaves out ``label`` and ``direction``.
        """
        return self.labelled_vertices.drop(columns=[] if self.rule.confidence else ["label", "direction"])

    @property
    def arcs(self) -> pd.DataFrame:
        """One row for each arc and each undirected edge of the final graph, as `describe` gives them."""
        return self.describe(*self.links())

    def causes(self, gene: str | int) -> pd.DataFrame:
        """Return the final arcs into a gene, as `describe` gives them."""
        return self.describe(self.graph.parents(gene), gene, full=True)

    def effects(self, gene: str | int) -> pd.DataFrame:
        """Return the final arcs out of a gene, as `describe` gives them."""
        return self.describe(gene, self.graph.children(gene), full=True)

    def links(self, stage: GraphName = "final") -> tuple[Ends, Ends]:
        """Return the causes and effects after a stage by number, each undirected edge once as ``i < j``."""
        return self.after(stage).links()

    def describe(
        self,
        cause: ArrayLike,
        effect: ArrayLike,
        stage: GraphName = "final",
        *,
        full: bool = False,
        columns: MoreColumns | None = None,
    ) -> pd.DataFrame:
        """Return the arc table of any pairs of genes or vertex numbers, whether they are linked or not.

        It has their names, whether the link is ``directed`` after `stage`, the metric's value under the
        metric's name, and the number of samples with the cause, with the effect and with both.

        Parameters
        ----------
        full
            Add the labels of both ends, McNemar's ``order_p``, and ``order_sure``: whether the cause is
            surely the rarer. A network whose arcs are tested for sureness always has them.
        columns
            Gives more columns, as ``significance(network).columns`` does.
        """
        vertices, metric = self.vertex_set, self.settings.metric
        i, j = map(np.ravel, np.broadcast_arrays(vertices.numbers(cause), vertices.numbers(effect)))
        a, b, ab = vertices.counts[i], vertices.counts[j], vertices.joint(i, j)
        directed, level = np.ones(len(i), bool), np.flatnonzero(a == b)
        directed[level] = ~self.after(stage).has(j[level], i[level])
        full = full or bool(self.rule.confidence)
        table: dict[str, Any] = {
            "cause": pd.Categorical.from_codes(i, dtype=self._names, validate=False),
            "effect": pd.Categorical.from_codes(j, dtype=self._names, validate=False),
            **({"cause_label": self._labels[i], "effect_label": self._labels[j]} if full else {}),
            "directed": directed,
            metric: metric_values(metric, vertices.n_samples, a, b, ab),
            "cause_altered": a,
            "effect_altered": b,
            "both_altered": ab,
        }
        if full:
            table["order_p"], table["order_sure"] = order_tests(vertices.n_samples, a, b, ab)
        return pd.DataFrame({**table, **(columns(i, j) if columns else {})}, copy=False)

    def to_networkx(self) -> "nx.DiGraph":
        """Return the final graph, with the tables' columns as attributes. An undirected edge is two arcs."""
        import networkx as nx

        arcs = self.describe(*self.graph.arcs()).drop(columns=LABELS, errors="ignore")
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
    def _labels(self) -> Any:
        return pd.Categorical(self.vertex_set.labels)

    @cached_property
    def labelled_vertices(self) -> pd.DataFrame:
        """`vertices`, always with ``label`` and ``direction``. Treat it as read-only."""
        vertices, alterations = self.vertex_set, self.alterations
        direction = usual_directions(alterations)[vertices.naming_rows]
        up, down = (
            np.where(vertices.is_module, vertices.counts * (direction == way), counts[vertices.naming_rows])
            for way, counts in (("up", alterations.up), ("down", alterations.down))
        )
        columns = {
            "vertex": vertices.names,
            "symbol": np.array(alterations.symbols, object)[vertices.naming_rows],
            "label": vertices.labels,
            "direction": direction,
            "genes": vertices.sizes,
            "members": [";".join(alterations.ids[row] for row in rows) for rows in vertices.members],
            "altered": vertices.counts,
            "up": up,
            "down": down,
            "in_degree": self.graph.in_degree,
            "out_degree": self.graph.out_degree,
            "cancer": np.arange(len(vertices)) == vertices.cancer,
        }
        return pd.DataFrame(columns)


def usual_directions(alterations: Alterations) -> Any:
    """Return each row's direction. One that counts both has the far commoner, or else ``either``."""
    up, down = alterations.up, alterations.down
    usual = np.select([up > 2 * down, down > 2 * up, up > 0], ["up", "down", "either"], "")
    return np.where(alterations.directions == "", usual, alterations.directions)


def require_network(given: object) -> Network:
    """Return `given`, or say how to get a network from it."""
    if not isinstance(given, Network):
        raise InputError(f"This needs a Network, not a {type(given).__name__}; `discover` makes one.")
    return given
