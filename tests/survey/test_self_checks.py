"""A survey that a crew has spoilt is never ranked as if it were sound."""

import json

import h5py
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dss_core import (
    InputError,
    Repair,
    Scenario,
    Target,
    analyse_survey,
    assess_list,
    read_dig_list,
    read_survey,
    units_factor,
)
from dss_core.forecast.faults import Fault
from dss_core.forecast.formats.scenarios import write_scenario
from dss_core.forecast.formats.simulated_site import write_soundings
from dss_core.forecast.simulated_site import SimulatedSite
from dss_core.survey.repairs import PHRASES, Change
from dss_core.survey.stretches import affected, greatest_step

SITE = Scenario(
    [Target("37mm", 10, (0.05, 0.25))], [Target("fragments", 140, (0.02, 0.2))], "MetalMapper 2x2"
)
ITEMS = ("--item", "37mm", "--item", "60mm", "--item", "ISO Small")


def spoilt(folder, fault):
    site = SimulatedSite.of(SITE, 1, fault)
    write_soundings(site, folder / "site.h5")
    return folder / "site.h5", {*np.array(site.ids)[site.is_spoilt].tolist()}


def checked(survey, *repairs):
    said = [Repair(each, "The field log") for each in repairs]
    return analyse_survey(read_survey(survey, repairs=said), items="37mm", ranking="L123")


@pytest.fixture
def arrays(data):
    with h5py.File(data / "site_files/one_unit/site.h5") as file:
        found = {name: file[name][:] for name in ("time_ms", "data", "background")}
        return found | {"id": file["id"].asstr()[:], "sensor": "MetalMapper", "to_built_in": 1}


@pytest.mark.parametrize(
    ("kind", "named"),
    [
        ("sign", "the sign is reversed"),
        ("reversed-receiver", "receiver 10 is reversed"),
        ("reversed-transmitter", "is reversed"),
        ("swapped-receivers", "is swapped with"),
        ("swapped-axes", "receivers 1, 4, 7 and 10 are swapped with 2, 5, 8 and 11"),
        ("receiver-gain", "receiver 10 is at about 0.5 of its gain"),
        ("gain", "the gain is about 0.3"),
        ("dead-receiver", "receiver 10 is dead"),
    ],
)
def test_a_bad_day_is_named_and_set_aside_and_its_repair_mends_it(kind, named, tmp_path):
    path, bad = spoilt(tmp_path, Fault(kind, 0.3))
    result = checked(path)
    assert bad <= {*result.cannot_analyze}
    assert len(result.cannot_analyze) < len(bad) + 10
    assert bad <= {*result.measure_again()["target_id"]}
    assert named in str(result.answer().warnings)
    assert len(checked(path, result.faults[0].fault.repair).cannot_analyze) < 5


@pytest.mark.parametrize("kind", ["sign", "reversed-receiver", "stuck", "missing-receiver"])
def test_a_fault_that_comes_and_goes_leaves_none_of_its_soundings_ranked(kind, tmp_path):
    path, bad = spoilt(tmp_path, Fault(kind, 0.2, is_scattered=True))
    assert bad <= {*checked(path).cannot_analyze}


def test_a_sound_survey_from_elsewhere_has_no_fault(arrays):
    assert checked(arrays).faults == []


def test_nor_has_one_that_is_sorted_by_its_signal(arrays):
    signal = arrays["data"] - arrays["background"].mean(axis=0)
    order = np.argsort(-np.abs(signal).max(axis=(1, 2, 3)))
    assert checked(arrays | {name: arrays[name][order] for name in ("id", "data")}).faults == []


def test_a_stretch_is_found_by_the_clock_and_not_by_the_file(arrays):
    recorded = np.random.default_rng(0).permutation(150)
    bad = (recorded >= 40) & (recorded < 80)
    arrays["data"][bad] *= -1  # with the sensor's own response, as a crossed cable would
    result = checked(arrays | {"recorded": 60 * recorded})
    assert {*arrays["id"][bad]} <= {*result.cannot_analyze}
    repaired = checked(
        arrays | {"recorded": 60 * recorded}, "multiply all by -1 in soundings 41 to 80"
    )
    assert not repaired.cannot_analyze


def test_a_reversed_survey_is_refused_until_repaired_and_the_record_keeps_the_repair(
    data, command, refusal, tmp_path
):
    folder, record = data / "site_files/one_unit", tmp_path / "record.json"
    line = ("classify", folder / "sign.bad.h5", *ITEMS, "--ranking", "L123", "--record", record)
    assert "the sign is reversed" in refusal(*line)
    assert "the sign is reversed" in refusal(*line, "--repair", "accept", "It looks fine")
    with pytest.raises(InputError, match="sign"):
        units_factor(folder / "sign.bad.h5", "S-00117", "ISO Small")

    repair = ("--repair", "multiply all by -1", "The cable was crossed")
    for _ in range(2):  # giving it again does not reverse the sign back
        command(*line, *repair, "--dig-list", tmp_path / "list.csv")
    assert json.loads(record.read_text())["recipe"]["repairs"][0]["reason"] == repair[2]
    sound = analyse_survey(folder / "site.h5", items=ITEMS[1::2], ranking="L123").dig_list()
    verdict = assess_list(tmp_path / "list.csv")
    assert verdict.digs.ids == sound["target_id"].tolist()
    assert "The cable was crossed" in str(verdict)
    assert "the sign is reversed" in refusal(*line, "--undo", repair[1])


def test_a_missing_receiver_is_named_and_left_out(data, command, tmp_path):
    path = data / "site_files/one_unit/nan-receiver.bad.h5"
    printed = command("difficulty", path, *ITEMS, "--seeded-soundings", tmp_path / "seeded.h5")
    assert "Receiver 6" in printed["warnings"][0]
    assert not printed["cannot_analyze"]
    assert "Receiver 6" in read_survey(tmp_path / "seeded.h5").warnings[0]


def test_clocks_that_do_not_overlap_are_refused(data):
    path = data / "site_files/one_unit/clock.bad.h5"
    with pytest.raises(InputError, match=r"clocks .* do not overlap"):
        read_survey(path)
    ignoring = read_survey(path, repairs=[Repair("ignore times", "The logger was reset")])
    assert ignoring.setup.nearest_in is None


def test_a_saturated_sounding_cannot_be_analysed(arrays):
    limit = np.quantile(np.abs(arrays["data"][3]), 0.97)
    arrays["data"][3] = arrays["data"][3].clip(-limit, limit)
    assert checked(arrays).cannot_analyze == {"S-00004": "a receiver is saturated"}


def with_a_strip(arrays, places, gains):
    """One of the survey's small ISOs, measured again before each of these soundings."""
    empty = arrays["background"].mean(axis=0)
    iso = arrays["data"][arrays["id"] == "S-00117"][0] - empty
    return arrays | {
        "data": np.insert(arrays["data"], places, [gain * iso + empty for gain in gains], axis=0),
        "id": np.insert(arrays["id"], places, "IVS-1"),
        "known_item": np.insert(np.full(150, "", object), places, "Small ISO80"),
    }


def test_a_strip_that_fails_sets_its_days_aside_until_they_are_accepted(arrays):
    survey = with_a_strip(arrays, [0, 50, 100, 150], gains=[1, 1.01, 0.5, 0.99])
    assert [*checked(survey).cannot_analyze] == arrays["id"][50:].tolist()
    assert not checked(survey, "accept").cannot_analyze


@pytest.mark.parametrize(("gain", "is_confirmed"), [(1, True), (0.25, False)])
def test_a_strip_confirms_the_seeds_before_any_dig_if_it_matches(arrays, gain, is_confirmed):
    survey = with_a_strip(arrays, [0], gains=[gain])
    listed = analyse_survey(survey, items=ITEMS[1::2]).dig_list()
    assert len(listed) == 150
    claim = assess_list(read_dig_list(listed)).assessment.claim
    assert (claim.controls.lack is None, claim.controls.n_real_items) == (is_confirmed, 1)
    assert units_factor(survey, "IVS-1", "ISO Small") == pytest.approx(1 / gain, rel=0.15)


def test_simulate_site_spoils_only_the_stretch_that_it_is_asked_to(command, refusal, tmp_path):
    (scenario := tmp_path / "site.toml").write_text(write_scenario(SITE))
    values = []
    for name, fault in (("a", ()), ("b", ("--fault", "gain", "--fault-share", 0.2))):
        command("simulate-site", scenario, "--out", tmp_path / f"{name}.h5", *fault)
        with h5py.File(tmp_path / f"{name}.h5") as file:
            values.append(file["data"][:])
    changed = np.flatnonzero(np.any(values[0] != values[1], axis=(1, 2, 3)))
    assert (len(changed), np.ptp(changed)) == (30, 29)
    assert "no --fault" in refusal("simulate-site", scenario, "--scattered", "--force")


@pytest.mark.parametrize("phrase", [*PHRASES, "swap receivers 1 4 with 2 5 in soundings 3 to 9"])
def test_a_repair_reads_back_as_it_is_written(phrase):
    assert Change.of(str(Change.of(phrase.upper()))) == Change.of(phrase)


@pytest.mark.parametrize(
    ("what", "reason"),
    [
        ("flip it", "not understood"),
        ("leave out receiver 22", "receiver to repair"),
        ("swap receivers 1 2 with 3", "as many on either side"),
        ("multiply all by 0", "factor"),
        ("accept in soundings 100 to 200", "last sounding"),
    ],
)
def test_a_repair_that_cannot_be_made_says_why(arrays, what, reason):
    with pytest.raises(InputError, match=reason):
        checked(arrays, what)


def test_steps_are_seldom_found_in_noise_and_a_real_one_is_enclosed():
    rng = np.random.default_rng(0)
    assert sum(greatest_step(rng.standard_t(3, 600)) is not None for _ in range(100)) <= 5
    n_enclosed = 0
    for _ in range(50):
        step = greatest_step(rng.normal(size=600) + np.isin(np.arange(600), range(200, 320)))
        n_enclosed += step.widest.start <= 200 and step.widest.stop >= 320
    assert n_enclosed >= 47


@given(st.lists(st.sampled_from(["faulty", "sound", "faint"]), min_size=1, max_size=60))
def test_whatever_shows_a_fault_is_affected(shown):
    is_faulty, is_sound = np.array(shown) == "faulty", np.array(shown) == "sound"
    found = affected(is_faulty=is_faulty, is_sound=is_sound)
    assert found[is_faulty].all()
    assert found.any() == is_faulty.any()


def test_a_gain_that_is_wrong_in_most_of_a_survey_is_not_taken_for_the_usual(arrays):
    empty = arrays["background"].mean(axis=0)
    arrays["data"][:95] = 0.3 * (arrays["data"][:95] - empty) + empty
    assert {*checked(arrays).cannot_analyze} == {*arrays["id"][:95]}


def test_a_long_table_marks_known_items_by_name_and_anomalies_by_no_name(arrays, tmp_path):
    values = np.concatenate([arrays["data"][:4], arrays["background"][:6]])
    sounding, transmitter, receiver, gate = np.indices(values.shape).reshape(4, -1)
    table = {
        "id": np.array([*"ABCDuvwxyz"])[sounding],
        "kind": np.where(sounding > 3, "background", ""),
        "Known item": np.array(["no", "ISO Small", "0", *[""] * 7])[sounding],
        "transmitter": transmitter + 1,
        "receiver": receiver + 1,
        "time_ms": arrays["time_ms"][gate],
        "value": values.ravel(),
    }
    pd.DataFrame(table).to_csv(tmp_path / "site.csv", index=False)
    survey = read_survey(
        tmp_path / "site.csv", sensor="MetalMapper", converted=tmp_path / "site.h5"
    )
    assert (survey.ids, survey.known_item) == (["A", "C", "D"], ["", "ISO Small", "", ""])
    with pytest.raises(InputError, match="Name the item"):
        read_survey(arrays | {"known_item": np.arange(150) < 2})
