"""The Overview's background work: the modules, and the tests in other patients."""

from functools import partial

from cchains_core.figures.overview.summary import has_map, module_network, quick_replication
from cchains_core.interpretation.pathways import module_table
from cchains_core.method.network import Network
from cchains_core.method.vertices import VertexSet
from cchains_core.sensitivity.replication.halves import Replication
from cchains_core.settings import Settings
from pages.parts.background import Outcome, background, job_key
from pages.parts.cache import CACHE, Job


def modules_run(vertices: VertexSet, settings: Settings) -> Outcome[Network]:
    """Start or find the network among the modules of these data."""
    work = partial(_find_modules, vertices, settings)
    return background(
        "modules", (vertices, settings), work, label="Finding modules", brief=True, show_error=False
    )


def quick_replication_run(kind: str, vertices: VertexSet, settings: Settings) -> Outcome[Replication]:
    """Start or find the test, in other patients, of the arcs among these vertices."""
    return background(
        f"{kind} replication",
        (vertices, settings),
        partial(_replicate, vertices, settings),
        label="Testing in other patients",
        brief=True,
        show_error=False,
    )


def prepare_overview(vertices: VertexSet, settings: Settings) -> None:
    """Put the Overview's results among the kept ones before any tab asks for them."""
    modules = CACHE.wait_for(
        job_key("modules", (vertices, settings)), partial(_find_modules, vertices, settings)
    )
    if settings.confidence == 0:
        return  # the test then takes long, and nobody could cancel it
    tests = {"overview": (vertices, settings)}
    if modules and has_map(modules) and not settings.modules:
        tests["map"] = modules.vertex_set, modules.settings
    for kind, key in tests.items():
        CACHE.wait_for(job_key(f"{kind} replication", key), partial(_replicate, *key))


def _find_modules(vertices: VertexSet, settings: Settings, job: Job) -> Network:
    found = module_network(vertices, settings, job.progress)
    module_table(found)  # naming them is part of the wait
    return found


def _replicate(vertices: VertexSet, settings: Settings, job: Job) -> Replication:
    return quick_replication(vertices, settings, job.progress)
