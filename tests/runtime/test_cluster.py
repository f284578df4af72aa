"""A real Dask scheduler with two worker processes, all on loopback."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import pytest
from distributed import Client

from dss_core import InputError
from dss_core.forecast.formats.scenarios import write_scenario
from dss_core.forecast.presets import EXAMPLE
from dss_core.forecast.validation import MonteCarlo, run_chunk
from dss_core.runtime import cluster as waiting
from dss_core.runtime.executor import run_tasks


@pytest.fixture
def cluster(tmp_path):
    card = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def start(*words):
            options = [
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
                "--scheduler-file",
                card,
            ]
            process = stack.enter_context(
                subprocess.Popen(
                    [sys.executable, "-m", "dask", *words, *options], stderr=subprocess.DEVNULL
                )
            )
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        deadline = time.monotonic() + 60
        while (
            not (card.exists() and card.read_text().endswith("}")) and time.monotonic() < deadline
        ):
            time.sleep(0.1)
        address = json.loads(card.read_text())["address"]
        with Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, workers, scheduler


def test_same_result_as_locally_even_when_a_worker_is_killed(
    cluster, command, data, monkeypatch, tmp_path
):
    (address, workers, _), path = cluster, tmp_path / "scenario.toml"
    path.write_text(write_scenario(EXAMPLE))
    chunks = MonteCarlo(EXAMPLE, 4000).chunks()
    local, local_area = (
        list(run_tasks(run_chunk, chunks)),
        command("validate", path)["auc_monte_carlo"],
    )
    assert command("validate", path, "--scheduler", address)["auc_monte_carlo"] == local_area

    soundings, lists = data / "field_files/soundings.h5", [tmp_path / "a.csv", tmp_path / "b.csv"]
    monkeypatch.setenv("UXO_DSS_SCHEDULER", "")
    command("difficulty", soundings, "--dig-list", lists[0])
    command("difficulty", soundings, "--dig-list", lists[1], "--scheduler", address)
    assert lists[0].read_bytes() == lists[1].read_bytes()

    monkeypatch.setenv("UXO_DSS_SCHEDULER", address)
    for index, (theirs, ours) in enumerate(zip(run_tasks(run_chunk, chunks), local, strict=True)):
        assert np.array_equal(theirs.toi, ours.toi)
        if index == 3:
            workers[0].kill()
    assert workers[0].wait(5) != 0


@pytest.mark.parametrize("lost", ["all its workers", "its scheduler"])
def test_a_lost_cluster_is_named(cluster, monkeypatch, lost):
    address, workers, scheduler = cluster
    monkeypatch.setenv("UXO_DSS_SCHEDULER", address)
    monkeypatch.setattr(waiting, "PATIENCE_S", 1)
    results = run_tasks(time.sleep, [0.1] * 500)
    next(results)
    for process in workers if "workers" in lost else [scheduler]:
        process.kill()
    with pytest.raises(InputError, match=f"has lost {lost}"):
        list(results)
