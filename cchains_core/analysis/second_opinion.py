"""PC and FCI on a few genes of a network, as a check on its arcs and a guide to the next experiment."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from cchains_core.cohort.alterations import discretize
from cchains_core.cohort.cohort import Cohort
from cchains_core.constraint.columns import informative
from cchains_core.constraint.design import Condition, Design
from cchains_core.constraint.findings import Findings, Status
from cchains_core.constraint.marks import MarkedGraph
from cchains_core.constraint.model import CausalEdge
from cchains_core.constraint.samples import Samples
from cchains_core.constraint.search import observe
from cchains_core.constraint.sets import members, pair
from cchains_core.constraint.source import ALPHA
from cchains_core.constraint.study import intervene
from cchains_core.method.discovery import discover
from cchains_core.method.merging import compress
from cchains_core.method.network import Network
from cchains_core.method.vertices import VertexSet
from cchains_core.parallel import Progress, silent
from cchains_core.settings import DEFAULTS, Settings
from cchains_core.wording import quoted


@dataclass(frozen=True, eq=False, kw_only=True)
class SecondOpinion:
    """What independence tests make of some variables.

    Attributes
    ----------
    pc, findings
        The PC graph, and the sound procedure's findings: FCI's graph, the verdicts and the genes to perturb.
    arcs
        Each CChains arc with its verdict, as from `review_arcs`. None if the data is not 0/1. A network's
        arcs also have the ids of their ends, and the number of samples altered in `both`.
    """

    pc: MarkedGraph
    findings: Findings
    arcs: pd.DataFrame | None


def zero_one_table(network: Network, vertices: Sequence[int]) -> pd.DataFrame:
    """Return the 0/1 rows of some vertices as columns, under their labels."""
    vertex_set = network.vertex_set
    labels = [vertex_set.labels[vertex] for vertex in vertices]
    return pd.DataFrame(vertex_set.matrix(list(vertices)).T.astype(int), columns=labels)


def perturbed_vertices(network: Network, experiments: Design, shown: Sequence[int]) -> list[int]:
    """Return a vertex for each perturbed gene that is in the network, but in none of those `shown`."""
    genes = sorted({target for condition in experiments.conditions for target in condition.targets})
    found = [network.vertex_set.search(gene) for gene in genes]
    return [max(vertices) for vertices in found if vertices and set(vertices).isdisjoint(shown)]


def review_genes(
    network: Network,
    vertices: Sequence[int],
    *,
    experiments: Design | None = None,
    alpha: float = ALPHA,
    depth: int | None = None,
    progress: Progress = silent,
) -> SecondOpinion:
    """Review the arcs among some vertices. The cancer vertex is never proposed for an experiment.

    The columns of `experiments` may be the id or symbol of any gene in those vertices, or a module's name.
    """
    table = zero_one_table(network, vertices)
    name_of = dict(zip(map(int, vertices), table.columns, strict=True))
    table, notes = informative(table)
    source = Samples(table, alpha=alpha)
    source.notes = tuple(notes)
    forbid = {name for vertex, name in name_of.items() if vertex == network.vertex_set.cancer}
    if experiments:
        in_use = {vertex: name for vertex, name in name_of.items() if name in table}
        experiments, done = _on_vertices(experiments, network.vertex_set, in_use)
        source = source.with_experiments(experiments)
        forbid |= done
    findings = intervene(source, forbid=forbid & set(source.names), depth=depth, progress=progress)
    pc = observe(source, "pc", depth=depth, progress=progress)
    causes, effects = network.graph.among(vertices)
    arcs = review_arcs(((name_of[x], name_of[y]) for x, y in zip(causes, effects, strict=True)), findings, pc)
    arcs["both"] = network.vertex_set.joint(causes, effects)
    arcs["source_id"], arcs["target_id"] = (
        [network.vertex_set.names[v] for v in ends] for ends in (causes, effects)
    )
    return SecondOpinion(pc=pc, findings=findings, arcs=arcs)


def _on_vertices(design: Design, vertex_set: VertexSet, names: Mapping[int, str]) -> tuple[Design, set[str]]:
    """Return experiments on genes as experiments on the named vertices.

    A gene that is in two vertices, up and down, stands for the first. The others are returned too if the gene
    was perturbed, since perturbing them would repeat that experiment.
    """
    alterations, notes = vertex_set.alterations, list(design.notes)
    perturbed = {target for condition in design.conditions for target in condition.targets}
    signs: dict[str, dict[str, int]] = {}
    done = set()
    for column in design.table.columns:
        rows = alterations.search(column)
        way_of = dict(zip(vertex_set.of_row[rows].tolist(), alterations.directions[rows], strict=True))
        exact = [v for v, name in names.items() if column in (name, vertex_set.names[v])]
        hits = exact or sorted((v for v in names if v in way_of), key=lambda v: way_of[v] == "mut")
        if hits:
            falls = way_of.get(hits[0]) == "down" and not column.lower().endswith("down")
            signs.setdefault(names[hits[0]], {})[column] = -1 if falls else 1
            done |= {names[v] for v in hits[1:] if column in perturbed}

    columns = {}
    for name, sign_of in signs.items():
        genes = design.table[list(sign_of)]
        columns[name] = genes.iloc[:, 0]
        if not all(map(pd.api.types.is_numeric_dtype, genes.dtypes)):
            continue
        if len(sign_of) > 1:
            columns[name] = (pd.Series(sign_of) * (genes - genes.mean()) / genes.std()).mean(axis=1)
            notes.append(f"{name} is read as the mean z-score of {quoted(list(sign_of))}.")
        elif -1 in sign_of.values() and columns[name].nunique() > 2:
            columns[name] = -columns[name]
            notes.append(f"{name} is read as minus {genes.columns[0]!r}, so that it rises as the gene falls.")
    vertex_of = {column: name for name, sign_of in signs.items() for column in sign_of}
    conditions = [
        Condition(label, tuple(sorted({vertex_of.get(target, target) for target in targets})))
        for label, targets in design.conditions
    ]
    return Design(pd.DataFrame(columns), conditions, tuple(notes)), done - signs.keys()


def review_table(
    design: Design,
    settings: Settings = DEFAULTS,
    *,
    clamp: bool = False,
    alpha: float = ALPHA,
    depth: int | None = None,
    progress: Progress = silent,
) -> SecondOpinion:
    """Study a table. If it is all 0s and 1s, also review the arcs that CChains finds in its observations."""
    source = Samples.from_design(design, alpha=alpha)
    findings = intervene(source, clamp=clamp, depth=depth, progress=progress)
    pc = observe(source, "pc", depth=depth, progress=progress)
    seen = design.table[[not condition.targets for condition in design.conditions]]
    if not seen.isin([0, 1]).all(axis=None):
        return SecondOpinion(pc=pc, findings=findings, arcs=None)
    cohort = Cohort.from_array(seen.to_numpy().T, genes=list(seen.columns), binary=True)
    vertex_set = compress(discretize(cohort))
    network = discover(vertex_set, metric=settings.metric, threshold=settings.threshold, skip=settings.skip)
    arcs = [(vertex_set.names[x], vertex_set.names[y]) for x, y in zip(*network.graph.arcs(), strict=True)]
    return SecondOpinion(pc=pc, findings=findings, arcs=review_arcs(arcs, findings, pc))


def review_arcs(arcs: Iterable[tuple[str, str]], findings: Findings, pc: MarkedGraph) -> pd.DataFrame:
    """Return `source`, `target`, `verdict`, `why`, and the edge that PC and FCI give each arc."""
    statuses, fci = findings.statuses(), findings.observed
    number = {name: index for index, name in enumerate(fci.names)}
    rows: list[tuple[str, ...]] = []
    for source, target in arcs:
        if source not in number or target not in number:
            rows.append((source, target, "not tested", "one end is constant or a duplicate", "", ""))
            continue
        x, y = number[source], number[target]
        if (given := findings.marks.separators.get(pair(x, y))) is None:
            verdict, why = _opinion(source, target, statuses)
        else:
            others = ", ".join(fci.names[z] for z in members(given))
            verdict = "not confirmed"
            why = f"no dependence found given {others}" if given else "no dependence found"
        if (min(source, target), max(source, target)) in findings.conflicts:
            why += "; but the tests on this pair conflict"
        edges = (graph.describe(x, y) if graph.adjacent[x] >> y & 1 else "" for graph in (pc, fci))
        rows.append((source, target, verdict, why, *edges))
    return pd.DataFrame(rows, columns=["source", "target", "verdict", "why", "PC", "FCI"])


def _opinion(source: str, target: str, statuses: Mapping[CausalEdge, Status]) -> tuple[str, str]:
    forward = statuses.get(CausalEdge(source, target, "directed"), "absent")
    hidden = statuses.get(CausalEdge(min(source, target), max(source, target), "confounded"), "absent")
    arc = {"present": "is there too", "unknown": "is possible too", "absent": "is ruled out"}[forward]
    if hidden == "present":
        return "hidden cause", f"they share a hidden cause, and the arc {arc}"
    if hidden == "unknown":
        return "could be a hidden cause", f"nothing rules a hidden cause out, and the arc {arc}"
    if forward == "present":
        return "direct", "the arc is needed, and a hidden cause is ruled out"
    if forward == "absent":
        return "reversed", "the tests point the other way"
    return "no hidden cause", "a hidden cause is ruled out, and the arc is possible"
