"""IC-Intervention: observe, then experiment until nothing more can be settled (Fell 2006, section 5)."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Literal, get_args

import numpy as np
import pandas as pd

from cchains_core.constraint.findings import Findings
from cchains_core.constraint.literal import LiteralProcedure
from cchains_core.constraint.marks import MarkedGraph
from cchains_core.constraint.record import StudyRecord
from cchains_core.constraint.samples import Samples
from cchains_core.constraint.search import as_source, find_marks, observe
from cchains_core.constraint.sets import Pair, members, pair, set_of
from cchains_core.constraint.sound import SoundProcedure
from cchains_core.constraint.source import IndependenceSource
from cchains_core.errors import InputError
from cchains_core.parallel import Progress, silent
from cchains_core.seeds import check_seed
from cchains_core.settings import require_choice
from cchains_core.wording import quoted

Procedure = Literal["sound", "literal"]
PROCEDURES: tuple[Procedure, ...] = get_args(Procedure)
MAX_IC_VARIABLES = 12
"""IC tests every subset. The thesis allows the modified PC in its place (section 5.3)."""


def intervene(
    source: IndependenceSource | pd.DataFrame,
    procedure: Procedure = "sound",
    *,
    clamp: bool = False,
    forbid: Collection[str] = (),
    pairs: Collection[tuple[str, str]] | None = None,
    choose: Literal["best", "random"] | Sequence[str] = "best",
    depth: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Findings:
    """Tell direct causes from hidden common causes, by experiment.

    Two variables may go together because one acts on the other, or because something unmeasured acts on
    both. Pushing one and watching the other tells which. The truth is taken to have no cycle, and the samples
    not to be selected by their values.

    Parameters
    ----------
    source
        A table or `Samples`, all of whose experiments are used, or an `Oracle`, which can run any.
    procedure
        ``sound`` starts from FCI, and says unknown rather than guess. ``literal`` is the thesis's: it starts
        from IC, and invents edges once there are three variables.
    clamp
        When single experiments can settle no more, hold several variables fixed at once, which can
        settle every edge.
    forbid
        Variables that cannot be intervened on.
    pairs
        Stop once these pairs are settled. By default all are of interest.
    choose
        Take the variable with the most open questions each time, or any useful one at random, or exactly
        the listed variables in order.
    depth
        See `observe`.
    seed
        For random choices, which the literal procedure makes too.

    Returns
    -------
    Findings
        ``edge_table()`` has each edge that is present or unknown, ``advice`` says what to do next, and
        ``tables()`` has the evidence. `effect_size` takes it from there.

    Examples
    --------
    >>> from cchains_core.constraint.model import CausalModel
    >>> from cchains_core.constraint.oracle import Oracle
    >>> source = Oracle(CausalModel.from_edges("A->B B->C B<->C"))
    >>> intervene(source).edge_table()
      source target        kind   status
    0      A      B    directed  present
    1      A      C    directed  unknown
    2      B      C  confounded  present
    3      B      C    directed  present
    >>> intervene(source, clamp=True)
    <Findings: 3 edges present and 0 unknown after 3 experiments>
    """
    require_choice("procedure", procedure, PROCEDURES)
    if procedure == "literal" and (clamp or pairs is not None or choose != "best"):
        raise InputError(
            "The literal procedure has no clamping, pairs of interest or choice; use the sound one."
        )
    if isinstance(choose, str) and choose not in ("best", "random"):
        raise InputError(f"Choose 'best', 'random' or a list of variables, not {choose!r}.")
    check_seed(seed)
    source = as_source(source)
    permitted = ~source.set_named(forbid, "forbid")
    allowed = source.intervenable & permitted
    interest = None if pairs is None else [_pair(source, names) for names in pairs]
    listed = [] if isinstance(choose, str) else source.numbered(dict.fromkeys(choose), "intervene on")
    for x in listed:
        if not allowed >> x & 1:
            raise InputError(f"No experiment on {source.names[x]!r} is available; choose another variable.")

    observed = _start(source, procedure, depth, progress)
    everything = source
    source = source.restricted(permitted if isinstance(choose, str) else set_of(listed))
    if procedure == "literal":
        record = StudyRecord(source, observed.copy())
        LiteralProcedure(record, allowed, seed).run(progress)
        used = {source.set_named([experiment.variable], "intervene on") for experiment in record.experiments}
        _note_experiments(record.graph, everything, used)
        return _findings(observed, record)

    start = find_marks(source, "fci", depth, progress) if source.performed else observed.copy()
    record = StudyRecord(source, start)
    sound = SoundProcedure(record, interest, progress)
    for x in listed:
        sound.intervene(1 << x)
    random = np.random.default_rng(seed)
    while isinstance(choose, str) and (prospects := sound.prospects(allowed & ~sound.tried)):
        sound.intervene(1 << prospects[random.integers(len(prospects)) if choose == "random" else 0].variable)
    for pushed in sorted(source.performed, key=int.bit_count):
        if pushed.bit_count() > 1 or not pushed & sound.tried:
            sound.intervene(pushed)
    if clamp and not sound.prospects(allowed & ~sound.tried):
        sound.clamp(permitted)
    sound.report_unexplained()
    _note_experiments(record.graph, everything, set(source.performed))

    left = {x: questions for x, _, questions in sound.prospects(permitted & ~sound.tried | sound.failed)}
    left |= {x: 0 for x in members(sound.failed) if x not in left}
    return replace(
        _findings(observed, record),
        clean=tuple(sound.deduction.clean),
        prospects={source.names[x]: questions for x, questions in left.items()},
        failed=source.named(sound.failed),
        advice=_advice(sound, list(left), permitted),
    )


def _start(
    source: IndependenceSource, procedure: Procedure, depth: int | None, progress: Progress
) -> MarkedGraph:
    if procedure == "sound":
        return observe(source, "fci", depth=depth, progress=progress)
    if not isinstance(source, Samples) or len(source.names) <= MAX_IC_VARIABLES:
        return observe(source, "ic", depth=depth, progress=progress)
    graph = observe(source, "modified-pc", depth=depth, progress=progress)
    graph.notes += (
        f"IC is too slow on samples of over {MAX_IC_VARIABLES} variables, so modified PC stood in.",
    )
    return graph


def _pair(source: IndependenceSource, names: Sequence[str]) -> Pair:
    if len(names) != 2 or names[0] == names[1]:
        raise InputError(f"A pair of interest needs two different variables, not {','.join(names)!r}.")
    return pair(*source.numbered(names, "take as one of a pair"))


def _note_experiments(graph: MarkedGraph, source: IndependenceSource, used: set[int]) -> None:
    """Say which of a table's experiments were not used, missed their target, or had several."""
    for pushed in source.performed:
        name = "+".join(source.named(pushed))
        if pushed not in used:
            graph.notes += (f"The experiment on {name!r} was not used.",)
            continue
        if pushed.bit_count() > 1:
            graph.notes += (f"What responds to {name!r} is taken to be downstream of one of its targets.",)
        if missed := source.named(pushed & ~source.moved_targets(pushed)):
            graph.notes += (f"The experiment on {name!r} did not measurably move {quoted(missed)}.",)


def _advice(sound: SoundProcedure, prospects: list[int], permitted: int) -> str:
    """Say what to do next, or why no single experiment would help."""
    names = sound.source.names

    def listed(variables: int) -> str:
        return ", ".join(sound.source.named(variables))

    if prospects:
        repeats = sorted(members(sound.failed), key=prospects.index)
        advice = []
        if prospects[0] not in repeats:
            advice.append(f"Perturb {names[prospects[0]]} next: it has the most open questions.")
        if repeats:
            advice.append(
                f"Repeat the experiment on {' or '.join(names[x] for x in repeats)}, which did not take."
            )
        return " ".join(advice)
    if not (edges := sound.open_edges()):
        return (
            "No edge is left unknown." if not sound.record.unknown() else "The pairs of interest are settled."
        )
    unsettled = set_of(prospect.variable for prospect in sound.prospects(-1))
    if unsettled & permitted:
        return (
            f"The experiments on {listed(unsettled & permitted)} left questions open: they were too weak to "
            "tell, did not measure a variable, or conflict with other tests."
        )
    for edge in edges:
        for x, _, held in sound.isolations(edge):
            if held and not (held | 1 << x) & ~permitted:
                how = f"to test {sound.record.named(edge)}, perturb {names[x]} with {listed(held)} held fixed"
                return f"Only clamping can settle what is left: {how}."
    if ~permitted:
        return f"What is left needs an experiment on a variable that is ruled out ({listed(~permitted)})."
    return "The data cannot settle what is left; more rows might."


def _findings(observed: MarkedGraph, record: StudyRecord) -> Findings:
    names = observed.names
    return Findings(
        source=record.source,
        observed=observed,
        marks=record.graph,
        decisions={record.named(edge): record.decisions.get(edge) for edge in record.candidates},
        experiments=tuple(record.experiments),
        conflicts={(names[x], names[y]): how for (x, y), how in sorted(record.graph.conflicts.items())},
        notes=record.graph.notes,
    )
