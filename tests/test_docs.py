"""The commands and the code in the docs run, and the links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import cchains_core
from cchains_core.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
BLOCK = re.compile(r"^```(bash|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(path):
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", [name for name, path in PAGES.items() if BLOCK.search(text_of(path))])
def test_the_examples_run(name, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    variables = {}
    for language, code in BLOCK.findall(text_of(PAGES[name])):
        if language == "python":
            exec(code, variables)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            program, *arguments = shlex.split(line, comments=True)
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
            assert (program, result.exit_code) == ("cchains", 0), f"{line}\n{result.output}"


@pytest.mark.parametrize("name", PAGES)
def test_the_links_lead_somewhere(name):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(PAGES[name])):
        target = PAGES[name].parent / (file or name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], file


def test_every_public_name_loads_and_is_in_the_manual():
    manual = text_of(PAGES["python.md"])
    for name in cchains_core.__all__:
        assert getattr(cchains_core, name).__doc__, name
        assert re.search(rf"\b{name}\b", manual), name
