"""Running the stages in order."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from cchains_core.cohort.alterations import Alterations, discretize
from cchains_core.cohort.cohort import Cohort
from cchains_core.errors import InputError
from cchains_core.memory import require_memory
from cchains_core.method.adjacency import parent_layout
from cchains_core.method.build import build
from cchains_core.method.graph import Graph
from cchains_core.method.merging import compress
from cchains_core.method.metrics import Rule
from cchains_core.method.network import Network
from cchains_core.method.redundant import remove_redundant
from cchains_core.method.robustness import settle_undirected
from cchains_core.method.spurious import remove_spurious
from cchains_core.method.vertices import VertexSet
from cchains_core.parallel import Progress, silent
from cchains_core.settings import DEFAULTS, STAGES, Settings, Stage

Data = Cohort | Alterations | VertexSet | Network
"""Anything that a network can be found from."""

SIMPLIFIERS: dict[Stage, Callable[..., Graph]] = {
    "spurious": remove_spurious,
    "redundant": remove_redundant,
    "robustness": settle_undirected,
}


def discover(
    data: Data,
    settings: Settings | None = None,
    *,
    progress: Progress = silent,
    on_stage: Callable[[Stage, Graph], None] | None = None,
    threads: int | None = None,
    **options: Any,
) -> Network:
    """Find the network: which alterations are nearly always accompanied by which commoner ones.

    An arc is built for each such pair. Arcs that a common parent explains are removed as spurious, and those
    that a chain explains as redundant. Last, edges between equally common vertices are settled where possible
    (thesis 2.4 to 2.8).

    Parameters
    ----------
    data
        A cohort, or its 0/1 matrix. To try many thresholds, `compress` the matrix once and pass the vertices.
    settings, **options
        See `Settings`. By default they are those that `discretize` was given, and keywords change single
        ones. Those that shape the 0/1 matrix can change only if `data` is a cohort.
    progress
        Called as the work goes on. It cancels by raising `Cancelled`.
    on_stage
        Called with each stage's graph as soon as it exists.
    threads
        By default all cores. The result does not depend on it.

    Returns
    -------
    Network
        Its tables are `arcs`, `vertices` and `stages`.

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
    vertices, settings = vertices_and_settings(data, settings, **options)
    require_memory(memory_needed(vertices), f"A network of {len(vertices):,} vertices")

    rule, graphs = Rule.of(settings, vertices.alterations.n_tumours), {}
    for stage in STAGES:
        if stage == "build":
            graph = build(vertices, rule, progress=progress, threads=threads)
        elif stage not in settings.skip:
            graph = SIMPLIFIERS[stage](graph, rule, progress=progress, threads=threads)
        graphs[stage] = graph
        if on_stage:
            on_stage(stage, graph)
    return Network(settings, graphs)


def vertices_and_settings(
    data: Data, settings: Settings | None = None, **options: Any
) -> tuple[VertexSet, Settings]:
    """Return the vertices of any `Data`, and the settings for a run on them: by default, its own."""
    if isinstance(data, Cohort):
        data, settings, options = discretize(data, settings or DEFAULTS, **options), None, {}
    if isinstance(data, Network):
        settings, data = settings or data.settings, data.vertex_set
    if not isinstance(data, Alterations | VertexSet):
        raise InputError(f"A network is found from a Cohort or Alterations, not a {type(data).__name__}.")
    vertices = data if isinstance(data, VertexSet) else compress(data)
    return vertices, settings_for(vertices, settings, **options)


def settings_for(vertices: VertexSet, settings: Settings | None = None, **options: Any) -> Settings:
    """Return the settings for a run on these vertices, and refuse any that ask for other vertices."""
    made_with = vertices.alterations.settings
    if settings:
        preset = {"preset": settings.preset} if settings.preset else {}
        usual = asdict(Settings(preset=settings.preset or made_with.preset).method)
        options = usual | preset | settings.stated | options
    chosen = made_with.replace(**options).for_data(binary=vertices.alterations.cohort.binary)
    for name, value in asdict(chosen.discretization).items():
        if value != getattr(made_with, name):
            raise InputError(
                f"The 0/1 matrix was made with {name}={getattr(made_with, name)!r:.40}, not {value!r:.40}; "
                "give that setting or preset to discretize, or start from the cohort."
            )
    return chosen


def memory_needed(vertices: VertexSet) -> int:
    """Return the bytes that a run takes: a graph for each stage, and one to work in."""
    return 8 * int(parent_layout(vertices)[-1]) * (len(STAGES) + 1)
