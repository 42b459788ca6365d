"""Simulated laboratory tables with a known truth, on which the use of experiments is tested and measured."""

from collections.abc import Mapping

import networkx as nx
import numpy as np
import pandas as pd

from cchains_core.constraint.findings import Findings

Slopes = Mapping[tuple[str, str], float]
"""The arcs of a linear network, causes first. A node whose name starts with ``L`` is hidden."""
KNOCKDOWN = {("MYC", "CCND1"): 0.65, ("CCND1", "E2F1"): 0.8}


def lab_table(
    slopes: Slopes,
    shifts: Mapping[str, float],
    seed: int,
    *,
    noise: Mapping[str, float] | None = None,
    controls: int = 60,
    treated: int = 30,
) -> pd.DataFrame:
    """Return control rows, then rows for each shifted target (``A+B`` for two). Noise is 0.5 unless given."""
    random = np.random.default_rng(seed)
    labels = pd.Series([""] * controls + [label for label in shifts for _ in range(treated)])
    spreads = {node: 0.5 for arc in slopes for node in arc} | dict(noise or {})
    values: dict[str, pd.Series] = {}

    def draw(node: str) -> pd.Series:
        if node not in values:
            pushed = labels.map({label: size for label, size in shifts.items() if node in label.split("+")})
            own = pushed.astype(float).fillna(0) + random.normal(0, spreads[node], len(labels))
            values[node] = sum((slope * draw(x) for (x, y), slope in slopes.items() if y == node), own)
        return values[node]

    table = pd.DataFrame({node: draw(node) for node in spreads if not node.startswith("L")})
    return table.assign(intervention=labels)


def knockdown_table(seed: int, slopes: Slopes = KNOCKDOWN, myc_shift: float = -4) -> pd.DataFrame:
    """MYC hardly varies in 60 controls. It and CCND1 are each knocked down in 30 rows, and GAPDH is apart."""
    return lab_table(slopes, {"MYC": myc_shift, "CCND1": -4}, seed, noise={"MYC": 0.15, "GAPDH": 0.5})


def random_slopes(seed: int, size: int = 8, hidden: int = 1) -> dict[tuple[str, str], float]:
    """Return a sparse network on X0, X1 and so on. Each hidden node has two children."""
    random = np.random.default_rng(seed)
    arcs = [(f"X{x}", f"X{y}") for y in range(size) for x in range(y) if random.random() < 2 / (size - 1)]
    arcs += [(f"L{n}", f"X{y}") for n in range(hidden) for y in random.choice(size, 2, replace=False)]
    return {arc: random.uniform(0.4, 1) * random.choice([-1, 1]) for arc in arcs}


def unaccounted(findings: Findings) -> list[tuple[str, str]]:
    """Return each target with a variable that responds, yet is neither downstream nor in conflict."""
    arcs = nx.DiGraph([edge[:2] for edge in findings.statuses() if edge.kind == "directed"])
    arcs.add_nodes_from(findings.source.names)
    responses = findings.test_table().query("given == '' and answer == 'dependent'")
    return [
        (x, y)
        for x, y in zip(responses.variable, responses.outcome, strict=True)
        if not nx.has_path(arcs, x, y) and (min(x, y), max(x, y)) not in findings.conflicts
    ]


def total_effect(slopes: Slopes, cause: str, effect: str) -> float:
    """Return the change in `effect` for each unit of `cause`, over all paths."""
    if cause == effect:
        return 1
    return sum(slope * total_effect(slopes, cause, x) for (x, y), slope in slopes.items() if y == effect)
