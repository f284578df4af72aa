import csv

import h5py
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from benchmarks.simulated_sites import analysed, false_alarm_rate
from dss_core import InputError
from dss_core.emi.library import built_in_items
from dss_core.emi.noise import PRESETS
from dss_core.forecast.formats.scenarios import load_scenario, write_scenario
from dss_core.forecast.presets import EXAMPLE
from dss_core.forecast.scenario import Target
from dss_core.survey.formats.soundings import read_recording
from dss_core.tables.writing import to_csv


def sized(toi, clutter, **changes):
    return replace(
        EXAMPLE,
        toi=(Target("37mm", toi, (0.05, 0.3)),),
        clutter=(replace(EXAMPLE.clutter[0], count=clutter),),
        imperfections="ideal",
        **changes,
    )


@pytest.fixture
def simulate(command, tmp_path):
    (tmp_path / "site.toml").write_text(write_scenario(sized(6, 14)))

    def run(name):
        command(
            "simulate-site",
            tmp_path / "site.toml",
            "--out",
            tmp_path / name,
            "--truth",
            tmp_path / "truth.csv",
            "--force",
        )
        return tmp_path / name

    return run


def test_presets_span_the_published_reliability_and_the_ddd_follows():
    sites = [analysed(sized(25, 350, noise=preset))[0].metrics for preset in PRESETS]
    assert [site.values["pol_reliability"] for site in sites] == pytest.approx(
        [39, 35, 26], abs=1.5
    )
    assert sites[0].ddd < 2 < sites[1].ddd < 10 < sites[2].ddd


def test_channel_ranges_help_on_a_noisy_site():
    site, toi = analysed(sized(100, 400, noise_scale=3))
    assert site.features.last[0] > site.features.last[2]
    assert (
        false_alarm_rate(site.ranking.misfit, toi)[1]
        > false_alarm_rate(site.misfit_on_all_channels, toi)[1] + 0.01
    )


def test_both_layouts_agree_however_the_csv_is_saved(command, simulate):
    stored, text = command("difficulty", simulate("site.h5")), simulate("site.csv")
    assert stored["synthetic"]
    assert command("difficulty", text)["sites"][0]["ddd"] == pytest.approx(
        stored["sites"][0]["ddd"], rel=0.02
    )
    expected, lines = command("difficulty", text), text.read_text().splitlines()
    body = np.random.default_rng(0).permutation(lines[5:]).tolist()
    text.write_text("\r\n".join(lines[:5] + body).replace(",", ";").replace(".", ","), "utf-16")
    assert command("difficulty", text)["sites"][0]["ddd"] == pytest.approx(
        expected["sites"][0]["ddd"]
    )


def test_a_bad_sounding_is_named_and_stays_on_the_list(command, simulate, tmp_path):
    path, out = simulate("site.csv"), tmp_path / "list.csv"
    lines = path.read_text().splitlines()
    rows = {
        name: next(i for i, line in enumerate(lines) if line.startswith(name))
        for name in ("S-00002", "S-00003", "S-00004", "S-00005")
    }
    lines[rows["S-00002"]] = lines[rows["S-00002"]].rpartition(",")[0] + ",#N/A"
    lines[rows["S-00003"]] = ""
    lines[rows["S-00004"]] = lines[rows["S-00004"]].rpartition(",")[0] + ",1e9"
    path.write_text("\n".join([*lines, lines[rows["S-00005"]]]))
    assert command("difficulty", path, "--dig-list", out)["cannot_analyze"].keys() >= rows.keys()
    listed = list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))
    assert len(listed) == 20
    assert {
        row["target_id"] for row in listed if row["category"] == "cannot analyze"
    } >= rows.keys()
    assert command("stop-dig", out, "--results", tmp_path / "truth.csv")["n_toi"] == 6


def test_units_and_sensor_are_asked_for_and_carried_to_a_scenario(
    command, refusal, simulate, tmp_path
):
    path = simulate("site.h5")
    expected = command("difficulty", path, "--item", "37mm")["sites"][0]["ddd"]
    with h5py.File(path, "r+") as file:
        file.attrs.clear()
        for name in ("data", "background"):
            file[name][...] *= 1024
    assert "which sensor" in refusal("difficulty", path)
    assert "3 transmitters" in refusal("difficulty", path, "--sensor", "MPV")
    assert "units" in refusal("difficulty", path, "--sensor", "MetalMapper")
    options = [
        "--sensor",
        "MetalMapper",
        "--item",
        "37mm",
        "--to-built-in",
        1 / 1024,
        "--scenario",
        tmp_path / "out.toml",
    ]
    assert command("difficulty", path, *options)["sites"][0]["ddd"] == pytest.approx(
        expected, rel=1e-3
    )
    noise = load_scenario(tmp_path / "out.toml").noise
    assert noise.to_built_in * np.array(noise.std) == pytest.approx(
        PRESETS["typical"] * np.array(noise.time_ms) ** -0.5, rel=0.08
    )


def test_links_out_of_the_file_are_refused(refusal, simulate):
    path, other = simulate("site.h5"), simulate("other.h5")
    with h5py.File(path, "r+") as file:
        del file["data"]
        file["data"] = h5py.ExternalLink(str(other), "data")
    assert "stored in the file itself" in refusal("difficulty", path)


def test_polarizabilities_alone_give_a_list_but_no_ddd(command, tmp_path):
    time_ms = np.geomspace(0.1, 8, 21)
    truth = {"007": 0.3, "008": 1.0, "009": 0.8, "010": np.nan}
    curves = np.hstack(
        [scale * built_in_items()["37mm"].curves(time_ms) for scale in truth.values()]
    )
    columns = {
        "ID": np.repeat([*truth], 21),
        "time_ms": np.tile(time_ms, 4),
        "L1": curves[1],
        "L2": curves[0],
        "L3": curves[2],
    }
    (tmp_path / "pol.csv").write_bytes(to_csv(columns))
    printed = command(
        "difficulty",
        tmp_path / "pol.csv",
        "--to-built-in",
        1,
        "--item",
        "37mm",
        "--dig-list",
        tmp_path / "list.csv",
    )
    assert (printed["sites"][0]["ddd"], printed["sites"][0]["metrics"]["pol_reliability"]) == (
        None,
        40,
    )
    listed = list(csv.DictReader((tmp_path / "list.csv").read_text("utf-8-sig").splitlines()))
    assert [row["target_id"] for row in listed] == ["010", "008", "009", "007"]
    assert float(listed[2]["misfit"]) == pytest.approx(np.log(0.8) ** 2, rel=1e-3)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 10**4), st.integers(0, 200), st.binary(max_size=20))
def test_any_bytes_give_soundings_or_our_own_error(tmp_path, start, length, noise):
    sample = b"id,kind,tx,rx,time_ms,value\n" + b"".join(
        b"%d,,1,%d,%d,0.5\n" % row for row in np.ndindex(3, 2, 4)
    )
    at, path = start % len(sample), tmp_path / "file"
    path.write_bytes(sample[:at] + noise + sample[at + length :])
    try:
        assert read_recording("file", path).data.shape[2]
    except InputError as error:
        assert "file" in str(error)


def test_a_truncated_or_damaged_hdf5_file_is_refused(simulate, tmp_path):
    sample, rng, refused = simulate("site.h5").read_bytes(), np.random.default_rng(0), 0
    for trial in range(60):
        damaged = bytearray(sample[: len(sample) // 2] if trial == 0 else sample)
        damaged[rng.integers(8, 6000)] = rng.integers(256)
        (tmp_path / "damaged").write_bytes(damaged)
        try:
            file = read_recording("damaged", tmp_path / "damaged")
            assert len(file.read(0, 20)) == len(file.ids)
        except InputError:
            refused += 1
    assert refused >= 1


def test_dead_loops_stray_backgrounds_and_wrong_time_units(command, refusal, simulate):
    path = simulate("site.h5")
    expected = command("difficulty", path)
    with h5py.File(path, "r+") as file:
        file["background"][0] = file["data"][:].max(axis=0)
    assert command("difficulty", path)["sites"][0]["ddd"] == pytest.approx(
        expected["sites"][0]["ddd"], rel=0.1
    )
    with h5py.File(path, "r+") as file:
        file["data"][0, 1] = 0
        file["data"][1, 0, 0, 40] = -9999
    assert command("difficulty", path)["cannot_analyze"].keys() == {
        "S-00001",
        "S-00002",
        *expected["cannot_analyze"],
    }
    with h5py.File(path, "r+") as file:
        file["time_ms"][...] /= 1000
    assert "unit of time" in refusal("difficulty", path)
