"""The vertices and the network for the data and settings in force."""

import threading
from functools import partial

import streamlit as st

from cchains_core.analysis.arcs.structure import StageCount, count_stage
from cchains_core.cohort.alterations import discretize
from cchains_core.cohort.cohort import Cohort
from cchains_core.memory import free_memory
from cchains_core.method.discovery import discover, memory_needed
from cchains_core.method.graph import Graph
from cchains_core.method.merging import compress
from cchains_core.method.network import Network
from cchains_core.method.vertices import VertexSet
from cchains_core.sensitivity.running.tasks import turn
from cchains_core.settings import Settings, Stage
from pages.parts import ask
from pages.parts.background import Outcome, background, cached, fingerprint, finished, job_key
from pages.parts.cache import CACHE, Job
from pages.parts.state import page_path, session
from pages.parts.widgets import plain

_large_turns = threading.Semaphore(2)  # more large runs at once would take memory and gain no time


def current_vertices() -> VertexSet:
    """Return the vertices in force, or show why there are none yet and stop the page."""
    if lacking := missing_groups(session().cohort):
        st.info(plain(lacking), icon=":material/help:")
        ask.choose("data", "Groups")
        st.page_link(
            page_path("data"), label="Choose the groups on the Data page", icon=":material/arrow_back:"
        )
        st.stop()
    run = vertices_run()
    if run.error:
        st.page_link(page_path("data"), label="Change this on the Data page", icon=":material/arrow_back:")
    if run.result is None:
        st.stop()
    return run.result


def missing_groups(cohort: Cohort) -> str:
    """Return the question to ask if the cohort is expression without normal samples or without tumours."""
    names = {"normal": "normal", "tumour": "tumours"}
    lacking = [] if cohort.binary else [word for group, word in names.items() if group not in cohort.groups]
    return f"Which samples of {cohort.name} are {', and which are '.join(lacking)}?" if lacking else ""


def current_network() -> Network:
    """Return the network in force, or the previous one of these vertices marked as stale, or stop."""
    run = network_run(current_vertices(), stale=True)
    network = run.result or run.stale
    if network is None:
        st.stop()
    return network


def vertices_run() -> Outcome[VertexSet]:
    """Start or find the vertices in force, and show the progress."""
    cohort, settings = session().cohort, session().settings
    work = partial(_find_vertices, cohort, settings)
    return background("vertices", (cohort, settings.discretization), work, label="Finding the alterations")


def network_run(vertices: VertexSet, *, stale: bool = False, brief: bool = False) -> Outcome[Network]:
    """Start or find the network in force. Its partial result is the counts of the stages done so far."""
    state = session()
    held, settings = state.jobs.get("network"), state.settings
    last = held.previous.result if held and held.previous else None
    if held and last and fingerprint(last.vertex_set) != fingerprint(vertices):
        held.previous = None
    work = partial(_find_network, vertices, settings)
    key = vertices, settings
    run = background("network", key, work, label="Building the network", stale=stale, brief=brief)
    if run.result:
        cached("stage counts", key, lambda: run.partial)
    return run


def prepare(cohort: Cohort, settings: Settings) -> VertexSet | None:
    """Put a network among the kept results before any tab asks for it, and return its vertices."""
    settings = cohort.settle(settings)
    key = job_key("vertices", (cohort, settings.discretization))
    vertices = CACHE.wait_for(key, partial(_find_vertices, cohort, settings))
    if vertices is not None:
        CACHE.wait_for(job_key("network", (vertices, settings)), partial(_find_network, vertices, settings))
    return vertices


def known_counts(vertices: VertexSet) -> tuple[StageCount, ...] | None:
    """Return the stage counts at the settings in force, if known. They outlive the large network."""
    return finished("stage counts", (vertices, session().settings))


def _find_vertices(cohort: Cohort, settings: Settings, job: Job) -> VertexSet:
    alterations = discretize(cohort, settings)
    job.progress("merging identical genes", 0.7)
    return compress(alterations)


def _find_network(vertices: VertexSet, settings: Settings, job: Job) -> Network:
    counts: list[StageCount] = []
    graphs: list[Graph] = []

    def count(stage: Stage, graph: Graph) -> None:
        counts.append(count_stage(stage, graph, graphs[-1] if graphs else None))
        graphs.append(graph)
        job.publish(tuple(counts))

    needed = memory_needed(vertices)
    with turn(_large_turns, needed, job.progress):
        if needed > free_memory():
            CACHE.trim(spare=False)
        return discover(vertices, settings, progress=job.progress, on_stage=count)
