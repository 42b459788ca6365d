"""What to simulate, as one frozen value, and the data and truth that it gives."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self, get_args

import numpy as np
import pandas as pd

from cchains_core.cohort.alterations import discretize
from cchains_core.cohort.cohort import MAX_SAMPLES, Cohort
from cchains_core.errors import InputError
from cchains_core.method.merging import compress
from cchains_core.method.vertices import VertexSet
from cchains_core.settings import require_choice, require_count
from cchains_core.simulation.cascades import Topology, bridge, cascade, draw_graph
from cchains_core.simulation.scales import Matrix, guttman, mokken, perturb

Model = Literal["guttman", "perturbed", "mokken", Topology]
MODELS: tuple[Model, ...] = get_args(Model)
MAX_GENES = 2_000

_SCALE_PARAMETERS = {"guttman": (), "perturbed": ("noise",), "mokken": ("noise", "discrimination")}
_CASCADE_PARAMETERS = ("noise", "transmission", "spontaneous", "root", "hidden")


@dataclass(frozen=True)
class Scenario:
    """A recipe for simulated data. The same recipe always gives the same data.

    Attributes
    ----------
    model
        A scale: ``guttman``, ``perturbed`` (Guttman with noise) or ``mokken``. Or a cascade on a ``chain``,
        ``tree``, ``forest`` or random ``dag``.
    genes, samples
        The size of the matrix, with the hidden genes.
    noise
        The chance that a cell is misread. The plain Guttman scale has none.
    discrimination
        Mokken scale: how steeply a gene's chance rises with the sample's hidden trait.
    transmission
        Cascades: the chance that an altered parent switches its child on.
    spontaneous, root
        Cascades: the chance that a gene switches on by itself, if it has parents and if it has none.
    hidden
        Cascades: how many genes are left out of the data. Genes with children go first.

    Examples
    --------
    >>> Scenario("chain", genes=5).replace(noise=0.1).noise
    0.1
    """

    model: Model = "tree"
    genes: int = 20
    samples: int = 500
    noise: float = 0.01
    discrimination: float = 4.0
    transmission: float = 0.95
    spontaneous: float = 0.1
    root: float = 0.15
    hidden: int = 0
    seed: int = 0

    def __post_init__(self) -> None:
        require_choice("model", self.model, MODELS)
        require_count("number of genes", self.genes, 2, MAX_GENES)
        require_count("number of samples", self.samples, 2, MAX_SAMPLES)
        require_count("number of hidden genes", self.hidden, 0, self.genes - 2)
        require_count("seed", self.seed, 0)
        for what, value, low, high in (
            ("noise", self.noise, 0, 1),
            ("discrimination", self.discrimination, 0, 100),
            ("transmission", self.transmission, 0, 1),
            ("spontaneous rate", self.spontaneous, 0, 1),
            ("root rate", self.root, 0, 1),
        ):
            if not low <= value <= high:
                raise InputError(f"The {what} must be from {low} to {high}, not {value:,}.")
        if self.model == "guttman" and self.samples <= self.genes:
            raise InputError(f"A Guttman scale of {self.genes:,} genes needs more samples than genes.")

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the fields that this model reads."""
        return ("model", "genes", "samples", *_SCALE_PARAMETERS.get(self.model, _CASCADE_PARAMETERS), "seed")

    def replace(self, **changes: Any) -> Self:
        """Return this scenario with some fields changed."""
        return replace(self, **changes)


@dataclass(frozen=True, eq=False)
class Simulated:
    """A simulated 0/1 matrix and its true graph.

    Attributes
    ----------
    cohort
        The genes that can be seen.
    truth
        Their true arcs, causes in rows. A path through hidden genes counts as an arc.
    """

    cohort: Cohort
    truth: Matrix

    @cached_property
    def vertices(self) -> VertexSet:
        """The data as `discover` takes it. A gene that is never altered is kept, and its arcs are missed."""
        return compress(discretize(self.cohort, min_altered=0))

    @property
    def arcs(self) -> pd.DataFrame:
        """The true arcs by name."""
        return pd.DataFrame(np.array(self.cohort.genes)[np.argwhere(self.truth)], columns=["cause", "effect"])


def simulate(scenario: Scenario) -> Simulated:
    """Make up a 0/1 matrix whose true arcs are known, to see how well the method finds them.

    Returns
    -------
    Simulated
        The ``cohort``, and its true ``arcs``.

    Examples
    --------
    >>> simulate(Scenario("guttman", genes=3, samples=8)).arcs
      cause effect
    0    G1     G2
    1    G2     G3
    """
    # Separate streams keep the graph the same along a curve against noise or sample size.
    graph_rng, data_rng, noise_rng = np.random.default_rng(scenario.seed).spawn(3)
    model, n_genes, n_samples = scenario.model, scenario.genes, scenario.samples
    numbers = np.arange(n_genes)
    if model == "guttman" or model == "perturbed":
        truth, matrix = draw_graph("chain", n_genes, graph_rng), guttman(n_genes, n_samples)
    elif model == "mokken":
        truth = draw_graph("chain", n_genes, graph_rng)
        matrix = mokken(n_genes, n_samples, scenario.discrimination, data_rng)
    else:
        truth = draw_graph(model, n_genes, graph_rng)
        alone = np.where(truth.any(axis=0), scenario.spontaneous, scenario.root)
        matrix = cascade(truth, scenario.transmission, alone, n_samples, data_rng)
        # The method breaks ties by name, so names must not give the order away.
        numbers = graph_rng.permutation(n_genes)
        hidden = np.lexsort((graph_rng.random(n_genes), ~truth.any(axis=1)))[: scenario.hidden]
        seen = np.setdiff1d(np.arange(n_genes), hidden)
        truth, matrix, numbers = bridge(truth, hidden)[np.ix_(seen, seen)], matrix[seen], numbers[seen]
    if model != "guttman":
        matrix = perturb(matrix, scenario.noise, noise_rng)
    cohort = Cohort.from_array(
        matrix,
        genes=[f"G{number + 1:0{len(str(n_genes))}}" for number in numbers],
        samples=[f"S{number + 1}" for number in range(n_samples)],
        binary=True,
        name=f"simulated {model}",
    )
    return Simulated(cohort, truth)
