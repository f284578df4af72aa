"""A sounding of empty ground must never be ranked as clutter."""

import numpy as np
import pytest
from msgspec.structs import replace

from benchmarks.empty_ground import NOISES, empty_soundings, share_passed
from dss_core import (
    Buried,
    Imperfections,
    Target,
    analyse_survey,
    find_sensor,
    read_survey,
    simulate_sounding,
)
from dss_core.emi.sensors import built_in_sensors
from dss_core.forecast.presets import EXAMPLE
from dss_core.forecast.simulated_site import SimulatedSite
from dss_core.survey.background import Background


@pytest.mark.parametrize(
    ("n_backgrounds", "imperfections"), [(2, "ideal"), (15, "ideal"), (15, Imperfections())]
)
@pytest.mark.parametrize("sensor", built_in_sensors())
def test_backgrounds_passed_off_as_anomalies_cannot_be_analysed(
    sensor, n_backgrounds, imperfections
):
    toi, clutter = Target("37mm", 3, 0.15), Target("20mm", 3, 0.1)
    scenario = replace(EXAMPLE, sensor=sensor, toi=[toi], clutter=[clutter], channels=None)
    site = SimulatedSite.of(replace(scenario, imperfections=imperfections))
    placed = site.model.sensor
    values = np.concatenate([*site.batches(), site.backgrounds()]).mT
    values = values.reshape(36, placed.n_transmitters, -1, len(placed.time_ms))
    arrays = {"time_ms": placed.time_ms, "data": values[:21], "background": values[-n_backgrounds:]}
    analysis = analyse_survey(read_survey(arrays, sensor=sensor, to_built_in=1), ranking="L123")
    # Two backgrounds may hide a drift, so a faint 20mm may then be dug with the empty ones.
    may_be_dug = {*map(str, 1 + np.flatnonzero(~site.toi))}
    others = {*analysis.cannot_analyze} - (may_be_dug if n_backgrounds == 2 else set())
    assert others == {str(number) for number in range(7, 22)}


@pytest.mark.parametrize("n_backgrounds", [2, 3, 6, 30])
@pytest.mark.parametrize("noise", NOISES)
def test_correlated_or_drifting_noise_is_not_signal(noise, n_backgrounds):
    sensor, rng = find_sensor("MetalMapper"), np.random.default_rng(0)
    pool = empty_soundings(sensor, noise, 1000, rng)
    assert share_passed(sensor, pool, n_backgrounds, rng) < 0.005


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_a_signal_that_nowhere_reaches_four_times_the_noise_is_still_found(unit):
    sensor, rng = find_sensor("MetalMapper"), np.random.default_rng(0)
    empty = empty_soundings(sensor, "Independent", 130, rng)
    signal = simulate_sounding([Buried("37mm", 0, 0, 0.6)]).reshape(sensor.n_pairs, -1).T
    signal *= 3.9 / np.abs(signal * sensor.time_ms[:, None] ** 0.5).max()
    background = Background.of(unit * empty[:30], sensor.time_ms)
    assert background.could_give(unit * empty[30:]).all()
    assert not background.could_give(unit * (empty[30:] + signal)).any()
