import gc
import os
import runpy
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

from cchains_core import Cohort, discover, read_cohort

os.environ["CCHAINS_XENA"] = "offline"  # not an address, so no test can download a real cohort
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the workers and servers: its idle threads would spin
gc.set_threshold(100_000)


def pytest_collection_modifyitems(items):
    """Order the tests for two workers, each of which starts with one half, so that they repeat little work.

    The first gets the browser, whose server compiles the kernels. The second meanwhile runs the tests of
    `constraint`, which need almost none, and later all those on the prostate cohort.
    """
    middle = len(items) // 2
    plain = [item for item in items if item.path.parent.name == "constraint"]
    items[:] = [item for item in items if item.path.parent.name != "constraint"]
    items.sort(key=lambda item: (item.path.parent.name != "browser", "prad" in item.fixturenames))
    items[middle:middle] = plain
    gc.freeze()  # or each full collection searches every imported module


@pytest.fixture(scope="session")
def shared():
    """The folder of real data that is not part of the project."""
    folder = os.environ.get("CCHAINS_SHARED")
    if not folder:
        pytest.skip("needs the outside data: set CCHAINS_SHARED to its folder")
    return Path(folder).resolve() / "data"


@pytest.fixture(scope="session")
def prad(shared, tmp_path_factory):
    """Return a function that writes every Nth gene of the prostate cohort and returns the folder."""

    script = runpy.run_path(shared / "prad" / "write_prad.py")
    own = tmp_path_factory.getbasetemp()
    common = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    load = cache(script["load"])

    def write(every, form="table"):
        folder = common / f"prad-{every}-{form}"
        with FileLock(f"{folder}.lock"):
            if not (sheet := folder / "samples.tsv").exists():
                fpkm, samples = load()
                folder.mkdir(exist_ok=True)
                if form == "table":
                    script["write_table"](fpkm.iloc[::every], folder / "fpkm.tsv")
                else:
                    script[f"write_{form}"](fpkm.iloc[::every], samples, folder)
                samples[["sample", "group"]].to_csv(sheet, sep="\t", index=False)
        return folder

    return write


@pytest.fixture(scope="session")
def prostate(prad):
    """Return a function that gives the cohort of every Nth gene, read from its files."""
    return cache(lambda every: read_cohort(prad(every) / "fpkm.tsv", samples=prad(every) / "samples.tsv"))


@pytest.fixture(scope="session")
def published(prostate):
    """The thesis's network of the whole prostate cohort."""
    return discover(prostate(1), preset="thesis")


@pytest.fixture(scope="session")
def cohort():
    """Simulated expression: 12 patients with a normal and a tumour, and 36 with a tumour alone."""
    random = np.random.default_rng(3)
    tumour = np.arange(60) >= 12
    stage = random.random(60) * tumour
    altered = stage > random.uniform(0.1, 1.05, (90, 1))
    altered ^= random.random(altered.shape) < random.choice([0, 0.03, 0.15], (90, 1))
    logs = 5 + random.normal(0, 0.3, altered.shape) + altered * random.choice([-1.8, 1.8], (90, 1))
    made = Cohort.from_array(
        2**logs,
        genes=[f"G{gene:02}" for gene in range(90)],
        samples=[f"S{sample:02}" for sample in range(60)],
        groups=np.where(tumour, "tumour", "normal").tolist(),
    )
    return replace(made, patients=tuple(f"P{sample - 12 * (sample >= 12)}" for sample in range(60)))


@pytest.fixture(scope="session")
def network(cohort):
    return discover(cohort, preset="thesis")


@pytest.fixture(scope="session")
def prad25(prostate):
    return discover(prostate(25), preset="thesis")
