"""Limits that containers, clusters and read-only installs set."""

import os
import re
import sys
from importlib.metadata import packages_distributions
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from numba.core import caching

from cchains_core import InputError, memory
from cchains_core.parallel import kernel

GB = 10**9
ROOT = Path(__file__).parents[1]


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """Return a function that writes the system files of a machine with 100 GB, of which 90 are free."""
    monkeypatch.setattr(memory, "ROOT", tmp_path)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=100 * GB, available=90 * GB))
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)

    def write(folder, files):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (tmp_path / folder / name).write_text(f"{text}\n")

    return write


def test_without_limits_the_machine_counts(machine):
    assert (memory.free_memory(), memory.total_memory()) == (90 * GB, 100 * GB)


def test_a_limit_on_a_group_above_counts_and_its_file_cache_is_free(machine):
    machine("proc/self", {"cgroup": "0::/job/step"})
    use = {"memory.current": 3 * GB, "memory.stat": f"anon {GB}\nactive_file {GB}\ninactive_file {GB}"}
    machine("sys/fs/cgroup/job/step", {"memory.max": "max", **use})
    machine("sys/fs/cgroup/job", {"memory.max": 4 * GB, **use})
    assert (memory.free_memory(), memory.total_memory()) == (3 * GB, 4 * GB)
    with pytest.raises(InputError, match=r"needs 5\.0 GB of memory and 3\.0 GB is free"):
        memory.require_memory(5 * GB, "This")


def test_an_older_container_sees_its_group_at_the_top(machine):
    machine("proc/self", {"cgroup": "5:cpu,cpuacct:/docker/1\n4:memory:/docker/1"})
    files = {"limit_in_bytes": 2 * GB, "usage_in_bytes": GB, "stat": f"total_inactive_file {GB // 2}"}
    machine("sys/fs/cgroup/memory", {f"memory.{name}": text for name, text in files.items()})
    assert memory.free_memory() == 1.5 * GB


@pytest.mark.parametrize("job", [{"MEM_PER_NODE": "65536"}, {"MEM_PER_CPU": "16384", "CPUS_ON_NODE": "4"}])
def test_a_slurm_job_keeps_to_what_it_was_granted(machine, monkeypatch, job):
    for name, value in job.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    assert memory.free_memory() < memory.total_memory() == 2**36


def test_a_kernel_runs_where_no_folder_can_be_written(monkeypatch):
    def refuse(locator):
        raise PermissionError

    def double(number):
        return 2 * number

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    assert kernel(double)(21) == 42


def test_every_imported_library_is_declared():
    imported = set()
    for path in [ROOT / "app.py", *ROOT.glob("pages/**/*.py"), *ROOT.glob("cchains_core/**/*.py")]:
        text = path.read_text(encoding="utf-8")
        imported |= set(re.findall(r"^ *from (\w+)[\w.]* import ", text, re.MULTILINE))
        imported |= set(re.findall(r"^ *import (\w+)[\w.]*(?: as \w+)?$", text, re.MULTILINE))
    outside = imported - sys.stdlib_module_names - {"cchains_core", "pages", "dask", "distributed"}
    declared = set(re.findall(r"^[\w-]+", (ROOT / "requirements.txt").read_text(), re.MULTILINE))
    owners = packages_distributions()
    assert len(outside) > 10
    assert {owners[name][0].lower().replace("_", "-") for name in outside} <= declared
