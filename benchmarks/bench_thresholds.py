"""The whole prostate cohort at low thresholds, and a dense bootstrap, beside another checkout of CChains.

``CCHAINS_OTHER`` names that checkout, and ``CCHAINS_THRESHOLDS`` the thresholds (by default ``0.5,0.3,0.1``).
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median_low
from unittest import SkipTest

from benchmarks.harness import Figure, prad

# It keeps to calls that every version has. Without presets, the defaults are the thesis's.
_TIMED = """
import sys, time, zlib, cchains_core as cc
table, sheet, threshold, preset = sys.argv[1:]
options = {"preset": preset} if hasattr(cc.Settings(), "preset") else {}
cohort = cc.read_cohort(table, samples=sheet)
vertices = cc.compress(cc.discretize(cohort, **options))
cc.discover(vertices, threshold=0.9)  # load the kernels
start = time.perf_counter()
network = cc.discover(vertices, threshold=float(threshold))
print(time.perf_counter() - start, zlib.crc32(network.graph.words))
"""


# The same for a command, which is timed from its imports on.
_DENSE = """
import sys, tempfile, time
start = time.perf_counter()
import cchains_core as cc
from cchains_core.cli.main import main
table, sheet, replicates = sys.argv[1:]
options = ["--preset", "thesis"] if hasattr(cc.Settings(), "preset") else []
options += ["--subset", "specific", "--threshold", "0.1", "--replicates", replicates]
with tempfile.TemporaryDirectory() as out:
    main(["bootstrap", table, "--samples", sheet, *options, "--out", out], standalone_mode=False)
print(time.perf_counter() - start)
"""


def _printed(checkout: Path, program: str, *arguments: str, every: int = 1) -> list[str]:
    """Run a program with that checkout on the cohort's two files, and return the words that it prints."""
    return subprocess.run(
        [sys.executable, "-c", program, prad(every) / "fpkm.tsv", prad(every) / "samples.tsv", *arguments],
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout)},
        capture_output=True,
        check=True,
        text=True,
    ).stdout.split()


def _dense_bootstrap(checkout: Path) -> float:
    _printed(checkout, _DENSE, "1", every=25)  # compile the kernels
    return float(_printed(checkout, _DENSE, "5")[-1])


def _timed(checkout: Path, threshold: str, preset: str) -> tuple[float, str]:
    """Return the seconds that the stages take, and a checksum of the final graph."""
    seconds, checksum = _printed(checkout, _TIMED, threshold, preset)
    return float(seconds), checksum


def measure() -> Iterator[Figure]:
    if not (other := os.environ.get("CCHAINS_OTHER")):
        raise SkipTest("needs a checkout to compare with: set CCHAINS_OTHER to its folder")
    here = Path(__file__).parents[1]
    for checkout in (Path(other).resolve(), here):
        _printed(checkout, _TIMED, "0.3", "thesis", every=25)  # compile the kernels
    for threshold in os.environ.get("CCHAINS_THRESHOLDS", "0.5,0.3,0.1").split(","):
        sides = (Path(other).resolve(), "thesis"), (here, "thesis"), (here, "replicable")
        rounds = 3 if float(threshold) >= 0.3 else 1  # the sides take turns, and the medians count
        runs = [[_timed(checkout, threshold, preset) for checkout, preset in sides] for _ in range(rounds)]
        (theirs, their_graph), (ours, our_graph), (default, _) = map(median_low, zip(*runs, strict=True))
        if our_graph != their_graph:
            raise RuntimeError(f"The two checkouts give different graphs at {threshold}.")
        target = 3 if float(threshold) < 0.5 else None
        yield Figure(f"thesis preset at {threshold}, the other checkout", "python", theirs)
        yield Figure(f"thesis preset at {threshold}", "python", ours)
        yield Figure(f"times faster at {threshold}", "python", theirs / ours, "x", target)
        yield Figure(f"replicable preset at {threshold}", "python", default)
        yield Figure(f"times faster than the thesis preset at {threshold}", "python", ours / default, "x", 5)
    theirs, ours = _dense_bootstrap(Path(other).resolve()), _dense_bootstrap(here)
    yield Figure("5 bootstrap replicates of a dense graph, the other checkout", "command", theirs)
    yield Figure("5 bootstrap replicates of a dense graph", "command", ours)
    yield Figure("times faster, dense bootstrap", "command", theirs / ours, "x", 3)
