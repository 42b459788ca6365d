"""Symbols, pathways, mutations and clinical variables on the whole prostate cohort, and shuffled controls."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from statistics import median

import numpy as np

from benchmarks.harness import Figure, command, prad_arguments, prad_cohort, seconds, shared
from cchains_core import Cohort, associations, discover, enrich, find_exclusions, module_table, read_cohort
from cchains_core.cohort.outcome import one_for_each_patient

OUTCOME = {"time": "PFI.time", "event": "PFI"}


def measure() -> Iterator[Figure]:
    folder = shared() / "data/prad"
    files = {"mutations": folder / "mutations.maf.gz", "clinical": folder / "clinical.tsv"}
    options = [part for name, value in (files | OUTCOME).items() for part in (f"--{name}", str(value))]
    command("run", *prad_arguments(25), *options)  # compiles the kernels
    pairs = [[command("run", *prad_arguments(1), *more)[0] for more in ([], options)] for _ in range(3)]
    added = median(full - plain for plain, full in pairs)
    yield Figure("`run`: added by mutations and clinical data", "command", added, target=2)
    yield Figure("`run` on the MAF alone", "command", command("run", files["mutations"])[0])

    read = partial(read_cohort, prad_cohort(1), **files, **OUTCOME)  # type: ignore[arg-type]
    yield Figure("read and join the MAF and the clinical table", "python", seconds(read))
    network, modules = discover(cohort := read()), discover(cohort, preset="modules")
    yield Figure("name the modules", "python", seconds(partial(module_table, modules), 1))
    yield Figure("pathways of 200 genes", "python", seconds(partial(enrich, network, cohort.genes[:200])))
    yield Figure("every vertex against 5 variables", "python", seconds(partial(associations, network)))
    yield from shuffled_controls(cohort)


def shuffled_controls(cohort: Cohort) -> Iterator[Figure]:
    """Deal the patients' mutations, and then their clinical values, out again."""
    assert cohort.mutations and cohort.clinical is not None
    random, usable, clinical = np.random.default_rng(0), cohort.usable(repeats=False), cohort.clinical
    tumours = usable[one_for_each_patient(cohort, usable)]
    links = []
    for _ in range(5):
        kinds = cohort.mutations.kinds.copy()
        kinds[:, tumours] = random.permuted(kinds[:, tumours], axis=1)
        network = discover(replace(cohort, mutations=replace(cohort.mutations, kinds=kinds)))
        mutated, excluded = network.vertex_set.is_mutation, find_exclusions(network)
        ends = network.graph.arcs(), (excluded["first"].cat.codes, excluded["second"].cat.codes)
        links.append(sum((mutated[i] | mutated[j]).sum() for i, j in ends) / mutated.sum())
    yield Figure("shuffled mutations: arcs and exclusions a gene", "python", np.mean(links), "", 1)

    for preset, runs in (("modules", 100), ("replicable", 40)):
        network, found = discover(replace(cohort), preset=preset), 0
        for _ in range(runs):
            order = np.arange(len(cohort.samples))
            order[tumours] = random.permutation(tumours)
            # Only the clinical values change, so the network need not be found again.
            vars(network.alterations.cohort)["clinical"] = clinical.iloc[order]
            found += associations(network).q.min() < 0.05
        what = f"shuffled clinical values, {preset} preset: of {runs} runs, those with an association"
        yield Figure(what, "python", 100 * found / runs, "%", 10)
