"""Pages show the core's messages, so those name an option only where a page can leave it out."""

import ast
import re
from pathlib import Path

from cchains_core import InputError

CORE = Path(__file__).parents[1] / "cchains_core"


def test_an_error_names_options_only_in_brackets():
    named = []
    for path in set(CORE.rglob("*.py")) - set(CORE.glob("cli/*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in (
                "InputError",
                "Note",
                "Question",
            ):
                shown = InputError(ast.unparse(node.args[0])).without_options
                named += [f"{path.name}: {shown}"] if re.search("--[a-z]", shown) else []
    assert not named
