"""How a page uses the cache: `cached` for quick work, and `background` for work with progress and cancel."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import streamlit as st

from cchains_core.cohort.cohort import Cohort
from cchains_core.errors import InputError
from cchains_core.memory import NoRoom
from cchains_core.method.network import Network
from cchains_core.method.vertices import VertexSet
from pages.parts.cache import CACHE, Job
from pages.parts.state import HeldJob, Upload, session
from pages.parts.widgets import plain

Result = TypeVar("Result")

POLL_SECONDS = 0.25
PARTIAL_SECONDS = 0.5  # the least time between two redraws for partial results


@dataclass(frozen=True)
class Outcome(Generic[Result]):
    """How a job stands. `result` is None until it is done; `stale` is the result that it will replace."""

    result: Result | None = None
    partial: Any = None
    stale: Result | None = None
    error: InputError | None = None


def cached(kind: str, key: Hashable, compute: Callable[[], Result]) -> Result:
    """Return ``compute()``, worked out once for this kind of work and these inputs, as in `background`."""
    if (result := finished(kind, key)) is None:
        CACHE.put(job_key(kind, key), result := compute(), session().id)
    return result


def finished(kind: str, key: Hashable) -> Any:
    """Return the result of `cached` or `background` work if the cache has it, and otherwise None."""
    return CACHE.get(job_key(kind, key), session().id)


def background(
    kind: str,
    key: Hashable,
    work: Callable[[Job], Result],
    *,
    label: str,
    button: str | None = None,
    stale: bool = False,
    brief: bool = False,
    show_error: bool = True,
) -> Outcome[Result]:
    """Run `work` on another thread, or find its result, and draw its progress here.

    Parameters
    ----------
    kind
        The name of the work. A tab has one job of each kind, and a new key cancels the old one.
    key
        Every input of the work: hashable values, cohorts, vertex sets, networks and uploads, in a tuple.
    work
        Takes the job, for its `progress` and `publish`. It cannot use Streamlit.
    label
        What is being done, as in "Building the network".
    button
        If given, new work waits for a click on a button with this label.
    stale
        Offer the previous result until the new one is ready, and say so.
    brief
        Show progress almost at once, since the page is of use without this result.
    show_error
        False leaves the `error` to the caller.
    """
    on_network = any(isinstance(part, Network) for part in (key if isinstance(key, tuple) else (key,)))
    state, key = session(), job_key(kind, key)
    # Nothing may follow the progress in its box. A poll drops the progress from the messages not yet sent,
    # and a browser that is then given the box's second item without its first goes blank.
    box, notice = st.container(), st.container()
    held = state.jobs.get(kind)
    last = held.previous if held and stale else None
    if not held or held.ticket.job.key != key or (held.ticket.job.abandoned and not held.cancelled):
        ticket = CACHE.join(key, None if button else work, state.id)
        if (
            not ticket
            and button
            and (place := box.empty()).button(button, key=f"{kind}.start", type="primary")
        ):
            ticket = CACHE.join(key, work, state.id)
            place.empty()
        if held:
            held.ticket.release()
            held.cancelled = True
        if not ticket:
            if not last:
                state.release(kind)
            return Outcome(stale=_mark_stale(notice, last))
        held = state.jobs[kind] = HeldJob(ticket, on_network, previous=last)
        ticket.job.ended.wait(state.patience / 6 if brief else state.patience)

    job = held.ticket.job
    job.touch()
    ended, result, partial = job.ended.is_set(), job.result, job.partial
    if ended and not job.abandoned and not job.error:
        held.previous = job if stale else None
        return Outcome(result, partial)
    error = job.error
    if error and not show_error:
        return Outcome(error=error)
    with box:
        if error or held.cancelled:
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                if error:
                    st.error(plain(error.without_options), icon=":material/error:")
                else:
                    st.info(f"{label} was cancelled.", icon=":material/pause_circle:")
                if not error or isinstance(error, NoRoom):  # any other error would only come again
                    words = "Try again" if error else "Start again"
                    st.button(words, f"{kind}.again", on_click=_restart, args=(kind, work))
        else:
            _watch(kind, held, label, partial, time.monotonic())
    return Outcome(None, partial, _mark_stale(notice, last), error)


def job_key(kind: str, key: Hashable) -> Hashable:
    """Return the key under which the cache keeps a job."""
    return kind, fingerprint(key)


def fingerprint(value: Any) -> Hashable:
    """Return a key that stands for `value` in full, and keeps none of its data alive."""
    if isinstance(value, Cohort):
        # The name and the report count too, or a shared result would show one user's file name to another.
        return value.digest, value.name, value.scale, value.notes
    if isinstance(value, Upload):
        return value.id
    if isinstance(value, VertexSet):
        matrix = value.alterations
        return fingerprint(matrix.cohort), matrix.settings, matrix.columns.tobytes(), len(value)
    if isinstance(value, Network):
        return fingerprint(value.vertex_set), value.settings
    return tuple(map(fingerprint, value)) if isinstance(value, tuple | list) else value


@st.fragment(run_every=POLL_SECONDS)
def _watch(kind: str, held: HeldJob, label: str, shown: Any, since: float) -> None:
    job, waited = held.ticket.job, time.monotonic() - since
    # Only a poll may rerun the page: a rerun from within its own run would drop the clicks not yet handled.
    if waited > POLL_SECONDS / 2 and (
        job.ended.is_set() or (job.partial is not shown and waited > PARTIAL_SECONDS)
    ):
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center", key=f"working-{kind}"):
        step = f" · {plain(job.step)}" if job.step else ""
        st.progress(min(max(job.done, 0.0), 1.0), f"{label}{step}")
        if st.button("Cancel", f"{kind}.cancel", icon=":material/close:", on_click=_cancel, args=(kind,)):
            st.rerun()


def _cancel(kind: str) -> None:
    if held := session().jobs.get(kind):
        held.cancelled = True
        held.ticket.release()


def _restart(kind: str, work: Callable[[Job], Any]) -> None:
    state = session()
    if (held := state.jobs.get(kind)) and (ticket := CACHE.join(held.ticket.job.key, work, state.id)):
        state.jobs[kind] = HeldJob(ticket, held.on_network, previous=held.previous)
        ticket.job.ended.wait(state.patience)


def _mark_stale(box: Any, last: Job | None) -> Any:
    """Return the result of the `last` job, if the cache still has it, and say that it is out of date."""
    if last is None or (previous := last.result) is None:
        return None
    made = previous.settings if isinstance(previous, Network) else None
    what = f"the previous result, at {made.metric} > {made.threshold:g}" if made else "the previous result"
    box.warning(f"**Out of date:** below is {what}.", icon=":material/history:")
    return previous
