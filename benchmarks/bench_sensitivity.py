"""Sweeps, the bootstrap, chance arcs and q-values."""

import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial

from benchmarks.harness import CCHAINS, Figure, command, prad_arguments, prad_cohort, seconds
from cchains_core import compress, discover, discretize
from cchains_core.sensitivity.null_models.chance import arc_curve
from cchains_core.sensitivity.null_models.permutation import permute_labels
from cchains_core.sensitivity.null_models.significance import significance
from cchains_core.sensitivity.resampling.bootstrap import bootstrap
from cchains_core.sensitivity.sweeps.comparison import compare
from cchains_core.sensitivity.sweeps.sweep import sweep
from tests.browser_driver import Tab, chromium, serve


def measure() -> Iterator[Figure]:
    yield from _small()
    yield from _whole()
    yield from _page()


def _small() -> Iterator[Figure]:
    network, data = discover(discretize(prad_cohort(25))), prad_arguments(25)
    vertices = network.vertex_set
    for warm_up in (
        partial(sweep, vertices),
        partial(bootstrap, network, 1),
        partial(permute_labels, network, 1),
    ):
        warm_up()
    yield Figure("prad/25: 19-point sweep", "python", seconds(lambda: sweep(vertices)), target=2)
    yield Figure("prad/25: 19-point sweep", "command", seconds(lambda: command("sweep", *data)), target=2)
    yield Figure("prad/25: 100 replicates", "python", seconds(lambda: bootstrap(network, 100), 1), target=10)
    yield Figure("prad/25: 100 replicates", "command", command("bootstrap", *data)[0], target=10)
    yield Figure("prad/25: 8 cut-offs", "python", seconds(lambda: sweep(vertices, over="cutoff"), 1))
    yield Figure("prad/25: convergence", "python", seconds(lambda: sweep(vertices, over="patient_share"), 1))
    yield Figure("prad/25: shuffles for q-values", "python", seconds(lambda: significance(network)))
    yield Figure("prad/25: 100 label permutations", "python", seconds(lambda: permute_labels(network), 1))

    with socket.socket() as reserved, tempfile.TemporaryDirectory() as out:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        refused = [CCHAINS, "bootstrap", *data, "--scheduler", address, "--out", out]
        start = time.perf_counter()
        assert b"Cannot reach" in subprocess.run(refused, capture_output=True).stderr
        yield Figure("refusing an unreachable scheduler", "command", time.perf_counter() - start)


def _whole() -> Iterator[Figure]:
    vertices = compress(discretize(prad_cohort(1)))
    spent = seconds(lambda: arc_curve(vertices), 1)
    yield Figure("whole cohort: built-arc and chance curves at 100 thresholds", "python", spent, target=6)
    network, start = discover(vertices), time.perf_counter()
    tested = significance(network)
    yield Figure("whole cohort: shuffles for q-values", "python", time.perf_counter() - start)
    spent = seconds(lambda: tested.columns(*network.links()), 1)
    yield Figure("whole cohort: p and q of every final arc", "python", spent)
    other = discover(vertices, threshold=0.7)
    yield Figure(
        "whole cohort: comparing two networks", "python", seconds(lambda: compare(network, other), 1)
    )


def _page() -> Iterator[Figure]:
    with serve(*prad_arguments(25)) as server, chromium() as browser:
        tab = Tab(browser, server.url, "rankings").settle()
        yield Figure("prad/25: Sweep tab, complete", "page", seconds(lambda: tab.go("Sensitivity"), 1))
        for name in ("Compare", "Chance", "Bootstrap", "Convergence"):
            start = time.perf_counter()
            tab.main.get_by_role("tab", name=name).click()
            tab.settle()
            yield Figure(f"prad/25: {name} tab, complete", "page", time.perf_counter() - start)
