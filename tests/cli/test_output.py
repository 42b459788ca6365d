"""The output folder holds the old result or the new one, whatever happens to a run."""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path

import click
import pytest

from cchains_core.cli.batch_files import staged
from cchains_core.cli.main import main
from cchains_core.cli.output import output_folder
from cchains_core.cli.staging import locked

FILES = {"old": ["a.tsv", "b.tsv", "gone.tsv"], "new": ["a.tsv", "b.tsv", "extra.tsv"]}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(version, meanwhile=lambda staging: None):
    with click.Context(main, info_name="run"), output_folder(Path("out")) as staging:
        for name in FILES[version]:
            (staging / name).write_text(version)
        (staging / "recipe.json").write_text("{}")
        meanwhile(staging)


def write_batch(version):
    with staged({name: Path(name) for name in ("x.txt", "y.txt", "sub/z.txt")}) as files:
        for file in files.values():
            file.write_text(version)


def visible(pattern="out/*.tsv"):
    return {file.name: file.read_text() for file in Path().glob(pattern) if file.exists()}


def reads_as(version):
    recipe = Path("out/recipe.json")
    listed = json.loads(recipe.read_text())["files"] if recipe.exists() else ()
    return list(listed) == FILES[version] and visible() == dict.fromkeys(listed, version)


def is_whole(version):
    files = list(Path("out").iterdir())
    return (
        reads_as(version) and len(files) == len(FILES[version]) + 1 and not any(map(Path.is_symlink, files))
    )


@pytest.fixture(params=[True, False], ids=["links", "no links"])
def links(request, monkeypatch):
    def refuse(*_):
        raise PermissionError

    if not request.param:
        monkeypatch.setattr(Path, "symlink_to", refuse)
    return request.param and os.name == "posix"


@contextmanager
def failing_at(step, failure):
    """Fail just before that change to the file system, counted from 0."""
    steps = count()

    def failing(change, *arguments, **options):
        if next(steps) == step:
            failure()
        return change(*arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        for name in ("replace", "symlink", "link", "unlink", "rmdir"):
            patch.setattr(os, name, partial(failing, getattr(os, name)))
        yield


def interrupt():
    raise KeyboardInterrupt


def is_killed(work):
    if not (child := os.fork()):
        try:
            work()
        finally:
            os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def outcomes_of_interrupts(write, outcome):
    """Return what is left by an interrupt at each step of a second run."""
    outcomes = []
    for step in count():
        write("old")
        try:
            with failing_at(step, interrupt):
                write("new")
            break
        except KeyboardInterrupt:
            outcomes.append(outcome())
    return outcomes


def test_an_interrupt_at_any_step_leaves_the_old_result_or_the_new_one(links):
    def outcome():
        assert not any(map(Path.is_symlink, Path("out").iterdir()))
        return reads_as("old"), reads_as("new")

    assert set(outcomes_of_interrupts(write, outcome)) == {(True, False), (False, True)}
    assert is_whole("new")


def test_an_interrupted_batch_leaves_one_result_in_all_its_folders(links):
    outcomes = outcomes_of_interrupts(write_batch, lambda: visible("*.txt") | visible("sub/*.txt"))
    old, new = (dict.fromkeys(["x.txt", "y.txt", "z.txt"], version) for version in ("old", "new"))
    assert outcomes == [old] * outcomes.count(old) + [new] * outcomes.count(new)
    assert (outcomes[0], outcomes[-1]) == (old, new)
    assert not list(Path().rglob(".*"))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_kill_at_any_step_leaves_a_whole_result_which_the_next_run_tidies(links):
    for step in count():
        write("old")
        with failing_at(step, die):
            if not is_killed(lambda: write("new")):
                break
        if links or Path("out/recipe.json").exists():
            assert reads_as("old") or reads_as("new")
        assert len(set(visible().values())) <= 1
        with locked(Path("out")):
            pass
        assert is_whole("old") or is_whole("new")
    assert step > 8 and is_whole("new")


def test_runs_at_once_leave_one_whole_result():
    for _ in range(5):
        ready, done = threading.Barrier(4, timeout=30), []

        def run(version, ready=ready, done=done):
            done.append(write(version, lambda _: ready.wait()))

        threads = [threading.Thread(target=run, args=[version]) for version in ("old", "new") * 2]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert len(done) == 4
        assert is_whole("old") or is_whole("new")


def test_results_are_written_in_a_folder_with_the_usual_permissions():
    # On Windows a moved file keeps the permissions of the folder in which it was made.
    modes = set()
    write("old", lambda staging: modes.update(at.stat().st_mode for at in (staging, staging.parent)))
    Path("usual").mkdir()
    assert modes == {Path("usual").stat().st_mode}


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_a_terminated_program_leaves_nothing():
    Path("x.tsv").write_text("1\t0\n1\t1\n")
    script = (
        "import os, signal; from cchains_core.cli import main, run\n"
        "run.read_data = lambda *_: os.kill(os.getpid(), signal.SIGTERM); main.start()"
    )
    ended = subprocess.run([sys.executable, "-c", script, "run", "x.tsv", "--out", "deep/out"])
    assert (ended.returncode, list(Path().iterdir())) == (128 + signal.SIGTERM, [Path("x.tsv")])


def test_a_saved_analysis_is_replaced_only_when_asked(capsys):
    def run(*arguments):
        main(["run", *arguments, "--out", "out"], standalone_mode=False)
        return Path("out/analysis.cchains").read_bytes()

    Path("x.tsv").write_text("1\t0\t0\n1\t1\t0\n")
    saved = run("x.tsv", "--save")
    assert run("x.tsv", "--threshold", "0.2") == run("out/analysis.cchains") == saved
    assert "analysis.cchains is from an earlier run" in capsys.readouterr().err
    assert run("x.tsv", "--threshold", "0.2", "--save") != saved
