"""Running the stages in order."""

from collections.abc import Callable
from typing import Unpack

from cchains_core.cohort.alterations import Alterations
from cchains_core.memory import require_memory
from cchains_core.method.adjacency import parent_layout
from cchains_core.method.build import build
from cchains_core.method.graph import Graph
from cchains_core.method.metrics import Rule
from cchains_core.method.network import Network
from cchains_core.method.redundant import remove_redundant
from cchains_core.method.robustness import settle_undirected
from cchains_core.method.spurious import remove_spurious
from cchains_core.method.vertices import VertexSet, compress
from cchains_core.parallel import Progress, silent
from cchains_core.settings import STAGES, MethodOptions, Settings, Stage

SIMPLIFIERS: dict[Stage, Callable[..., Graph]] = {
    "spurious": remove_spurious,
    "redundant": remove_redundant,
    "robustness": settle_undirected,
}


def discover(
    data: Alterations | VertexSet,
    settings: Settings | None = None,
    *,
    progress: Progress = silent,
    on_stage: Callable[[Stage, Graph], None] | None = None,
    threads: int | None = None,
    **options: Unpack[MethodOptions],
) -> Network:
    """Build the graph, remove spurious and redundant arcs, and settle undirected edges (thesis 2.4 to 2.8).

    Parameters
    ----------
    data
        The 0/1 matrix. To try many thresholds, `compress` it once and pass the vertices.
    settings, **options
        The metric, the threshold and the stages to skip; see `Settings`. By default they are those that
        `discretize` was given. Keywords change single settings.
    progress
        Called as the work goes on. It cancels by raising `Cancelled`.
    on_stage
        Called with each stage's graph as soon as it exists.
    threads
        By default all cores. The result does not depend on it.

    Examples
    --------
    >>> from cchains_core import Cohort, discretize
    >>> rows = [[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0]]
    >>> network = discover(discretize(Cohort.from_array(rows, genes=["A", "B", "C"], binary=True)))
    >>> network.arcs[["cause", "effect", "H"]]
      cause effect    H
    0     A      B  1.0
    1     B      C  1.0
    """
    vertices = data if isinstance(data, VertexSet) else compress(data)
    made_with = vertices.alterations.settings
    chosen = (settings or made_with).replace(**options)
    settings = made_with.replace(**{name: getattr(chosen, name) for name in MethodOptions.__annotations__})
    require_memory(memory_needed(vertices), f"A network of {len(vertices):,} vertices")

    rule, graphs = Rule(settings.metric, settings.threshold), {}
    for stage in STAGES:
        if stage == "build":
            graph = build(vertices, rule, progress=progress, threads=threads)
        elif stage not in settings.skip:
            graph = SIMPLIFIERS[stage](graph, rule, progress=progress, threads=threads)
        graphs[stage] = graph
        if on_stage:
            on_stage(stage, graph)
    return Network(settings, graphs)


def memory_needed(vertices: VertexSet) -> int:
    """Return the bytes that a run takes: a graph for each stage, and one to work in."""
    return 8 * int(parent_layout(vertices)[-1]) * (len(STAGES) + 1)
