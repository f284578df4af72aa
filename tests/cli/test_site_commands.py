"""What `difficulty`, `forecast`, `validate` and `simulate-site` write, and what they refuse."""

import errno
import shutil
import threading
from importlib.resources import files
from pathlib import Path

import pytest
from msgspec.structs import replace

from dss_core.cli import main
from dss_core.forecast import statistic
from dss_core.forecast.formats.scenarios import load_scenario, write_scenario
from dss_core.forecast.simulated_site import SimulatedSite

SCENARIO = """
sensor = "sensor.toml"
toi = [{ item = "37mm", count = 6, depth_m = 0.1 }]
clutter = [{ item = "20mm", count = 14, depth_m = 0.1 }]
library = [{ file = "mine.csv", to_built_in = 1 }]
noise = { file = "noise.csv", to_built_in = 1 }
"""


@pytest.fixture(autouse=True)
def folder(data, tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    shutil.copy(data / "field_files/soundings.h5", "site.h5")
    shutil.copy(data / "field_files/polarizabilities_comment.csv", "pol.csv")
    shutil.copy(data / "published_sites.csv", "metrics.csv")
    shutil.copy(files("dss_core.emi") / "data/sensors/metalmapper.toml", "sensor.toml")
    Path("site.toml").write_text(SCENARIO)
    Path("mine.csv").write_text("time_ms,L1,L2,L3\n0.1,3,2,1\n10,0.3,0.02,0.01\n")
    Path("noise.csv").write_text("time_ms,std\n0.1,0.006\n10,0.0006\n")
    Path("truth.csv").write_text("id,result\nS-00006,TOI\nS-00007,clutter\nS-00008,clutter\n")


def contents():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("difficulty site.h5 --sensor sensor.toml --scenario sensor.toml --force", "an input"),
        ("difficulty site.h5 --report site.h5 --force", "an input"),
        ("difficulty site.h5 --library mine.csv --dig-list mine.csv --force", "an input"),
        ("difficulty site.h5 --dig-list out --report out", "two outputs"),
        ("difficulty site.h5 --dig-list truth.csv", "someone's work"),
        ("difficulty site.h5 --dig-list out.csv --results mine.csv", "mine.csv"),
        ("forecast site.toml --report sensor.toml --force", "an input"),
        ("forecast site.toml --report noise.csv --force", "an input"),
        ("simulate-site site.toml --truth mine.csv --force", "an input"),
        ("simulate-site site.toml --out site.toml --force", "an input"),
        ("simulate-site site.toml --out a.csv --truth a.csv", "two outputs"),
        ("simulate-site site.toml --out site.h5", "--force"),
        ("simulate-site site.toml --truth nowhere/truth.csv", "folder does not exist"),
        ("difficulty pol.csv --sensor MPV", "--sensor does not apply"),
        ("difficulty pol.csv --height 0", "--height does not apply"),
        ("difficulty pol.csv --scenario out.toml", "--scenario does not apply"),
        (
            "difficulty pol.csv --library mine.csv --to-built-in 1 --ranking L1",
            "--to-built-in does not apply",
        ),
        ("difficulty metrics.csv --item 37mm", "--item does not apply"),
        ("difficulty metrics.csv --results truth.csv", "--results does not apply"),
        ("difficulty metrics.csv --force", "--force does not apply"),
        ("forecast site.toml --scheduler tcp://127.0.0.1:1", "--scheduler does not apply"),
        ("validate site.toml --workers 1 --scheduler tcp://127.0.0.1:1", "does not apply"),
        ("validate site.toml --workers 0", "1 or more"),
    ],
)
def test_a_refusal_leaves_every_file_as_it_was(line, reason, refusal):
    before = contents()
    assert reason in refusal(*line.split())
    assert contents() == before


@pytest.mark.parametrize("name", ["new.h5", "new.csv", "site.h5"])
@pytest.mark.parametrize(
    ("fault", "status"), [(KeyboardInterrupt(), 130), (OSError(errno.ENOSPC, "Disk full"), 2)]
)
def test_an_interrupted_simulation_leaves_nothing(name, fault, status, monkeypatch):
    whole = SimulatedSite.batches

    def cut_short(site):
        yield from whole(site)
        raise fault

    monkeypatch.setattr(SimulatedSite, "batches", cut_short)
    before = contents()
    assert main(["simulate-site", "site.toml", "--out", name, "--force"]) == status
    assert contents() == before


def test_results_show_in_json(command):
    printed = command("difficulty", "site.h5", "--results", "truth.csv")["results"]
    assert (printed["n_toi"], printed["n_clutter"]) == (1, 2)
    assert printed["auc"] in (0, 0.5, 1)


@pytest.mark.parametrize("line", ["forecast", "validate --realisations 20"])
def test_one_worker_means_one_thread_at_a_time(line, command, monkeypatch):
    real, extra = statistic.draw_estimates, []
    before = threading.active_count()

    def counting(*arguments):
        extra.append(threading.active_count() - before)
        return real(*arguments)

    monkeypatch.setattr(statistic, "draw_estimates", counting)
    Path("site.toml").write_text(
        write_scenario(replace(load_scenario(Path("site.toml")), features="L1"))
    )
    command(*line.split(), "site.toml", "--workers", 1)
    assert set(extra) == {0}
