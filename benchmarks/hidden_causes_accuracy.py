"""The accuracy tables of docs/interventions.md. Run ``python -m benchmarks.hidden_causes_accuracy``."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable

import click
import numpy as np
import pandas as pd

from benchmarks.harness import Skipped, shared
from cchains_core.constraint.design import split_design
from cchains_core.constraint.model import Edge
from cchains_core.constraint.oracle import Oracle
from cchains_core.constraint.samples import Samples
from cchains_core.constraint.sampling import Simulation
from cchains_core.constraint.search import observe
from cchains_core.constraint.study import intervene
from cchains_core.errors import InputError
from tests.constraint.identifiability import census, unknowns_are_undecidable
from tests.constraint.known_graphs import (
    NAMED,
    all_projections,
    false_statements,
    model_of,
    named_model,
    random_models,
    suite,
)

SACHS_TARGETS = {"aktinhib": "akt", "g0076": "pkc", "psitect": "pip2", "u0126": "mek", "ly": "pip3"}
SEEDS = range(10)


def restricted() -> pd.DataFrame:
    """Means over the random graphs with half the variables forbidden, or one adjacent pair of interest."""
    random, rows = np.random.default_rng(0), []
    for model in random_models():
        oracle, truth = Oracle(model), model.projection()
        half = intervene(
            oracle, forbid=random.permutation(model.observed)[len(model.observed) // 2 :].tolist()
        )
        row: dict[str, float] = {
            "true edges": len(truth),
            "confirmed with half forbidden": len(half.having("present")),
            "false statements": false_statements(half, truth),
        }
        if truth:
            one = intervene(oracle, pairs=[sorted(truth)[random.integers(len(truth))][:2]])
            row["experiments for one pair"] = len(one.experiments)
        rows.append(row)
    return pd.DataFrame(rows).mean().to_frame("mean")


def named() -> pd.DataFrame:
    """The named networks with the oracle. The literal procedure's figures are means over 20 seeds."""
    rows = {}
    for name, hidden in NAMED:
        model = named_model(name).hide(hidden)
        oracle, truth = Oracle(model), model.projection()
        sound, literal = intervene(oracle), [intervene(oracle, "literal", seed=seed) for seed in range(20)]
        rows[f"{name} ({', '.join(hidden)})" if hidden else name] = {
            "true edges": len(truth),
            "literal false edges": np.mean([len(run.having("present") - truth) for run in literal]),
            "soft unknown": len(sound.having("unknown")),
            "literal experiments": np.mean([len(run.experiments) for run in literal]),
            "sound experiments": len(sound.experiments),
        }
    return pd.DataFrame(rows).T


def limits() -> pd.DataFrame:
    """What can be identified at all, and whether the sound procedure reaches it."""
    counts = census(4)
    for size, names in ((2, "AB"), (3, "ABC")):
        truths = all_projections(size)
        found = [
            intervene(Oracle(model_of(edges, names)), "literal", seed=i) for i, edges in enumerate(truths)
        ]
        exact = sum(run.having("present") == edges for run, edges in zip(found, truths, strict=True))
        counts[f"literal exact, of {len(truths)} on {size} variables"] = exact
    checked = Counter(map(unknowns_are_undecidable, random_models()))
    counts["random graphs whose unknown edges are all undecidable"] = checked[True]
    counts["random graphs with a decidable edge left unknown"] = checked[False]
    counts["random graphs with too many unknown edges to check"] = checked[None]
    return pd.Series(counts).to_frame("count")


def samples() -> pd.DataFrame:
    """Precision and recall on simulated rows, as means over the seeds that give no constant column."""
    rows = {}
    for name in ("Asia", "ALARM"):
        model = named_model(name)
        truth = model.projection()
        for size in (500, 2_000, 10_000, 50_000):
            runs = []
            for seed in SEEDS:
                try:
                    source = Simulation(model, size, seed=seed)
                except InputError:
                    continue
                runs.append(_accuracy(source, truth))
            rows[f"{name}, {size:,} rows ({len(runs)} runs)"] = pd.DataFrame(runs).mean()
    return pd.DataFrame(rows).T


def sachs() -> pd.DataFrame:
    """The real flow-cytometry data against its reference graph."""
    folder = shared() / "data/networks"
    reference = re.findall(r"(\w+) --> (\w+)", (folder / "sachs.2005.ground.truth.graph.txt").read_text())
    truth = frozenset(Edge(x, y, "directed") for x, y in reference)
    table = pd.read_csv(folder / "sachs.2005.experimental.tsv", sep="\t")
    design = split_design(
        table, targets=SACHS_TARGETS, ignore=["cd3_cd28", "icam2"], drop_rows=["pma", "b2camp"]
    )
    source = Samples(design.table, design.conditions)
    rows = {}
    for algorithm in ("pc", "fci"):
        found = _adjacent(observe(source, algorithm).to_frame().itertuples(index=False))
        rows[algorithm] = {"pairs": len(found), "in reference": len(found & _adjacent(truth))}
    for procedure in ("sound", "literal"):
        findings = intervene(source, procedure)
        present, pairs = findings.having("present"), _adjacent(findings.statuses())
        rows[procedure] = {
            "pairs": len(pairs),
            "in reference": len(pairs & _adjacent(truth)),
            "arcs present": sum(edge.kind == "directed" for edge in present),
            "right": len(present & truth),
            "reversed": sum((y, x, kind) in truth for x, y, kind in present),
            "confounded": sum(edge.kind == "confounded" for edge in present),
            "unknown": len(findings.having("unknown")),
            "conflicts": len(findings.conflicts),
            "experiments": len(findings.experiments),
        }
    return pd.DataFrame(rows).T


def _accuracy(source: Simulation, truth: frozenset[Edge]) -> dict[str, float]:
    pattern = observe(source, "pc").to_frame()
    arcs = pattern[pattern.target_mark == "arrow"]
    sound = intervene(source)
    return {
        **_scores("PC skeleton", _adjacent(pattern.itertuples(index=False)), _adjacent(truth)),
        **_scores("FCI skeleton", _adjacent(sound.decisions), _adjacent(truth)),
        **_scores(
            "PC arcs", {(x, y, "directed") for x, y in zip(arcs.source, arcs.target, strict=True)}, truth
        ),
        **_scores("sound", sound.having("present"), truth),
        **_scores("literal", intervene(source, "literal").having("present"), truth),
        "conflicts": len(sound.conflicts),
    }


def _adjacent(edges: Iterable[tuple[str, ...]]) -> set[frozenset[str]]:
    return {frozenset(edge[:2]) for edge in edges}


def _scores(what: str, found: Collection[object], truth: Collection[object]) -> dict[str, float]:
    right = sum(item in truth for item in found)
    return {
        f"{what} precision": right / len(found) if found else np.nan,
        f"{what} recall": right / len(truth),
    }


TABLES: dict[str, Callable[[], pd.DataFrame]] = {
    table.__name__: table for table in (suite, restricted, named, limits, samples, sachs)
}


@click.command()
@click.argument("tables", nargs=-1, type=click.Choice(list(TABLES)))
def main(tables: tuple[str, ...]) -> None:
    """Measure the given tables, or all of them."""
    for name in tables or TABLES:
        try:
            print(f"\n{name}: {TABLES[name].__doc__}\n{TABLES[name]().round(3).to_string()}", flush=True)
        except Skipped as reason:
            print(f"\n{name} skipped: {reason}.")


if __name__ == "__main__":
    main()
