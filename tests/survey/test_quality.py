"""Sources' places, drifting backgrounds, repeated measurements and known items."""

import numpy as np
import pandas as pd
import pytest

from dss_core import (
    Addition,
    Buried,
    Decisions,
    InputError,
    Scenario,
    Target,
    analyse_survey,
    find_sensor,
    read_survey,
    simulate_sounding,
    units_factor,
)
from dss_core.emi.library import built_in_items
from dss_core.forecast.field_survey import FieldSurvey
from dss_core.forecast.scenario import Imperfections
from dss_core.forecast.site_model import site_model

SENSOR = find_sensor("MetalMapper")
TIME_MS = SENSOR.time_ms
NOISE = 2e-3 / np.sqrt(TIME_MS)


def arrays(scenes, n_backgrounds=10, **more):
    rng = np.random.default_rng(1)
    data = np.array([simulate_sounding(objects) for objects in scenes])
    return {
        "id": [f"F{n}" for n in range(len(scenes))],
        "time_ms": TIME_MS,
        "data": data + NOISE * rng.standard_normal(data.shape),
        "background": NOISE * rng.standard_normal((n_backgrounds, *data.shape[1:])),
        "sensor": "MetalMapper",
        "to_built_in": 1,
    } | more


def analysed(survey, **options):
    return analyse_survey(survey, **{"items": ["37mm"], "ranking": "L123"} | options)


def test_a_source_is_placed_on_the_map_by_the_sensors_heading():
    scenes = [[Buried("60mm", 0.1, 0.45, 0.2)]] * 2 + [[Buried("60mm", 0, 0.1, 0.2)]]
    places = {"easting": [100, 200, 300], "northing": [50, 50, 50]}
    result = analysed(arrays(scenes, heading_deg=[0, 90, 0], **places))
    listed = result.dig_list().set_index("target_id")
    assert listed.loc["F0", ["source_easting", "source_northing"]].tolist() == [100.1, 50.45]
    assert listed.loc["F1", ["source_easting", "source_northing"]].tolist() == [200.45, 49.9]
    assert listed.loc["F0", ["offset_m", "depth_m"]].tolist() == [0.46, 0.2]
    assert sorted(result.measure_again()["target_id"]) == ["F0", "F1"]
    assert "source_easting" not in analysed(arrays(scenes, **places)).dig_list()


def test_munitions_that_lie_far_off_centre_in_a_field_like_survey_are_to_be_measured_again():
    toi = Target("37mm", 1, (0.05, 0.25))
    model = site_model(Scenario([toi], [Target("fragments", 1, 0.1)], offset_m=0.5))
    field = FieldSurvey(model, Imperfections(off_flag_m=0.15), seed=0)
    seen = field.in_view(rng := np.random.default_rng(2), toi, 160, is_toi=True)
    offset_m = np.hypot(*seen.locations_m[:, 1, :2].T)

    def stored(values):
        return (values * model.noise.std[:, None]).mT.reshape(len(values), 3, 21, -1)

    data = stored(field.over(rng, seen))
    background = stored(field.empty_ground(np.random.default_rng(3), 20))
    survey = {"time_ms": TIME_MS, "data": data, "background": background}
    result = analysed(read_survey(survey, sensor=SENSOR, to_built_in=1), ranking="L123")
    named = {*result.measure_again()["target_id"], *result.cannot_analyze}
    is_flagged = np.isin(result.site.ids, [*named])
    assert np.sum(offset_m > 0.43) > 30
    assert is_flagged[offset_m > 0.43].mean() > 0.9  # 97% of many, less two standard errors
    assert is_flagged[offset_m < 0.37].mean() < 0.08


def drifting(size):
    """A background that warms through the day, by this many times the noise."""
    survey = arrays([[Buried("37mm", 0, 0, 0.25)]] * 6, n_backgrounds=24)
    pattern = size * NOISE * np.random.default_rng(5).standard_normal((3, 21, 42))
    of_soundings, of_backgrounds = np.linspace(0.05, 0.95, 6), np.linspace(0, 1, 24)
    survey["data"] += of_soundings[:, None, None, None] * pattern
    survey["background"] += of_backgrounds[:, None, None, None] * pattern
    return survey, of_soundings, of_backgrounds


@pytest.mark.parametrize("along", ["time", "place"])
def test_the_nearest_backgrounds_take_a_drift_off(along):
    survey, of_soundings, of_backgrounds = drifting(30)
    tracks = {
        "time": {"recorded": 3600 * of_soundings, "background_recorded": 3600 * of_backgrounds},
        "place": {
            "easting": 90 * of_soundings,
            "northing": 0 * of_soundings,
            "background_easting": 90 * of_backgrounds,
            "background_northing": 0 * of_backgrounds,
        },
    }
    survey["background"][7] += simulate_sounding([Buried("81mm", 0, 0, 0.1)])  # taken over metal
    followed, unknown = (analysed(survey | each) for each in (tracks[along], {}))
    assert (followed.setup.nearest_in, unknown.setup.drift) == (along, None)
    assert followed.setup.drift == pytest.approx(30 / np.sqrt(12) / 1.3, rel=0.25)
    # The mean of two neighbours leaves a variance of 3/2, and more at the ends of the day.
    assert np.sqrt(1.5) < np.mean(followed.setup.background.std / NOISE) < np.sqrt(2.5)
    assert followed.dig_list()["coherence"].min() > unknown.dig_list()["coherence"].min()
    assert followed.dig_list()["background_drift"].max() == round(followed.setup.drift, 2)


def test_a_steady_background_is_averaged_whole():
    survey, of_soundings, of_backgrounds = drifting(0)
    timed = read_survey(survey | {"recorded": of_soundings, "background_recorded": of_backgrounds})
    assert (timed.setup.drift, timed.setup.nearest_in) == (1, None)
    assert np.array_equal(timed.batch(0, 6).data, read_survey(survey).batch(0, 6).data)


REPEATED = [
    [Buried("37mm", 0.5, 0, 0.1)],
    [Buried("20mm", 0, 0, 0.1)],
    [Buried("37mm", 0.05, 0, 0.1)],
]


def test_a_flag_that_was_measured_again_is_one_anomaly(tmp_path):
    survey = arrays(REPEATED, n_backgrounds=4, id=["A", "B", "A"])
    with pytest.raises(InputError, match="number its soundings in 'measurement'"):
        read_survey(survey)
    far_apart = {"measurement": [1, 1, 2], "easting": [0, 5, 9], "northing": [0, 0, 0]}
    with pytest.raises(InputError, match=r"9\.0 m apart"):
        read_survey(survey | far_apart)

    values = np.concatenate([survey["data"], survey["background"]])
    sounding, transmitter, receiver, gate = np.indices(values.shape).reshape(4, -1)
    table = {
        "id": np.array(["A", "B", "A", *"wxyz"])[sounding],
        "kind": np.where(sounding > 2, "background", ""),
        "measurement": np.array(["", "", "2", "", "", "", ""])[sounding],
        "recorded": [f"2026-06-01 09:{minute:02}" for minute in 7 * sounding],
        "transmitter": transmitter + 1,
        "receiver": receiver + 1,
        "time_ms": TIME_MS[gate],
        "value": values.ravel(),
    }
    pd.DataFrame(table).to_csv(tmp_path / "site.csv", index=False)
    given = {"sensor": "MetalMapper", "to_built_in": 1, "converted": tmp_path / "site.h5"}
    for each in (survey | {"measurement": [1, 1, 2]}, read_survey(tmp_path / "site.csv", **given)):
        result = analysed(each)
        listed = result.dig_list()[["target_id", "offset_m", "measurements"]]
        assert listed.values.tolist() == [["A", 0.05, 2], ["B", 0, 1]]
    assert (result.setup.drift, result.warnings) == (1, ())


def test_measuring_again_never_loses_a_munition():
    beside = [[Buried("37mm", 0.3, 0, 0.1)], [Buried("20mm", 0, 0, 0.05)]]
    result = analysed(arrays(beside, id=["A", "A"], measurement=[1, 2]))
    assert result.dig_list()["offset_m"].tolist() == [0.3]


def test_the_units_factor_comes_from_a_known_item():
    survey = arrays([[Buried("ISO Small", 0.05, 0, 0.12, dip_deg=40)], [Buried("20mm", 0, 0, 0.9)]])
    survey |= {name: 4e5 * survey[name] for name in ("data", "background")}
    assert units_factor(survey, "f0", "iso small") == pytest.approx(1 / 4e5, rel=0.02)
    with pytest.raises(InputError, match="does not look like a 155mm"):
        units_factor(survey, "F0", "155mm")
    with pytest.raises(InputError, match="F1 cannot be analysed"):
        units_factor(survey, "F1", "20mm")


def test_a_dug_anomaly_with_noisy_late_gates_joins_the_library():
    scenes = [
        [Buried(item, 0, 0, depth_m, dip_deg=30)]
        for item, depth_m in (("60mm", 0.45), ("37mm", 0.1))
    ]
    added = Decisions(additions=(Addition("F0", "60mm"), Addition("F1", "37MM")))
    result = analysed(arrays(scenes), decisions=added)
    assert result.library == ["37mm", "60mm", "37MM (F1)"]
    assert (result.polarizabilities().query("id == 'F0'")["L3"] < 0).any()
    entry, truth = result.added["60mm"], built_in_items()["60mm"].curves(TIME_MS)
    assert np.all(entry > 0)
    assert entry[:, :28] == pytest.approx(truth[:, :28], rel=0.15)
