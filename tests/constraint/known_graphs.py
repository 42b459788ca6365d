"""Graphs with a known truth, on which the intervention procedures are tested and measured."""

from collections.abc import Iterable, Iterator
from itertools import combinations, product
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

from cchains_core.constraint.findings import Findings
from cchains_core.constraint.model import CausalEdge, CausalModel
from cchains_core.constraint.oracle import Oracle
from cchains_core.constraint.study import intervene
from cchains_core.formats.causal.causal_models import EXAMPLE_MODELS, example_model, read_model

LETTERS = "ABCDEFGH"
NAMED = (
    ("Cancer", ()),
    ("Cancer", ("Cancer",)),
    ("Asia", ()),
    ("Asia", ("either",)),
    ("Sachs", ()),
    ("Child", ()),
    ("Insurance", ()),
    ("ALARM", ()),
    ("ALARM", ("INTUBATION", "KINKEDTUBE")),
)


def named_model(name: str) -> CausalModel:
    """Return one of the `NAMED` networks."""
    if name in EXAMPLE_MODELS:
        return example_model(name)
    return read_model(Path(__file__).with_name("networks") / f"{name.lower()}.bif.gz")


def random_models(each: int = 100, seed: int = 0) -> Iterator[CausalModel]:
    """Yield `each` graphs for each of 4 to 8 observed variables and 0 to 3 hidden ones.

    In a random order, each forward pair has an arc with probability 2/(n-1). Each hidden node is a root with
    2 or 3 children.
    """
    random = np.random.default_rng(seed)
    for size, latents, _ in product(range(4, 9), range(4), range(each)):
        names = LETTERS[:size]
        parents: dict[str, tuple[str, ...]] = dict.fromkeys(names, ())
        for x, y in combinations(random.permutation(size), 2):
            if random.random() < 2 / (size - 1):
                parents[names[y]] += (names[x],)
        hidden = [f"L{number}" for number in range(latents)]
        for latent in hidden:
            parents[latent] = ()
            for child in random.choice(size, random.integers(2, 4), replace=False):
                parents[names[child]] += (latent,)
        yield CausalModel(parents, hidden=frozenset(hidden))


def model_of(edges: Iterable[CausalEdge], nodes: Iterable[str]) -> CausalModel:
    """Return a model whose projection is `edges`."""
    arrows = {"directed": "->", "confounded": "<->"}
    return CausalModel.from_edges(" ".join(f"{x}{arrows[kind]}{y}" for x, y, kind in sorted(edges)), nodes)


def dag_of(model: CausalModel) -> nx.DiGraph:
    """Return the network for networkx."""
    graph = nx.DiGraph([(parent, node) for node, parents in model.parents.items() for parent in parents])
    graph.add_nodes_from(model.parents)
    return graph


def acyclic(edges: Iterable[CausalEdge]) -> bool:
    """Return whether the directed edges form no cycle."""
    return nx.is_directed_acyclic_graph(nx.DiGraph([(x, y) for x, y, kind in edges if kind == "directed"]))


def subsets(edges: list[CausalEdge]) -> Iterator[frozenset[CausalEdge]]:
    """Yield every subset, smallest first."""
    return (frozenset(subset) for size in range(len(edges) + 1) for subset in combinations(edges, size))


def all_projections(size: int) -> list[frozenset[CausalEdge]]:
    """Return every latent projection on the first `size` letters."""
    pairs = list(combinations(LETTERS[:size], 2))
    arcs = [CausalEdge(*ends, "directed") for x, y in pairs for ends in ((x, y), (y, x))]
    confounded = list(subsets([CausalEdge(x, y, "confounded") for x, y in pairs]))
    return [dag | shared for dag in subsets(arcs) if acyclic(dag) for shared in confounded]


def false_statements(findings: Findings, truth: frozenset[CausalEdge]) -> int:
    """Count the edges wrongly called present or absent."""
    return sum(map(len, findings.mistakes(truth)))


def suite_figures(model: CausalModel, seed: int) -> dict[str, float]:
    """Run every procedure on one graph with the oracle."""
    oracle, truth = Oracle(model), model.projection()
    literal, clamped = intervene(oracle, "literal", seed=seed), intervene(oracle, clamp=True)
    soft = sum(not experiment.isolating for experiment in clamped.experiments)
    return {
        "literal exact": literal.having("present") == truth,
        "literal false edges": len(literal.having("present") - truth),
        "literal omitted edges": len(truth - literal.having("present")),
        "soft exact": clamped.having("present", soft) == truth and not clamped.having("unknown", soft),
        "true edges": len(truth),
        "soft confirmed": len(clamped.having("present", soft)),
        "clamp exact": clamped.having("present") == truth and not clamped.having("unknown"),
        "sound false statements": false_statements(clamped, truth) + len(clamped.conflicts),
        "literal experiments": len(literal.experiments),
        "random experiments": len(intervene(oracle, choose="random", seed=seed).experiments),
        "sound experiments": soft,
        "clamp experiments": len(clamped.experiments) - soft,
    }


def suite() -> pd.DataFrame:
    """Means over the random graphs, by number of hidden nodes."""
    models = list(random_models())
    runs = pd.DataFrame([suite_figures(model, seed) for seed, model in enumerate(models)])
    table = runs.groupby([len(model.hidden) for model in models]).mean()
    table.loc["all"] = runs.mean()
    table["soft confirmed"] /= table["true edges"]
    return table
