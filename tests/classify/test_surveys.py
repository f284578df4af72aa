"""The classifier and its seeds, on field-like surveys from the simulator's own forward model."""

import dataclasses
import json

import h5py
import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from benchmarks.random_surveys import random_survey
from benchmarks.ranking import dig, rank_survey
from dss_core import (
    Addition,
    Buried,
    Decisions,
    Override,
    Scenario,
    Target,
    analyse_survey,
    assess_list,
    find_sensor,
    read_dig_list,
    read_survey,
    scenario_from_survey,
    simulate_sounding,
)
from dss_core.emi.library import built_in_items
from dss_core.forecast.formats.simulated_site import write_soundings
from dss_core.forecast.simulated_site import SimulatedSite

SMALL = Scenario(
    [Target("37mm", 8, (0.05, 0.25))], [Target("fragments", 72, (0.02, 0.25))], "MetalMapper 2x2"
)


def simulated(scenario, folder):
    site = SimulatedSite.of(scenario, 1)
    write_soundings(site, folder / "site.h5")
    return folder / "site.h5", pd.Series(site.toi, site.ids)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return simulated(SMALL, tmp_path_factory.mktemp("small"))


def test_the_short_version_of_the_published_table(tmp_path):
    rows = []
    for seed, sensor in enumerate(("MetalMapper", "MetalMapper 2x2", "MPV"), 2000):
        rank_survey(*random_survey(seed, sensor, n=500), seed, tmp_path)
        rows += dig(tmp_path, [0.95])
    means = pd.DataFrame(rows).groupby("method").mean()
    ours, by_match = means.loc["classifier with seeds"], means.loc["L123, ranks alone"]
    assert not ours.missed
    assert ours.last_toi < by_match.last_toi / 2
    assert ours.dug < by_match.dug * 2 / 3


def test_munitions_that_nobody_named_rank_early_and_are_described(tmp_path):
    large = [Target("105mm", 8, (0.2, 0.6)), Target("155mm", 2, (0.3, 0.5))]
    scenario = replace(
        SMALL, toi=(*SMALL.toi, *large), clutter=(Target("fragments", 150, (0.02, 0.25)),)
    )
    path, is_toi = simulated(scenario, tmp_path)
    analysis = analyse_survey(path, items=["37mm", "ISO Small"])
    listed = analysis.dig_list().set_index("target_id").loc[is_toi.index[is_toi]]
    assert listed["rank"].max() <= min(30, analysis.proposed_stop_rank)
    described_as_large = ~listed["best_match"].isin(["20mm", "37mm", "ISO Small"])
    assert described_as_large.sum() == 10
    assert listed["depth_m"][described_as_large].min() > 0.15


def test_look_alikes_that_match_nothing_are_owed_a_training_dig():
    rng, time_ms = np.random.default_rng(0), np.geomspace(0.1, 8, 24)
    munition = built_in_items()["81mm"].curves(time_ms)
    scrap = munition[0] * np.exp(rng.normal(-4, 0.8, (200, 3, 1)) - time_ms)
    rods = np.multiply.outer(rng.uniform(0.019, 0.021, 6), munition[[0, 1, 1]])
    curves = np.concatenate([rods, -np.sort(-scrap, axis=1), [munition] * 9])
    curves *= rng.normal(1, 0.01, curves.shape)
    survey = {"time_ms": time_ms, "polarizabilities": curves}
    listed = analyse_survey(survey, library={"mine": munition}).dig_list()
    is_rod = listed["target_id"].astype(int) <= 6
    [training] = listed["target_id"][is_rod & (listed["category"] == "training")]
    listed.loc[:189, "result"] = np.where(listed["rank"][:190] <= 9, "TOI", "clutter")
    listed.loc[listed["target_id"] == training, "result"] = None
    verdict = assess_list(read_dig_list(listed, whole_list=True), confidence=0.5)
    assert verdict.decision == "continue"
    assert training in verdict.next_digs()["target_id"].tolist()


def test_the_command_and_python_give_one_list_for_each_random_seed(small, command, tmp_path):
    path, out = small[0], tmp_path / "list.csv"
    printed = command("difficulty", path, "--item", "37mm", "--dig-list", out, "--workers", 1)
    assert analyse_survey(path, items="37mm").dig_list_file("list.csv") == out.read_bytes()
    other = analyse_survey(path, items="37mm", random_seed=1)
    assert other.dig_list_file("list.csv") != out.read_bytes()
    assert command("stop-dig", out)["dig_to_rank"] == printed["synthetic_seeds"]["stop_rank"]


def test_a_deeper_clearance_costs_more_digs(small):
    shallow, deep = (
        analyse_survey(small[0], items="37mm", clearance_depths_m={"37MM": depth_m})
        for depth_m in (0.2, 0.9)
    )
    assert shallow.proposed_stop_rank < 0.5 * deep.proposed_stop_rank
    assert deep.coverage()[["name", "depth_m"]].values.tolist() == [["37mm", 0.9]]


def test_ones_own_library_in_ones_own_units_needs_no_option(small):
    with h5py.File(small[0]) as file:
        arrays = {name: file[name][:] for name in ("id", "time_ms", "data", "background")}
    arrays |= {name: 1e-6 * arrays[name] for name in ("data", "background")}
    library = {"mine": 1e-6 * built_in_items()["37mm"].curves(arrays["time_ms"])}
    analysis = analyse_survey(read_survey(arrays, sensor=SMALL.sensor), library=library)
    ranks = analysis.dig_list().set_index("target_id")["rank"]
    assert ranks[small[1]].max() <= 12
    assert 8 <= analysis.proposed_stop_rank < 50


def test_another_classifier_can_score_the_seeds(small, command, refusal, tmp_path):
    path, seeded, scores = small[0], tmp_path / "seeded.h5", tmp_path / "scores.csv"
    command("difficulty", path, "--item", "37mm", "--seeded-soundings", seeded)

    def late_energy(name):
        with h5py.File(name) as file:
            late = (file["data"][:] - file["background"][:].mean(axis=0))[..., -12:].mean(axis=-1)
            return pd.DataFrame(
                {"id": file["id"].asstr()[:], "score": np.sum(late**2, axis=(1, 2))}
            )

    real, synthetic = late_energy(path), late_energy(seeded)
    assert synthetic["score"].median() > real["score"].median()
    pd.concat([real, synthetic]).to_csv(scores, index=False)
    line = ("difficulty", path, "--item", "37mm", "--scores", scores, "--toi-score", "high")
    printed = command(*line, "--dig-list", tmp_path / "list.csv")
    listed = pd.read_csv(tmp_path / "list.csv").dropna(subset="rank")
    assert real.set_index("id")["score"][listed["target_id"]].is_monotonic_decreasing
    assert printed["synthetic_seeds"]["n_seeds"] == len(synthetic)
    assert "same options" in refusal(*line, "--clearance-depth", "37mm=0.5", "--json")
    pd.concat([real, synthetic.assign(score=1e6 * synthetic["score"])]).to_csv(scores, index=False)
    assert "on one scale" in refusal(*line, "--json")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--channels 1 20", "L1 and L123"),
        ("--ranking L1 --channels 1 99", "last channel"),
        ("--ranking L123 --clearance-depth 37mm=0.3", "does not apply"),
        ("--item 37mm --clearance-depth 81mm=0.3", "81mm"),
        ("--clearance-depth 37mm=30", "clearance depth"),
    ],
)
def test_ranking_options_are_checked_before_any_work(options, reason, small, refusal):
    assert reason in refusal("difficulty", small[0], *options.split())


def test_a_scenario_from_a_survey_has_about_its_share_of_toi(tmp_path):
    scenario = replace(SMALL, toi=(Target("37mm", 40, (0.05, 0.25)),))
    analysis = analyse_survey(simulated(scenario, tmp_path)[0], items="37mm", ranking="L123")
    made = scenario_from_survey(analysis)
    assert made.toi[0].count == pytest.approx(40, rel=0.25)
    assert made.toi[0].count + made.clutter[0].count == 112


@pytest.fixture(scope="module")
def one_unit(data):
    return data / "site_files/one_unit"


def test_a_clearance_depth_belongs_to_a_type_and_one_munition_has_one_name(one_unit):
    time_ms, built_in = read_survey(one_unit / "site.h5").time_ms, built_in_items()
    names = {"37mm M74 AP-T": "37mm", "60mm M49A2": "60mm", "Small ISO80": "ISO Small"}
    analysis = analyse_survey(
        one_unit / "site.h5",
        library={name: built_in[item].curves(time_ms) for name, item in names.items()},
        clearance_depths_m={"37 MM": 0.5},
        decisions=Decisions(additions=(Addition("S-00150", "37mm M63"),)),
    )
    depths_m = analysis.coverage().set_index("name")["depth_m"]
    assert depths_m["37mm M74 AP-T"] == depths_m["37mm M63"] == 0.5
    assert not {*names.values()} & {*analysis.dig_list()["best_match"]}


def test_every_entry_of_a_large_library_is_seeded(small):
    curves = built_in_items()["81mm"].curves(read_survey(small[0]).time_ms)
    library = {f"Entry {i}": size * curves for i, size in enumerate(np.geomspace(0.1, 10, 120))}
    coverage = analyse_survey(small[0], library=library).coverage()
    assert coverage["name"].tolist() == [*library]
    assert coverage["share_found"].notna().all()


def test_a_library_in_unknown_units_still_watches_for_larger_munitions(tmp_path):
    scenario = replace(SMALL, toi=(*SMALL.toi, Target("155mm", 3, (0.4, 0.7))))
    path, is_toi = simulated(scenario, tmp_path)
    survey = dataclasses.replace(read_survey(path), to_built_in=None)
    library = {"mine": built_in_items()["37mm"].curves(survey.time_ms)}
    listed = analyse_survey(survey, library=library).dig_list().set_index("target_id")
    assert listed["rank"][is_toi].max() <= 15
    assert listed["reason"][is_toi].str.contains("155mm, which was not expected").any()


def test_a_row_describes_the_object_that_earned_its_rank():
    """A 37mm lies beside the shallow 20mm that was flagged, or beside a 60mm."""
    rng, sensor = np.random.default_rng(0), find_sensor("MetalMapper")
    aside = Buried("37mm", 0.35, 0, 0.15)
    scenes = [[Buried("20mm", 0, 0, 0.02), aside], [Buried("60mm", -0.1, 0, 0.2), aside]]
    data = [simulate_sounding(each) for each in scenes]
    site = SimulatedSite.of(replace(SMALL, sensor=sensor.name, toi=(Target("37mm", 1, 0.1),)))
    shape, empty = (-1, 3, 21, 42), site.backgrounds()
    values = np.concatenate([*site.batches()]).mT.reshape(shape)
    data = np.array(data) + empty[rng.choice(30, 2)].mT.reshape(shape)
    arrays = {"time_ms": sensor.time_ms, "background": empty.mT.reshape(shape)}
    survey = read_survey(arrays | {"data": np.r_[data, values]}, sensor=sensor, to_built_in=1)
    listed = analyse_survey(survey, items=["37mm", "60mm"]).dig_list().set_index("target_id")
    first, second = listed.loc["1"], listed.loc["2"]
    assert first["best_match"] == "37mm"
    assert (first["source_x_m"], first["depth_m"]) == pytest.approx((0.35, 0.15), abs=0.03)
    other = {"37mm": "like 60mm, 0.2", "60mm": "like 37mm, 0.15"}[second["best_match"]]
    assert other in second["other_objects"]


def test_moves_and_marks_give_one_stop_and_reasons_agree_with_decisions(one_unit):
    ranked = analyse_survey(one_unit / "site.h5", items=["37mm", "60mm", "ISO Small"])
    ids = ranked.dig_list()["target_id"].tolist()
    moves = [Override(name, "move", "By a road", 100) for name in ids[20:27]]  # 5% is 7
    marks = [Override(name, "dig", "By a school") for name in ids[110:]]
    for overrides in (moves, moves + marks):
        decided = ranked.with_decisions(Decisions(overrides=tuple(overrides), threshold=12))
        verdict = assess_list(decided.dig_list())
        assert verdict.assessment.claim.synthetic
        assert verdict.dig_to_rank == decided.proposed_stop_rank >= 100
    by_category = decided.dig_list().groupby("category")["reason"]
    assert not by_category.get_group("do not dig").str.contains("matches [^n]|like").any()
    assert not by_category.get_group("dig").str.contains("too |not axi|no munition").any()


def test_a_record_is_compared_within_its_tolerance_and_never_rewritten(one_unit, command, tmp_path):
    record = tmp_path / "record.json"
    line = (
        "classify",
        one_unit / "site.h5",
        "--item",
        "37mm",
        "--item",
        "60mm",
        "--record",
        record,
    )
    command(*line, "--seed", 1)
    elsewhere = json.loads(record.read_text())  # as another machine might have ranked it
    elsewhere["recipe"]["options"]["random_seed"] = 0
    record.write_text(text := json.dumps(elsewhere))
    printed = command(*line)
    assert (printed["repeated"], printed["comparison"]["is_exact"]) == (True, False)
    assert record.read_text() == text

    elsewhere["head"]["to_dig"].remove(hidden := elsewhere["head"]["likely"].pop(0))
    record.write_text(json.dumps(elsewhere))
    printed = command(*line)
    assert (printed["repeated"], printed["comparison"]["dropped"]) == (False, [hidden])
