"""The dashboard's one cache: all that is worked out, at once or in the background, kept by key.

Browsers that ask for the same key share one job. Each holds a `Ticket`, and the job stops when no ticket is
left, so one browser's cancel never breaks another's work.
"""

import gc
import logging
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from weakref import WeakSet

from cchains_core.errors import Cancelled, InputError
from cchains_core.memory import NoRoom, total_memory
from pages.parts.sizes import size_of

Work = Callable[["Job"], Any]

OUT_OF_MEMORY = "Out of memory; use fewer genes or a higher threshold."


class Job:
    """One piece of work. When `ended` is set it has a `result` or an `error`, unless it was `abandoned`.

    The cache may later take the result away, which abandons the job. So read `result` before `abandoned`.
    """

    def __init__(self, key: Hashable) -> None:
        self.key = key
        self.tickets: WeakSet[Ticket] = WeakSet()
        self.users: set[str] = set()  # the sessions that have asked for it
        self.step, self.done = "", 0.0
        self.partial: Any = None
        self.result: Any = None
        self.error: InputError | None = None
        self.abandoned = False
        self.ended = threading.Event()
        self.touch()

    def touch(self) -> None:
        """Note that somebody has just used this job."""
        self.used = time.monotonic()

    def progress(self, step: str, done: float) -> None:
        """Note how far the work is, and stop it if nobody wants it any more."""
        self.step, self.done = step, done
        if self.abandoned or not self.tickets:
            self.abandoned = True
            raise Cancelled

    def publish(self, partial: Any) -> None:
        """Offer what is known so far."""
        self.partial = partial


class Ticket:
    """One browser's interest in a job. It lapses when it is released or forgotten."""

    def __init__(self, job: Job) -> None:
        self.job = job
        job.tickets.add(self)
        job.touch()

    def release(self) -> None:
        self.job.tickets.discard(self)


class Cache:
    """Runs jobs, and keeps the most recently used results within a budget of bytes.

    Results that browsers hold may pass the budget by half, and by one result more. After that the least
    recently used large ones go too, and are worked out again when their pages next ask.
    """

    def __init__(self, budget: int, most: int = 400) -> None:
        self._budget, self._most = budget, most
        self._jobs: dict[Hashable, Job] = {}
        self._lock = threading.Lock()
        self._grown = False
        self._threads = ThreadPoolExecutor(32, "cchains-job")

    @property
    def _large(self) -> int:
        return self._budget // 20

    def join(self, key: Hashable, work: Work | None = None, user: str = "") -> Ticket | None:
        """Return a ticket for the job with this key. If there is none, start `work`, if it is given."""
        with self._lock:
            job = self._jobs.get(key)
            if job and not job.abandoned and not job.error:
                job.users.add(user)
                return Ticket(job)
            if work is None:
                return None
            job = self._jobs[key] = Job(key)
            job.users.add(user)
            ticket = Ticket(job)
        self._threads.submit(self._run, job, work)
        return ticket

    def get(self, key: Hashable, user: str = "") -> Any:
        """Return the finished result with this key, or None."""
        with self._lock:
            if job := self._jobs.get(key):
                job.users.add(user)
                job.touch()
            return job and job.result

    def put(self, key: Hashable, result: Any, user: str = "") -> None:
        """Keep a result that needed no thread of its own."""
        job = Job(key)
        job.result, job.users = result, {user}
        job.ended.set()
        with self._lock:
            self._jobs[key], self._grown = job, True

    def forget(self, user: str) -> None:
        """Drop all that was kept for this user alone."""
        with self._lock:
            for job in list(self._jobs.values()):
                job.users.discard(user)
                if not job.users:
                    job.abandoned = True
                    del self._jobs[job.key]

    def tidy(self) -> None:
        """Bring the results within the budget, if any have been added."""
        if self._grown:
            self.trim()

    def wait_for(self, key: Hashable, work: Work) -> Any:
        """Return a job's result when it ends, or None if it fails."""
        ticket = self.join(key, work)
        assert ticket
        ticket.job.ended.wait()
        return ticket.job.result

    def close(self) -> None:
        """Cancel every job, so that the server can stop at once."""
        with self._lock:
            for job in self._jobs.values():
                job.abandoned = True
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _run(self, job: Job, work: Work) -> None:
        try:
            job.progress("", 0.0)
            job.result = work(job)
        except Cancelled:
            job.abandoned = True
        except InputError as error:
            error.__cause__ = error.__context__ = None
            job.error = error.with_traceback(None)  # tracebacks would keep the work's arrays alive
        except MemoryError:
            self.trim(spare=False)
            job.error = NoRoom(OUT_OF_MEMORY)
        except Exception as error:
            logging.getLogger(__name__).exception("A background job failed")
            job.error = InputError(
                f"Unexpected {type(error).__name__}: {error}. The terminal has the details."
            )
        job.touch()
        job.ended.set()
        self._grown = True
        if size_of(job.result, {}) > self._large:  # smaller results can wait for `tidy`
            self.trim()

    def trim(self, *, spare: bool = True) -> None:
        """Drop failed jobs and the results that do not fit. Without `spare`, keep only what is in use."""
        with self._lock:
            self._grown = False
            ended = [job for job in self._jobs.values() if job.ended.is_set()]
            seen: dict[int, None] = {}
            kept = freed = 0
            for place, job in enumerate(sorted(ended, key=lambda job: (not job.tickets, -job.used))):
                before, size = len(seen), size_of(job.result, seen)
                if job.tickets:
                    fits = size <= self._large or kept < 1.5 * self._budget
                elif (
                    size <= self._large // self._most
                ):  # it may have taken an hour, and costs nothing to keep
                    fits = place < self._most
                else:
                    fits = spare and place < self._most and kept + size <= self._budget
                if fits and not job.error and not job.abandoned:
                    kept += size
                    continue
                del self._jobs[job.key]
                if job.result is not None:  # a cancelled job keeps its partial result for its page
                    job.abandoned = True
                    job.result = job.partial = None
                freed += size
                while len(seen) > before:  # an older result that shares these objects now pays for them
                    seen.popitem()
        if freed > self._large:
            gc.collect()  # a network and its graphs point at each other


CACHE = Cache(budget=min(2_000_000_000, total_memory() // 4))
