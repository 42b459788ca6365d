"""The vertices that point mostly at cancer, or at any other centre (thesis 4.0.6, figure 4.2)."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cchains_core.analysis.rankings.pagerank import pageranks
from cchains_core.analysis.tracing.reach import Side, distances, links_with
from cchains_core.errors import InputError
from cchains_core.method.network import NAME_COLUMNS, Network, require_network
from cchains_core.method.vertices import Numbers, VertexSet
from cchains_core.settings import require_choice, require_count

ContrastReading = Literal["rings", "literal"]

MOST_LISTED = 100


@dataclass(frozen=True)
class SubgraphOptions:
    """Which part of a network to look at.

    Attributes
    ----------
    centre
        A gene's id or symbol. By default the `default_centre`.
    contrast
        A vertex is kept when the share of its children that count is strictly above this, read as a decimal.
    radius
        The most steps from the centre.
    reading
        Which children count. With ``rings``, ring 0 is the centre and each ring takes the vertices with
        enough children in the rings before it. ``literal`` follows the thesis's words: the centre and all its
        ancestors count, which lets nearly every vertex within the radius through.
    side
        ``effects`` turns every arc round, to show what follows from the centre.
    limit
        The most vertices to draw, apart from the centre. By default the `usual_limit`.
    draw
        Your own list of ids or symbols, in place of those that contrast and radius would choose. All of them
        are drawn, each with its shortest path to the centre if it has one.
    """

    centre: str | int | None = None
    contrast: float = 0.05
    radius: int = 2
    reading: ContrastReading = "rings"
    side: Side = "causes"
    limit: int | None = None
    draw: Sequence[str] = ()

    def __post_init__(self) -> None:
        listed = [self.draw] if isinstance(self.draw, str) else self.draw
        object.__setattr__(self, "draw", tuple(dict.fromkeys(map(str, listed))))
        if len(self.draw) > MOST_LISTED:
            raise InputError(f"At most {MOST_LISTED} genes can be drawn from a list, not {len(self.draw):,}.")
        if not 0 <= self.contrast < 1:
            raise InputError(
                f"The contrast must be a share of at least 0 and below 1, not {self.contrast:g}."
            )
        require_count("radius", self.radius, 0)
        if self.limit is not None:
            require_count("number of vertices to draw", self.limit, 1)
        require_choice("reading", self.reading, get_args(ContrastReading))
        require_choice("side", self.side, get_args(Side))

    def arguments(self) -> list[str]:
        """Return the options of ``cchains run`` that give the report this subgraph."""
        changed = [field.name for field in fields(self) if getattr(self, field.name) != field.default]
        values = {name: self.draw if name == "draw" else [getattr(self, name)] for name in changed}
        return [word for name in changed for value in values[name] for word in (f"--{name}", str(value))]


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Subgraph:
    """The vertices of high contrast around a centre.

    Attributes
    ----------
    options
        What `subgraph` was asked for.
    vertices
        By number: the centre, then the highest contrast first. Ties go to the nearer, then to the commoner.
    missing
        Why each gene that was listed to draw, and is in no vertex, is missing.
    ring
        For every vertex of the network, its steps from the centre, or -1. In the literal reading a vertex
        may have a ring and too little contrast: it is then not in `vertices`, but paths may pass through it.
    inward, links
        For every vertex, the children that count towards its contrast, and all its children. (On the side
        of the effects, read parents.)
    """

    network: Network
    centre: int
    options: SubgraphOptions
    vertices: Numbers
    ring: Numbers
    inward: Numbers
    links: Numbers
    missing: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.vertices)

    def __repr__(self) -> str:
        return f"<Subgraph around {self.network.vertex_set.labels[self.centre]}: rings of {self.ring_sizes}>"

    @property
    def contrast(self) -> NDArray[np.float64]:
        """For every vertex of the network, `inward` as a share of `links`."""
        return self.inward / np.maximum(self.links, 1)

    @property
    def ring_sizes(self) -> list[int]:
        """The number of vertices in each ring, from ring 0, which is the centre."""
        rings = self.ring[self.vertices]
        return np.bincount(rings[rings >= 0]).tolist()

    @property
    def strength(self) -> NDArray[np.float64]:
        """For every vertex, its share of the samples that have the centre, less its share of the others.

        Around cancer, that is the share of tumours less the share of normal samples, as in `gene_table`.
        """
        vertices = self.network.vertex_set
        both, inside = vertices.joint(np.arange(len(vertices)), self.centre), vertices.counts[self.centre]
        return both / max(inside, 1) - (vertices.counts - both) / max(vertices.n_samples - inside, 1)

    @property
    def by_strength(self) -> bool:
        """Whether a picture takes the strongest first, and not the highest contrast as in the thesis."""
        return bool(self.network.rule.confidence)

    def to_frame(self) -> pd.DataFrame:
        """Return one row for each of `vertices`, indexed by its number."""
        contrast = np.where(self.ring > 0, self.contrast, np.nan)
        table = self.network.labelled_vertices.assign(
            ring=pd.Series(self.ring, dtype="Int64").mask(self.ring < 0),
            contrast=contrast,
            inward=self.inward,
            strength=self.strength,
        )
        columns = "ring contrast inward out_degree in_degree altered up down genes members strength"
        return table.loc[self.vertices, [*NAME_COLUMNS, *columns.split()]]

    def capped(self, limit: int | None = None) -> Numbers:
        """Return the centre and at most `limit` others: the best first, each with its path there."""
        graph = self.network.graph
        if limit is None:
            limit = self.options.limit or usual_limit(self.network)
        require_count("number of vertices to draw", limit, 0)
        limit = len(self.ring) if self.options.draw else limit
        onward = graph.children if self.options.side == "causes" else graph.parents
        best = self.vertices
        if self.by_strength:
            best = best[np.argsort(-self.strength[best], kind="stable")]
        place = np.full(len(self.ring), len(self))
        place[best] = np.arange(len(self))
        shown = np.arange(len(place)) == self.centre
        chosen = [self.centre]
        for vertex in best.tolist():
            room = limit + 1 - len(chosen)
            if room <= 0:
                break
            path = []
            while not shown[vertex]:
                path.append(vertex)
                if self.ring[vertex] < 0:  # a listed gene with no path to the centre
                    break
                steps = onward(vertex)
                steps = steps[self.ring[steps] == self.ring[vertex] - 1]
                vertex = int(steps[np.lexsort((place[steps], ~shown[steps]))[0]])
            path = path[-room:]  # what fits of it, from the centre outwards
            shown[path] = True
            chosen += reversed(path)
        return np.array(chosen)


def usual_limit(network: Network) -> int:
    """Return how many vertices a picture has by default. Sure arcs are fewer, which leaves room for more."""
    return 32 if network.rule.confidence else 24


def default_centre(network: Network) -> int:
    """Return the vertex that pictures start on: cancer or, in a network without it, the top indicator."""
    cancer = network.vertex_set.cancer
    return int(pageranks(network)["indicator"].to_numpy().argmax()) if cancer is None else cancer


def subgraph(network: Network, centre: str | int | None = None, **options: Any) -> Subgraph:
    """Find the genes around cancer, or around any other centre, whose arcs lead mostly towards it.

    The keywords are those of `SubgraphOptions`.

    Returns
    -------
    Subgraph
        ``to_frame()`` lists its vertices, and `draw_subgraph` draws it.

    Examples
    --------
    >>> from cchains_core import Cohort, discover
    >>> rows = [[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0]]
    >>> subgraph(discover(Cohort.from_array(rows, genes=["A", "B", "C"], binary=True)), "C", radius=1)
    <Subgraph around C: rings of [1, 1]>
    """
    asked = SubgraphOptions(centre, **options)
    graph = require_network(network).graph
    vertices = network.vertex_set
    side, radius = asked.side, asked.radius
    middle = default_centre(network) if centre is None else vertices.find(centre)
    links = graph.out_degree if side == "causes" else graph.in_degree
    share = Fraction(str(asked.contrast))
    most_to_fail = np.array([n * share.numerator // share.denominator for n in range(links.max() + 1)])[links]
    if asked.reading == "literal" or asked.draw:
        distance = distances(graph, middle, side)
        ring = distance if asked.draw else np.where(distance <= radius, distance, -1)
        inward = links_with(graph, distance >= 0, side)
    else:
        ring = np.where(np.arange(len(vertices)) == middle, 0, -1)
        inward = np.zeros_like(ring)
        for step in range(radius):
            if not (last := ring == step).any():
                break
            inward += links_with(graph, last, side) * (ring < 0)
            ring[(ring < 0) & (inward > most_to_fail)] = step + 1

    kept = np.flatnonzero((ring > 0) & (inward > most_to_fail))
    if asked.draw:
        kept = np.setdiff1d([v for gene in asked.draw for v in _meant(vertices, gene)], middle).astype(
            np.int64
        )
    order = np.lexsort((-vertices.counts[kept], ring[kept], -inward[kept] / np.maximum(links[kept], 1)))
    absent = [gene for gene in asked.draw if not vertices.search(gene)]
    return Subgraph(
        network=network.named_after(centre, *asked.draw),
        missing=[vertices.why_missing(gene) or f"The data has no {gene}." for gene in absent],
        centre=middle,
        options=asked,
        vertices=np.append(middle, kept[order]),
        ring=ring,
        inward=inward,
        links=links,
    )


def _meant(vertices: VertexSet, gene: str) -> list[int]:
    """Return the one vertex that a listed gene clearly means, or else all that hold it."""
    with suppress(InputError):
        return [vertices.find(gene)]
    return vertices.search(gene)
