"""Long work that outlives a page: its state and finished chunks wait in the cache under a key."""

import logging
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Generic, Literal, TypeVar, get_type_hints

import psutil

from dss_core.errors import InputError
from dss_core.runtime import cache
from dss_core.runtime.executor import cores, run_tasks

Task = TypeVar("Task")
Result = TypeVar("Result")
Status = Literal["new", "starting", "queued", "running", "done", "cancelled", "failed", "killed"]
Process = tuple[int, float]  # ID and start time, since IDs are used again

_START_TIMEOUT_S = 60
_MAX_QUEUE = 16
_QUEUE_KEY = "job queue"


@dataclass(frozen=True)
class JobState:
    status: Status = "new"
    done: int = 0
    seconds: float = 0  # of computing, summed over resumed runs
    seconds_left: float | None = None
    process: Process | None = None
    requested: float = 0
    error: str | None = None

    @property
    def active(self) -> bool:
        return self.status in ("starting", "queued", "running")


class Job(Generic[Task, Result]):
    """A pure function over a sequence of tasks. `identity` stands for the tasks in the key."""

    def __init__(
        self, function: Callable[[Task], Result], tasks: Sequence[Task], identity: object
    ) -> None:
        self.function, self.tasks = function, tasks
        self.key = cache.key_for(function, identity)

    def state(self) -> JobState:
        return state_of(self.key)

    def results(self) -> Iterator[Result]:
        """The chunks finished so far, in order."""
        kind = get_type_hints(self.function)["return"]
        for index in range(len(self.tasks)):
            if (result := cache.load(f"{self.key} {index}", kind)) is None:
                return
            yield result

    def request(self) -> bool:
        """Mark the job as wanted. True if a process must now be started to `run` it."""
        state = self.state()
        if state.active or sum(1 for _ in self.results()) == len(self.tasks):
            return False
        if len(_queue()) >= _MAX_QUEUE:
            raise InputError(
                f"{_MAX_QUEUE} jobs are already waiting. Try again when some are done."
            )
        cache.save(f"{self.key} cancel", False)
        self._keep(self.key, JobState("starting", state.done, state.seconds, requested=time.time()))
        return True

    def cancel(self) -> None:
        cancel(self.key)

    def run(self) -> None:
        """Wait for a turn, then compute the chunks that are not in the cache yet."""
        me = psutil.Process()
        done = sum(1 for _ in self.results())
        state = JobState("queued", done, self.state().seconds, process=(me.pid, me.create_time()))
        try:
            self._keep(self.key, state)
            with _place_in_queue((me.pid, me.create_time())) as may_run:
                while not (may_run() or self._cancelled()):
                    time.sleep(0.25)
                state = self._compute(state)
        except InputError as error:
            state = replace(self.state(), status="failed", error=str(error))
        except Exception as error:
            logging.getLogger(__name__).exception("A job failed.")
            state = replace(self.state(), status="failed", error=f"Unexpected fault: {error!r}")
        cache.save(self.key, state)

    def _compute(self, state: JobState) -> JobState:
        first, before, start = state.done, state.seconds, time.perf_counter()
        state = replace(state, status="running")
        self._keep(self.key, state)
        tasks = (self.tasks[index] for index in range(first, len(self.tasks)))
        with closing(run_tasks(self.function, tasks)) as results:
            while state.done < len(self.tasks):
                if self._cancelled():
                    return replace(state, status="cancelled")
                self._keep(f"{self.key} {state.done}", next(results))
                done, seconds = state.done + 1, time.perf_counter() - start
                left = seconds / (done - first) * (len(self.tasks) - done)
                state = replace(state, done=done, seconds=before + seconds, seconds_left=left)
                self._keep(self.key, state)
        return replace(state, status="done")

    def _cancelled(self) -> bool:
        return bool(cache.load(f"{self.key} cancel", bool))

    @staticmethod
    def _keep(key: str, value: object) -> None:
        if not cache.save(key, value):
            raise InputError("The job cannot write to the data folder. Is the disk full?")


def state_of(key: str) -> JobState:
    state = cache.load(key, JobState) or JobState()
    late = time.time() - state.requested > _START_TIMEOUT_S
    if state.active and (not _is_alive(state.process) if state.process else late):
        # Read again: the job may have finished between the first reading and the check.
        state = cache.load(key, JobState) or JobState()
        return replace(state, status="killed") if state.active else state
    return state


def let_pages_go_first() -> None:
    """Lower this process's priority, from whatever the server's is."""
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(10)


def cancel(key: str) -> None:
    cache.save(f"{key} cancel", True)


def _is_alive(process: Process) -> bool:
    try:
        found = psutil.Process(process[0])
        return bool(
            abs(found.create_time() - process[1]) < 2 and found.status() != psutil.STATUS_ZOMBIE
        )
    except psutil.Error:
        return False


def _queue() -> list[Process]:
    return [
        process for process in cache.load(_QUEUE_KEY, list[Process]) or [] if _is_alive(process)
    ]


@contextmanager
def _place_in_queue(me: Process) -> Iterator[Callable[[], bool]]:
    with cache.disk().transact(retry=True):
        cache.save(_QUEUE_KEY, [*_queue(), me])
    try:
        yield lambda: me not in _queue()[cores() :]
    finally:
        with cache.disk().transact(retry=True):
            cache.save(_QUEUE_KEY, [process for process in _queue() if process != me])
