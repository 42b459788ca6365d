"""The output folder holds the old result or the new one, whatever happens to a run."""

import json
import os
import signal
import subprocess
import sys
import threading
from itertools import count
from pathlib import Path

import click
import pytest

from cchains_core.cli.batch_files import staged
from cchains_core.cli.main import main
from cchains_core.cli.output import output_folder
from cchains_core.cli.staging import locked

FILES = {"old": ["a.tsv", "b.tsv", "gone.tsv"], "new": ["a.tsv", "b.tsv", "extra.tsv"]}
MOVES = 8  # three files and a recipe, out and in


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
    return {file.name: file.read_text() for file in Path().glob(pattern)}


def is_whole(version):
    listed = json.loads(Path("out/recipe.json").read_text())["files"]
    tidy = sorted(os.listdir("out")) == sorted([*FILES[version], "recipe.json"])  # noqa: PTH208
    return tidy and list(listed) == FILES[version] and visible() == dict.fromkeys(listed, version)


def fail_at(monkeypatch, move, failure):
    replace, moves = Path.replace, count()

    def failing(source, target):
        if next(moves) == move:
            failure()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", failing)


def interrupt():
    raise KeyboardInterrupt


def in_a_process_that_dies(work):
    if not (child := os.fork()):
        try:
            work()
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize("move", range(MOVES))
def test_an_interrupt_at_any_move_leaves_the_old_result(move, monkeypatch):
    write("old")
    fail_at(monkeypatch, move, interrupt)
    with pytest.raises(KeyboardInterrupt):
        write("new")
    assert is_whole("old")


@pytest.mark.parametrize("move", range(6))
def test_an_interrupted_batch_leaves_the_old_files_of_every_folder(move, monkeypatch):
    write_batch("old")
    fail_at(monkeypatch, move, interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_batch("new")
    assert visible("**/*.txt") == dict.fromkeys(["x.txt", "y.txt", "z.txt"], "old")
    assert not list(Path().rglob(".*"))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("move", [None, *range(MOVES)])
def test_a_kill_never_mixes_results_and_the_next_run_restores_the_old_one(move, monkeypatch):
    write("old")
    in_a_process_that_dies(
        lambda: write("new", die if move is None else lambda _: fail_at(monkeypatch, move, die))
    )
    assert len(set(visible().values())) <= 1
    assert not Path("out/recipe.json").exists() or visible() == dict.fromkeys(FILES["old"], "old")
    with locked(Path("out")):
        pass
    assert is_whole("old")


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
