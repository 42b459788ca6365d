"""Handing tasks to a Dask scheduler that the user has started."""

import asyncio
import pickle
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from cchains_core.errors import InputError
from cchains_core.parallel import silent

Workers = tuple[Callable[[Callable[..., Any], Any], Future[Any]], Callable[[], int]]
"""A function that submits a task with its item, and one that says how many to keep under way."""

CONNECT_SECONDS = 3
WORKER_SECONDS = 60
"""How long a scheduler may be without any worker."""


@contextmanager
def cluster(address: str, shared: Any) -> Iterator[Workers]:
    """Connect to the scheduler at `address`, and send it `shared`, which it keeps until the block ends."""
    try:
        import distributed
    except ImportError as error:
        raise InputError("A scheduler needs Dask: pip install 'dask[distributed]'") from error
    if not address.strip():
        raise InputError("The scheduler's address is empty; give one such as tcp://127.0.0.1:8786.")
    try:
        with ThreadPoolExecutor(1) as thread:  # a notebook's own thread already runs an event loop
            thread.submit(asyncio.run, _greet(address.strip())).result()
        client = distributed.Client(address.strip(), set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address}; start one with 'dask scheduler' and give the "
            "address that it prints."
        ) from error

    try:
        with client:
            yield _workers(client, address, shared)
    except distributed.KilledWorker as error:
        raise InputError("A task stopped one Dask worker after another; give them more memory.") from error
    except ImportError as error:
        raise InputError(
            f"A Dask worker cannot load {error.name}; install CChains on every worker."
        ) from error
    except (CancelledError, distributed.comm.CommClosedError) as error:
        raise InputError(f"Lost the Dask scheduler at {address}; restart it and run again.") from error


async def _greet(address: str) -> None:
    """Fail unless a scheduler answers soon. A client would wait for ever on an open but silent port."""
    import distributed

    security = distributed.Security().get_connection_args("client")
    async with asyncio.timeout(CONNECT_SECONDS), distributed.rpc(address, connection_args=security) as peer:
        if (await peer.identity())["type"] != "Scheduler":
            raise ConnectionError(address)


def _workers(client: Any, address: str, shared: Any) -> Workers:
    # Scattered data dies with the workers that hold it. The result of a task can be made again.
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Dask suggests scattering it
        data = client.submit(pickle.loads, pickle.dumps(shared, pickle.HIGHEST_PROTOCOL), pure=False)
    executor, staffed = client.get_executor(pure=False), time.monotonic()

    def submit(task: Callable[..., Any], item: Any) -> Any:
        return executor.submit(task, data, item, silent)

    def room() -> int:
        nonlocal staffed
        if client.status != "running":
            raise CancelledError
        if slots := sum(client.nthreads().values()):
            staffed = time.monotonic()
        elif time.monotonic() - staffed > WORKER_SECONDS:
            raise InputError(f"The Dask scheduler has no workers; start some with 'dask worker {address}'.")
        return 2 * slots + 1

    return submit, room
