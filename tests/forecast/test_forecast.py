import dataclasses

import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats
from scipy.spatial import KDTree

from dss_core import analyse_survey
from dss_core.emi.noise import MeasuredNoise
from dss_core.forecast import design
from dss_core.forecast.entry import validate_forecast
from dss_core.forecast.forecasting import forecast
from dss_core.forecast.formats.simulated_site import write_soundings
from dss_core.forecast.performance import Curve, Prospect, curve_of, digs_to_find
from dss_core.forecast.presets import EXAMPLE, look_alike, two_objects
from dss_core.forecast.scenario import Costs, Neighbours, Normal, Scenario, Target
from dss_core.forecast.show import summary as view
from dss_core.forecast.simulated_site import SimulatedSite
from dss_core.forecast.site_model import separations, share_with_neighbours, site_model
from dss_core.forecast.statistic import Effort, features_of, sample_statistics
from dss_core.forecast.sweeps import by_clearance_depth, reaches
from dss_core.forecast.typical import ceilings, typical
from dss_core.forecast.validation import repeat_typical_scene
from dss_core.runtime.executor import limited_to

BY_L123 = replace(EXAMPLE, features="L123")
SIX_GEOMETRIES = [(0.25, gap, "same depth") for gap in (0.3, 0.2, 0.1)] + [
    (0.3, gap, "above") for gap in (0.2, 0.15, 0.1)
]


def validate(scenario, n=6000, workers=None):
    with limited_to(workers):
        return validate_forecast(scenario, realisations=n)


@pytest.mark.parametrize(("depth", "gap", "placement"), SIX_GEOMETRIES)
def test_standard_deviations_match_real_inversions(depth, gap, placement):
    scenario = two_objects(depth, Neighbours(1, gap, placement=placement))
    scene = typical(scenario)
    repeats = repeat_typical_scene(site_model(scenario), 1500, np.random.default_rng(0))
    simulated = repeats.polarizabilities.std(axis=0)
    small = simulated < 0.2 * scene.curves
    assert small.sum() > 100
    assert (scene.std["joint"] / simulated)[small] == pytest.approx(1, abs=0.15)
    assert np.all(scene.std["r6"] >= scene.std["linear"])

    # Eq. 9's error of distance, read back from eq. 12, whose first order is std(L) / L = 6 dr / r.
    distance_m = np.linalg.norm(repeats.locations_m - [0, 0, scenario.height_m], axis=-1)
    from_distance = np.sqrt(scene.std["r6"] ** 2 - scene.std["linear"] ** 2) / scene.curves
    expected = 6 * distance_m.std(axis=0) / distance_m.mean(axis=0)
    assert from_distance[:, 0, 0] == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize(
    ("depth", "gap", "features", "noise_scale"),
    [
        (0.3, 0.1, "L1", 0.5),
        (0.3, 0.2, "L123", 0.5),
        (0.4, 0.1, "L123", 0.1),
        (0.4, 0.2, "L1", 0.5),
    ],
)
def test_figure_13_matches_real_inversions(depth, gap, features, noise_scale):
    result = validate(replace(look_alike(depth, gap), features=features, noise_scale=noise_scale))
    assert 0.55 < result.curve.area < 0.99
    assert abs(result.area_gap) < max(0.02, 1.5 * result.area_error)
    assert result.agreement in ("agree", "unsure")


def test_correlated_noise_matches_real_inversions_and_matters():
    white = replace(look_alike(0.3, 0.2), noise_scale=0.7)
    model = site_model(white)
    by_gate = tuple(map(tuple, (0.9 ** np.abs(np.subtract.outer(range(42), range(42)))).tolist()))
    noise = MeasuredNoise(
        tuple(model.sensor.time_ms), tuple(model.noise.std), by_gate, to_built_in=1
    )
    result = validate(replace(white, noise=noise, noise_scale=1), 4000)
    assert abs(result.area_gap) < 0.02
    assert result.curve.area < forecast(white).curve.area - 0.05


def test_an_optimistic_method_is_called_out():
    assert validate(replace(look_alike(0.3, 0.1), method="linear"), 2000).agreement == "optimistic"


def test_the_number_of_workers_changes_nothing():
    one, three = (validate(EXAMPLE, 700, workers) for workers in (1, 3))
    assert (one.realisations, one.curve.area) == (700, three.curve.area)
    assert np.array_equal(one.repeats.polarizabilities, three.repeats.polarizabilities)


@pytest.mark.parametrize("noise_scale", [3, 10, 30])
@pytest.mark.parametrize("features", ["L1", "L123"])
def test_no_forecast_beats_the_ideal_observer(noise_scale, features):
    toi = Target("37mm", 10, 0.3, orientation="vertical")
    known = Scenario(
        (toi,),
        (replace(toi, scale=0.9),),
        offset_m=0,
        noise_scale=noise_scale,
        features=features,
        channels=(1, 12),
    )
    assert (
        0.5 < forecast(known).curve.area < stats.norm.cdf(ceilings(known)[0].d_prime / np.sqrt(2))
    )


def test_digs_on_a_useless_roc_follow_the_closed_form():
    """The last of n TOI among m clutter items in random order lies at n (n + m + 1) / (n + 1)."""
    scenario = Scenario(
        (Target("37mm", 4, 0.1),), (Target("20mm", 995, 0.1),), costs=Costs(100, 10)
    )
    digs = digs_to_find(1, Prospect(Curve(np.array([0, 1.0]), np.array([0, 1.0]), 0.5)), scenario)
    assert digs.mean == pytest.approx(800, abs=3 * 165 / np.sqrt(4000))
    assert digs.cost == pytest.approx(100 * digs.mean + 9990)


def test_separations():
    u, crowded = (np.arange(2000) + 0.5) / 2000, Neighbours(per_hectare=5000)
    points = np.random.default_rng(0).uniform(0, 200, (20_000, 2))
    nearest = KDTree(points, boxsize=200).query(points, 2)[0][:, 1]
    assert share_with_neighbours(crowded) == pytest.approx(np.mean(nearest < 0.6), abs=0.015)
    assert separations(crowded, u).mean() == pytest.approx(nearest[nearest < 0.6].mean(), abs=0.007)
    assert separations(Neighbours(1, Normal(0.2, 0.05)), u).std() == pytest.approx(0.05, rel=0.01)


def test_a_match_classifies_as_deep_as_its_stop_point_holds():
    whole = forecast(replace(BY_L123, toi=(Target("37mm", 60, (0.05, 0.3)),), neighbours=None))
    (reach,) = reaches(whole)
    assert 0.3 < reach.classification_m < reach.detection_m
    model, effort = site_model(whole.scenario), Effort(inversions=256)
    (clutter,) = sample_statistics(model, [whole.scenario.clutter], effort)
    at_the_stop = np.quantile(
        clutter.values,
        whole.proof.stop_fpf,
        weights=clutter.weights[:, None],
        method="inverted_cdf",
    )

    def none_left(depth_m):
        (toi,) = sample_statistics(model, [[Target("37mm", 60, (0, depth_m))]], effort, seed=1)
        return (1 - np.average(toi.values[:, 0] > at_the_stop, weights=toi.weights)) ** 60

    assert none_left(reach.classification_m - 0.05) > 0.95 > none_left(reach.classification_m + 0.1)


def test_cost_grows_with_the_clearance_depth():
    costs = [each.proof.digs.cost for each in by_clearance_depth(forecast(EXAMPLE))]
    assert np.all(np.diff(costs) > 0)


def test_automatic_channels_are_a_surveys_and_keep_noisy_ground_better_than_chance(tmp_path):
    few = (Target("37mm", 12, (0.05, 0.3)),), (Target("fragments", 170, (0.02, 0.25)),)
    noisy = Scenario(*few, features="L123", noise="noisy", imperfections="ideal")
    write_soundings(SimulatedSite.of(noisy), tmp_path / "site.h5")
    surveyed = analyse_survey(tmp_path / "site.h5", items=["37mm"], ranking="L123").site.features
    assert features_of(noisy).last == pytest.approx(surveyed.last, abs=3)
    on_all = forecast(replace(noisy, channels=(1, 42)), at_once=True)
    assert forecast(noisy, at_once=True).curve.area > max(on_all.curve.area + 0.05, 0.8)


def test_a_provisional_forecast_says_so_and_is_near_the_whole_one():
    first, whole = (forecast(BY_L123, at_once=each) for each in (True, False))
    assert first.curve.area == pytest.approx(whole.curve.area, abs=0.01)
    assert ["Provisional" in view.answer(each).title for each in (first, whole)] == [True, False]


def test_designs_that_meet_the_goal_come_first_by_cost():
    found = design.ranked([*map(forecast, design.placements(EXAMPLE, 0.5))])
    meeting = [each.proof.digs.cost for each in found if design.meets_goal(each)]
    assert 0 < len(meeting) < len(found) == 11
    assert [each.proof.digs.cost for each in found[: len(meeting)]] == sorted(meeting)
    assert {each.scenario.features for each in design.designs_at(BY_L123)} == {"L1", "L123"}


@pytest.mark.parametrize("features", ["classifier", "L123"])
def test_no_saving_is_promised_where_toi_hide(features):
    hidden = Target("37mm", 3, (0.75, 0.8))
    toi = (Target("105mm", 60, (0.1, 0.4)), hidden)
    result = forecast(replace(EXAMPLE, toi=toi, features=features), at_once=True)
    assert result.too_deep == [hidden]
    assert not result.proof.holds or result.proof.digs.cost > result.cost_of_digging_all
    assert view.answer(result).tone == "bad"


def test_a_design_is_priced_at_the_depth_goal():
    for scenario in design.placements(EXAMPLE, 0.7):
        assert [target.depth_m[1] for target in scenario.toi] == [0.7, 0.7]
        assert scenario.clutter[0].count == round(1400 * 1.4**3)


@pytest.fixture(scope="module")
def whole():
    return validate(EXAMPLE, 3000)


@pytest.mark.parametrize("n", [10, 50, 500])
def test_a_right_forecast_is_not_called_wrong_by_chance(n, whole):
    """Small runs are drawn from one large one, which stands for the truth and for its forecast."""
    rng = np.random.default_rng(n)
    right = dataclasses.replace(whole.forecast, curve=whole.curve)
    told = []
    for _ in range(200):
        counts = np.array([rng.multinomial(n, side / side.sum()) for side in whole.counts], float)
        bins = np.arange(counts.shape[1], dtype=float)
        curve = curve_of(bins[counts[0] > 0], counts[0][counts[0] > 0], bins, counts[1])
        told.append(
            dataclasses.replace(whole, forecast=right, curve=curve, counts=counts).agreement
        )
    assert told.count("optimistic") + told.count("pessimistic") <= 2
    assert n > 10 or "agree" not in told
