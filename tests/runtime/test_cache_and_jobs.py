import errno
import io
import pickle
import shutil
import sqlite3
from contextvars import copy_context
from dataclasses import dataclass, replace

import numpy as np
import pytest

from dss_core import InputError
from dss_core.arrays import Floats
from dss_core.runtime import cache, jobs, uploads
from dss_core.runtime.executor import limited_to, run_tasks
from dss_core.runtime.folders import OWNER
from dss_core.runtime.jobs import Job
from dss_core.runtime.uploads import Upload

CALLS = []


@dataclass(frozen=True)
class Ramp:
    values: Floats


def ramp(n: int) -> Ramp:
    CALLS.append(n)
    if n < 0:
        raise InputError("negative")
    return Ramp(np.arange(n) / 2)


@pytest.fixture(autouse=True)
def no_calls():
    CALLS.clear()


def test_results_are_remembered_by_their_arguments():
    cached = cache.cached(ramp)
    assert [cached(n).values.tolist() for n in (2, 3, 2)] == [[0, 0.5], [0, 0.5, 1], [0, 0.5]]
    assert CALLS == [2, 3]


@pytest.mark.parametrize("fault", ["deleted", "corrupt"])
def test_a_damaged_cache_costs_only_time(data_dir, fault):
    cached = cache.cached(ramp)
    cached(2)
    cache.disk().close()
    if fault == "deleted":
        shutil.rmtree(data_dir / "cache")
    else:
        (data_dir / "cache/cache.db").write_bytes(b"not a database" * 999)
    assert [len(cached(2).values) for _ in range(3)] == [2, 2, 2]
    assert CALLS == [2, 2]


def test_a_planted_pickle_is_not_loaded(data_dir):
    class Trap:
        def __reduce__(self):
            return pytest.fail, ("unpickled",)

    cache.save("key", 1)
    with sqlite3.connect(data_dir / "cache/cache.db") as database:
        database.execute("UPDATE Cache SET mode = 4, value = ?", [pickle.dumps(Trap())])
    assert cache.load("key", int) is None


def test_an_upload_key_cannot_name_another_file(data_dir):
    cache.save("key", 1)
    with pytest.raises(InputError, match="Upload it again"):
        Upload("x", "../cache/cache.db").path()


def test_tasks_come_back_in_order():
    with limited_to(3):
        assert list(run_tasks(abs, range(0, -50, -1))) == list(range(50))


def test_a_killed_job_is_reported_and_resumes():
    job = Job(ramp, [1, 2, 3, 4], "four")
    assert job.request()
    assert not job.request()
    cache.save(f"{job.key} 0", ramp(1))
    cache.save(job.key, replace(job.state(), status="running", done=1, process=(1, 0.0)))
    assert job.state().status == "killed"
    assert job.request()
    job.run()
    assert (job.state().status, sorted(CALLS)) == ("done", [1, 2, 3, 4])
    assert [len(result.values) for result in job.results()] == [1, 2, 3, 4]
    assert not job.request()


def test_cancel_and_failure_are_reported():
    job = Job(ramp, [1, -1], "two")
    job.request()
    job.cancel()
    job.run()
    assert (job.state().status, CALLS) == ("cancelled", [])
    job.request()
    job.run()
    assert (job.state().status, job.state().error, job.state().done) == ("failed", "negative", 1)


def test_jobs_beyond_the_cores_wait_their_turn(monkeypatch):
    monkeypatch.setattr(jobs, "cores", lambda: 1)
    monkeypatch.setattr(jobs, "_is_alive", lambda process: True)
    with jobs._place_in_queue((1, 0.0)) as first, jobs._place_in_queue((2, 0.0)) as second:
        assert (first(), second()) == (True, False)
        monkeypatch.setattr(jobs, "_is_alive", lambda process: process[0] == 2)
        assert second()


def test_a_full_disk_is_named_and_leaves_nothing_behind(data_dir, monkeypatch):
    class Full(io.BytesIO):
        def read(self, size):
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(InputError, match="No space left"):
        uploads.store("list.csv", Full())
    assert list((data_dir / "uploads").iterdir()) == []

    monkeypatch.setattr(cache.PlainDisk, "store", lambda *_, **__: Full().read(1))
    assert len(cache.cached(ramp)(3).values) == 3
    with pytest.raises(InputError, match="disk full"):
        Job(ramp, [1], "one").request()


def test_accounts_share_no_results_or_uploads():
    upload = uploads.store("list.csv", io.BytesIO(b"secret"))
    cache.cached(ramp)(2)

    def as_someone_else():
        OWNER.set("other")
        cache.cached(ramp)(2)
        return upload.exists()

    assert (copy_context().run(as_someone_else), upload.exists(), CALLS) == (False, True, [2, 2])
