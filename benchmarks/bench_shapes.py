"""Every command and page that takes a cohort, on data of other shapes than the code was tuned on."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import SCRATCH, Figure, command, prad_arguments, prad_cohort
from cchains_core import write_table
from tests.browser_driver import Tab, chromium, serve

COMMANDS = (
    ("run", "--report", "--chance"),
    ("sweep", "--cutoffs", "1,1.5,2"),
    ("bootstrap", "--replicates", "5"),
    ("replicate",),
    ("chains",),
    ("panel",),
)
PAGES = ("Threshold", "Inspector", "Cancer subgraph", "Rankings", "Chains and panels", "Save and export")


def measure() -> Iterator[Figure]:
    shapes: dict[str, tuple[list[str | Path], list[str]]] = {
        "dense": ([*prad_arguments(1), "--subset", "specific", "--preset", "thesis"], ["--threshold", "0.1"]),
        "most variable": ([*prad_arguments(1), "--subset", "variable", "--subset-size", "5000"], []),
        "20,000 genes": (prad_arguments(3), []),
        "5,000 samples": (_many_samples(5000), []),
    }
    for shape, (data, method) in shapes.items():
        for name, *options in COMMANDS:
            spent, _ = command(name, *data, *options, *(method if name != "panel" else ()))
            yield Figure(f"{shape}: `{' '.join([name, *options])}`", "command", spent)
        with serve(*data, *method) as server, chromium() as browser:
            tab = Tab(browser, server.url).settle()
            for title in PAGES:
                start = time.perf_counter()
                tab.go(title)
                yield Figure(f"{shape}: {title}, until idle", "page", time.perf_counter() - start)
                assert not tab.exceptions


def _many_samples(n: int) -> list[str | Path]:
    """Write a simulated cohort: every 10th prostate gene, in samples drawn from the real ones with noise."""
    cohort, rng = prad_cohort(10), np.random.default_rng(0)
    drawn = rng.integers(len(cohort.samples), size=n)
    values = cohort.values[:, drawn] * rng.lognormal(0, 0.2, (len(cohort.genes), n))
    names = [f"simulated{number}" for number in range(n)]
    table, sheet = SCRATCH / "simulated.parquet", SCRATCH / "simulated_samples.tsv"
    pd.DataFrame(values, pd.Index(cohort.genes, name="gene"), names).to_parquet(table)
    write_table(pd.DataFrame({"sample": names, "group": np.array(cohort.groups)[drawn]}), sheet)
    return [table, "--samples", sheet, "--scale", "linear"]
