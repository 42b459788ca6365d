"""Arcs to show: a few words on why each was removed, and a good first example."""

from collections.abc import Iterable

import numpy as np

from cchains_core.method.explanation import explain
from cchains_core.method.network import Network


def removal_reasons(network: Network, cause: Iterable[str | int], effect: Iterable[str | int]) -> list[str]:
    """Say in a few words why each of these arcs was dropped, naming the common parent or witness."""
    labels, words = network.vertex_set.labels, []
    for i, j in zip(cause, effect, strict=True):
        found = explain(network, i, j)
        if found.culprit is None:
            words.append(
                "oriented the other way" if found.fate == "reversed" else "holds neither way on retest"
            )
        else:
            words.append(
                f"{'common parent' if found.fate == 'spurious' else 'witness'} {labels[found.culprit]}"
            )
    return words


def example_arc(network: Network) -> tuple[int, int]:
    """Return an arc that makes a good first example: a strong one that went, or else one that stayed."""
    vertices = network.vertex_set
    for stage in ("spurious", "redundant", None):
        before = network.before(stage) if stage else network.graph
        lost = before.in_degree - (network.graphs[stage].in_degree if stage else 0)
        # A 2x2 table is easiest to read when its effect is neither rare nor nearly everywhere.
        effect = int(
            np.argmax((lost > 0) * (1 + np.minimum(vertices.counts, vertices.n_samples - vertices.counts)))
        )
        causes = before.parents(effect)
        if stage:
            causes = causes[~network.after(stage).has(causes, effect)]
        if len(causes):
            return int(causes[np.argmax(vertices.joint(causes, effect))]), effect
    return 0, len(vertices) - 1
