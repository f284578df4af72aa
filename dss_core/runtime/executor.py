"""The one way long work is run: on local threads, or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from dss_core.errors import InputError
from dss_core.runtime.cluster import connected

Task = TypeVar("Task")
Result = TypeVar("Result")

# Gives a function's results over tasks, in order: `run_tasks`, or that with progress or a cache.
Runner = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]

SCHEDULER_VARIABLE = "UXO_DSS_SCHEDULER"
_MOST_THREADS: ContextVar[int | None] = ContextVar("most threads", default=None)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def limited_to(workers: int | None) -> Iterator[None]:
    """Within the block, compute on at most this many threads. None means one for each core."""
    if workers is None:
        yield
        return
    if workers < 1:
        raise InputError(f"Workers is {workers}; give 1 or more.")
    if address := os.environ.get(SCHEDULER_VARIABLE):
        raise InputError(
            f"--workers counts local threads, so it does not apply to the scheduler at {address}."
        )
    token = _MOST_THREADS.set(workers)
    try:
        with threadpool_limits(workers):
            yield
    finally:
        _MOST_THREADS.reset(token)


def run_tasks(
    function: Callable[[Task], Result], tasks: Iterable[Task]
) -> Generator[Result, None, None]:
    """Yield results in order. Few tasks are in flight at once, so memory stays bounded."""
    with _executor() as (executor, width, result_of):
        pending: deque[Future[Result]] = deque()
        try:
            for task in tasks:
                pending.append(executor.submit(function, task))
                if len(pending) > 2 * width:
                    yield result_of(pending.popleft())
            while pending:
                yield result_of(pending.popleft())
        finally:
            for future in pending:
                future.cancel()


def run_briefly(function: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    """For a second's work that a page waits for, which is never worth sending to a cluster."""
    if _width() == 1:
        return list(map(function, tasks))
    with _threads() as threads:
        return list(threads.map(function, tasks))


def _width() -> int:
    return _MOST_THREADS.get() or cores()


def _threads() -> ThreadPoolExecutor:
    """A task that has parallel work of its own does it on its own thread, so pools never nest."""
    return ThreadPoolExecutor(_width(), initializer=_MOST_THREADS.set, initargs=(1,))


@contextmanager
def _executor() -> Iterator[tuple[Executor, int, Callable[[Future[Any]], Any]]]:
    """With its number of threads, and the way to wait for one of its results."""
    if address := os.environ.get(SCHEDULER_VARIABLE):
        with connected(address) as cluster:
            yield cluster.executor, cluster.width(), cluster.result_of
        return
    # Tasks are the unit of parallel work; BLAS threads under them would only contend.
    with threadpool_limits(1), _threads() as executor:
        yield executor, _width(), Future.result
