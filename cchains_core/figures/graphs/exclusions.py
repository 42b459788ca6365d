"""Adding to a drawing the pairs of alterations that tumours seldom have together."""

from dataclasses import replace

import numpy as np

from cchains_core.figures.graphs.drawing import Drawing
from cchains_core.figures.graphs.elements import Edge, Key
from cchains_core.figures.graphs.network import gene_node
from cchains_core.figures.theme import EXCLUSION, MUTATED
from cchains_core.method.exclusion import find_exclusions
from cchains_core.method.network import Network

_PLAIN = Key("exclude each other", EXCLUSION, "line", "bar", "bar")
_EXPLAINED = Key("an exclusion that a chain explains", EXCLUSION, "dashes", "bar", "bar")


def with_exclusions(drawing: Drawing, network: Network, most: int = 12) -> Drawing:
    """Return a drawing of a network with the `most` clearest exclusions among its vertices.

    A mutation that excludes one of them comes first, and is added to the picture.
    """
    vertices = network.vertex_set
    drawn = [vertices.of_id[node.id] for node in drawing.nodes]
    found = find_exclusions(network, among=np.union1d(drawn, np.flatnonzero(vertices.is_mutation)))
    ends = np.transpose([found[end].cat.codes for end in ("first", "second")])
    kept = np.flatnonzero(np.isin(ends, drawn).any(axis=1))
    shown = kept[np.argsort(~vertices.is_mutation[ends[kept]].any(axis=1), kind="stable")][:most]
    added = [gene_node(network, vertex) for vertex in np.setdiff1d(ends[shown], drawn).tolist()]
    edges = []
    for row in found.iloc[shown].to_dict("records"):
        explained = isinstance(row["explained_by"], str)
        tooltip = (
            f"{row['first_label']} excludes {row['second_label']}\n"
            f"Tumours with both: {row['both_altered']:,}, where {row['expected']:.1f} are expected"
        )
        if explained:
            tooltip += f"\nExplained by {row['explained_by_label']}"
        data = {"exclusion": True, "both_altered": row["both_altered"], "expected": row["expected"]}
        edge = Edge(row["first"], row["second"], EXCLUSION, explained, 1.8, tooltip=tooltip, data=data)
        edges.append(replace(edge, source_mark="bar", target_mark="bar"))
    keys = [key for key in (_PLAIN, _EXPLAINED) if any(edge.dashes == (key is _EXPLAINED) for edge in edges)]
    keys += [Key("mutated", MUTATED, "box")] if added else []
    count = f"{most} of {len(kept):,} shown, clearest first" if len(kept) > most else len(kept) or "none"
    return replace(
        drawing,
        nodes=[*drawing.nodes, *added],
        edges=[*drawing.edges, *edges],
        legend=list(dict.fromkeys([*drawing.legend, *keys])),
        caption=f"{drawing.caption} Exclusions among them: {count}.",
    )
