"""Adding mutations, clinical variables and gene sets to a cohort."""

from dataclasses import replace

from cchains_core.cohort.cohort import Cohort, Note
from cchains_core.formats.clinical import with_clinical, with_outcome
from cchains_core.formats.gmt import GeneSets, read_pathways
from cchains_core.formats.grids.several import Tables, is_given
from cchains_core.formats.mutations import with_mutations
from cchains_core.wording import counted


def with_additions(
    cohort: Cohort,
    *,
    mutations: Tables | None = None,
    clinical: Tables | None = None,
    time: str | None = None,
    event: str | None = None,
    pathways: GeneSets | None = None,
) -> Cohort:
    """Return the cohort with what is given, as `read_cohort` describes it. Only clinical variables add up."""
    if is_given(mutations):
        cohort = with_mutations(_without_notes(cohort, "Mutations:"), mutations)
    if is_given(clinical):
        cohort = with_clinical(cohort, clinical)
    if pathways is not None:
        sets, cohort = read_pathways(pathways), _without_notes(cohort, "Pathways:")
        note = Note(f"Pathways: {counted(len(sets.names), 'gene set')}, from {sets.sources[0]}.")
        cohort = replace(cohort, pathways=sets, notes=(*cohort.notes, note))
    return cohort if time is None and event is None else with_outcome(cohort, time, event)


def _without_notes(cohort: Cohort, topic: str) -> Cohort:
    return replace(cohort, notes=tuple(note for note in cohort.notes if not note.text.startswith(topic)))
