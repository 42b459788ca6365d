"""Background jobs and their results, kept by key outside any session.

Browsers that ask for the same key share one job. Each holds a `Ticket`, and the job stops when no ticket is
left, so one browser's cancel never breaks another's work.
"""

import gc
import logging
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from weakref import WeakSet

import psutil

from cchains_core.errors import Cancelled, InputError
from pages.parts.memory import size_of

Work = Callable[["Job"], Any]


class Job:
    """One piece of work. When `ended` is set it has a `result` or an `error`, unless it was `abandoned`."""

    def __init__(self, key: Hashable) -> None:
        self.key = key
        self.tickets: WeakSet[Ticket] = WeakSet()
        self.step, self.done = "", 0.0
        self.partial: Any = None
        self.result: Any = None
        self.error: InputError | None = None
        self.abandoned = False
        self.ended = threading.Event()

    def progress(self, step: str, done: float) -> None:
        """Note how far the work is, and stop it if nobody wants it any more."""
        self.step, self.done = step, done
        if self.abandoned or not self.tickets:
            self.abandoned = True
            raise Cancelled

    def publish(self, partial: Any) -> None:
        """Offer what is known so far."""
        self.partial = partial

    def worth_keeping(self, *, fits: bool) -> bool:
        return not self.error and not self.abandoned and (fits or bool(self.tickets))


class Ticket:
    """One browser's interest in a job. It lapses when it is released or forgotten."""

    def __init__(self, job: Job) -> None:
        self.job = job
        job.tickets.add(self)

    def release(self) -> None:
        self.job.tickets.discard(self)


class Pool:
    """Runs jobs, and keeps the most recently used results within a budget of bytes."""

    def __init__(self, budget: int, most: int = 200) -> None:
        self._budget, self._most = budget, most
        self._jobs: OrderedDict[Hashable, Job] = OrderedDict()
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(32, "cchains-job")

    def join(self, key: Hashable, work: Work | None = None) -> Ticket | None:
        """Return a ticket for the job with this key. If there is none, start `work`, if it is given."""
        with self._lock:
            job = self._jobs.get(key)
            if job and not job.abandoned and not job.error:
                self._jobs.move_to_end(key)
                return Ticket(job)
            if work is None:
                return None
            job = self._jobs[key] = Job(key)
            self._jobs.move_to_end(key)
            ticket = Ticket(job)
        self._threads.submit(self._run, job, work)
        return ticket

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
            job.error = InputError("Out of memory; use fewer genes or a higher threshold.")
        except Exception as error:
            logging.getLogger(__name__).exception("A background job failed")
            job.error = InputError(
                f"Unexpected {type(error).__name__}: {error}. The terminal has the details."
            )
        job.ended.set()
        self._trim()

    def _trim(self) -> None:
        """Drop failed jobs, and the oldest results that do not fit the budget and that nobody holds."""
        with self._lock:
            ended = [key for key, job in reversed(self._jobs.items()) if job.ended.is_set()]
            seen: dict[int, None] = {}
            held = freed = 0
            for place, key in enumerate(sorted(ended, key=lambda key: not self._jobs[key].tickets)):
                before, size = len(seen), size_of(self._jobs[key].result, seen)
                if self._jobs[key].worth_keeping(fits=held + size <= self._budget and place < self._most):
                    held += size
                    continue
                del self._jobs[key]
                freed += size
                while len(seen) > before:  # an older result that shares these objects now pays for them
                    seen.popitem()
        if freed > self._budget // 20:
            gc.collect()  # derived values may point back at their owner


POOL = Pool(budget=min(2_500_000_000, psutil.virtual_memory().total // 4))
