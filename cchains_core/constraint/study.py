"""IC-Intervention: observe, then experiment until nothing more can be settled (Fell 2006, section 5)."""

from collections.abc import Collection, Sequence
from typing import Literal, get_args

import numpy as np

from cchains_core.constraint.findings import Findings
from cchains_core.constraint.literal import LiteralProcedure
from cchains_core.constraint.marks import MarkedGraph
from cchains_core.constraint.record import StudyRecord
from cchains_core.constraint.samples import Samples
from cchains_core.constraint.search import observe
from cchains_core.constraint.sets import Pair, pair
from cchains_core.constraint.sound import SoundProcedure
from cchains_core.constraint.source import IndependenceSource
from cchains_core.errors import InputError
from cchains_core.parallel import Progress, silent
from cchains_core.seeds import check_seed
from cchains_core.wording import quoted

Procedure = Literal["sound", "literal"]
PROCEDURES: tuple[Procedure, ...] = get_args(Procedure)
MAX_IC_VARIABLES = 12
"""IC tests every subset. The thesis allows the modified PC in its place (section 5.3)."""


def intervene(
    source: IndependenceSource,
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

    The truth is taken to be acyclic and faithful to its graph, and the samples not to be selected.

    Parameters
    ----------
    source
        An `Oracle` or a `Simulation`, which can run any experiment, or `Samples`, with those in its rows.
    procedure
        ``sound`` starts from FCI, and says unknown rather than guess. ``literal`` is the thesis's: it starts
        from IC, and invents edges once there are three variables.
    clamp
        Finish by holding several variables fixed at once, which can settle every edge.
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
    if procedure not in PROCEDURES:
        raise InputError(f"The procedure must be sound or literal, not {procedure!r}.")
    if procedure == "literal" and (clamp or pairs is not None or choose != "best"):
        raise InputError(
            "The literal procedure has no clamping, pairs of interest or choice; use the sound one."
        )
    if isinstance(choose, str) and choose not in ("best", "random"):
        raise InputError(f"Choose 'best', 'random' or a list of variables, not {choose!r}.")
    check_seed(seed)
    permitted = ~source.set_named(forbid, "forbid")
    allowed = source.intervenable & permitted
    interest = None if pairs is None else [_pair(source, names) for names in pairs]
    listed = [] if isinstance(choose, str) else source.numbered(dict.fromkeys(choose), "intervene on")
    for x in listed:
        if not allowed >> x & 1:
            raise InputError(f"No experiment on {source.names[x]!r} is available; choose another variable.")

    observed = _start(source, procedure, depth, progress)
    record = StudyRecord(source, observed.copy())
    if procedure == "literal":
        LiteralProcedure(record, allowed, seed).run(progress)
        return _findings(observed, record, {})

    sound = SoundProcedure(record, interest, progress)
    for x in listed:
        sound.intervene(x)
    random = np.random.default_rng(seed)
    while isinstance(choose, str) and (prospects := sound.prospects(allowed)):
        sound.intervene(prospects[random.integers(len(prospects)) if choose == "random" else 0].variable)
    if clamp:
        sound.clamp(allowed)
    if type(source) is Samples and (
        unused := source.named(allowed & ~sound.used)
    ):  # rows that the user gathered
        record.graph.notes += (f"The experiments on {quoted(unused)} were not needed by the procedure.",)
    left = {source.names[prospect.variable]: prospect.questions for prospect in sound.prospects(permitted)}
    return _findings(observed, record, left)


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


def _findings(observed: MarkedGraph, record: StudyRecord, prospects: dict[str, int]) -> Findings:
    names = observed.names
    return Findings(
        observed=observed,
        decisions={record.named(edge): record.decisions.get(edge) for edge in record.candidates},
        experiments=tuple(record.experiments),
        prospects=prospects,
        conflicts={(names[x], names[y]): how for (x, y), how in sorted(record.graph.conflicts.items())},
        notes=record.graph.notes,
    )
