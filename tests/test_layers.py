"""Imports run one way: a package may import only itself and those in earlier layers."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = [
    {"errors", "folders", "wording"},
    {"memory", "multiple_testing", "parallel", "seeds", "settings"},
    {"instructions"},
    {"bits", "genes"},
    {"cohort", "constraint"},
    {"method"},
    {"analysis", "simulation"},
    {"formats"},
    {"interpretation", "sensitivity"},
    {"figures"},
    {"outputs"},
    {"cli", "pages"},
]
LAYER_OF = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}
LAUNCHER = Path("cchains_core/cli/app.py")  # it starts Streamlit, and only when it runs


def module_at(path):
    return ".".join(path.with_suffix("").parts)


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
    files = [*(ROOT / "cchains_core").rglob("*.py"), *(ROOT / "pages").rglob("*.py"), ROOT / "app.py"]
    assert len(files) > 100
    wrong = []
    for path in {file.relative_to(ROOT) for file in files} - {Path("cchains_core/__init__.py")}:
        own = part_of(module_at(path)) if path.parent.name else "pages"
        for module in imported_by(path):
            part = "pages" if module.startswith("streamlit") else part_of(module)
            ours = module.startswith(("cchains_core", "pages", "streamlit")) and part in LAYER_OF
            allowed = part == own or (path == LAUNCHER and module.startswith("streamlit"))
            if ours and not allowed and LAYER_OF[part] >= LAYER_OF[own]:
                wrong.append(f"{path} imports {module}")
    assert not wrong


def test_no_module_imports_itself_by_way_of_others():
    files = [*(ROOT / "cchains_core").rglob("*.py"), *(ROOT / "pages").rglob("*.py")]
    paths = {module_at(file.relative_to(ROOT)): file for file in files}
    imports = {
        module: {name if name in paths else name.rpartition(".")[0] for name in imported_by(path)}
        for module, path in paths.items()
    }
    assert set(TopologicalSorter(imports).static_order()) >= set(paths)  # a cycle raises, and is named
