import numpy as np
import pytest

from cchains_core import Cohort


@pytest.fixture(scope="session")
def modular():
    """Simulated expression: 60 normals, and 480 tumours with a chain of modules of 12, 10 and 8 genes."""
    random = np.random.default_rng(0)
    stage = np.append(np.zeros(60), random.random(480))
    altered = np.repeat(stage > np.array([[0.88], [0.58], [0.22]]), [12, 10, 8], axis=0)
    altered = np.vstack([altered ^ (random.random(altered.shape) < 0.01), random.random((30, 540)) < 0.15])
    return Cohort.from_array(
        2 ** (5 + random.normal(0, 0.15, altered.shape) + 2 * altered),
        genes=[f"G{gene:02}" for gene in range(60)],
        samples=[f"S{sample:03}" for sample in range(540)],
        groups=["normal"] * 60 + ["tumour"] * 480,
    )
