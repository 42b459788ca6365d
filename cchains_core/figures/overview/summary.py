"""What was found, how much of it comes back in other patients, and how much noise would give."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cchains_core.errors import InputError
from cchains_core.method.discovery import Data, discover
from cchains_core.method.network import Network
from cchains_core.method.vertices import VertexSet
from cchains_core.parallel import Progress, silent
from cchains_core.sensitivity.replication.halves import SPLITS, Replication, mean_arcs, replicate_arcs
from cchains_core.settings import Settings
from cchains_core.wording import counted

ARC_MEANING = (
    "An arc from A to B says that tumours with A mostly have B too. It suggests a cause, and is no proof."
)
GENES_MEANING = {
    True: "The genes that best tell tumours from normal samples, by the share of each that has them altered.",
    False: "The genes that are altered most often.",
}
"""What the gene list ranks by, with normal samples in the network and without."""
_NO_MAP = "The cohort is too small for a map, or the threshold too high."
_QUICK_CELLS = 5_000_000  # a larger cohort is split once, which is steady enough and three times as quick


class Headline(NamedTuple):
    """A question, its answer as one figure, and the words that go on from that figure."""

    title: str
    figure: str
    words: str


def module_network(vertices: VertexSet, settings: Settings, progress: Progress = silent) -> Network:
    """Return the network among the modules of the same data. If there is none, `InputError` says so."""
    data: Data = vertices
    if (wanted := _with_modules(settings)).preset != settings.preset:
        data = vertices.alterations.cohort
    elif not settings.modules:
        data = replace(vertices.alterations, settings=wanted)
    modules = discover(data, wanted, progress=progress)
    if not modules.vertex_set.modules:
        raise InputError("No five genes change together, so there are no modules.")
    return modules


def quick_replications(
    vertices: VertexSet, settings: Settings, progress: Progress = silent
) -> Iterator[Replication]:
    """Yield how many arcs hold in other patients: of this network, and then, if it differs, of its map."""
    splits = SPLITS if vertices.alterations.cohort.values.size <= _QUICK_CELLS else 1
    return replicate_arcs(vertices, [*dict.fromkeys([settings, _with_modules(settings)])], splits, progress)


def _with_modules(settings: Settings) -> Settings:
    """Return the map's settings: the same with modules, but the modules preset in place of the thesis's."""
    if settings.preset == "thesis" and not settings.modules:
        return settings.replace(preset="modules")
    return settings.replace(modules=True)


def headlines(network: Network | None, replication: Replication | InputError | None) -> list[Headline]:
    """Return the three answers, as far as they are known. An error says why there is no replication."""
    waiting = "…", "Being worked out."
    found, held, noise = _found(network) if network else waiting, waiting, waiting
    if isinstance(replication, InputError):
        held, noise = ("Not known", str(replication)), ("Not known", "It needs the same two halves.")
    elif replication:
        share, (in_half, in_noise) = replication["arcs"][0], replication["arcs_found"]
        kind = "modules" if replication.settings.modules else "genes"
        splits = "one split" if replication.splits == 1 else f"mean of {replication.splits} splits"
        words = f"of the arcs between {kind} found in half of the patients hold in the other half ({splits})."
        held = (f"{share:.0%}", words) if in_half else ("Not known", replication.sentence)
        noise = (
            mean_arcs(in_noise),
            f"between {kind}, where half of the patients give {mean_arcs(in_half)}. Noise is the data with "
            "each gene's values shuffled within each group.",
        )
    titles = "What was found", "Comes back in other patients", "Noise would give"
    return [Headline(title, *answer) for title, answer in zip(titles, (found, held, noise), strict=True)]


def map_words(modules: Network) -> str:
    """Say what modules are, and how many there are."""
    vertices = modules.vertex_set
    words = f"Genes that change together form {counted(len(vertices.modules), 'module')}"
    if not has_map(modules):
        who = counted(
            modules.alterations.n_tumours, "tumour" if modules.alterations.tumour.any() else "sample"
        )
        return f"{words}, but among {who} no arc between them is sure. {_NO_MAP}"
    words += f", with {counted(modules.graph.n_arcs + modules.graph.n_undirected, 'arc')}"
    if vertices.cancer is None:
        return f"{words}."
    direct = int(modules.graph.in_degree[vertices.cancer])
    return f"{words}; {direct:,} {'leads' if direct == 1 else 'lead'} straight to cancer."


def has_map(modules: Network) -> bool:
    """Return whether there is any arc to draw."""
    return bool(modules.graph.n_arcs + modules.graph.n_undirected)


def _found(network: Network) -> tuple[str, str]:
    vertices, tumour = network.vertex_set, network.alterations.tumour
    graph, kind = network.graph, "module" if network.settings.modules else "alteration"
    counting = vertices.modules if network.settings.modules else vertices.without_cancer
    linked = np.count_nonzero((graph.in_degree + graph.out_degree)[counting])
    words = f"that link {linked:,} of {counted(len(counting), kind)}, in "
    if vertices.cancer is None:
        words += f"{counted(len(tumour), 'tumour' if tumour.all() else 'sample')}."
    else:
        words += (
            f"{counted(int(tumour.sum()), 'tumour')} and {counted(int(np.sum(~tumour)), 'normal sample')}. "
            f"Into cancer: {counted(int(graph.in_degree[vertices.cancer]), 'arc')}."
        )
    return counted(network.graph.n_arcs, "arc"), words
