"""The whole ``cchains run`` beside the thesis's algorithms in C++, which take minutes."""

import subprocess
from collections.abc import Iterator

from benchmarks.harness import SCRATCH, Figure, command, prad, process, shared


def measure() -> Iterator[Figure]:
    matrices = {every: prad(every, "binary") / "compressed_sample.txt" for every in (25, 5, 1)}
    baseline = SCRATCH / "baseline"
    subprocess.run(
        ["g++", "-O3", "-march=native", "-o", baseline, shared() / "baseline/baseline.cpp"], check=True
    )
    command("run", matrices[25])  # compile the kernels

    for every, matrix in matrices.items():
        ours, memory = sorted(command("run", matrix) for _ in range(3))[1]
        theirs, _ = process(baseline, matrix)
        whole = every == 1
        yield Figure(f"C++ baseline, prad/{every}", "command", theirs)
        yield Figure(f"cchains run, prad/{every}", "command", ours)
        yield Figure(f"times faster, prad/{every}", "command", theirs / ours, "x", 100 if whole else None)
        yield Figure(f"peak memory, prad/{every}", "command", memory, "GB", 2 if whole else None)
