"""A Dask cluster as an executor, which says so when it loses its workers or its scheduler."""

import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor, Future, wait
from contextlib import contextmanager
from typing import Any, TypeVar

from dss_core.errors import InputError

Result = TypeVar("Result")

_CONNECT_S = 10
_CHECK_EVERY_S = 2
PATIENCE_S = 20  # for workers that are being restarted


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self.executor: Executor = client.get_executor(pure=False)

    def width(self) -> int:
        """The threads of all its workers."""
        try:
            if self._client.status == "running":
                return int(sum(self._client.nthreads().values()))
        except (OSError, CancelledError):
            pass
        raise self._lost("its scheduler")

    def result_of(self, future: Future[Result]) -> Result:
        from distributed import KilledWorker  # noqa: PLC0415  (an optional extra)

        last_staffed = time.monotonic()
        while not wait([future], _CHECK_EVERY_S).done and not future.cancelled():
            if self.width():
                last_staffed = time.monotonic()
            elif time.monotonic() - last_staffed > PATIENCE_S:
                raise self._lost("all its workers")
        try:
            return future.result()
        except CancelledError as error:
            raise self._lost("its scheduler") from error
        except KilledWorker as error:
            raise self._lost(
                "each worker that tried one task, perhaps for lack of memory"
            ) from error

    def _lost(self, what: str) -> InputError:
        return InputError(f"The Dask cluster at {self._address} has lost {what}.")


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    try:
        from distributed import Client  # noqa: PLC0415  (an optional extra)

        client = Client(address, timeout=_CONNECT_S, set_as_default=False)
    except ImportError as error:
        raise InputError('--scheduler needs Dask: pip install ".[cluster]".') from error
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        cluster = Cluster(client, address)
        if not cluster.width():
            raise InputError(f"The Dask scheduler at {address} has no workers.")
        try:
            yield cluster
        except InputError:
            raise
        except Exception:
            cluster.width()  # if the scheduler is gone, that is the cause to report
            raise
