import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client

from cchains_core import InputError, replicate
from cchains_core.sensitivity.resampling.bootstrap import bootstrap
from cchains_core.sensitivity.running import cluster
from cchains_core.sensitivity.sweeps.sweep import sweep

DASK = Path(sys.executable).with_name("dask")
LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


class Processes(ExitStack):
    """A scheduler and its workers, each a process on the loopback interface."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.workers = folder, {}

    def start(self, *arguments):
        process = subprocess.Popen([DASK, *arguments, *LOOPBACK], cwd=self.folder, stderr=subprocess.DEVNULL)
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def start_scheduler(self):
        file = self.folder / "scheduler.json"
        self.scheduler = self.start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start_worker(self, name):
        options = "--nthreads", "1", "--no-nanny", "--name", name, "--local-directory", self.folder
        self.workers[name] = self.start("worker", self.address, *options)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def dask(tmp_path):
    with Processes(tmp_path) as processes:
        processes.start_scheduler()
        yield processes


def assert_same(first, second, tables):
    for table in tables:
        pd.testing.assert_frame_equal(getattr(first, table), getattr(second, table), check_exact=True)


def test_two_workers_give_the_local_result_also_when_one_is_stopped(dask, network):
    for name in "ab":
        dask.start_worker(name)
    with Client(dask.address, set_as_default=False) as watcher:
        watcher.wait_for_workers(2, timeout=120)

        def tasks_done():
            return dict(
                watcher.run(lambda dask_worker: (dask_worker.name, dask_worker.state.executed_count)).values()
            )

        for over in ("threshold", "cutoff"):
            there = sweep(network.vertex_set, over=over, scheduler=dask.address)
            here = sweep(network.vertex_set, over=over)
            assert_same(there, here, ["stages", "summary", "overlap"])
            pd.testing.assert_frame_equal(there.ranks(network), here.ranks(network))
            pd.testing.assert_frame_equal(there.fates("G01", "Cancer"), here.fates("G01", "Cancer"))
        assert_same(replicate(network, scheduler=dask.address), replicate(network), ["by_split"])
        local, tables = bootstrap(network, 40, seed=3), ["support", "ranks", "summary"]
        assert_same(bootstrap(network, 40, seed=3, scheduler=dask.address), local, tables)
        before = tasks_done()
        assert min(before.values()) > 5

        def stop_the_busier(result):
            if result.data.replicates == 10 and len(dask.workers) == 2:
                done = tasks_done()
                dask.workers.pop(max(done, key=lambda name: done[name] - before[name])).kill()

        survived = bootstrap(network, 40, seed=3, scheduler=dask.address, on_update=stop_the_busier)
        assert_same(survived, local, tables)
        assert len(watcher.nthreads()) == 1
        wait_until(lambda: not any(watcher.has_what().values()))  # the cohort does not stay on the cluster


def test_a_scheduler_without_workers_and_a_lost_one_are_named(dask, network, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(cluster, "WORKER_SECONDS", 0.3)
        with pytest.raises(InputError, match="no workers"):
            bootstrap(network, 2, scheduler=dask.address)
    dask.start_worker("a")
    with pytest.raises(InputError, match="Lost the Dask scheduler"):
        bootstrap(network, 500, scheduler=dask.address, on_update=lambda result: dask.scheduler.kill())


@pytest.mark.parametrize("listening", [False, True])
def test_an_unreachable_scheduler_is_named(network, listening, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        if listening:
            reserved.listen()  # it accepts, and never answers
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(InputError, match=f"Cannot reach a Dask scheduler at {address}"):
            bootstrap(network, 2, scheduler=address)


def test_without_dask_the_remedy_is_given(network, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install 'dask\[distributed\]'"):
        bootstrap(network, 2, scheduler="unused")
