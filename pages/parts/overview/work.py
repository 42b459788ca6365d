"""The Overview's background work: the modules with their map, and the tests in other patients."""

from functools import partial
from typing import NamedTuple

from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.overview.module_map import draw_module_map
from cchains_core.figures.overview.summary import has_map, module_network, quick_replications
from cchains_core.method.network import Network
from cchains_core.method.vertices import VertexSet
from cchains_core.sensitivity.replication.halves import Replication
from cchains_core.settings import Settings
from pages.parts.background import Outcome, background, job_key
from pages.parts.cache import CACHE, Job


class Mapped(NamedTuple):
    """The network among the modules, and its map if it has any arc."""

    modules: Network
    drawing: Drawing | None


def map_run(vertices: VertexSet, settings: Settings) -> Outcome[Mapped]:
    """Start or find the modules of these data, and their map."""
    work = partial(_map, vertices, settings)
    return background(
        "map", (vertices, settings), work, label="Finding modules", brief=True, show_error=False
    )


def replications_run(vertices: VertexSet, settings: Settings) -> Outcome[tuple[Replication, ...]]:
    """Start or find the `quick_replications`. The partial result has those that are done."""
    work, label = partial(_replicate, vertices, settings), "Testing in other patients"
    return background("overview", (vertices, settings), work, label=label, brief=True, show_error=False)


def prepare_overview(vertices: VertexSet, settings: Settings) -> None:
    """Put the Overview's results among the kept ones before any tab asks for them."""
    CACHE.wait_for(job_key("map", (vertices, settings)), partial(_map, vertices, settings))
    if settings.confidence != 0:  # otherwise the test takes long, and nobody could cancel it
        CACHE.wait_for(job_key("overview", (vertices, settings)), partial(_replicate, vertices, settings))


def _map(vertices: VertexSet, settings: Settings, job: Job) -> Mapped:
    modules = module_network(vertices, settings, job.progress)
    if not has_map(modules):
        return Mapped(modules, None)
    drawing = draw_module_map(modules)
    _ = drawing.scene  # the layout is part of the wait, and not of the page's run
    return Mapped(modules, drawing)


def _replicate(vertices: VertexSet, settings: Settings, job: Job) -> tuple[Replication, ...]:
    done: tuple[Replication, ...] = ()
    for replication in quick_replications(vertices, settings, job.progress):
        job.publish(done := (*done, replication))
    return done
