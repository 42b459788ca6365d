"""What the benchmarks share: inputs, clocks and the row that each measurement yields."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal
from unittest import SkipTest

import cchains_core

CCHAINS = Path(sys.executable).with_name("cchains")
SCRATCH = Path(tempfile.gettempdir()) / "cchains-benchmarks"


class Skipped(SkipTest):
    """A benchmark cannot run here. The message says what it lacks."""


@dataclass(frozen=True)
class Figure:
    """One measurement. Its target is a ceiling, unless it is a `floor` or a ratio (unit ``x``)."""

    what: str
    interface: Literal["python", "command", "page"]
    value: float
    unit: str = "s"
    target: float | None = None
    floor: bool = False

    @property
    def missed(self) -> bool:
        if self.target is None:
            return False
        return self.value < self.target if self.floor or self.unit == "x" else self.value > self.target


def shared() -> Path:
    """Return the folder of real data and of the C++ baseline."""
    if not (folder := os.environ.get("CCHAINS_SHARED")):
        raise Skipped("needs the outside data: set CCHAINS_SHARED to its folder")
    return Path(folder).resolve()


def prad(every: int, form: str = "table") -> Path:
    """Return a folder with every Nth gene of the prostate cohort in that form, written on first use."""
    script, folder = shared() / "data/prad/write_prad.py", SCRATCH / f"prad-{every}-{form}"
    if not folder.exists():
        partial = folder.with_suffix(f".{os.getpid()}")
        subprocess.run([sys.executable, script, partial, "--every", str(every), "--form", form], check=True)
        partial.rename(folder)
    return folder


def prad_arguments(every: int) -> list[str | Path]:
    """Return the command-line arguments that read that cohort."""
    return [prad(every) / "fpkm.tsv", "--samples", prad(every) / "samples.tsv", "--scale", "linear"]


@cache
def prad_cohort(every: int) -> cchains_core.Cohort:
    """Return that cohort, read once."""
    return cchains_core.read_cohort(prad(every) / "fpkm.tsv", samples=prad(every) / "samples.tsv")


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """Return the median wall time of `work`."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def process(*arguments: str | Path) -> tuple[float, float]:
    """Run a program to its end, and return its wall time in seconds and its peak memory in GB."""
    # A child's peak memory starts at its parent's, so a small go-between launches it.
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    result = subprocess.run([sys.executable, "-c", launcher, *arguments], capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(result.stderr)
    spent, peak = result.stdout.split()
    return float(spent), int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e9


def command(*arguments: str | Path) -> tuple[float, float]:
    """Run ``cchains`` into a scratch ``--out`` folder, and return its wall time and peak memory."""
    with tempfile.TemporaryDirectory() as out:
        return process(CCHAINS, *arguments, "--out", out)
