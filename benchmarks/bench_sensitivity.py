"""Sweeps, the bootstrap, chance arcs and q-values."""

import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from benchmarks.harness import CCHAINS, Figure, command, prad_arguments, prad_cohort, seconds
from cchains_core import arc_curve, bootstrap, compare, discover, permute_labels, significance, sweep
from cchains_core.settings import Preset
from tests.browser_driver import Tab, chromium, serve


def measure() -> Iterator[Figure]:
    presets: tuple[Preset, ...] = "thesis", "replicable"
    for preset in presets:
        for figure in (*_small(preset), *_whole(preset), *_page(preset)):
            yield replace(figure, what=f"{preset}, {figure.what}")


def _small(preset: Preset) -> Iterator[Figure]:
    network, data = discover(prad_cohort(25), preset=preset), [*prad_arguments(25), "--preset", preset]
    for warm_up in (
        partial(sweep, network),
        partial(bootstrap, network, 1),
        partial(permute_labels, network, 1),
    ):
        warm_up()
    yield Figure("prad/25: 19-point sweep", "python", seconds(lambda: sweep(network)), target=2)
    yield Figure("prad/25: 19-point sweep", "command", seconds(lambda: command("sweep", *data)), target=2)
    yield Figure("prad/25: 100 replicates", "python", seconds(lambda: bootstrap(network, 100), 1), target=10)
    yield Figure("prad/25: 100 replicates", "command", command("bootstrap", *data)[0], target=10)
    yield Figure("prad/25: 8 cut-offs", "python", seconds(lambda: sweep(network, over="cutoff"), 1))
    yield Figure("prad/25: convergence", "python", seconds(lambda: sweep(network, over="patient_share"), 1))
    yield Figure("prad/25: shuffles for q-values", "python", seconds(lambda: significance(network)))
    yield Figure("prad/25: 100 label permutations", "python", seconds(lambda: permute_labels(network), 1))

    with socket.socket() as reserved, tempfile.TemporaryDirectory() as out:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        refused = [CCHAINS, "bootstrap", *data, "--scheduler", address, "--out", out]
        start = time.perf_counter()
        assert b"Cannot reach" in subprocess.run(refused, capture_output=True).stderr
        yield Figure("refusing an unreachable scheduler", "command", time.perf_counter() - start)


def _whole(preset: Preset) -> Iterator[Figure]:
    network = discover(prad_cohort(1), preset=preset)
    spent = seconds(lambda: arc_curve(network), 1)
    yield Figure("whole cohort: built-arc and chance curves at 100 thresholds", "python", spent, target=6)
    start = time.perf_counter()
    tested = significance(network)
    yield Figure("whole cohort: shuffles for q-values", "python", time.perf_counter() - start)
    spent = seconds(lambda: tested.columns(*network.links()), 1)
    yield Figure("whole cohort: p and q of every final arc", "python", spent)
    other = discover(network, threshold=0.7)
    yield Figure(
        "whole cohort: comparing two networks", "python", seconds(lambda: compare(network, other), 1)
    )


def _page(preset: Preset) -> Iterator[Figure]:
    with serve(*prad_arguments(25), "--preset", preset) as server, chromium() as browser:
        tab = Tab(browser, server.url, "rankings").settle()
        yield Figure("prad/25: Replication tab, complete", "page", seconds(lambda: tab.go("Sensitivity"), 1))
        for name in ("Sweep", "Compare", "Chance", "Bootstrap", "Convergence"):
            start = time.perf_counter()
            tab.main.get_by_role("tab", name=name).click()
            tab.settle()
            yield Figure(f"prad/25: {name} tab, complete", "page", time.perf_counter() - start)
