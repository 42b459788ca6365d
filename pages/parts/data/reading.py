"""Reading an upload in the background. The data in use stays until the new data is usable."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from cchains_core.cohort.alterations import discretize
from cchains_core.cohort.cohort import Cohort
from cchains_core.cohort.questions import Question
from cchains_core.errors import InputError
from cchains_core.formats.expression.gaps import costly_samples
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.formats.reading import read_cohort
from cchains_core.formats.saved import is_saved, open_analysis
from cchains_core.settings import Settings
from cchains_core.wording import counted
from pages.parts import ask
from pages.parts.background import background, fingerprint
from pages.parts.cache import Job
from pages.parts.data.questions import ask_about
from pages.parts.network import missing_groups
from pages.parts.state import PendingFiles, session
from pages.parts.widgets import plain

PANEL = "source.panel"
"""The key of the open panel of sources, if any."""
ANSWERS = "source.answers"
"""The key of the last data files that were read, and the options that their questions led to."""

_UNCHANGED = "The data in use has not changed."


def start_reading(pending: PendingFiles) -> None:
    """Read these files afresh, even if they have just failed: a download may work the next time."""
    session().release("reading")
    session().pending = pending


def finish_reading() -> None:
    """Go on with the upload under way, if there is one."""
    state = session()
    if not (pending := state.pending):
        return
    base = None if pending.options.data else state.cohort
    key, work = (pending.uploads, pending.options, base), partial(_read_and_try, pending, base)
    run = background("reading", key, work, label="Reading", show_error=False)
    if isinstance(run.error, Question):
        answer = ask_about(run.error, pending)
        _offer(("Go on", partial(_answer, pending, answer) if answer else None))
    elif run.error:
        st.error(f"{plain(run.error.without_options)} {_UNCHANGED}", icon=":material/error:")
        st.button("Dismiss", on_click=_give_up)
    elif run.result:
        ask.choose(ANSWERS, (fingerprint(pending.of("data")), pending.options))
        _vet(pending, *run.result)


def read_files(pending: PendingFiles, job: Job, base: Cohort | None = None) -> tuple[Cohort, Settings | None]:
    """Return the cohort in some uploads, or `base` with them added, and any settings saved with it."""
    given: dict[str, Any] = vars(pending.options).copy()
    for keyword in dict(pending.uploads):
        files = [upload.open() for upload in pending.of(keyword)]
        given[keyword] = files if isinstance(given[keyword], tuple) else files[0]
    settings = None
    if len(data := pending.of("data")) == 1 and is_saved(data[0].name):
        base, settings = open_analysis(data[0].open())
    given["data"] = base or given["data"]
    cohort = read_cohort(**given, progress=job.progress)
    fingerprint(cohort)  # hashing a large cohort takes a moment, so it is done under the progress bar
    return cohort, settings


def _read_and_try(
    pending: PendingFiles, base: Cohort | None, job: Job
) -> tuple[Cohort, Settings | None, str]:
    """Also return why new data would give no alterations, if it would not."""
    cohort, settings = read_files(pending, job, base)
    try:
        if not base:
            discretize(cohort, settings or Settings())
    except InputError as error:
        return cohort, settings, error.without_options
    return cohort, settings, ""


def _vet(pending: PendingFiles, cohort: Cohort, settings: Settings | None, fault: str) -> None:
    """Turn to the cohort, unless something about it needs the user's word first."""
    state, options = session(), pending.options
    if not options.data:
        state.load(cohort, _with_additions(state.options, options), state.settings)
        _close_uploads()
        st.rerun()
    now = state.cohort
    as_read = now.name, now.samples, now.groups_as_read or now.groups
    if not settings and (cohort.name, cohort.samples, cohort.groups) == as_read:
        # These are the same samples again, so what the user has set by hand still holds.
        settings = state.settings if cohort.binary == now.binary else None
        if now.groups_as_read:
            cohort, fault = cohort.with_groups(dict(zip(now.samples, now.groups, strict=True))), ""

    def take(keep_files: bool = False) -> None:
        state.load(cohort, options, settings)
        if keep_files:
            ask.choose("data", "Groups")
        else:
            _close_uploads()

    gaps = costly_samples(cohort) if pending.of("data") and not is_saved(options.data[0]) else None
    if gaps:
        st.warning(f"{plain(gaps.text)} {_UNCHANGED}", icon=":material/warning:")
        drop = partial(_answer, pending, {"drop": [*options.drop, *gaps.items]})
        _offer(
            (f"Drop {counted(len(gaps.items), 'sample')} and keep the genes", drop),
            ("Keep every sample", take),
        )
    elif lacking := missing_groups(cohort):
        st.info(
            f"{plain(lacking)} Add a sample sheet above and read again, or choose them here.",
            icon=":material/help:",
        )
        _offer(("Choose the groups here", partial(take, keep_files=True)))
    elif fault:
        st.warning(f"{plain(cohort.name)} was read. {plain(fault)} {_UNCHANGED}", icon=":material/warning:")
        _offer(("Use it anyway", take))
    else:
        take()
        st.rerun()


def _with_additions(options: DataOptions | None, added: DataOptions) -> DataOptions | None:
    """Return the options that read the data with its additions, if reading it afresh is sure to give that."""
    if not options or added.samples or (added.annotation and options.annotation):
        return None
    changes: dict[str, Any] = {name: value for name, value in vars(added).items() if value}
    changes["clinical"] = (*options.clinical, *added.clinical)
    return replace(options, **changes)


def _offer(*actions: tuple[str, Any]) -> None:
    """Draw a button for each action, of which the first is the advised one, and one to give up."""
    with st.container(horizontal=True):
        for place, (label, action) in enumerate(actions):
            st.button(label, type="secondary" if place else "primary", disabled=not action, on_click=action)
        st.button("Give up", on_click=_give_up)


def _answer(pending: PendingFiles, answer: dict[str, Any]) -> None:
    session().pending = replace(pending, options=replace(pending.options, **answer))


def _close_uploads() -> None:
    """Put the uploaders away, and free their files."""
    choices = session().choices
    for key in list(choices):
        if key.startswith((PANEL, ANSWERS, "upload-", "question.")):
            del choices[key]


def _give_up() -> None:
    session().pending = None
    session().choices.pop(ANSWERS, None)
    session().release("reading")
