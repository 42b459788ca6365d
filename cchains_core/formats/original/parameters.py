"""The original program's parameter file (thesis 3.1): ``key=value`` lines among comments."""

import difflib
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from cchains_core.errors import InputError
from cchains_core.formats.grids.sources import open_one
from cchains_core.settings import Stage

SIMPLIFYING: dict[str, Stage] = {"Reichenbach": "spurious", "Mokken": "redundant", "Robustness": "robustness"}
MODES = ("sample_compressor", "build", *SIMPLIFYING, "test")
KEYS = (
    *("run_mode", "metric", "threshold", "run_summary"),
    *("sample_compressor_in", "sample_compressor_out", "sample_compressor_nodes_out"),
    *("graph_builder_in", "graph_builder_out", "graph_builder_frequencies_out"),
    *("graph_simplifier_in", "graph_simplifier_sample_in", "graph_simplifier_out"),
    *("graph_simplifier_frequencies_in", *(f"{mode}_out" for mode in SIMPLIFYING)),
    *("test_rows", "test_columns", "test_perturbation", "test_cases", "magnitudes_to_check_out"),
)

_MODE_SPELLINGS = {mode.lower(): mode for mode in MODES} | {f"{m.lower()}_test": m for m in SIMPLIFYING}
_KEY_SPELLINGS = {key.lower(): key for key in KEYS} | {
    **{f"{mode.lower()}_test_out": f"{mode}_out" for mode in SIMPLIFYING},
    # Section 3.3 calls this key by both names.
    "graph_builder_frequencies_in": "graph_simplifier_frequencies_in",
}
_ENTRY = re.compile(r"""\s*(?P<key>\w[\w -]*?)\s*=\s*(?P<quote>["']?)(?P<value>.*?)(?P=quote)\s*""")
_MOST_BYTES = 10**6


@dataclass(frozen=True)
class Parameters:
    """The modes to run, in order, and the value of each key that has one."""

    path: Path
    modes: tuple[str, ...]
    values: dict[str, str]

    def text(self, key: str) -> str:
        """Return the value of a key that is needed."""
        if key not in self.values:
            raise InputError(f"{self.path} has no {key}, which this run_mode needs; add a line {key}=...")
        return self.values[key]

    def file(self, key: str) -> Path:
        """Return the file that a key names. As in the original, a path starts from the current folder."""
        return Path(self.text(key)).expanduser()


def read_parameters(path: Path, warn: Callable[[str], None]) -> Parameters:
    """Read a parameter file, and `warn` of each ``key=value`` line whose key is unknown."""
    with open_one(path) as source:
        if source.size > _MOST_BYTES:
            raise InputError(f"{path} is over 1 MB, so it is no parameter file; give the file with run_mode.")
        lines = list(source.lines())
    values: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        if not (entry := _ENTRY.fullmatch(line)):
            continue
        place = f"{path}, line {number}"
        if not (key := _KEY_SPELLINGS.get(entry["key"].lower())):
            hint = "".join(f" Is it {near}?" for near in difflib.get_close_matches(entry["key"], KEYS, 1))
            warn(f"{place}: the key {entry['key']!r} is unknown, and is ignored.{hint}")
        elif entry["value"] and values.setdefault(key, entry["value"]) != entry["value"]:
            raise InputError(f"{place}: {key} is already set to {values[key]!r}; keep one of the two lines.")
    if "run_mode" not in values:
        raise InputError(f"{path} has no run_mode; add a line such as run_mode=build.")
    return Parameters(path, _modes(values["run_mode"]), values)


def _modes(chain: str) -> tuple[str, ...]:
    modes = []
    # Section 3.2.1 prints the operator as "\&".
    for word in map(str.strip, re.split(r"\\?&", chain)):
        if word.lower() not in _MODE_SPELLINGS:
            raise InputError(f"run_mode has no step {word!r}; join some of {', '.join(MODES)} with &.")
        modes.append(_MODE_SPELLINGS[word.lower()])
    if len(set(modes)) < len(modes):
        raise InputError(f"run_mode={chain} repeats a step; give each once.")
    phases = [min(MODES.index(mode), 2) for mode in modes if mode != "test"]
    if phases != sorted(phases):
        raise InputError(f"run_mode={chain} is out of order; compress, then build, then simplify.")
    return tuple(modes)
