"""One step of a replayed run in words. Unlike an `Explanation`, it does not give away the later stages."""

from typing import NamedTuple

from cchains_core.method.evidence import witness_tests
from cchains_core.method.replay import Step

_OUTCOMES = {"built": "is built", "not_built": "is not built", "kept": "stays", "removed": "is removed"}


class Narration(NamedTuple):
    """What happened and why, in plain text, and the common parent or witness that the reason turns on."""

    verdict: str
    reason: str
    third: int | None = None


def narrate(step: Step) -> Narration:
    """Put a step into words."""
    story, names = step.explanation, step.network.vertex_set.labels
    cause, effect = names[step.cause], names[step.effect]
    undirected = (step.effect, step.cause) in step.arcs or step.stage == "robustness"
    link = f"{cause} {'–' if undirected else '→'} {effect}"
    verdict = f"{link} {_OUTCOMES.get(step.outcome, 'gets a direction')}"

    if step.outcome == "built" and (table := story.table):
        reason = (
            f"{effect} is altered in {table.ab} of the {table.a} samples with {cause}, and in {table.b} of "
            f"all {table.n}. {step.network.settings.metric} is {table.value:.2f}, above the threshold."
        )
        if undirected:
            reason += " The two are equally frequent, so the edge has no direction."
        return Narration(verdict, reason)
    if step.outcome == "kept" and step.stage == "spurious":
        parents = [test.parent for test in story.parents if test.standing]
        if not parents:
            return Narration(verdict, "The two have no common parent that could account for the link.")
        tried = ", ".join(names[parent] for parent in parents)
        reason = f"The pair still holds in one half when the samples are split by a common parent ({tried})."
        return Narration(verdict, reason, parents[0])
    if step.outcome == "kept" and step.stage == "redundant":
        between = [
            test.witness for test in witness_tests(step.network, step.cause, step.effect) if test.standing
        ]
        if not between:
            return Narration(verdict, f"No two-arc path leads from {cause} to {effect}.")
        tried = ", ".join(names[witness] for witness in between)
        return Narration(
            verdict, f"No path through a third gene ({tried}) meets Mokken's inequalities.", between[0]
        )
    return Narration(verdict, story.reason, story.culprit)
