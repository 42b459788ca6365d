"""The inspector's tables for one stage of one link's story."""

from cchains_core.method.explanation import Explanation
from cchains_core.settings import Stage
from pages.parts.inspector.cards import show_mokken, show_pair_tables, show_retests


def show_stage_evidence(story: Explanation, stage: Stage, third: int | None) -> None:
    """Show what a stage looked at: the pair's table, its test against a `third` vertex, or its retests."""
    if stage == "robustness" and story.retests:
        show_retests(story)
    elif stage == "redundant" and (witnesses := [test for test in story.witnesses if test.witness == third]):
        show_mokken(story, witnesses[0])
    else:
        parents = [test for test in story.parents if stage == "spurious" and test.parent == third]
        show_pair_tables(story, *parents)
