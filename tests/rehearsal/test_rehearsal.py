import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dss_core import InputError, Scenario, Target, read_survey, rehearse_project
from dss_core.forecast.formats.scenarios import write_scenario
from dss_core.forecast.site_model import site_model
from dss_core.rehearsal.digging import Dug, dig_until_sure
from dss_core.rehearsal.entry import Rehearsals
from dss_core.rehearsal.outcome import Outcome
from dss_core.rehearsal.show import answer
from dss_core.stopdig.calibration import replay_verdict
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.goals import Goal
from dss_core.stopdig.settings import StopSettings
from dss_core.stopdig.sites import Truth
from dss_core.survey.formats.library import library_table, own_items

SITE = Scenario([Target("37mm", 10, (0.05, 0.25))], [Target("fragments", 90, (0.02, 0.25))], "MPV")


def test_a_project_takes_the_digs_that_the_three_commands_ask_for(command, tmp_path):
    path = tmp_path / "site.toml"
    path.write_text(write_scenario(SITE))
    (rehearsed,) = command("rehearse", path, "--projects", 1, "--seed", 3)["projects"]

    ((_, seed),) = Rehearsals(SITE, projects=1, seed=3).sites()
    listed, truth = tmp_path / "list.csv", tmp_path / "truth.csv"
    command("simulate-site", path, "--seed", seed, "--out", tmp_path / "s.h5", "--truth", truth)
    # The same library to the last bit, since the trees split otherwise on any rounding.
    model, library = site_model(SITE), tmp_path / "library.csv"
    time_ms = read_survey(tmp_path / "s.h5").time_ms
    library.write_bytes(library_table(own_items(model.munitions, time_ms)))
    command("difficulty", tmp_path / "s.h5", "--library", library, "--dig-list", listed)
    header, *rows = truth.read_text("utf-8-sig").splitlines()
    dug, verdict = set(), command("stop-dig", listed)
    while verdict["decision"] != "stop":
        dug |= {*verdict["next_digs"]}
        truth.write_text("\n".join([header, *(row for row in rows if row.split(",")[0] in dug)]))
        verdict = command("stop-dig", listed, "--results", truth, "--whole-list")
    assert rehearsed["to_last_toi"] <= rehearsed["to_verdict"] == len(dug) < 100
    assert rehearsed["to_be_sure"] == 100  # the list ends before its clean run does


def test_being_sure_is_the_verdict_and_then_the_checklist():
    truth = DigList.of(np.arange(2000) < 60)
    dug = dig_until_sure(truth, StopSettings(clean_digs=900))
    assert dug.to_verdict == replay_verdict(Truth(truth), Goal(), 0.95).sum()
    assert (dug.to_last_toi, dug.to_be_sure, dug.n_toi_left) == (60, 60 + 900 + 200, 0)


def test_toi_that_the_validation_digs_find_are_dug_up():
    is_toi = (np.arange(2000) < 60) | ((np.arange(2000) >= 1500) & (np.arange(2000) < 1600))
    dug = dig_until_sure(DigList.of(is_toi), StopSettings())
    assert dug.to_verdict < 1500 < dug.to_be_sure
    assert dug.n_toi_left == 0


@pytest.mark.parametrize(("n_missed", "tone"), [(2, "good"), (5, "bad")])
def test_misses_are_judged_against_sampling_error(n_missed, tone):
    projects = [Dug(20, 30, 40, n_toi_left=int(i < n_missed)) for i in range(20)]
    assert answer(Outcome(SITE, projects)).tone == tone


def test_a_site_too_large_is_refused_at_once():
    with pytest.raises(InputError, match="10,000"):
        rehearse_project(Scenario(SITE.toi, [Target("fragments", 10_000, 0.1)]))


@given(st.integers(5, 60), st.lists(st.integers(0, 699), max_size=6))
@settings(max_examples=25)
def test_digging_always_ends_and_what_is_left_lies_past_it(n_early, stragglers):
    is_toi = (np.arange(700) < n_early) | np.isin(np.arange(700), stragglers)
    dug = dig_until_sure(DigList.of(is_toi), StopSettings(confidence=0.6, clean_digs=100))
    assert n_early <= dug.to_verdict <= dug.to_be_sure <= 700
    assert dug.n_toi_left <= is_toi[dug.to_verdict :].sum()
