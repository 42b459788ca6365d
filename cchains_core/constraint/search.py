"""What observation alone can say: SGS, PC, IC, the thesis's modified PC, and FCI (Fell 2006, section 4)."""

from typing import Literal

import pandas as pd

from cchains_core.constraint import rules, skeleton
from cchains_core.constraint.marks import MarkedGraph
from cchains_core.constraint.samples import Samples
from cchains_core.constraint.source import Effort, Source
from cchains_core.errors import InputError
from cchains_core.parallel import Progress, silent

Algorithm = Literal["sgs", "pc", "ic", "modified-pc", "fci"]
MAX_EDGES = 3_000
_RECIPES = {
    "sgs": (skeleton.search_everything, rules.MEEK),
    "pc": (skeleton.search_neighbours, rules.MEEK),
    "ic": (skeleton.search_everything, rules.THESIS),
    "modified-pc": (skeleton.search_neighbours, rules.THESIS),
    "fci": (skeleton.search_neighbours, rules.ZHANG),
}


def observe(
    source: Source | pd.DataFrame,
    algorithm: Algorithm = "fci",
    *,
    depth: int | None = None,
    progress: Progress = silent,
) -> MarkedGraph:
    """Find the edges and marks that independence tests imply, without any experiment.

    Parameters
    ----------
    source
        An `Oracle`, `Samples`, or a table with samples in rows, which is read as ``Samples(table)``.
    algorithm
        ``sgs`` and ``pc`` assume that nothing is hidden, and leave two circles on an edge that may run
        either way. ``ic`` and ``modified-pc`` are the same two searches with the thesis's circle marks.
        ``fci`` allows hidden causes and finds every mark that observation can.
    depth
        The most variables to hold fixed in one test. A limit saves time, and may leave false edges.

    Examples
    --------
    >>> from cchains_core.constraint.model import CausalModel
    >>> from cchains_core.constraint.oracle import Oracle
    >>> source = Oracle(CausalModel.from_edges("A->C B->C C->D"))
    >>> observe(source, "pc")
    <MarkedGraph: A --> C, B --> C, C --> D>
    >>> observe(source, "fci")
    <MarkedGraph: A o-> C, B o-> C, C --> D>
    """
    if algorithm not in _RECIPES:
        raise InputError(f"The algorithm must be one of {', '.join(_RECIPES)}, not {algorithm!r}.")
    if depth is not None and depth < 0:
        raise InputError(f"The depth must be 0 or more, not {depth}.")
    source = Samples(source) if isinstance(source, pd.DataFrame) else source
    search, rule_set = _RECIPES[algorithm]
    graph = MarkedGraph(source.names, sufficient=rule_set is rules.MEEK)
    effort = Effort(source.test_limit, progress)
    deepest = len(source.names) if depth is None else depth

    search(graph, source, deepest, effort)
    if (edges := sum(map(int.bit_count, graph.adjacent)) // 2) > MAX_EDGES:
        raise InputError(
            f"The tests leave {edges:,} edges, and at most {MAX_EDGES:,} can be oriented; "
            "use fewer variables, more rows or a greater depth."
        )
    rules.orient_colliders(graph)
    if algorithm == "fci":
        skeleton.search_possible_d_sep(graph, source, deepest, effort)
        graph.clear_marks()
        rules.orient_colliders(graph)
    rules.apply_rules(graph, rule_set)
    graph.report_contradictions()

    graph.notes = source.notes
    if effort.unanswered:
        graph.notes += (
            "Some tests had too few rows, or too little variation, to answer. They removed no edge.",
        )
    if depth is not None:
        graph.notes += (f"The depth was limited to {depth}, which may leave false edges.",)
    return graph
