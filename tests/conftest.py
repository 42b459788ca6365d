import os
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from cchains_core import Cohort, discover, read_cohort

os.environ["CCHAINS_XENA"] = "offline"  # not an address, so no test can download a real cohort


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

    @cache
    def write(every, form="table"):
        folder = tmp_path_factory.mktemp(f"prad-{every}-{form}")
        script = shared / "prad" / "write_prad.py"
        subprocess.run([sys.executable, script, folder, "--every", str(every), "--form", form], check=True)
        return folder

    return write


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
def prad25(prad):
    return discover(read_cohort(prad(25) / "fpkm.tsv", samples=prad(25) / "samples.tsv"), preset="thesis")
