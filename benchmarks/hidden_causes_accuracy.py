"""The hidden-cause tables of docs/validation.md. Run ``python -m benchmarks.hidden_causes_accuracy``."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import permutations

import click
import networkx as nx
import numpy as np
import pandas as pd

from benchmarks.harness import Skipped, shared
from cchains_core.constraint.design import split_design
from cchains_core.constraint.effects import effect_size
from cchains_core.constraint.findings import Findings
from cchains_core.constraint.model import CausalEdge
from cchains_core.constraint.oracle import Oracle
from cchains_core.constraint.samples import Samples
from cchains_core.constraint.sampling import Simulation
from cchains_core.constraint.search import observe
from cchains_core.constraint.sets import members
from cchains_core.constraint.study import PROCEDURES, intervene
from cchains_core.errors import InputError
from tests.constraint.identifiability import census, unknowns_are_undecidable
from tests.constraint.known_graphs import (
    NAMED,
    all_projections,
    dag_of,
    false_statements,
    model_of,
    named_model,
    random_models,
    suite,
)
from tests.constraint.lab_tables import (
    KNOCKDOWN,
    Slopes,
    knockdown_table,
    lab_table,
    random_slopes,
    total_effect,
)

SACHS_TARGETS = {"aktinhib": "akt", "g0076": "pkc", "psitect": "pip2", "u0126": "mek", "ly": "pip3"}
SEEDS = range(10)
LAB_SEEDS = range(20_000, 20_100)
"""Seeds that no test uses."""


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


def knockdowns() -> pd.DataFrame:
    """Of 100 tables of each design in which MYC hardly varies until it is knocked down."""
    designs: dict[str, tuple[Slopes, float]] = {
        "MYC → CCND1 → E2F1": (KNOCKDOWN, -4),
        "weak effect (slope 0.15)": (KNOCKDOWN | {("MYC", "CCND1"): 0.15}, -4),
        "weak knockdown (by 0.8)": (KNOCKDOWN, -0.8),
        "hidden cause of MYC and CCND1 too": (KNOCKDOWN | {("L", "MYC"): 1, ("L", "CCND1"): 1}, -4),
        "hidden cause alone": ({("CCND1", "E2F1"): 0.8, ("L", "MYC"): 1, ("L", "CCND1"): 1}, -4),
        "MYC has no effect": ({("CCND1", "E2F1"): 0.8}, -4),
        "knockdown did not take": (KNOCKDOWN, 0),
    }
    rows = {}
    for name, (slopes, myc_shift) in designs.items():
        runs = [intervene(knockdown_table(seed, slopes, myc_shift)) for seed in LAB_SEEDS]
        arcs = [{edge[:2] for edge in run.having("present") if edge.kind == "directed"} for run in runs]
        absent = 12 - sum(not cause.startswith("L") for cause, _ in slopes)  # of the arcs on four variables
        rows[name] = {
            "MYC → CCND1": sum(("MYC", "CCND1") in found for found in arcs),
            "MYC ↔ CCND1": sum(
                CausalEdge("CCND1", "MYC", "confounded") in run.having("present") for run in runs
            ),
            "told to repeat": sum("MYC" in run.failed for run in runs),
            "tables with a false arc": sum(bool(found - slopes.keys()) for found in arcs),
            "% of absent arcs claimed": 100
            * np.mean([len(found - slopes.keys()) / absent for found in arcs]),
        }
    return pd.DataFrame(rows).T


def effects() -> pd.DataFrame:
    """Estimated effects against the true ones, for every cause and each variable downstream of it."""
    tables = []
    for seed in range(LAB_SEEDS.start, LAB_SEEDS.start + 300):
        slopes = random_slopes(seed)
        noise = {f"X{node}": 1.0 for node in range(8)} | {"L0": 1.0}
        table = lab_table(
            slopes, {"X0": -3, "X2": -3, "X4": -3}, seed, noise=noise, controls=500, treated=100
        )
        for found in _true_effects(intervene(table), nx.DiGraph(list(slopes))):
            true_size = total_effect(slopes, found.cause[0], found.effect[0])
            tables.append(found.assign(network="linear", true_size=true_size))
    for name, seeds in (("Asia", LAB_SEEDS[:50]), ("Sachs", LAB_SEEDS[:20])):
        model = named_model(name)
        for seed in seeds:
            findings = intervene(Simulation(model, 10_000, seed=seed))
            tables += [found.assign(network=name) for found in _true_effects(findings, dag_of(model))]
    found = pd.concat(tables, ignore_index=True)
    found["covered"] = found.true_size.between(found.low, found.high).astype(float).where(found.low.notna())
    found["where_valid"] = found.covered.where(found.valid)
    found["error"] = (found["size"] - found.true_size).abs()
    return found.groupby(["network", "method"]).agg(
        effects=("covered", "size"),
        covered=("covered", "mean"),
        covered_if_the_set_is_valid=("where_valid", "mean"),
        median_true_size=("true_size", lambda sizes: sizes.abs().median()),
        median_error=("error", "median"),
    )


def sachs() -> pd.DataFrame:
    """The real flow-cytometry data against its reference graph, beside GIES (Hauser and Bühlmann 2012)."""
    folder = shared() / "data/networks"
    truth = set(re.findall(r"(\w+) --> (\w+)", (folder / "sachs.2005.ground.truth.graph.txt").read_text()))
    table = pd.read_csv(folder / "sachs.2005.experimental.tsv", sep="\t")
    design = split_design(
        table, targets=SACHS_TARGETS, ignore=["cd3_cd28", "icam2"], drop_rows=["pma", "b2camp"]
    )
    source = Samples.from_design(design)

    def scored(pairs: set[frozenset[str]], arcs: set[tuple[str, ...]]) -> dict[str, int]:
        return {
            "pairs": len(pairs),
            "in reference": len(pairs & _adjacent(truth)),
            "arcs": len(arcs),
            "right": len(arcs & truth),
            "reversed": sum(arc[::-1] in truth for arc in arcs),
        }

    rows = {
        "FCI, controls alone": scored(_adjacent(observe(source).to_frame().itertuples(index=False)), set())
    }
    for procedure in PROCEDURES:
        findings = intervene(source, procedure)
        present = findings.having("present")
        rows[procedure] = scored(
            _adjacent(findings.statuses()), {e[:2] for e in present if e.kind == "directed"}
        ) | {
            "confounded": sum(edge.kind == "confounded" for edge in present),
            "unknown": len(findings.having("unknown")),
            "conflicts": len(findings.conflicts),
            "experiments": len(findings.experiments),
        }
    try:
        import gies
    except ImportError as error:
        raise Skipped("the comparison needs the peers: pip install '.[bench]'") from error
    groups = [(0, source.arms(0)[0]), *((pushed, source.arms(pushed)[0]) for pushed in source.performed)]
    pattern, _ = gies.fit_bic(
        [arm.values.T for _, arm in groups], [list(members(pushed)) for pushed, _ in groups]
    )
    edges = {(source.names[x], source.names[y]) for x, y in np.argwhere(pattern)}
    rows["GIES"] = scored(_adjacent(edges), {edge for edge in edges if edge[::-1] not in edges})
    return pd.DataFrame(rows).T


def _true_effects(findings: Findings, truth: nx.DiGraph) -> Iterator[pd.DataFrame]:
    """Yield the estimate of each effect that exists, and whether it was adjusted for a valid set."""
    for cause, effect in permutations([name for name in findings.source.names if name in truth], 2):
        if effect in (downstream := nx.descendants(truth, cause)):
            found = effect_size(findings, cause, effect)
            fixed = set(found.adjusted_for[0].split(", ")) & set(truth)
            back_doors: nx.DiGraph = nx.DiGraph(nx.restricted_view(truth, [], list(truth.out_edges(cause))))
            valid = not fixed & downstream and nx.is_d_separator(back_doors, cause, effect, fixed)
            yield found.assign(valid=valid and found.method[0] == "adjustment")


def _accuracy(source: Simulation, truth: frozenset[CausalEdge]) -> dict[str, float]:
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
    table.__name__: table for table in (suite, restricted, named, limits, samples, knockdowns, effects, sachs)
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
