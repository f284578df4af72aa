"""The one way long work is run: on local threads, or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from threadpoolctl import threadpool_limits

from dss_core.errors import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

SCHEDULER_VARIABLE = "UXO_DSS_SCHEDULER"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_tasks(
    function: Callable[[Task], Result], tasks: Iterable[Task], workers: int | None = None
) -> Generator[Result, None, None]:
    """Yield results in order. Few tasks are in flight at once, so memory stays bounded."""
    if workers is not None and workers < 1:
        raise InputError(f"Workers is {workers}; give 1 or more.")
    with _executor(workers) as (executor, width):
        pending: deque[Future[Result]] = deque()
        try:
            for task in tasks:
                pending.append(executor.submit(function, task))
                if len(pending) > 2 * width:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


def run_briefly(function: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    """For a second's work that a page waits for, which is never worth sending to a cluster."""
    with ThreadPoolExecutor(cores()) as threads:
        return list(threads.map(function, tasks))


@contextmanager
def _executor(workers: int | None) -> Iterator[tuple[Executor, int]]:
    address = os.environ.get(SCHEDULER_VARIABLE)
    if not address:
        width = workers or cores()
        # Tasks are the unit of parallel work; BLAS threads under them would only contend.
        with threadpool_limits(1), ThreadPoolExecutor(width) as executor:
            yield executor, width
        return
    try:
        from distributed import Client  # noqa: PLC0415  (an optional extra)

        client = Client(address, timeout=10, set_as_default=False)
    except ImportError as error:
        raise InputError('--scheduler needs Dask: pip install ".[cluster]".') from error
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        if not (width := sum(client.nthreads().values())):
            raise InputError(f"The Dask scheduler at {address} has no workers.")
        yield client.get_executor(pure=False), width
