"""Why any two genes are, or are not, joined by an arc."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cchains_core.method.evidence import (
    ParentTest,
    SurenessTest,
    WitnessTest,
    logged_drops,
    parent_tests,
    sureness_tests,
    witness_tests,
)
from cchains_core.method.exclusion import Overlap, overlap_of, reports_exclusions
from cchains_core.method.fates import FATE_NAMES, Fate, fates
from cchains_core.method.metrics import PairTable
from cchains_core.method.network import Network, require_network
from cchains_core.method.robustness import Retest, retester
from cchains_core.settings import Stage


@dataclass(frozen=True, eq=False)
class Explanation:
    """The fate of the arc from one gene to another, and the evidence that each stage had.

    Attributes
    ----------
    stage
        The stage that decided the fate. None if none changed the arc, or a gene is in no vertex of its own.
    reason
        The decision in plain text. It contains gene names as the user wrote them.
    cause, effect
        The vertices, or None for a gene that was left out.
    culprit
        The common parent or the witness that removed the arc.
    triangle
        For a decision of the redundant stage, the path ``i, j, k`` whose arc i→k it removed.
    """

    network: Network
    fate: Fate
    stage: Stage | None
    reason: str
    cause: int | None
    effect: int | None
    culprit: int | None = None
    triangle: tuple[int, int, int] | None = None

    @cached_property
    def table(self) -> PairTable | None:
        """The pair's table over all samples, if the genes are in two vertices."""
        if self.cause is None or self.effect is None or self.cause == self.effect:
            return None
        return _pair_table(self.network, self.cause, self.effect)

    @cached_property
    def sureness(self) -> list[SurenessTest]:
        """The tests of sureness, if the settings ask for them and the pair holds this way round."""
        table = self.table
        if self.cause is None or self.effect is None or not self.network.rule.confidence:
            return []
        holds = table is not None and table.holds and table.a <= table.b
        return list(sureness_tests(self.network, self.cause, self.effect)) if holds else []

    @cached_property
    def parents(self) -> list[ParentTest]:
        """Each common parent that the spurious stage could try, the culprit first."""
        arc = self._arc_entering("spurious")
        tests = parent_tests(self.network, *arc) if arc else ()
        return sorted(tests, key=lambda test: not (test.standing and test.screens))

    @cached_property
    def witnesses(self) -> list[WitnessTest]:
        """Each witness that the redundant stage could try, the culprit first.

        An undirected edge may go by its mirror arc. The tests are then that arc's, as `triangle` shows.
        """
        arc = self._arc_entering("redundant")
        if self.fate == "redundant" and self.triangle:
            arc = self.triangle[::2]
        return list(witness_tests(self.network, *arc)) if arc else []

    @cached_property
    def retests(self) -> list[Retest]:
        """The robustness stage's tries, with the cause's side first, if the link reached it undirected."""
        arc, before = self._arc_entering("robustness"), self.network.before("robustness")
        return retester(before, self.network.rule)(*arc) if arc and before.has(*arc[::-1]) else []

    @cached_property
    def overlap(self) -> Overlap | None:
        """The two among the tumours, and whether they exclude each other. None under the thesis preset."""
        i, j = self.cause, self.effect
        if i is None or j is None or i == j or self.network.vertex_set.cancer in (i, j):
            return None
        return overlap_of(self.network, i, j) if reports_exclusions(self.network) else None

    @property
    def verdict(self) -> str:
        """The fate in a few words."""
        if self.overlap and self.overlap.excludes:
            return "They exclude each other"
        sure = all(test.passes for test in self.sureness)
        return FATE_NAMES[self.fate] if sure else f"{FATE_NAMES[self.fate]}: not sure"

    def __repr__(self) -> str:
        return f"<Explanation, {self.fate}: {self.reason}>"

    def _arc_entering(self, stage: Stage) -> tuple[int, int] | None:
        if self.cause is None or self.effect is None or stage in self.network.settings.skip:
            return None
        return (self.cause, self.effect) if self.network.before(stage).has(self.cause, self.effect) else None


def explain(network: Network, cause: str | int, effect: str | int) -> Explanation:
    """Say why two genes are, or are not, joined by an arc, and give the counts that decided it.

    `cause` and `effect` are each an id, a symbol or a vertex number.

    Returns
    -------
    Explanation
        The arc's ``fate``, the ``reason`` in words, and the tests that each stage made.

    Examples
    --------
    >>> from cchains_core import Cohort, discover, discretize
    >>> rows = [[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0]]
    >>> network = discover(discretize(Cohort.from_array(rows, genes=["A", "B", "C"], binary=True)))
    >>> explain(network, "A", "C")
    <Explanation, redundant: The path A → B → C meets Mokken's inequalities, so A → C adds nothing.>
    """
    i, j = _vertex(require_network(network), cause), _vertex(network, effect)
    network = network.named_after(cause, effect)
    if i is None or j is None:
        reason = str(network.vertex_set.why_missing(str(cause if i is None else effect)))
        return Explanation(network, "left_out", None, reason, i, j)
    fate: Fate = fates(network, i, j)
    if fate == "merged":
        return Explanation(network, fate, None, _why_merged(network, i), i, j)
    if fate == "not_built":
        return Explanation(network, fate, "build", _why_not_built(network, i, j), i, j)
    if fate == "spurious":
        return _screened(network, i, j)
    if fate == "redundant" or network.turned & {(i, j), (j, i)}:
        return _by_witness(network, fate, i, j)
    if fate in ("reversed", "oriented", "not_robust"):
        return Explanation(network, fate, "robustness", _why_retested(network, fate, i, j), i, j)
    return Explanation(network, fate, None, _why_untouched(network, fate, i, j), i, j)


def _vertex(network: Network, gene: str | int) -> int | None:
    vertices = network.vertex_set
    left_out = isinstance(gene, str) and not vertices.search(gene) and vertices.why_missing(gene)
    return None if left_out else vertices.find(gene)


def _pair_table(network: Network, i: int, j: int) -> PairTable:
    vertices = network.vertex_set
    return network.rule.table(
        vertices.n_samples, vertices.counts[i], vertices.counts[j], int(vertices.joint(i, j))
    )


def _path(network: Network, *vertices: int) -> str:
    return " → ".join(network.vertex_set.labels[vertex] for vertex in vertices)


def _against_threshold(network: Network, table: PairTable) -> str:
    """Return, say, "H is 0.62, above 0.5", with the digits that it takes to tell the two numbers apart."""
    threshold = network.settings.threshold
    digits = next((d for d in range(2, 12) if abs(table.value - threshold) > 10.0**-d), 2)
    side = "above" if table.holds else "not above"
    return f"{network.settings.metric} is {table.value:.{digits}f}, {side} {threshold}"


def _why_merged(network: Network, vertex: int) -> str:
    if network.vertex_set.is_module[vertex]:
        return f"Both are in the module {_path(network, vertex)}, whose genes change together."
    return (
        f"Both are altered in exactly the same samples ({network.vertex_set.counts[vertex]:,}), so they are "
        f"one vertex, {_path(network, vertex)}, and the data cannot tell them apart."
    )


def _why_not_built(network: Network, i: int, j: int) -> str:
    table, mirror = _pair_table(network, i, j), _pair_table(network, j, i)
    if table.a > table.b:
        other_way = "the pair does not hold"
        if mirror.holds:
            other_way = "it was built" if network.graphs["build"].has(j, i) else "it holds but is not sure"
        return (
            f"{_path(network, i)} is altered in more samples ({table.a:,}) than {_path(network, j)} "
            f"({table.b:,}), and the cause is never the more frequent. The other way round, {other_way}: "
            f"{_against_threshold(network, mirror)}."
        )
    if table.holds:
        return f"The pair holds: {_against_threshold(network, table)}. {_why_unsure(network, i, j)}"
    return (
        f"The pair does not hold: {_against_threshold(network, table)}. {_path(network, j)} is altered in "
        f"{table.ab:,} of the {table.a:,} samples with {_path(network, i)}, "
        f"and in {table.b:,} of all {table.n:,}."
    )


def _why_unsure(network: Network, i: int, j: int) -> str:
    test = next(test for test in sureness_tests(network, i, j) if not test.passes)
    table, cause, effect = test.table, _path(network, i), _path(network, j)
    if test.among == "ordinary tumours":
        return (
            f"But it rests on hypermutated tumours. Among the other {table.n:,}, {table.a:,} have {cause}, "
            f"{table.b:,} have {effect} and {table.ab:,} have both, which makes no sure arc."
        )
    if table.a > table.b:
        return (
            f"But among the tumours {cause} is the more frequent ({table.a:,} against {table.b:,}), "
            "so the order is not sure."
        )
    if test.assured is None:
        gene = j if i == network.vertex_set.cancer else i
        tumours, altered = network.alterations.n_tumours, network.vertex_set.counts[gene]
        return (
            f"But that is not sure. {_path(network, gene)} is altered in {table.ab:,} of the {tumours:,} "
            f"tumours and {altered - table.ab:,} of the {table.n - tumours:,} normal samples. With "
            f"{len(network.vertex_set):,} vertices to choose from, that difference could be luck."
        )
    seen = f"{effect} is altered in {table.ab:,} of the {table.a:,} {test.among} with {cause}"
    if not table.holds:
        return (
            f"But among the tumours alone {_against_threshold(network, table)}, so the link may show only "
            f"that both go with cancer. {seen}, and in {table.b:,} of all {table.n:,}."
        )
    enough = f"It would take {test.needed:,}" if test.needed <= table.a else "So few can never be sure"
    return (
        f"But that is not sure. {seen}, so with {100 * test.confidence:.4g}% confidence "
        f"{network.settings.metric} is only known to be above {test.assured:.2f}. {enough}."
    )


def _screened(network: Network, i: int, j: int) -> Explanation:
    test = next(test for test in parent_tests(network, i, j) if test.standing and test.screens)
    reason = (
        f"{_path(network, test.parent)} is a parent of both, and accounts for the link. For "
        f"{_path(network, *((j, i) if test.mirrored else (i, j)))} in the samples with it "
        f"({test.with_parent.n:,}), {_against_threshold(network, test.with_parent)}; in those without it "
        f"({test.without_parent.n:,}), {_against_threshold(network, test.without_parent)}."
    )
    return Explanation(network, "spurious", "spurious", reason, i, j, test.parent)


def _by_witness(network: Network, fate: Fate, i: int, j: int) -> Explanation:
    log = network.graphs["redundant"].log
    rows, causes, effects = logged_drops(log)
    u, v = (j, i) if fate == "oriented" else (i, j)
    first, last, middle = i, j, None
    for row in rows[np.flatnonzero((causes == u) & (effects == v))]:
        first, last, middle = log[row, :3].tolist()
    if middle is None:
        middle = next(witness_tests(network, i, j)).witness

    triangle = first, middle, last
    reason = (
        f"The path {_path(network, *triangle)} meets Mokken's inequalities"
        f"{' within sampling error' if network.settings.tolerant else ''}, so {_path(network, first, last)} "
    )
    if fate == "redundant":
        return Explanation(network, fate, "redundant", reason + "adds nothing.", i, j, middle, triangle)
    reason += f"went, and this undirected edge took the path's direction, {_path(network, v, u)}."
    return Explanation(network, fate, "redundant", reason, i, j, None, triangle)


def _why_retested(network: Network, fate: Fate, i: int, j: int) -> str:
    through = retester(network.before("robustness"), network.rule)(i, j)[-1].through
    reason = f"The two are equally frequent. Retested through their closest {through}, "
    if fate == "not_robust":
        return reason + "the pair holds neither way."
    return reason + f"{_path(network, *((j, i) if fate == 'reversed' else (i, j)))} is the stronger way."


def _why_untouched(network: Network, fate: Fate, i: int, j: int) -> str:
    skip = network.settings.skip
    confidence = network.rule.confidence and next(sureness_tests(network, i, j)).confidence
    sentences = [
        f"The pair holds: {_against_threshold(network, _pair_table(network, i, j))}.",
        *([f"That is sure with {100 * confidence:.4g}% confidence."] if confidence else []),
        "The spurious stage is off." if "spurious" in skip else "No common parent accounts for it.",
        "The redundant stage is off." if "redundant" in skip else "No two-arc path makes it redundant.",
    ]
    if fate == "undirected":
        if "robustness" in skip:
            why = "the robustness stage is off"
        elif retester(network.before("robustness"), network.rule)(i, j)[-1].verdict == "open":
            why = "no retest favours a direction"
        else:
            why = "the direction that the retest favours would close a cycle"
        sentences.append(f"The two are equally frequent, and {why}.")
    return " ".join(sentences)
