"""Imports run one way: a package may import only itself and those in earlier layers."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = [
    {"errors", "wording"},
    {"memory", "parallel", "seeds", "settings"},
    {"bits"},
    {"cohort", "constraint"},
    {"method"},
    {"analysis", "simulation"},
    {"formats"},
    {"sensitivity"},
    {"figures"},
    {"cli"},
    {"pages", "app", "streamlit"},
]
LAYER_OF = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}
LAUNCHER = Path("cchains_core/cli/app.py")  # it starts Streamlit, and only when it runs


def part_of(module):
    return module.removeprefix("cchains_core.").split(".")[0]


def imported_by(path):
    for node in ast.walk(ast.parse((ROOT / path).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    paths = [path.relative_to(ROOT) for path in (ROOT / "cchains_core").rglob("*.py")]
    assert len(paths) > 100
    wrong = []
    for path in set(paths) - {Path("cchains_core/__init__.py")}:
        own = part_of(".".join(path.with_suffix("").parts))
        for module in imported_by(path):
            part = part_of(module)
            ours = module.startswith("cchains_core") or part in LAYERS[-1]
            allowed = part == own or (path, part) == (LAUNCHER, "streamlit")
            if ours and not allowed and LAYER_OF[part] >= LAYER_OF[own]:
                wrong.append(f"{path} imports {module}")
    assert not wrong
