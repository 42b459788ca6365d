"""How much comes back in other patients, in noise, in simulation and on another platform."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

import cchains_core as cc
from benchmarks.harness import Figure, command, prad_arguments, prad_cohort, shared
from cchains_core.cohort.fold_change import usable_samples
from cchains_core.folders import SAMPLE_DATA
from cchains_core.seeds import generator
from cchains_core.sensitivity.null_models.noise import noise
from cchains_core.settings import PRESETS, Preset

SPLITS, SEED = 5, 0
FLOORS: dict[tuple[Preset, str], float] = {
    ("replicable", "arcs"): 0.8,
    ("replicable", "arcs_found"): 40_000,
    ("modules", "arcs"): 0.9,
    ("modules", "arcs_found"): 100,
}


def measure() -> Iterator[Figure]:
    yield from _simulated()
    yield from _bladder()
    yield from _prostate()
    yield from _second_cohort()
    spent, peak = command("replicate", *prad_arguments(1))
    yield Figure("prostate: `replicate`", "command", spent, target=10)
    yield Figure("prostate: `replicate`, peak memory", "command", peak, "GB", 2)


def _prostate() -> Iterator[Figure]:
    cohort = prad_cohort(1)
    for preset in PRESETS:
        result = cc.replicate(cohort, cc.Settings(preset=preset), splits=SPLITS, seed=SEED)
        yield from _rows(f"prostate, {preset}", preset, result.table)
        if preset == "replicable":
            found, in_noise = result["arcs_found"]
            yield Figure("prostate: arcs in noise for each real one", "python", in_noise / found, "", 0.01)
            yield Figure("prostate: chains in noise", "python", result["chains_found"][1], "", 0)
    vertices = cc.compress(cc.discretize(_noise(cohort), preset="modules"))
    largest = vertices.sizes[vertices.is_module].max(initial=0)
    yield Figure("prostate: genes in the largest module of noise", "python", largest, "", 9)


def _bladder() -> Iterator[Figure]:
    cohort = cc.load_example("bladder")
    yield from _rows("bladder", None, cc.replicate(cohort, splits=SPLITS, seed=SEED, arcs_only=True).table)
    network = cc.discover(cohort)
    found, in_noise = (
        _between_genes(network),
        [_between_genes(cc.discover(_noise(cohort, n))) for n in range(SPLITS)],
    )
    yield Figure("bladder, whole: arcs between genes", "python", found, "")
    yield Figure(
        "bladder, whole: arcs in noise for each real one", "python", np.mean(in_noise) / found, "", 0.05
    )
    yield Figure(
        "bladder, whole: genes in the subgraph", "python", len(cc.subgraph(network)) - 1, "", 15, floor=True
    )


def _simulated() -> Iterator[Figure]:
    network, truth = (
        cc.discover(cc.load_example("simulated")),
        pd.read_csv(SAMPLE_DATA / "simulated/truth.tsv", sep="\t"),
    )
    genes = [name.split(":")[0] for name in network.vertex_set.names]
    found = {(genes[cause], genes[effect]) for cause, effect in zip(*network.links(), strict=True)}
    planted = set(zip(truth["cause"], truth["effect"], strict=True))
    for name, among in (("precision", found), ("recall", planted)):
        yield Figure(f"simulated: {name}", "python", len(found & planted) / len(among), "", 0.95, floor=True)
    chains = [[genes[vertex] for vertex in path] for path in cc.find_chains(network).paths]
    whole = [
        chain for chain in chains if set(pairwise(chain)) <= planted and chain[0] not in set(truth["effect"])
    ]
    yield Figure("simulated: whole cascades among the chains", "python", len(whole), "", 5, floor=True)


def _second_cohort() -> Iterator[Figure]:
    singh = shared() / "data/singh"
    other = cc.read_cohort(singh / "expression.tsv.gz", samples=singh / "samples.tsv")
    for preset in PRESETS:
        result = cc.replicate_in(cc.discover(prad_cohort(1), preset=preset), other, seed=SEED)
        yield from _rows(f"prostate in Singh, {preset}", None, result.table)


def _rows(what: str, preset: Preset | None, table: pd.DataFrame) -> Iterator[Figure]:
    for measure, value, chance in table.itertuples(index=False):
        beside = "" if np.isnan(chance) else f" (chance {round(chance, 3):,.10g})"
        target = FLOORS.get((preset, measure)) if preset else None
        yield Figure(f"{what}: {measure}{beside}", "python", value, "", target, floor=True)


def _noise(cohort: cc.Cohort, number: int = 0) -> cc.Cohort:
    return noise(cohort, usable_samples(cohort), generator(SEED, "noise", number))


def _between_genes(network: cc.Network) -> int:
    (cause, effect), cancer = network.links(), network.vertex_set.cancer
    return int(np.sum((cause != cancer) & (effect != cancer)))
